import json

import pytest

from tests.reports.reading import text_of


@pytest.fixture
def export(vault, tmp_path):
    def export(form, **options):
        file = tmp_path / "out" / f"audit.{form}"
        file.parent.mkdir(exist_ok=True)
        vault.audit.export(file, **options)
        return file

    return export


@pytest.fixture
def audit(export):
    return lambda **options: json.loads(export("json", **options).read_bytes())


@pytest.fixture
def read(export):
    return lambda form, **options: text_of(export(form, **options))


@pytest.fixture
def life(vault, jsonl):
    """A move, a doubt about the dentist, a friend, an edit, the trash and a chat."""
    vault.models.language_model.knows = {
        "home": ["Leeds", "Porto", "Oslo"],
        "dentist": ["Dr Ito", "Dr Vance"],
    }
    vault.import_paths(
        jsonl(
            {"time": "2021-01-05", "text": "I live in Leeds."},
            {"time": "2024-06-02", "text": "I moved to Porto yesterday. So many boxes."},
            {"time": "2024-07-01T09:00", "text": "My dentist is Dr Ito."},
            {"time": "2024-07-01T10:00", "text": "My dentist is Dr Vance."},
            {"time": "2025-01-05", "text": "I live in Oslo.", "kind": "email", "author": "Ana"},
            {"time": "2025-02-01", "text": "The safe opens with zebra."},
            {"time": "2025-03-01", "text": "Sold the trombone."},
        )
    )
    vault.upkeep.run()
    trombone, safe, *_ = vault.memories.ids()
    vault.memories.edit(safe, text="The safe opens with walrus.", tags=["codes"])
    vault.memories.trash([trombone])
    chat = vault.chats.start().id
    vault.chats.send(chat, "Where do I live?")
    vault.chats.rate(vault.chats.turns(chat)[0].id, 1)
    return vault
