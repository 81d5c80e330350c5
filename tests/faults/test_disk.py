"""A full disk and a read-only folder: real ones, as far as this account may make them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import sqlcipher3

from keepsake import Lock, Vault
from keepsake.api.fact_keeper import FactKeeper
from keepsake.errors import Unwritable
from keepsake.store import backup_file, schema
from tests.disk import holding
from tests.fakes import FakeModels
from tests.fixtures import life
from tests.leaving.test_formats import KINDS, known_then, rows, unpacked

resource = pytest.importorskip("resource", reason="These are POSIX's ways to stop a write")

NOBODY = 65534
NOTES = ["the walrus recipe", "Zanzibar is a secret", "I live in Porto."]


def mount(*arguments):
    return subprocess.run(["mount", *map(str, arguments)], capture_output=True).returncode == 0


@contextmanager
def full_disk(disk, free=0):
    ballast = disk / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(disk).free - free))
    yield
    ballast.unlink()


@contextmanager
def read_only_disk(disk):
    assert mount("-o", "remount,ro", disk)
    yield
    assert mount("-o", "remount,rw", disk)


@contextmanager
def quota(disk):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only_folder(disk):
    """Permissions do not bind root, so root steps down meanwhile."""
    modes = {path: path.stat().st_mode for path in (disk, *disk.rglob("*"))}
    for path in modes:
        path.chmod(0o555 if path.is_dir() else 0o444)
    user = os.getuid()
    if not user:
        os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setreuid(-1, user)
        os.setreuid(user, user)
        for path, mode in modes.items():
            path.chmod(mode)


CAUSES = {
    full_disk: "disk is full",
    quota: "quota may be full",
    read_only_disk: "read-only",
    read_only_folder: "read-only",
}
any_trouble = pytest.mark.parametrize("trouble", CAUSES)


@pytest.fixture
def disk(trouble):
    """Not under pytest's own folder, which no other user can enter."""
    with tempfile.TemporaryDirectory() as name:
        is_mounted = trouble in (full_disk, read_only_disk)
        if is_mounted and not mount("-t", "tmpfs", "-o", "size=16m", "tmpfs", name):
            pytest.skip("This account may not mount a disk")
        yield Path(name).resolve()
        if is_mounted:
            subprocess.run(["umount", "--lazy", name], check=True)


@pytest.fixture
def open_vault(disk):
    def open_vault(passphrase=None):
        return Vault(disk / "vault", passphrase=passphrase, models=FakeModels(disk / "models"))

    (disk / "new.jsonl").write_text(
        "".join(json.dumps({"text": f"Parcel {n} came."}) + "\n" for n in range(3000))
    )
    with open_vault() as vault:
        for text in NOTES:
            vault.remember(text)
        vault.search("walrus")
        vault.remember("A late narwhal, with no vector yet.")
    return open_vault


def texts(vault):
    return {memory.text for memory in vault.memories.all()}


def assert_sound(vault):
    assert texts(vault) >= {NOTES[0], NOTES[2]}
    assert [f for f in vault.doctor.examine(repair=False) if f.state == "failed"] == []


def writes(vault, disk):
    return {
        "import": lambda: vault.import_paths(disk / "new.jsonl"),
        "remember": lambda: vault.remember("one more " * 20_000),
        "erase": lambda: vault.erasures.erase(vault.erasures.preview(matching="Zanzibar")),
        "upkeep": vault.upkeep.run,
    }


@any_trouble
def test_the_vault_opens_is_read_and_says_why_it_cannot_be_written(disk, open_vault, trouble):
    with trouble(disk):
        vault = open_vault()
        before = texts(vault)
        assert vault.search("walrus")[0].passage == NOTES[0]
        assert "narwhal" in vault.search("narwhal")[0].passage
        for write in (*writes(vault, disk).values(), lambda: vault.lock.set("a passphrase")):
            with pytest.raises(Unwritable, match=CAUSES[trouble]):
                write()
        findings = {finding.topic: finding for finding in vault.doctor.examine()}
        assert findings["Disk"].state == "failed"
        assert CAUSES[trouble] in findings["Disk"].detail
        assert texts(vault) == before
        version = vault.version()
    with vault:
        for write in writes(vault, disk).values():
            write()
        assert vault.version() != version
        assert not vault.lock.is_set
        assert_sound(vault)


@any_trouble
def test_a_locked_vault_is_read_and_keeps_its_passphrase(disk, open_vault, trouble):
    lock = Lock(disk / "vault")
    lock.set("old words")
    with trouble(disk):
        for change in (
            lambda: lock.change("old words", "new words"),
            lambda: lock.remove("old words"),
        ):
            with pytest.raises(Unwritable, match=CAUSES[trouble]):
                change()
        with open_vault("old words") as vault:
            assert texts(vault) > set(NOTES)


