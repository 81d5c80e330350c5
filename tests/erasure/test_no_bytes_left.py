"""Each test plants a text, sees it on the disk, erases it, and scans every file of the vault."""

import random
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import pytest

from keepsake import Job, Vault
from keepsake.errors import VaultError
from keepsake.store import database, scrubbing
from keepsake.store.database import Database
from tests import media
from tests.disk import holding

# The word index holds its stem.
CANARY, STEM = "Quixotzar", "quixotz"


def erase(vault, *ids, **by):
    assert holding(vault.folder, STEM)
    receipt = vault.erasures.erase(vault.erasures.preview(ids, **by))
    assert receipt.finished
    assert holding(vault.folder, STEM) == []
    assert vault.audit.verify().ok
    return receipt


def planted(vault):
    return next(memory for memory in vault.memories.all() if CANARY in memory.body)


def vector_of(vault, memory):
    """As SQLite and as Chroma hold it."""
    with vault._database.read() as sql:
        (stored,) = sql.execute(
            "SELECT vector FROM vectors JOIN passages ON passages.id = passage "
            "JOIN memories ON number = memory WHERE memories.id = ?",
            [memory.id],
        ).fetchone()
    return stored[:32], np.frombuffer(stored, "<f2").astype("<f4").tobytes()[:32]


def test_a_memory_goes_with_its_history_facts_topic_and_the_answers_that_used_it(vault, jsonl):
    vault.import_paths(
        jsonl(
            {"text": "I live in Leeds.", "time": "2020-01-01"},
            {"text": f"I moved to {CANARY}.", "time": "2024-01-01"},
        )
    )
    secret, model = planted(vault), vault.models.language_model
    model.knows = {"home": ["Leeds", CANARY]}
    vault.memories.edit(secret.id, text=f"I moved to {CANARY} today.", tags=[CANARY])
    vault.index()
    vault.upkeep.run()
    vault.facts.confirm(vault.facts.current()[0].id)
    chat = vault.chats.start().id
    assert CANARY in vault.chats.send(chat, "Where do I live?").text
    model.enqueue(f"You moved to {CANARY}.", f"Glad that {CANARY} suits you!")
    assert vault.chats.send(chat, f"When was the move to {CANARY}?").citations
    vault.chats.send(chat, "Thanks!")

    receipt = erase(vault, secret.id)
    assert str(receipt.erased) == "1 memory, 2 questions, 3 answers and 1 fact"
    assert [fact.value for fact in vault.facts.current()] == ["Leeds"]
    assert [(turn.answer.question, turn.erased) for turn in vault.chats.turns(chat)] == [
        ("Thanks!", True)
    ]
    assert vault.chats.all()[0].title == "Thanks!"
    assert model.prompts == []
    assert vault.erasures.receipts() == [receipt]


def test_a_summary_goes_even_from_the_log_of_a_conversation_that_stays(vault, jsonl):
    start = datetime(2024, 5, 1, 9)
    lines = [
        f"We should plan the garden party, and item {n} needs an owner by Friday."
        for n in range(12)
    ]
    lines[5] = f"The garden party plan is a surprise for {CANARY}."
    vault.import_paths(
        jsonl(
            *(
                {"text": line, "kind": "message", "author": "Ana", "thread": "Party"}
                | {"time": (start + timedelta(minutes=n)).isoformat()}
                for n, line in enumerate(lines)
            )
        )
    )
    vault.models.language_model.enqueue(f"The garden party is a surprise for {CANARY}.")
    vault.upkeep.run()
    assert CANARY in vault.memories.digest(planted(vault).id)
    secret = planted(vault)
    vault.memories.trash(secret.id)
    erase(vault, secret.id)
    assert vault.memories.count() == 11


def test_a_photo_goes_with_its_name_caption_scan_and_thumbnail(vault, tmp_path):
    media.photo(file := tmp_path / f"{CANARY}.jpg")
    vault.models.scanner().enqueue(f"{CANARY} CLINIC")
    vault.models.captioner().enqueue(f"The door of {CANARY}.")
    vault.import_paths(file)
    photo = planted(vault)
    thumbnail = vault.media.thumbnails([photo.id])[photo.id][-200:]
    assert holding(vault.folder, thumbnail)
    erase(vault, photo.id)
    assert vault.import_paths(file).erased == 1
    assert holding(vault.folder, thumbnail, STEM) == []
    assert file.exists()


