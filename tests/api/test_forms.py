from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Hit, KeepsakeError, Memory, forms, moments
from keepsake.ingest.analysis import analyse
from keepsake.records import KINDS

MAIL = {
    "kind": "email",
    "author": "Ana Costa",
    "title": "Ferry",
    "time": "2023-05-08T09:00",
    "text": "Hi Jo,\nI booked the ferry to Inis Mór with Aran Lines for Friday.",
}


@pytest.fixture
def mail(vault, jsonl):
    vault.import_paths(jsonl(MAIL))
    return next(vault.memories.all())


def test_every_memory_has_both_forms_with_no_model(mail):
    assert mail.entities == ("Inis Mór", "Aran Lines")
    assert mail.summary == "I booked the ferry to Inis Mór with Aran Lines for Friday."
    assert mail.description == (
        f"An email titled “Ferry” from Ana Costa, dated 8 May 2023. It says: “{mail.summary}”"
    )


def test_they_follow_the_text_until_the_person_edits_them(vault, mail):
    changes = vault.memories.edit(mail.id, description="Our island crossing.", entities=[])
    vault.memories.edit(mail.id, text="We sail with Doolin Ferries.", time=datetime(2023, 5, 9))
    edited = vault.memories.get(mail.id)
    assert (edited.description, edited.entities) == ("Our island crossing.", ())
    assert edited.summary == "We sail with Doolin Ferries."
    assert [hit.memory.id for hit in vault.search("crossing", words=True)] == [mail.id]
    vault.undo(changes)
    assert "9 May 2023. It says: “We sail" in vault.memories.get(mail.id).description


def test_the_chosen_form_is_what_search_and_answers_read(vault, mail):
    model = vault.models.language_model
    vault.ask("Who booked the ferry?")
    assert '- Ana Costa, email, "Ferry": I booked' in model.prompts[-1][-1].content
    assert vault.search("titled", words=True) == []
    vault.form.choose("descriptive")
    assert vault.unindexed()
    assert vault.search("ferry", words=True)
    vault.index()
    assert (vault.unindexed(), len(vault.search("titled", words=True))) == (0, 1)
    vault.ask("Who booked the ferry?")
    assert "- An email titled “Ferry” from Ana Costa, dated" in model.prompts[-1][-1].content
    with pytest.raises(KeepsakeError, match="not one of the forms"):
        vault.form.choose("prose")


texts = st.lists(st.sampled_from(["[0:05] ", "\n", "\f", " ", "word. " * 60, "Ana", "é"])).map(
    "".join
)


@given(st.sampled_from(KINDS), texts, texts, texts)
def test_passages_cover_the_body_and_stay_on_one_page(kind, text, summary, ocr):
    memory = forms.completed(Memory("id", text, kind, summary=summary or None, ocr=ocr or None))
    passages = [Hit(memory, *piece[:2]).passage for piece in analyse(memory).pieces]
    assert passages
    assert "".join("".join(passages).split()) == "".join(memory.body.split())
    assert kind in ("audio", "video") or not any("\f" in passage for passage in passages)
    assert "\n" not in memory.description


@given(st.integers(0, 400_000))
def test_a_mark_reads_back_as_its_second(second):
    text = f"Said before.\n{moments.marked(second, 'Hello.')}"
    assert (moments.at(text, 0), moments.at(text, len(text))) == (None, second)
