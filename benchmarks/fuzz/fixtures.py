"""The inputs that the tests give to each parser, gathered by running those tests."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import pytest

from keepsake.chat import intent
from keepsake.knowledge import slots
from keepsake.recall import periods
from keepsake.sources import File, readers, times
from keepsake.sources.documents import wordml
from keepsake.sources.media import xmp

_TESTS = [
    *("tests/sources", "tests/recall/test_periods.py"),
    *("tests/knowledge/test_reading.py", "tests/chat/test_intent.py"),
]
_LARGEST = 20_000
# These are read by libraries, which have fuzzers of their own.
_NOT_OURS = {"pdf", "recording", "old_office", "word"}


def gather() -> dict[str, list[tuple[str, bytes]]]:
    """For each parser, the file names (empty for a bare parser) and contents."""
    from lxml import etree

    found: dict[str, set[tuple[str, bytes]]] = defaultdict(set)
    choose = readers._reader_for

    def choose_and_keep(file: File) -> readers.Reader:
        reader = choose(file)
        name = getattr(reader, "__name__", "").rpartition(".")[2]
        if 0 < file.size < _LARGEST and name not in _NOT_OURS:
            found[name].add((file.path.name, file.head))
        return reader

    def keeping(name: str, parse: Any, as_bytes: Callable[[Any], bytes]) -> Callable[..., Any]:
        def keep_and_parse(given: Any, *others: Any, **options: Any) -> Any:
            if len(data := as_bytes(given)) < _LARGEST:
                found[name].add(("", data))
            return parse(given, *others, **options)

        return keep_and_parse

    def encoded(text: str) -> bytes:
        return text.encode(errors="replace")

    bare: list[tuple[str, object, str, Callable[[Any], bytes]]] = [
        ("times", times, "parse_time", encoded),
        ("periods", periods, "find", encoded),
        ("sentences", slots, "find", encoded),
        ("messages", intent, "classify", encoded),
        ("wordml", wordml, "text_of", etree.tostring),
        ("xmp", xmp, "details", bytes),
    ]
    with ExitStack() as patches:
        patches.enter_context(patch.object(readers, "_reader_for", choose_and_keep))
        for name, module, function, as_bytes in bare:
            spy = keeping(name, getattr(module, function), as_bytes)
            patches.enter_context(patch.object(module, function, spy))
        pytest.main(["-q", "-m", "not real_model", *_TESTS])
    found["names"] = {("", encoded(name.rpartition(".")[0])) for name, _ in found["photo"]}
    return {name: sorted(inputs) for name, inputs in sorted(found.items())}
