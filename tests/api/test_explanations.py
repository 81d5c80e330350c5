from dataclasses import replace

import numpy as np
import pytest

from keepsake import Answer, Considered, Vault
from tests.disk import holding
from tests.explained import cited, declined, general, hit, script

QUESTION = "Who has the spare key?"


@pytest.fixture
def key(vault):
    return hit(vault.remember("A wet day. The spare key is with Odile."), "with Odile", 4.5)


@pytest.fixture
def code(vault):
    return hit(vault.remember("Rain again. The gate code is Quixotzar."), "Quixotzar", -2.25)


@pytest.fixture
def stored(vault):
    return vault.chats.start().id


@pytest.fixture(params=[False, True], ids=["stored", "off the record"])
def chat(vault, request):
    return vault.chats.start(off_the_record=request.param).id


@pytest.fixture
def say(vault, monkeypatch):
    def say(chat, *answers, **options):
        script(monkeypatch, *answers, **options)
        return [vault.chats.send(chat, QUESTION) for _ in answers]

    return say


def erase(vault, *hits, **how):
    vault.erasures.erase(vault.erasures.preview([one.memory.id for one in hits], **how))


def considered(turn):
    return [one.hit.passage for one in turn.answer.why.considered]


def test_every_part_survives_a_restart(vault, say, stored, key, code):
    given = say(stored, cited(replace(key, score=0), code), declined(code, key), general(key))
    with Vault(vault.folder, models=vault.models) as later:
        assert [turn.answer for turn in later.chats.turns(stored)] == given


def test_numpy_numbers_are_kept_as_numbers(vault, say, stored, key):
    found = replace(key, start=np.int64(key.start), score=np.float32(0.5))
    answer = general()
    why = replace(answer.why, considered=(Considered(found, "passage", np.int64(9)),))
    say(stored, replace(answer, why=why))
    assert vault.chats.turns(stored)[0].answer.why == why


def test_a_second_try_replaces_the_first_ones_explanation(vault, say, stored, key, code):
    say(stored, Answer("", "", stopped=True, why=declined(key, code).why), general(code))
    (turn,) = vault.chats.turns(stored)
    assert (turn.answer.general, considered(turn)) == (True, ["Quixotzar"])


def test_an_erased_memory_that_was_not_read_only_drops_out(vault, say, chat, key, code):
    say(chat, cited(key, code), declined(code, key), general(code))
    erase(vault, code)
    turns = vault.chats.turns(chat)
    assert [turn.answer.text for turn in turns] == ["With Odile.", "I do not know.", "Paris."]
    assert [*map(considered, turns)] == [["with Odile"], ["with Odile"], []]
    assert turns[1].answer.nearest == (key,)
    assert "Quixotzar" not in repr(turns)
    assert holding(vault.folder, "Quixotzar", code.memory.id) == []


def test_an_erased_memory_that_was_read_takes_the_reply_along(vault, say, chat, key, code):
    say(chat, cited(code, key, text="It is Quixotzar."))
    erase(vault, code)
    turns = vault.chats.turns(chat)
    assert all(turn.erased for turn in turns)
    assert "Quixotzar" not in repr(turns)
    assert holding(vault.folder, "Quixotzar", code.memory.id) == []


def test_a_memory_erased_during_the_reply_is_not_kept(vault, say, chat, key, code):
    say(chat, declined(code, key), meanwhile=lambda: erase(vault, code))
    (turn,) = vault.chats.turns(chat)
    assert (turn.erased, turn.answer.nearest, considered(turn)) == (False, (key,), ["with Odile"])


def test_erasing_a_text_clears_a_models_name_that_holds_it(vault, say, stored, code):
    say(stored, general(model="llama on quixotzar.local"), general())
    erase(vault, matching="Quixotzar")
    assert [turn.answer.why.model for turn in vault.chats.turns(stored)] == [None, "Tiny"]
    assert holding(vault.folder, "Quixotzar") == []


def test_an_edited_memory_is_pointed_at_whole(vault, say, chat, key, code):
    say(chat, cited(key, code), declined(code))
    vault.memories.edit(code.memory.id, text="No gate.")
    first, second = vault.chats.turns(chat)
    assert considered(first) == ["with Odile", "No gate."]
    assert [one.passage for one in second.answer.nearest] == ["No gate."]
    assert not first.outdated
    vault.memories.edit(key.memory.id, text="Bram has it.")
    first, _ = vault.chats.turns(chat)
    assert (first.outdated, first.answer.citations[0].passage) == (True, "Bram has it.")


def test_a_memory_is_not_offered_as_near_while_it_is_in_the_trash(vault, say, chat, code):
    say(chat, declined(code))
    trashing = vault.memories.trash(code.memory.id)
    (turn,) = vault.chats.turns(chat)
    assert (turn.answer.nearest, considered(turn)) == ((), ["Quixotzar"])
    assert turn.answer.why.considered[0].hit.memory.trashed
    vault.undo(trashing)
    assert vault.chats.turns(chat)[0].answer.nearest == (code,)


def test_being_considered_or_near_is_no_use(vault, say, stored, key, code):
    say(stored, cited(key, code), declined(code))
    for turn in vault.chats.turns(stored):
        vault.chats.rate(turn.id, -1)
    with vault._database.read() as sql:
        for table in ("uses", "ratings"):
            rows = sql.execute(f"SELECT id FROM {table} JOIN memories ON number = memory")
            assert rows.fetchall() == [(key.memory.id,)]


def test_deleting_a_chat_deletes_its_explanations(vault, say, stored, key):
    say(stored, declined(key))
    vault.chats.delete(stored)
    with vault._database.read() as sql:
        assert (sql["explanations"].count, sql["retrieved"].count) == (0, 0)


def test_nothing_off_the_record_is_written(vault, say, key):
    say(vault.chats.start(off_the_record=True).id, general(key, model="Zeppelin"))
    assert holding(vault.folder, "Zeppelin") == []


def test_sources_are_told_before_the_first_word(vault, chat, key):
    for ask in (vault.ask, lambda *given, **more: vault.chats.send(chat, *given, **more)):
        told = []
        vault.models.language_model.enqueue("The spare key is with Odile.")
        ask(QUESTION, on_sources=told.append, on_text=told.append)
        assert [one.memory.id for one in told[0]] == [key.memory.id]
        assert "Odile" in "".join(told[1:])
