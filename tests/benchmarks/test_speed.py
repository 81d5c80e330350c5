from contextlib import closing
from datetime import datetime
from itertools import product

import pytest

from benchmarks.bare import KeywordIndex
from benchmarks.speed import haystack
from benchmarks.speed.importing import write_mbox
from benchmarks.speed.planted import PLANTED
from benchmarks.speed.synthetic import SyntheticLife
from benchmarks.vaults import import_whole, source_ids
from keepsake import Vault
from tests.fakes import FakeModels

WORDS = ["".join(letters) for letters in product("bdklmnr", "aeiou", "bdklmnr", "aeiou")]


def invent(seed):
    life = SyntheticLife(WORDS, seed)
    return list(life.memories(200)), life.questions(10)


def test_the_seed_alone_decides_the_life():
    assert invent(1) == invent(1)
    assert all(one != other for one, other in zip(invent(1), invent(2), strict=True))


def test_a_life_is_ten_years_of_chats_mail_and_notes():
    rows = list(SyntheticLife(WORDS).memories(1000))
    times = [datetime.fromisoformat(row["time"]) for row in rows]
    assert len({row["id"] for row in rows}) == 1000
    assert {row["kind"] for row in rows} == {"message", "email", "note"}
    assert times == sorted(times)
    assert len({time.year for time in times[30:]}) == 10


def test_the_vault_and_the_bare_index_both_hold_the_planted_memories(tmp_path):
    models = FakeModels(tmp_path / "models")
    haystack.build(tmp_path, 150, WORDS, models)
    question = next(iter(PLANTED))
    with Vault(tmp_path / haystack.VAULT, models=models) as vault:
        assert (vault.memories.count(), vault.unindexed()) == (150, 0)
        assert question in source_ids(vault.search(question))
    with closing(KeywordIndex(tmp_path / haystack.BARE_INDEX)) as bare:
        assert bare.search(question, 1) == [question]
        assert bare.search("What is it?", 1) == []


def test_every_synthetic_mail_is_imported(vault, tmp_path):
    mails = [row for row in SyntheticLife(WORDS).memories(300) if row["kind"] == "email"]
    write_mbox(tmp_path / "life.mbox", mails)
    import_whole(vault, tmp_path / "life.mbox", vectors=False)
    assert vault.memories.count() == len(mails) > 0


def test_a_bad_record_stops_the_benchmark(vault, jsonl):
    with pytest.raises(RuntimeError, match="line 2"):
        import_whole(vault, jsonl("Fine.", {"id": "no text"}), vectors=False)
