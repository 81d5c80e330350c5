import json
import os
from contextlib import closing
from dataclasses import asdict

import pytest
from click.testing import CliRunner

from keepsake import Cancelled, Job, Vault
from keepsake import vault as vault_module
from keepsake.cli import keepsake
from keepsake.store import scrubbing
from keepsake.store.folder import connect
from tests.disk import holding
from tests.fakes import FakeModels

LONG = " ".join(f"Sentence {n} is about the Øresund crossing." for n in range(80))
TEXTS = ["the walrus recipe", LONG, "東京に住んでいます", *(f"parcel{n} came" for n in range(30))]


@pytest.fixture
def stocked(vault, jsonl):
    vault.import_paths(jsonl(*TEXTS))
    vault.memories.edit(vault.remember("blue").id, text="green")
    vault.memories.trash(vault.remember("rubbish").id)
    vault.index()
    vault.upkeep.run()
    return vault


def tamper(folder, script):
    with closing(connect(folder / "keepsake.db", None)) as connection:
        connection.executescript(f"PRAGMA foreign_keys = OFF; {script}")


def wrong(vault, **options):
    """Chroma does not run here, so its warning says nothing."""
    findings = vault.doctor.examine(**options)
    return {f.topic: f.state for f in findings if f.state != "ok" and f.topic != "Vector index"}


def everything(vault):
    return [asdict(memory) | {"source": None} for memory in vault.memories.all()]


@pytest.fixture
def doctor(tmp_path, monkeypatch):
    monkeypatch.setattr(vault_module, "Models", lambda: FakeModels(tmp_path / "models"))

    def run(*arguments):
        result = CliRunner().invoke(keepsake, ["doctor", *arguments], catch_exceptions=False)
        return result.exit_code, result.stdout

    return run


def test_a_sound_vault_is_left_as_it_is(stocked):
    version = stocked.version()
    assert wrong(stocked) == {}
    assert stocked.version() == version


def test_the_sample_life_is_sound(tmp_path):
    with Vault.demo(tmp_path / "demo", models=FakeModels(tmp_path / "models")) as demo:
        assert wrong(demo, repair=False) == {}
        demo.index()
        demo.upkeep.run()
        assert wrong(demo, repair=False) == {}


@pytest.mark.parametrize(
    ("topic", "script"),
    [
        ("Database", "DELETE FROM words_data WHERE id > 10"),
        ("Database", "UPDATE words_content SET c0 = 'other words' WHERE id = 1"),
        (
            "Database",
            "PRAGMA writable_schema = ON; UPDATE sqlite_schema "
            "SET sql = replace(sql, '(revision)', '(created)') WHERE name = 'memories_by_revision';"
            "PRAGMA schema_version = 9999",
        ),
        ("Links", "DELETE FROM files"),
        ("Links", "INSERT INTO mentioned_days VALUES (999, '2020-01-01', '2020-01-01')"),
        ("Links", "DELETE FROM passages WHERE memory = 1"),
        ("Passages", "DELETE FROM passages WHERE id = 3"),
        ("Passages", "UPDATE passages SET end = 5000 WHERE memory = 1"),
        ("Word index", "DELETE FROM words WHERE rowid = 1"),
        ("Word index", "UPDATE words SET body = 'other words' WHERE rowid = 1"),
        ("Word index", "INSERT INTO words (rowid, body) VALUES (999, 'walrus')"),
        ("Vectors", "DELETE FROM vectors WHERE passage = 1"),
        ("Vectors", "INSERT INTO unembedded VALUES (1)"),
        ("Vectors", "UPDATE vectors SET vector = x'003c' WHERE passage = 1"),
        ("Vectors", "UPDATE vectors SET vector = zeroblob(128) WHERE passage = 1"),
        ("Topics", "UPDATE topics SET memories = memories + 1"),
        ("Topics", "UPDATE topics SET vector = x'00'"),
        ("Topics", "DELETE FROM topic_memories WHERE memory = 1"),
        ("Topics", "INSERT INTO unfiled VALUES (1)"),
    ],
)
def test_what_is_derived_is_repaired_and_no_memory_changes(stocked, topic, script):
    before = everything(stocked)
    stocked.search("walrus")
    tamper(stocked.folder, script)
    version = stocked.version()
    assert wrong(stocked, repair=False)[topic] == "failed"
    assert stocked.version() == version
    repairs = wrong(stocked)
    assert repairs[topic] == "repaired"
    assert set(repairs.values()) == {"repaired"}
    assert everything(stocked) == before
    stocked.index()
    assert wrong(stocked, repair=False) == {}
    for words in (True, False):
        assert stocked.search("walrus", words=words)[0].passage == TEXTS[0]


