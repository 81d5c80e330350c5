import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from keepsake import Cancelled, Job, KeepsakeError, Lock, restore
from keepsake.errors import Damaged, Locked, VaultError
from keepsake.store import backup_file, drafts, scrubbing
from keepsake.store.database import Database
from tests.disk import contents, holding
from tests.fixtures import life
from tests.fixtures.life import CANARY

STEM, WORDS = "quixotz", "open sesame"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "life.keepsake"


def texts(vault):
    return sorted(memory.text for memory in vault.memories.all())


def erase(vault, *ids, **by):
    assert vault.erasures.erase(vault.erasures.preview(ids, **by)).finished


def at_step(step, act):
    """A job that calls `act` with itself when it first reports that step."""
    waiting = [act]
    job = Job(lambda progress: progress.step == step and waiting and waiting.pop()(job))
    return job


def test_a_backup_comes_back_whole(lived, file, tmp_path, other):
    made = lived.backups.create(file)
    assert (made.memories, made.locked) == (len(life.everything(lived)), False)
    assert [*file.parent.iterdir()] == [file]
    assert made.bytes == file.stat().st_size
    assert os.name != "posix" or file.stat().st_mode & 0o077 == 0
    before = file.read_bytes()
    assert restore(file, tmp_path / "new") == made
    restored = other("new")
    assert life.content(restored) == life.content(lived)
    assert restored.audit.verify().ok
    assert restored.search("ferry") == lived.search("ferry")
    assert (file.read_bytes(), [*file.parent.iterdir()]) == (before, [file])


def test_a_locked_vault_is_never_plain_on_the_way(file, tmp_path, other):
    life.live(vault := other("locked", WORDS), tmp_path / "originals")
    recovery_key = vault.lock.new_recovery_key(WORDS)
    (tmp_path / "new").mkdir()
    seen = []
    job = Job(lambda _: seen.extend(holding(file.parent, STEM) + holding(tmp_path / "new", STEM)))
    assert vault.backups.create(file, job).locked
    for wrong in (None, "wrong"):
        with pytest.raises(Locked, match=r"life\.keepsake is locked"):
            restore(file, tmp_path / "new", passphrase=wrong)
    assert [*(tmp_path / "new").iterdir()] == []
    assert restore(file, tmp_path / "new", passphrase=recovery_key, job=job).locked
    assert life.content(other("new", WORDS)) == life.content(vault)
    assert (
        seen + holding(file.parent, STEM, "SQLite format") + holding(tmp_path / "new", STEM) == []
    )


def test_a_plain_backup_is_locked_by_a_passphrase_or_by_its_new_vault(
    vault, file, tmp_path, other, monkeypatch
):
    vault.remember(CANARY)
    vault.backups.create(file)
    (locked := other("locked", WORDS)).remember("Old.")
    monkeypatch.setenv("KEEPSAKE_PASSPHRASE", WORDS)
    for name in ("new", "locked"):
        assert restore(file, tmp_path / name, replace=True).locked
        assert holding(tmp_path / name, STEM) == []
    assert texts(locked) == texts(other("new")) == [CANARY]


def test_a_locked_backup_locks_a_plain_vault_once_that_is_closed(vault, file, other):
    (locked := other("locked", WORDS)).remember(CANARY)
    recovery_key = locked.lock.new_recovery_key(WORDS)
    locked.backups.create(file)
    vault.remember("Plainly written.")
    with pytest.raises(VaultError, match=r"must be locked.*Close"):
        restore(file, passphrase=WORDS, replace=True)
    assert (texts(vault), vault.lock.is_set) == (["Plainly written."], False)
    vault.close()
    snapshot = restore(file, passphrase=WORDS, replace=True).snapshot
    assert holding(vault.folder, STEM, "Plainly") == []
    assert texts(reopened := other("vault", recovery_key)) == [CANARY]
    restore(snapshot, passphrase=WORDS, replace=True)
    assert texts(reopened) == ["Plainly written."]


def test_todays_passphrase_opens_an_older_backup_and_no_snapshot_keeps_the_old_one(file, other):
    (vault := other("vault", WORDS)).remember("One.")
    vault.backups.create(file)
    snapshot = Path(restore(file, passphrase=WORDS, replace=True).snapshot)
    vault.lock.change(WORDS, "new words")
    assert restore(file, passphrase="new words", replace=True).memories == 1
    assert not vault.lock.opens(WORDS)
    assert backup_file.manifest(snapshot).key_files == {}


