"""How a passage is put to the embedder and the reranker."""

from keepsake.records import ME, Memory

_LONGEST_TITLE = 120


def passage_for_model(memory: Memory, start: int, end: int) -> str:
    """With its author and title, since a passage alone often names neither."""
    author = memory.author if memory.author != ME else None
    heading = ", ".join(filter(None, [author, (memory.title or "")[:_LONGEST_TITLE]]))
    return f"{heading}: {memory.text[start:end]}" if heading else memory.text[start:end]
