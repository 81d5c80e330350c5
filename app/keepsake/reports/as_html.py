"""The audit as one page that needs nothing else, and runs nothing."""

from pathlib import Path
from typing import IO

from keepsake.reports import cards, visible
from keepsake.reports.contents import Contents


def write(contents: Contents, stream: IO[bytes]) -> None:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True,
        finalize=lambda value: visible.text(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    page = template.generate(
        title=cards.title(contents),
        subtitle=cards.subtitle(contents),
        selection=" ".join(contents.header["selection"]),
        sections=cards.sections(contents),
    )
    stream.writelines(piece.encode() for piece in page)