def test_two_locked_vaults_take_a_passphrase_each(file, other, monkeypatch):
    (theirs := other("theirs", "their words")).remember("Theirs.")
    theirs.backups.create(file)
    vault = other("vault", WORDS)
    monkeypatch.setenv("KEEPSAKE_PASSPHRASE", WORDS)
    restore(file, passphrase="their words")
    assert texts(vault) == ["Theirs."]
    assert Lock().opens(WORDS)


def test_a_backup_is_one_moment_while_others_write(vault, file, tmp_path, other):
    script = (
        "import itertools, keepsake\n"
        "vault = keepsake.Vault()\n"
        "for n in itertools.count(): vault.remember(f'process {n}'); n or print(flush=True)"
    )
    stop = threading.Event()

    def write():
        count = 0
        while not stop.wait(0.002):
            vault.remember(f"thread {count}")
            count += 1

    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        (thread := threading.Thread(target=write)).start()
        try:
            process.stdout.readline()
            made = [vault.backups.create(file.parent) for _ in range(3)]
        finally:
            stop.set()
            process.kill()
            thread.join()
    assert len({backup.file for backup in made}) == 3
    for place, backup in enumerate(made):
        restore(backup.file, tmp_path / f"new{place}")
        held = texts(other(f"new{place}"))
        assert len(held) == backup.memories > 0
        for writer in ("thread", "process"):
            counts = sorted(int(text.split()[1]) for text in held if text.startswith(writer))
            assert counts == [*range(len(counts))]


def test_a_backup_replaces_only_a_backup_and_never_half(vault, file):
    file.write_text("My novel.")
    for target, cause in [
        (file, "is not a backup"),
        (vault.folder / "keepsake.db", "vault's own folder"),
        (vault.folder, "vault's own folder"),
        (file.parent / "no" / "such.keepsake", "cannot be written: No such"),
    ]:
        with pytest.raises(KeepsakeError, match=cause):
            vault.backups.create(target)
    assert file.read_text() == "My novel."
    file.unlink()
    vault.backups.create(file)
    before = contents(file.parent)
    with pytest.raises(KeepsakeError, match="never held a memory"):
        vault.backups.create(file)
    vault.remember("More.")
    with pytest.raises(Cancelled):
        vault.backups.create(file, at_step("Checking the backup", Job.cancel))
    assert contents(file.parent) == before
    assert vault.backups.create(file).memories == 1


def test_what_a_crash_left_goes_with_the_next_backup_but_not_a_draft_in_use(vault, file):
    script = (
        "import os, sys, keepsake\n"
        "job = keepsake.Job(lambda p: p.step.startswith('Checking') and os._exit(9))\n"
        "keepsake.Vault().backups.create(sys.argv[1], job)"
    )
    assert subprocess.run([sys.executable, "-c", script, file]).returncode == 9
    assert [path.name.startswith(drafts.PREFIX) for path in file.parent.iterdir()] == [True]
    with drafts.inside(file.parent) as in_use:
        vault.backups.create(file)
        assert {*file.parent.iterdir()} == {file, in_use}


@pytest.mark.skipif(os.name != "posix", reason="It limits the size of files.")
@pytest.mark.parametrize(
    "call",
    [
        "vault.backups.create(file)",
        "vault.exports.write(file + '.jsonl')",
        "keepsake.restore(file, replace=True)",
    ],
)
def test_with_no_room_the_cause_is_named_and_nothing_changes(call, vault, file):
    vault.remember("word " * 50_000)
    vault.backups.create(file)
    vault.remember("Stays.")
    before = contents(file.parent)
    script = (
        "import resource, sys, keepsake\n"
        "vault, file = keepsake.Vault(), sys.argv[1]\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))\n"
        f"try: {call}\n"
        "except keepsake.KeepsakeError as error: print(error)"
    )
    said = subprocess.check_output([sys.executable, "-c", script, file], text=True)
    assert "disk" in said or "File too large" in said
    assert (contents(file.parent), vault.memories.count()) == (before, 2)


def test_a_vault_that_can_only_be_read_is_backed_up(vault, file, other, monkeypatch):
    vault.remember("One.")
    vault.close()
    monkeypatch.setattr("keepsake.store.database.is_read_only", lambda folder: True)
    monkeypatch.setattr("keepsake.store.folder.is_read_only", lambda folder: True)
    vault = other("vault")
    assert not vault._database.is_writable()
    assert vault.backups.create(file).memories == 1


