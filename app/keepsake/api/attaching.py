"""Files that come with a chat message. They become memories, and are looked at without delay."""

from collections.abc import Sequence
from pathlib import Path

from keepsake.api.core import Core
from keepsake.errors import KeepsakeError, ModelError
from keepsake.ingest import analysis, writing
from keepsake.ingest.importer import Importer
from keepsake.jobs import Job
from keepsake.records import STAGES, Hit
from keepsake.store import memories
from keepsake.store.media import Scope

# An export dropped on the chat is imported whole, but only so much of it is waited for.
_MOST_ATTACHED = 10


def take_in(core: Core, paths: Sequence[Path], caption: str | None, job: Job) -> list[Hit]:
    """The opening of each. What the person said of a photo becomes its text, if it has none."""
    if not paths:
        return []
    importer = Importer(core.database, job, reread=True)
    report = importer.run(paths)
    job.raise_if_cancelled()
    numbers, problems = importer.numbers[:_MOST_ATTACHED], [*report.errors, *report.skipped]
    if not numbers:
        raise KeepsakeError(str(problems[0]) if problems else "There is nothing in those files.")
    try:
        problems += core.enrich(Scope(STAGES, numbers=numbers), job)
    except ModelError as error:
        job.notice(str(error))
    for problem in problems:
        job.notice(str(problem))
    with core.database.write() as sql:
        for number, memory in memories.by_number(sql, numbers).items():
            if caption and memory.kind == "photo" and not memory.text:
                writing.edit(sql, number, {"text": caption})
        found = memories.by_number(sql, numbers).values()
    return [Hit(memory, *analysis.analyse(memory).pieces[0][:2]) for memory in found]
