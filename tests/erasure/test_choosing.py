from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Cancelled, Job, KeepsakeError
from keepsake.erasure.choosing import Wording, is_blank


def texts(vault, ids):
    return sorted(memory.text for memory in vault.memories.get_many(ids))


def write_mail(path, sender, to, text, attachment=None):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Message-ID"] = sender, to, f"<{path.stem}@example.org>"
    mail.set_content(text)
    if attachment:
        mail.add_attachment(attachment, filename="notes.txt")
    path.write_bytes(mail.as_bytes())
    return path


@pytest.mark.parametrize(
    ("wanted", "text", "found"),
    [
        ("ana", "Ask ANA's sister", True),
        ("ana", "banana, Anatomy", False),
        ("Jose Nunez", "José\n  Núñez", True),
        ("o'brien", "O’Brien", True),
        ("北京", "明天去北京开会", True),
        ("Ana", "和Ana吃饭", True),
        ("a.b", "a-b", False),
        ("%", "ten percent", False),
        ("+44 7700", "tel:+44 7700 900123", True),
        ("strasse", "Straße", True),
    ],
)
def test_wording(wanted, text, found):
    assert Wording(wanted)(text) == found


@given(st.text(min_size=1).filter(lambda text: not is_blank(text)))
def test_any_text_finds_itself(text):
    assert Wording(text)(f"before {text} after")


def test_a_preview_changes_nothing_and_takes_in_the_trash_and_every_field(vault, jsonl):
    vault.import_paths(
        jsonl("Ana called.", {"text": "Lunch", "place": "Santa Ana"}, "A banana.", "Bread")
    )
    vault.memories.trash(vault.remember("Write to Ana").id)
    version = vault.version()
    erasure = vault.erasures.preview(matching="ana")
    assert texts(vault, erasure.memories) == ["Ana called.", "Lunch", "Write to Ana"]
    assert texts(vault, erasure.similar) == ["A banana."]
    assert vault.erasures.preview(matching="ana", inside_words=True).tally.memories == 4
    assert vault.version() == version


def test_only_what_was_previewed_is_erased(vault):
    vault.remember("Ana called.")
    erasure = vault.erasures.preview(matching="Ana")
    later = vault.remember("Ana called again.")
    vault.erasures.erase(erasure)
    assert vault.memories.ids() == [later.id]


def test_a_preview_names_the_memories_that_quote_it(vault):
    said = vault.remember("Hello. The safe opens with four, eight, two, one. Bye!")
    vault.remember("Odd.\n> The safe opens with\n> four, eight, two, one.")
    assert len(vault.erasures.preview(said.id).similar) == 1


def test_a_person_is_what_they_wrote_and_were_sent_with_its_attachments(vault, tmp_path):
    ana, jo = "Ana Costa <ac@example.org>", "Jo <jo@example.org>"
    vault.import_paths(
        [
            write_mail(tmp_path / "1.eml", ana, jo, "From her"),
            write_mail(tmp_path / "2.eml", jo, "ac@example.org", "To her", "Attached for her"),
            write_mail(tmp_path / "3.eml", jo, "Diana <d@example.org>", "About Ana", "For Diana"),
        ]
    )
    chosen = texts(vault, vault.erasures.preview(person="ana").memories)
    assert [text.splitlines()[0] for text in chosen] == ["Attached for her", "From her", "To her"]


def test_a_preview_names_what_else_holds_a_person_or_a_folders_name(vault, jsonl):
    vault.import_paths(jsonl({"text": "Hi", "author": "Ana"}, "Call Ana", name="Rome/a.jsonl"))
    assert texts(vault, vault.erasures.preview(person="Ana").similar) == ["Call Ana"]
    assert len(vault.erasures.preview(matching="Rome").similar) == 2


def test_a_mail_thread_goes_by_its_subject_and_a_card_by_its_address(vault, tmp_path):
    (mail := tmp_path / "a.eml").write_text(
        "From: ac@example.org\nSubject: Cafe\nMessage-ID: <1@x>\n\nYes"
    )
    (card := tmp_path / "a.vcf").write_text(
        "BEGIN:VCARD\nFN:Ana\nEMAIL:ac@example.org\nEND:VCARD\n"
    )
    vault.import_paths([mail, card])
    assert vault.erasures.preview(conversation="Cafe").tally.memories == 1
    assert vault.erasures.preview(person="ac@example.org").tally.memories == 2


def test_a_conversation_is_a_thread_or_a_chat(vault, jsonl):
    vault.import_paths(jsonl({"text": "One", "thread": "Us"}, {"text": "Two", "thread": "Them"}))
    chat = vault.chats.start().id
    vault.chats.send(chat, "Hello")
    assert texts(vault, vault.erasures.preview(conversation="Us").memories) == ["One"]
    vault.erasures.erase(vault.erasures.preview(conversation=chat))
    assert (vault.chats.all(), vault.memories.count()) == ([], 2)


@pytest.mark.parametrize(
    "by", [{}, {"matching": " \n"}, {"person": ""}, {"source": ""}, {"ids": "0", "person": "Jo"}]
)
def test_an_unclear_choice_is_refused(vault, by):
    with pytest.raises(KeepsakeError, match=r"Choose by|empty"):
        vault.erasures.preview(**by)


def test_a_cancelled_erasure_erases_nothing(vault):
    erasure = vault.erasures.preview(vault.remember("Stay").id)
    (job := Job()).cancel()
    with pytest.raises(Cancelled):
        vault.erasures.erase(erasure, job)
    assert (vault.memories.count(), vault.erasures.receipts()) == (1, [])


def test_a_copy_of_an_erased_memory_is_a_copy_no_longer(vault, jsonl):
    text = "The plumber comes on Friday morning to look at the leaking kitchen tap."
    vault.import_paths(jsonl(text, text))
    vault.upkeep.run()
    vault.erasures.erase(vault.erasures.preview(m.id for m in vault.memories.all() if not m.mark))
    vault.upkeep.run()
    assert [memory.mark for memory in vault.memories.all()] == [None]