def test_an_altered_history_is_not_backed_up(vault, file):
    vault.remember("One.")
    with vault._database.write() as sql:
        sql.execute("UPDATE history SET actor = 'someone'")
    with pytest.raises(Damaged, match="history has been altered"):
        vault.backups.create(file)
    assert [*file.parent.iterdir()] == []


def test_the_bytes_of_an_unfinished_erasure_stay_out(vault, file, tmp_path, other, monkeypatch):
    secret = vault.remember(f"{CANARY} " * 500)
    vault.remember("Stays.")
    with vault._database.write() as sql:
        sql.execute("PRAGMA secure_delete = OFF")
    with monkeypatch.context() as patch:
        patch.setattr(Database, "compact", lambda self: False)
        assert not vault.erasures.erase(vault.erasures.preview(secret.id)).finished
    vault.backups.create(file)
    assert holding(vault.folder, STEM)
    assert holding(file.parent, STEM) == []
    restore(file, tmp_path / "new")
    assert other("new").erasures.receipts()[0].finished


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: flipped(data, 20_000), "is damaged: its content has changed"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[4096:], "is damaged"),
        (lambda data: flipped(data, data.rindex(b'"locked"') + 3), "damaged"),
        (lambda data: b"", "not a Keepsake backup"),
        (lambda data: b"Dear diary", "not a Keepsake backup"),
    ],
)
def test_a_spoilt_backup_is_refused_and_nothing_changes(spoil, cause, vault, file, tmp_path):
    vault.backups.create(file)
    vault.remember("Stays.")
    file.write_bytes(spoil(file.read_bytes()))
    before = contents(vault.folder)
    for folder in (vault.folder, tmp_path / "new"):
        with pytest.raises(KeepsakeError, match=cause):
            restore(file, folder, replace=True)
    assert contents(vault.folder) == before
    assert not (tmp_path / "new").exists()


def test_a_newer_or_missing_backup_is_refused(vault, file, tmp_path, monkeypatch):
    with pytest.raises(KeepsakeError, match="cannot be read: No such file"):
        restore(file)
    vault.backups.create(file)
    monkeypatch.setattr("keepsake.store.schema.FORMAT_VERSION", 0)
    with pytest.raises(KeepsakeError, match="newer Keepsake"):
        restore(file, tmp_path / "new")


@pytest.mark.parametrize("passphrase", [None, WORDS])
def test_replacing_shows_in_an_open_vault_and_can_be_taken_back(passphrase, file, other):
    (vault := other("vault", passphrase)).remember("The ferry leaves at nine.")
    vault.backups.create(file)
    later = vault.remember("The ferry was late.")
    assert len(vault.search("ferry")) == 2
    with pytest.raises(KeepsakeError, match="holds memories"):
        restore(file, passphrase=passphrase)
    version = vault.version()
    snapshot = restore(file, passphrase=passphrase, replace=True).snapshot
    assert vault.version() != version
    vault.remember("The bus was early.")
    found = [hit.memory.text for hit in vault.search("ferry bus")]
    assert sorted(found) == ["The bus was early.", "The ferry leaves at nine."]
    assert vault.audit.verify().ok
    restore(snapshot, passphrase=passphrase, replace=True)
    assert vault.memories.get(later.id) == later


def test_only_the_last_snapshots_are_kept(vault, file):
    vault.remember("One.")
    vault.backups.create(file)
    kept = [restore(file, replace=True).snapshot for _ in range(5)]
    assert {*map(str, (vault.folder / "snapshots").iterdir())} == {*kept[-3:]}


@pytest.mark.parametrize("step", ["Copying the backup", "Keeping a snapshot", "Restoring"])
def test_a_restore_that_is_stopped_or_killed_changes_nothing(step, vault, file, other):
    vault.backups.create(file)
    vault.remember("Stays.")
    with pytest.raises(Cancelled):
        restore(file, replace=True, job=at_step(step, Job.cancel))
    script = (
        "import os, sys, keepsake\n"
        "job = keepsake.Job(lambda p: p.step == sys.argv[2] and os._exit(9))\n"
        "keepsake.restore(sys.argv[1], replace=True, job=job)"
    )
    assert subprocess.run([sys.executable, "-c", script, file, step]).returncode == 9
    vault.remember("Works.")
    assert texts(other("vault")) == ["Stays.", "Works."]
    assert [*vault.folder.glob(f"snapshots/{drafts.PREFIX}*")] == []


