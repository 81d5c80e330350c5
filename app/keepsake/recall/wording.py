"""How a passage is put to the embedder and the reranker."""

from keepsake import forms
from keepsake.records import Form, Memory


def passage_for_model(memory: Memory, start: int, end: int, form: Form) -> str:
    heading, passage = forms.heading(memory, form), memory.body[start:end]
    return f"{heading}: {passage}" if heading else passage