def test_matching_text_goes_from_earlier_versions_of_memories_that_stay(vault):
    note = vault.remember(f"I work at {CANARY}.")
    vault.models.language_model.knows = {"employer": [CANARY, "Acme"]}
    vault.upkeep.run()
    vault.memories.edit(note.id, text="I work at Acme.")
    vault.upkeep.run()
    chat = vault.chats.start().id
    vault.chats.send(chat, "Hello")
    vault.chats.rename(chat, f"About {CANARY}")
    vault.me.set([CANARY, "Jo"])
    receipt = erase(vault, matching=CANARY)
    assert (receipt.erased.memories, receipt.erased.traces) == (0, 2)
    assert vault.memories.get(note.id).text == "I work at Acme."
    assert [fact.value for fact in vault.facts.all()] == ["Acme"]
    assert vault.me.names() == ["Jo"]


def test_a_person_goes_from_the_names_that_were_offered(vault, jsonl):
    said = {"kind": "message", "thread": "Us", "time": "2024-01-01T10:00"}
    vault.import_paths(
        jsonl(said | {"author": CANARY, "text": "Hi"}, said | {"author": "Jo", "text": "Hello"})
    )
    vault.me.set("Jo")
    erase(vault, person=CANARY)
    assert [memory.author for memory in vault.memories.all()] == ["Jo"]


def test_a_correction_loses_the_erased_question_that_was_its_title(vault):
    chat = vault.chats.start().id
    vault.chats.send(chat, f"Who treats my {CANARY} syndrome?")
    vault.chats.send(chat, "No, it's Dr Singh.")
    erase(vault, next(m.id for m in vault.memories.all() if CANARY in m.text))
    assert [memory.text for memory in vault.memories.all()] == ["No, it's Dr Singh."]


def test_asking_to_forget_is_forgotten_too(vault):
    vault.remember(f"The {CANARY} key is under the mat.")
    answer = vault.chats.send(vault.chats.start().id, f"Forget the {CANARY} key")
    erase(vault, *(hit.memory.id for hit in answer.to_forget))
    assert vault.chats.all() == []


def test_a_source_goes_with_the_names_of_its_files_and_what_failed(vault, tmp_path):
    (folder := tmp_path / CANARY).mkdir()
    (folder / "a.md").write_text("Buy milk")
    (folder / f"{CANARY}.pdf").write_bytes(b"%PDF-1.4 broken")
    vault.sources.watch(folder)
    assert vault.import_paths(folder).errors
    erase(vault, source=folder)
    assert vault.sources.all() == []


def test_a_reply_that_is_being_written_is_not_stored(vault):
    secret = vault.remember(f"My alias is {CANARY}.")
    vault.models.language_model.enqueue(f"{CANARY}.")
    chat = vault.chats.start().id
    vault.chats.send(chat, "What is my alias?", on_text=lambda _: erase(vault, secret.id))
    assert vault.chats.turns(chat)[0].erased
    assert holding(vault.folder, STEM) == []


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_left_in_split_pages_or_the_word_index_of_a_busy_vault(vault, jsonl, seed):
    chance = random.Random(seed)
    words = [f"w{chance.getrandbits(60):015x}z" for _ in range(2500)]
    texts = [f"{word} {'filler ' * chance.randrange(40)}" for word in words]
    vault.import_paths(jsonl(*texts), defer="vectors")
    held = {memory.text.split()[0]: memory.id for memory in vault.memories.all()}
    for word in chance.sample(words, 100):
        vault.memories.edit(held[word], title=word * chance.randrange(1, 20))
    with vault._database.read() as sql:
        signposts = [term[1:].decode() for (term,) in sql.execute("SELECT term FROM words_idx")]
    signposts = [start for start in signposts if len(start) > 4][:3]
    doomed = [word for word in words if any(word[:6] in start for start in signposts)]
    doomed += chance.sample(words, 5)
    vault.erasures.erase(vault.erasures.preview(held[word] for word in doomed))
    assert holding(vault.folder, *(word[5:] for word in doomed)) == []
    with vault._database.read() as sql:
        left = {term[1:].decode() for (term,) in sql.execute("SELECT term FROM words_idx")}
    assert signposts
    assert left.isdisjoint(signposts)
    kept = next(word for word in words if word not in doomed)
    assert vault.search(kept, 1, words=True)[0].memory.id == held[kept]