def test_what_is_written_during_a_restore_is_in_its_snapshot(vault, file):
    vault.backups.create(file)
    job = at_step("Copying the backup", lambda _: vault.remember("Just now."))
    with pytest.raises(KeepsakeError, match="holds memories"):
        restore(file, job=job)
    job = at_step("Copying the backup", lambda _: vault.remember("And again."))
    restore(restore(file, replace=True, job=job).snapshot)
    assert texts(vault) == ["And again.", "Just now."]


def test_an_erasure_during_a_restore_stops_it(vault, file, monkeypatch):
    first, second = vault.remember("One."), vault.remember(CANARY)
    vault.backups.create(file)
    erase(vault, first.id)

    def erase_meanwhile(_):
        monkeypatch.setattr(scrubbing, "scrub", lambda *_: False)
        vault.erasures.erase(vault.erasures.preview(second.id))

    job = at_step("Leaving out what you have erased", erase_meanwhile)
    with pytest.raises(VaultError, match="erased meanwhile"):
        restore(file, replace=True, job=job)
    assert texts(vault) == []


def test_what_was_erased_since_does_not_come_back(lived, file, tmp_path, jsonl):
    made = lived.backups.create(file)
    lived.import_paths(later := jsonl("Imported after the backup, and erased."))
    erase(lived, source=later)
    erase(lived, life.holding(lived, CANARY).id)
    restored = restore(file, replace=True)
    # The question that it answered goes too.
    assert (restored.erased, restored.memories) == (2, made.memories - 2)
    assert holding(lived.folder, STEM) == []
    assert lived.import_paths([later, tmp_path / "originals"]).added == 0
    assert lived.audit.verify().ok
    assert lived.erasures.finish()
    assert Path(restored.snapshot).exists()


def test_nor_does_a_text_that_was_edited_out_and_then_erased(vault, file):
    early, late = vault.remember(f"Met {CANARY}."), vault.remember(f"Saw {CANARY} again.")
    kept = vault.remember("As it was.")
    vault.memories.edit(early.id, text="Met somebody.")
    vault.backups.create(file)
    vault.memories.edit(late.id, text="Saw somebody again.")
    vault.memories.edit(kept.id, text="Spoilt by mistake.")
    erase(vault, matching=CANARY)
    restore(file, replace=True)
    assert texts(vault) == ["As it was.", "Met somebody.", "Saw somebody again."]
    assert holding(vault.folder, STEM) == []
    assert vault.audit.verify().ok


def test_nor_from_the_backup_of_another_vault(vault, file, other, jsonl):
    shared = jsonl(f"The long story of {CANARY}.", "Stays.")
    (theirs := other("theirs")).import_paths(shared)
    theirs.backups.create(file)
    vault.import_paths(shared)
    erase(vault, matching=CANARY)
    notices = []
    assert restore(file, replace=True, job=Job(on_notice=notices.append)).erased == 1
    assert (texts(vault), holding(vault.folder, STEM)) == (["Stays."], [])
    assert "another vault" in notices[0]


@pytest.mark.parametrize("passphrase", [None, WORDS])
@pytest.mark.parametrize("start", [0, 40_960, 200_000])
def test_a_damaged_vault_is_set_aside(start, passphrase, file, other):
    (vault := other("vault", passphrase)).remember("Saved.")
    vault.backups.create(file)
    vault.close()
    with (vault.folder / "keepsake.db").open("r+b") as stream:
        stream.seek(start)
        stream.write(b"\xff" * 20_000)
    with pytest.raises(KeepsakeError, match=r"is damaged.*--replace"):
        restore(file, passphrase=passphrase)
    kept = Path(restore(file, passphrase=passphrase, replace=True).snapshot)
    assert b"\xff" * 10_000 in (kept / "keepsake.db").read_bytes()
    assert texts(other("vault", passphrase)) == ["Saved."]


def test_the_commands(vault, file, tmp_path):
    def run(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "keepsake", *map(str, arguments)],
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    vault.remember("One.")
    made = json.loads(run("backup", file, "--json"))
    assert (made["file"], made["memories"], made["locked"]) == (str(file), 1, False)
    assert json.loads(run("--vault", tmp_path / "new", "restore", file, "--json")) == made
    assert "--replace" in run("restore", file, status=1)
    assert "What the vault held before" in run("restore", file, "--replace")
    assert json.loads(run("export", tmp_path / "all.jsonl", "--json"))["memories"] == 1
    assert "Wrote 0 memories" in run("export", tmp_path / "pinned.md", "--pinned")
