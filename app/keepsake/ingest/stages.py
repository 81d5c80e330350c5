"""The three things that a model does with a file: read its text, listen to it, and look at it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsake import moments, sources
from keepsake.jobs import Job
from keepsake.models import Models
from keepsake.records import Memory, Stage
from keepsake.sources.file import File
from keepsake.store.media import Piece

_SAMPLE_RATE = 16_000
# Long enough to stand as a passage, and short enough for a citation to land near its words.
_PARAGRAPH_SECONDS, _LONGEST_PARAGRAPH_SECONDS, _LONG_PAUSE_SECONDS = 10, 60, 8
_ENDS_SENTENCE = re.compile(r"[.!?。！？]\W{0,8}$")
_MOST_TAGS = 12


def load(stage: Stage, models: Models, job: Job) -> None:
    {"ocr": models.scanner, "speech": models.listener, "captions": models.captioner}[stage](job)


def run(stage: Stage, file: File, reached: float, models: Models, job: Job) -> Iterator[Piece]:
    """Whatever comes after the page or second already `reached`, which is -1 at the start."""
    if stage == "speech":
        start = max(reached, 0)
        for heard in models.listener(job).transcribe(_after(start, sources.sound(file)), job):
            yield start + heard.start, start + heard.end, heard.text
        return
    for position, picture in sources.pictures(file):
        job.raise_if_cancelled()
        if position <= reached:
            continue
        if stage == "ocr":
            yield position, position, models.scanner(job).read(picture, job)
        else:
            caption = models.captioner(job).describe(picture, job)
            yield position, position, "\n".join([" ".join(caption.text.split()), *caption.tags])


def fields(stage: Stage, pieces: Sequence[Piece], memory: Memory) -> dict[str, Any]:
    """What the finished stage makes of the memory's fields."""
    if stage == "ocr":
        pages = {max(int(page), 1): text for page, _, text in pieces if text}
        texts = (pages.get(page, "") for page in range(1, max(pages, default=0) + 1))
        return {"ocr": "\f".join(texts) or None}
    if stage == "speech":
        transcript = "\n".join(moments.marked(*paragraph) for paragraph in _paragraphs(pieces))
        return {"text": with_transcript(memory.text, transcript)}
    seen: dict[str, float] = {}
    tags = []
    for second, _, text in pieces:
        caption, *more = text.split("\n")
        seen.setdefault(caption, second)
        tags += more
    is_video = memory.kind == "video"
    lines = [moments.marked(at, text) if is_video else text for text, at in seen.items() if text]
    return {
        "summary": "\n".join(lines) or None,
        "tags": tuple(dict.fromkeys([*memory.tags, *list(dict.fromkeys(tags))[:_MOST_TAGS]])),
    }


def with_transcript(text: str, transcript: str) -> str:
    """The person's own caption, and then this transcript in place of any earlier one."""
    return "\n\n".join(filter(None, [text[: transcript_start(text)].strip(), transcript]))


def transcript_start(text: str) -> int:
    mark = moments.MARK.search(text)
    return mark.start() if mark else len(text)


def _paragraphs(pieces: Sequence[Piece]) -> Iterator[tuple[float, str]]:
    said: list[str] = []
    opened = ended = 0.0
    for start, end, text in pieces:
        if said:
            enough = start - opened >= _PARAGRAPH_SECONDS and _ENDS_SENTENCE.search(said[-1])
            too_long = start - opened >= _LONGEST_PARAGRAPH_SECONDS
            if enough or too_long or start - ended >= _LONG_PAUSE_SECONDS:
                yield opened, " ".join(said)
                said = []
        opened, ended = opened if said else start, end
        said += text.split()
    if said:
        yield opened, " ".join(said)


def _after(second: float, sound: Iterable[NDArray[np.float32]]) -> Iterator[NDArray[np.float32]]:
    to_skip = round(second * _SAMPLE_RATE)
    for chunk in sound:
        if len(chunk) > to_skip:
            yield chunk[to_skip:]
        to_skip = max(to_skip - len(chunk), 0)