@pytest.mark.chroma
@pytest.mark.parametrize("index_runs", ["nowhere", "here", "elsewhere"])
def test_its_vector_goes_from_sqlite_and_from_chroma(vault, jsonl, index_runs):
    vault.import_paths(jsonl(f"My alias is {CANARY}.", "The walrus recipe", "Buy milk"))
    vector = vector_of(vault, secret := planted(vault))
    assert "chroma.sqlite3" in holding(vault.folder, *vector)
    with Vault(models=vault.models) as other:
        keeper = {"here": vault, "elsewhere": other}.get(index_runs, other)
        if index_runs != "nowhere":
            keeper.keep_index()
            keeper.index()
        assert keeper.search(CANARY)[0].memory.id == secret.id
        erase(vault, secret.id)
        keeper.index()
        assert secret.id not in [hit.memory.id for hit in keeper.search(f"alias {CANARY}")]
        assert keeper.search("walrus")[0].passage == "The walrus recipe"
    assert (vault.folder / "index").exists()
    assert holding(vault.folder, *vector) == []


def test_a_crash_halfway_is_finished_at_the_next_start(vault):
    vault.remember(f"My alias is {CANARY}.")
    (snapshots := vault.folder / "snapshots").mkdir()
    (snapshots / "before").write_text(CANARY)
    code = f"""
import os, keepsake
from keepsake.store import scrubbing
scrubbing.scrub = lambda *_: os._exit(9)
erasures = keepsake.Vault().erasures
erasures.erase(erasures.preview(matching="{CANARY}"))
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert holding(vault.folder, STEM)
    assert not vault.erasures.receipts()[0].finished
    Vault(models=vault.models).close()
    assert holding(vault.folder, STEM) == []
    assert vault.erasures.receipts()[0].finished


def test_the_receipt_says_so_while_a_reader_holds_the_old_pages(vault, monkeypatch):
    monkeypatch.setattr(database, "_READER_PATIENCE_SECONDS", 0)
    erasure = vault.erasures.preview(vault.remember(CANARY).id)
    with vault._database.read() as sql:
        sql.execute("SELECT * FROM memories").fetchall()
        receipt = vault.erasures.erase(erasure)
    assert not receipt.finished
    assert "next opened" in receipt.note
    assert vault.erasures.finish()
    assert holding(vault.folder, STEM) == []


def test_a_full_disk_holds_up_the_scrubbing_but_not_the_vault(vault, monkeypatch):
    def full(_):
        raise VaultError("The disk is full.")

    monkeypatch.setattr(Database, "compact", full)
    notices = []
    erasure = vault.erasures.preview(vault.remember(CANARY).id)
    assert not vault.erasures.erase(erasure, Job(on_notice=notices.append)).finished
    assert notices == ["The disk is full."]
    with Vault(models=vault.models) as again, again._database.read() as sql:
        assert again.memories.count() == 0
        assert scrubbing.is_due(sql)


def test_a_chat_off_the_record_answers_and_writes_nothing(vault):
    note = vault.remember("The spare key is with Winifred.")
    vault.index()
    chat, version = vault.chats.start(off_the_record=True).id, vault.version()
    vault.models.language_model.enqueue("Winifred has it.")
    assert vault.chats.send(chat, f"Who has the spare key, {CANARY.lower()}?").citations
    assert "won't remember" in vault.chats.send(chat, f"Remember that I live in {CANARY}.").text
    assert len(vault.chats.turns(chat)) == 2
    assert (vault.version(), vault.chats.all(), holding(vault.folder, STEM)) == (version, [], [])
    vault.erasures.erase(vault.erasures.preview(note.id))
    assert [turn.answer.text == "" for turn in vault.chats.turns(chat)] == [True, False]
    vault.chats.delete(chat)
    assert vault.chats.turns(chat) == []


@pytest.mark.real_model
def test_the_real_model_forgets_its_cache_and_goes_on(real_vault):
    secret = real_vault.remember(f"My locker's password is {CANARY}.")
    real_vault.chats.send(real_vault.chats.start().id, "What is my locker's password?")
    engine = real_vault.models.chat()._engine
    assert engine._cached
    erase(real_vault, secret.id)
    assert engine._cached == []
    assert real_vault.ask("Hello!").text
