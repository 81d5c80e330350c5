"""Vaults of every format open whole, and a migration is preceded by a snapshot."""

import json
import shutil
from contextlib import closing

import pytest
from sqlite_utils import Migrations

from keepsake import Job, restore
from keepsake.errors import VaultError
from keepsake.store import backup_file, database, keys, schema
from keepsake.store.folder import DATABASE_FILE, connect
from keepsake.store.schema import FORMAT_VERSION
from tests import explained
from tests.disk import holding
from tests.fixtures import life
from tests.fixtures.make import PASSPHRASE, folder_of

REMAKE = "Append a migration or, if this format is unreleased, run `python -m tests.fixtures.make`."
KINDS = {"plain": None, "locked": PASSPHRASE}


def unpacked(version, tmp_path):
    assert folder_of(version).is_dir(), "Run `python -m tests.fixtures.make`."
    shutil.unpack_archive(folder_of(version) / "vaults.zip", tmp_path)
    return json.loads((folder_of(version) / "expected.json").read_text(encoding="utf-8"))


def known_then(now, then):
    """Without the fields that later versions have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_then(now[key], then[key]) for key in now.keys() & then.keys()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [*map(known_then, now, then)]
    return now


def rows(vault, query):
    with vault._database.read() as sql:
        return sql.execute(query).fetchall()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_vault_of_each_format_opens_whole_and_works(version, kind, tmp_path, other, jsonl):
    expected = unpacked(version, tmp_path)
    vault = other(kind, KINDS[kind])
    assert known_then(life.content(vault), expected["content"]) == expected["content"]
    assert vault.audit.verify().ok
    assert "ferry" in vault.search("When does the ferry leave?")[0].memory.text
    erased = {"text": "A secret that is to be erased for good.", "time": "2022-02-02"}
    report = vault.import_paths(jsonl(erased, "Something new."))
    assert (report.added, report.erased) == (1, 1)
    assert kind == "plain" or vault.lock.opens(expected["recovery_key"])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_backup_of_each_format_restores_whole(version, kind, tmp_path, other):
    expected, old = unpacked(version, tmp_path)["content"], tmp_path / kind
    passphrase, backup = KINDS[kind], tmp_path / "old.keepsake"
    # Not through the vault, which would migrate it first.
    key = passphrase and keys.read_key(old, passphrase)
    with closing(connect(old / DATABASE_FILE, key)) as source:
        backup_file.write(source, backup, bool(key), backup_file.key_files_in(old), Job())
    assert backup_file.manifest(backup).format == version
    for name in ("new", kind):
        restore(backup, tmp_path / name, passphrase=passphrase, replace=True)
        vault = other(name, passphrase)
        assert known_then(life.content(vault), expected) == expected
        assert rows(vault, "PRAGMA user_version") == [(FORMAT_VERSION,)]


def test_a_chat_of_format_1_goes_on_with_explanations(tmp_path, other, monkeypatch):
    unpacked(1, tmp_path)
    vault = other("plain")
    (chat,) = vault.chats.all()
    explained.script(monkeypatch, explained.general())
    vault.chats.send(chat.id, "What is the capital of France?")
    reasons = [turn.answer.why.reason for turn in vault.chats.turns(chat.id)]
    assert reasons == ["", "", "It is not about you."]
    assert holding(vault.folder / "snapshots", life.CANARY)
    vault.erasures.erase(vault.erasures.preview(matching=life.CANARY))
    assert holding(vault.folder, life.CANARY) == []


def test_the_newest_fixture_has_the_schema_of_a_fresh_vault_and_fills_it(vault, tmp_path, other):
    unpacked(FORMAT_VERSION, tmp_path)
    fixture, query = other("plain"), "SELECT type, name, sql FROM sqlite_schema ORDER BY 1, 2"
    assert rows(fixture, query) == rows(vault, query), REMAKE
    tables = rows(fixture, "SELECT name FROM sqlite_schema WHERE type = 'table'")
    assert [name for (name,) in tables if not rows(fixture, f"SELECT 1 FROM {name} LIMIT 1")] == []


@pytest.fixture
def next_format(monkeypatch):
    """Makes this Keepsake one of a later format, whose migration runs the given statement."""

    def become(statement):
        later = Migrations("keepsake")

        @later()
        def m999_made_up(db):
            db.execute("UPDATE memories SET title = 'Migrated'")
            db.execute(statement)
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")

        for module in (schema, database):
            patch.setattr(module, "migrations", later)
            patch.setattr(module, "FORMAT_VERSION", FORMAT_VERSION + 1)

    with monkeypatch.context() as patch:
        become.undo = patch.undo
        yield become


@pytest.mark.parametrize("kind", KINDS)
def test_a_snapshot_precedes_a_migration_and_restores(kind, tmp_path, other, next_format):
    expected = unpacked(FORMAT_VERSION, tmp_path)["content"]
    next_format("CREATE TABLE dreams (text TEXT)")
    vault = other(kind, KINDS[kind])
    assert {memory.title for memory in vault.memories.all()} == {"Migrated"}
    (snapshot,) = (vault.folder / "snapshots").iterdir()
    assert bool(holding(vault.folder / "snapshots", life.CANARY)) == (kind == "plain")

    restore(snapshot, tmp_path / "newer", passphrase=KINDS[kind])
    assert rows(other("newer", KINDS[kind]), "SELECT count(*) FROM dreams") == [(0,)]
    next_format.undo()
    restore(snapshot, tmp_path / "older", passphrase=KINDS[kind])
    assert known_then(life.content(other("older", KINDS[kind])), expected) == expected


def test_a_migration_that_fails_leaves_the_vault_as_it_was(tmp_path, other, next_format):
    expected = unpacked(FORMAT_VERSION, tmp_path)["content"]
    next_format("DROP TABLE no_such_table")
    for _ in range(2):
        with pytest.raises(VaultError, match=r"no_such_table.*Nothing is lost.*snapshots"):
            other("plain")
    assert len([*(tmp_path / "plain/snapshots").iterdir()]) == 1
    next_format.undo()
    assert known_then(life.content(other("plain")), expected) == expected


def test_a_new_vault_needs_no_snapshot(vault):
    assert not (vault.folder / "snapshots").exists()
