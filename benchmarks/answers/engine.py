"""llama.cpp's settings, one changed at a time: `python -m benchmarks.answers.engine [GGUF...]`.

Each GGUF file is measured too, as another quantisation of the chat model.
"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import click

from benchmarks.measuring import print_table, timed
from keepsake import Job
from keepsake.chat import prompt
from keepsake.models import LanguageModel, Models, engine, hardware

_CASES = [
    (
        "- the user, note: The plumber came on Tuesday and replaced the boiler's diverter valve. "
        "He says that the expansion vessel will need changing before next winter, and that it will "
        "cost about 240 pounds including labour.",
        "What did the plumber say about the expansion vessel?",
    ),
    (
        "- Halima: We booked the cottage at Porthcurno for the second week of June! It has a "
        "wood stove, two bedrooms and a path straight down to the beach. Bring your own towels, as "
        "the owner charges for them.",
        "What does the cottage that Halima booked have?",
    ),
    (
        '- Northgate Dental, email, "Your visit": The filling is with Dr Osei. Please do not '
        "eat anything hot for three hours afterwards, and bring the insurance form we sent you.",
        "What should I bring to the dentist?",
    ),
]


def measure(models: Models, path: Path | None, guesses: bool = True) -> list[str]:
    """Tokens a second: reading evidence after the cached prefix, and writing the reply."""
    chosen, default = models._install("chat", Job())
    read = written = reading = writing = 0.0
    with closing(LanguageModel(chosen, path or default, Job())) as model:
        model.guesses = guesses
        model.warm(opening := prompt.opening(short=False))
        for line, question in _CASES * 2:
            messages = [*opening, prompt.question([line], question)]
            reading += timed(model.warm, messages)[1]
            read += model.count_prompt(messages) - model.count_prompt(opening)
            completion, seconds = timed(model.generate, messages, max_tokens=60)
            written, writing = written + model.count_tokens(completion.text), writing + seconds
    return [f"{read / reading:.0f}", f"{written / writing:.1f}"]


def _rows(files: tuple[Path, ...]) -> Iterator[list[str]]:
    models, cores = Models(), hardware.usable_cores()
    yield ["as shipped", *measure(models, None)]
    yield ["without prompt lookup", *measure(models, None, guesses=False)]
    for size in (32, 256):
        with patch.object(engine, "_CPU_BATCH", size):
            yield [f"batches of {size}", *measure(models, None)]
    for threads in (max(cores // 2, 1), 2 * cores):
        with patch.object(hardware, "usable_cores", return_value=threads):
            yield [f"{threads} threads on {cores} cores", *measure(models, None)]
    for file in files:
        yield [file.stem, *measure(models, file)]


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    print_table("Tokens a second", ["Setting", "Reading", "Writing"], _rows(files))


if __name__ == "__main__":
    main()