def test_an_altered_history_is_reported_and_not_rewritten(stocked, doctor):
    tamper(stocked.folder, "UPDATE history SET actor = 'other' WHERE id = 1")
    assert wrong(stocked) == wrong(stocked) == {"History": "failed"}
    status, output = doctor()
    assert status == 1
    assert "altered outside Keepsake" in output


def test_an_unfinished_erasure_is_finished(stocked, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(scrubbing, "scrub", lambda *_: False)
        stocked.erasures.erase(stocked.erasures.preview(matching="walrus"))
    assert wrong(stocked, repair=False) == {"Erasures": "failed"}
    assert wrong(stocked) == {"Erasures": "repaired"}
    assert holding(stocked.folder, "walrus") == []


def test_an_unfinished_import_is_named(vault, jsonl):
    job = Job(lambda progress: progress.step == "Reading" and job.cancel())
    vault.import_paths(path := jsonl(*TEXTS), job=job)
    (finding,) = (one for one in vault.doctor.examine() if one.topic == "Imports")
    assert finding.state == "warning"
    assert str(path) in finding.detail


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_its_own_files_are_made_private(vault):
    vault.folder.chmod(0o755)
    assert wrong(vault, repair=False) == {"Permissions": "failed"}
    (other := vault.folder / "shopping.txt").touch()
    for path in (other, vault.folder / "keepsake.db"):
        path.chmod(0o644)
    assert wrong(vault) == {"Permissions": "repaired"}
    modes = [p.stat().st_mode & 0o777 for p in (vault.folder, other, vault.folder / "keepsake.db")]
    assert modes == [0o755, 0o644, 0o600]


def test_a_lock_with_no_recovery_key_is_a_warning(tmp_path):
    with Vault(passphrase="open sesame", models=FakeModels(tmp_path / "models")) as vault:
        assert wrong(vault) == {"Lock": "warning"}
        vault.lock.new_recovery_key("open sesame")
        assert wrong(vault) == {}


def test_it_can_be_cancelled(vault):
    job = Job(lambda _: job.cancel())
    with pytest.raises(Cancelled):
        vault.doctor.examine(job=job)


def test_the_command_exits_1_until_it_has_repaired(stocked, doctor):
    tamper(stocked.folder, "DELETE FROM words WHERE rowid = 1")
    assert doctor("--check-only")[0] == 1
    status, output = doctor("--json")
    rows = {row["topic"]: row for row in map(json.loads, output.splitlines())}
    assert (status, rows["Word index"]["state"]) == (0, "repaired")
    assert "CPU core" in rows["Hardware"]["detail"]
    assert "SmolLM2" in rows["Models"]["detail"]
    assert doctor("--check-only")[0] == 0


@pytest.mark.parametrize("table", ["header", "sqlite_schema", "meta", "memories", "half"])
def test_a_database_beyond_repair_gets_advice_and_is_not_written(stocked, doctor, table):
    with stocked._database.read() as sql:
        pages = dict(sql.execute("SELECT name, rootpage - 1 FROM sqlite_schema"))
    stocked.close()
    file = stocked.folder / "keepsake.db"
    data = bytearray(file.read_bytes())
    if table == "half":
        del data[len(data) // 2 :]
    else:
        start = {"header": 0, "sqlite_schema": 100}.get(table, 4096 * pages.get(table, 0))
        data[start : start + 200] = b"\xff" * 200
    file.write_bytes(data)
    status, output = doctor()
    assert status == 1
    assert "damaged" in output
    assert "restore FILE" in output
    assert file.read_bytes() == data
