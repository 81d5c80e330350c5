import pytest

from keepsake import Job, Vault
from keepsake.errors import ModelError
from keepsake.ingest.embedding import embed_missing
from keepsake.models import Models
from keepsake.store import vectors
from tests.fakes import FakeModels

GERMAN = "Der Klempner kommt am Dienstag und repariert endlich die kaputte Heizung im Keller."
ENGLISH = "The piano tuner is coming on Friday, and he will need the whole of the morning."


def multilingual(vault):
    return next(model.name for model in vault.embedders.all() if model.multilingual)


@pytest.mark.parametrize(
    ("text", "offered"), [(ENGLISH, False), (GERMAN, True), ("明天去北京开会然后回家", True)]
)
def test_a_multilingual_embedder_is_offered_when_it_is_needed(vault, text, offered):
    for memory in (text, ENGLISH, "ok"):
        vault.remember(memory)
    assert bool(vault.embedders.suggestion()) == offered


def test_search_goes_on_while_a_new_embedder_indexes_and_the_vault_keeps_it(vault, jsonl, tmp_path):
    vault.import_paths(jsonl(GERMAN, *(f"Notiz {number}" for number in range(600))))
    vault.embedders.choose(multilingual(vault))
    assert (vault.unindexed(), vault.embedders.suggestion()) == (601, None)
    found = []
    vault.index(Job(lambda _: found.append(vault.memories.find("Heizung")[0].passage)))
    assert set(found) == {GERMAN}
    with Vault(vault.folder, models=FakeModels(tmp_path / "models")) as again:
        assert (again.models.embedder_name, again.unindexed()) == (multilingual(vault), 0)


def test_with_no_model_to_be_had_import_and_search_go_by_words(vault, jsonl, monkeypatch):
    def offline(job=None):
        raise ModelError("The hub cannot be reached.")

    monkeypatch.setattr(vault.models, "embedder", offline)
    notices = []
    job = Job(on_notice=notices.append)
    assert vault.import_paths(jsonl(GERMAN), job=job).added == 1
    assert vault.search("Heizung", deep=True, job=job)[0].passage == GERMAN
    assert [notice.startswith("The hub") for notice in notices] == [True, True]


@pytest.mark.real_model
def test_an_english_question_finds_a_german_memory(jsonl):
    with Vault(models=Models()) as vault:
        vault.embedders.choose(multilingual(vault))
        vault.import_paths(jsonl(GERMAN, ENGLISH, "Wir haben am Sonntag Kuchen gebacken."))
        assert (
            vault.search("When will the plumber fix the heating?", deep=True)[0].passage == GERMAN
        )


def test_vectors_of_an_embedder_replaced_meanwhile_are_dropped(vault):
    def replace_embedder(_):
        with vault._database.write() as sql:
            vectors.use_embedder(sql, multilingual(vault))

    vault.remember(GERMAN)
    embed_missing(vault._database, vault.models.embedder(), Job(replace_embedder))
    assert vault.unindexed() == 1