@any_trouble
def test_what_a_crash_left_in_the_log_is_read_too(disk, open_vault, trouble):
    code = "import keepsake, os, sys; v = keepsake.Vault(sys.argv[1]); v.remember('last words')"
    child = subprocess.run(
        [sys.executable, "-c", f"{code}; os.kill(os.getpid(), 9)", disk / "vault"]
    )
    assert child.returncode == -signal.SIGKILL
    (disk / "vault" / "keepsake.db-shm").unlink()
    with trouble(disk), open_vault() as vault:
        assert "last words" in texts(vault)
    with open_vault() as vault:
        assert "last words" in texts(vault)


@any_trouble
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION))
def test_an_older_vault_is_read_whole_and_migrated_when_it_can_be(
    disk, trouble, version, kind, monkeypatch
):
    # The fixtures have facts that wait to be settled, which takes a write in any format.
    monkeypatch.setattr(FactKeeper, "settle", lambda _: None)
    expected, file = unpacked(version, disk)["content"], disk / kind / "keepsake.db"
    before = file.read_bytes()
    with trouble(disk):
        vault = life.opened(disk / kind, KINDS[kind])
        assert known_then(life.content(vault), expected) == expected
        assert "ferry" in vault.search("When does the ferry leave?")[0].memory.text
        # A zip keeps no permissions.
        failed = {f.topic for f in vault.doctor.examine() if f.state == "failed"}
        assert failed - {"Permissions"} == {"Disk"}
        with pytest.raises(Unwritable, match=CAUSES[trouble]):
            vault.remember("One more.")
        assert file.read_bytes() == before
    with vault:
        assert kind == "plain" or holding(vault.folder, life.CANARY) == []
        assert rows(vault, "PRAGMA user_version") == [(schema.FORMAT_VERSION,)]
        assert rows(vault, "SELECT name FROM temp.sqlite_schema") == []
        assert known_then(life.content(vault), expected) == expected
        assert len([*(vault.folder / "snapshots").iterdir()]) == 1
        vault.remember("One more.")


def test_an_older_vault_with_no_room_for_a_snapshot_can_be_taken_away(tmp_path, monkeypatch):
    unpacked(1, tmp_path)
    usage = shutil.disk_usage(tmp_path)._replace(free=1_100_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with life.opened(tmp_path / "plain", None) as vault:
        with pytest.raises(Unwritable, match=r"disk is full.*MB for a snapshot"):
            vault.remember("One more.")
        for name in ("all.jsonl", "all.md"):
            vault.exports.write(tmp_path / name)
        assert '"turns"' in (tmp_path / "all.jsonl").read_text(encoding="utf-8")
        assert "Keepsake replied" in (tmp_path / "all.md").read_text(encoding="utf-8")
        vault.backups.create(tmp_path / "old.keepsake")
        assert backup_file.manifest(tmp_path / "old.keepsake").format == 1
        assert not (vault.folder / "snapshots").exists()


def test_a_disk_that_fills_during_a_migration_leaves_the_vault_readable(tmp_path, monkeypatch):
    def fill(_):
        raise sqlcipher3.OperationalError("database or disk is full")

    unpacked(1, tmp_path)
    monkeypatch.setattr(schema.migrations, "apply", fill)
    with life.opened(tmp_path / "plain", None) as vault:
        assert len(vault.chats.turns(vault.chats.all()[0].id)) == 2


@any_trouble
def test_no_vault_is_made_there(disk, trouble):
    with trouble(disk), pytest.raises(Unwritable, match=CAUSES[trouble]):
        Vault(disk / "new words")
    with Vault(disk / "new words") as vault:
        assert vault.memories.count() == 0


@pytest.mark.parametrize("trouble", [full_disk, quota])
@pytest.mark.parametrize("work", ["import", "remember", "erase", "upkeep"])
def test_a_disk_that_fills_under_an_open_vault(disk, open_vault, trouble, work):
    with open_vault() as vault:
        write = writes(vault, disk)[work]
        with trouble(disk):
            with pytest.raises(Unwritable, match=CAUSES[trouble]):
                write()
            assert vault.search("walrus")[0].passage == NOTES[0]
        write()
        assert_sound(vault)


@pytest.mark.parametrize("trouble", [full_disk])
@pytest.mark.parametrize("kilobytes", [40, 150, 300, 600, 1200])
def test_room_that_runs_out_halfway(disk, open_vault, trouble, kilobytes):
    with trouble(disk, free=kilobytes * 1024):
        with suppress(Unwritable):
            Lock(disk / "vault").set("passphrase")
        passphrase = "passphrase" if Lock(disk / "vault").is_set else None
        with open_vault(passphrase) as vault:
            with suppress(Unwritable):
                writes(vault, disk)["erase"]()
            is_erased = NOTES[1] not in texts(vault)
            if is_erased and vault.erasures.receipts()[0].finished:
                assert holding(vault.folder, "Zanzibar") == []
            with pytest.raises(Unwritable, match="disk is full"):
                writes(vault, disk)["import"]()
    with open_vault(passphrase) as vault:
        vault.import_paths(disk / "new.jsonl", defer="vectors")
        assert vault.memories.count() == 3004 - is_erased
        assert not (is_erased and holding(vault.folder, "Zanzibar"))
        assert_sound(vault)
