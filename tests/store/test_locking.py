import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail

from keepsake import KeepsakeError, Lock, Vault
from keepsake.errors import Locked, VaultError
from keepsake.store import disk
from tests import media
from tests.disk import holding
from tests.fakes import FakeModels

PASSPHRASE = 'it\'s ä "secret"'
TEXT = "The safe is behind the xylophone."


class KeyringInMemory(KeyringBackend):
    priority = 0

    def __init__(self):
        self.entries = {}

    def get_password(self, service, username):
        return self.entries.get(username)

    def set_password(self, service, username, password):
        self.entries[username] = password

    def delete_password(self, service, username):
        del self.entries[username]


@pytest.fixture
def open_vault(tmp_path):
    return lambda passphrase=None: Vault(passphrase=passphrase, models=FakeModels(tmp_path))


@pytest.fixture
def lock(vault):
    """Of a closed vault with one memory, that is not locked yet."""
    vault.memories.edit(vault.remember("A draft").id, text=TEXT)
    vault.index()
    vault.close()
    return vault.lock


def assert_whole(vault):
    with vault:
        assert vault.search("xylophone")[0].passage == TEXT
        assert vault.audit.verify().ok
        vault.memories.edit(vault.remember("Still works").id, text="Still works well")


def test_a_new_locked_vault_shows_no_text_and_no_picture(open_vault, jsonl, tmp_path):
    media.photo(photo := tmp_path / "photo.jpg")
    with open_vault(PASSPHRASE) as vault:
        vault.import_paths([jsonl(TEXT), photo])
        thumbnails = [data[-40:] for data in vault.media.thumbnails(vault.memories.ids()).values()]
        assert thumbnails
        assert holding(vault.folder, "xylophon", "photo.jpg", "sqlite", *thumbnails) == []
    with pytest.raises(Locked, match="is locked"):
        open_vault()
    with pytest.raises(Locked, match="does not open"):
        open_vault("guess")
    assert_whole(open_vault(PASSPHRASE.replace("ä", "a\u0308")))


@pytest.mark.chroma
def test_locking_an_existing_vault_leaves_no_text_or_index_and_can_be_undone(lock, open_vault):
    (lock.folder / "snapshots").mkdir()
    (lock.folder / "snapshots" / "earlier").write_text(TEXT)
    assert (lock.folder / "index").exists()
    lock.set(PASSPHRASE)
    assert holding(lock.folder, "xylophon", "sqlite") == []
    assert_whole(open_vault(PASSPHRASE))
    lock.remove(PASSPHRASE)
    assert (lock.is_set, lock.has_recovery_key) == (False, False)
    assert_whole(open_vault())


def test_a_vault_that_is_open_is_not_locked_under_its_user(lock, open_vault):
    with open_vault() as vault:
        with pytest.raises(VaultError, match="Close that first"):
            lock.set(PASSPHRASE)
        vault.remember("Written afterwards")
    assert not lock.is_set
    assert_whole(open_vault())


@pytest.mark.parametrize("step", range(3))
def test_a_crash_while_locking_leaves_it_wholly_locked_or_not(lock, open_vault, monkeypatch, step):
    replace, steps = disk.replace, iter(range(step))

    def crash_in_time(*files):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        replace(*files)

    with monkeypatch.context() as patch:
        patch.setattr(disk, "replace", crash_in_time)
        with pytest.raises(KeyboardInterrupt):
            lock.set(PASSPHRASE)
    assert lock.is_set == (step == 2)
    assert_whole(open_vault(PASSPHRASE))
    assert bool(holding(lock.folder, "xylophon")) != lock.is_set


def test_the_recovery_key_opens_it_however_typed_and_sets_a_new_passphrase(lock, open_vault):
    recovery_key = lock.set(PASSPHRASE)
    assert_whole(open_vault(recovery_key.lower().replace("-", " ").replace("o", "0")))
    lock.change(recovery_key, "another one")
    assert [lock.opens(tried) for tried in (PASSPHRASE, "another one", "")] == [False, True, False]
    newer = lock.new_recovery_key("another one")
    assert [lock.opens(tried) for tried in (recovery_key, newer)] == [False, True]


def test_the_keyring_opens_it_only_while_the_person_wishes(lock, open_vault, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring := KeyringInMemory())
    lock.set(PASSPHRASE)
    lock.remember(PASSPHRASE)
    assert PASSPHRASE not in ring.entries.values()
    assert_whole(open_vault())
    with pytest.raises(Locked):
        lock.change("", "mine now")
    lock.forget()
    assert (ring.entries, lock.is_remembered) == ({}, False)
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    with pytest.raises(KeepsakeError, match="no keyring"):
        lock.remember(PASSPHRASE)
    with pytest.raises(Locked):
        open_vault()


@pytest.mark.parametrize("passphrase", ["", "short", "a\0b", "x" * 1001, "\udc80"])
def test_what_cannot_be_a_passphrase_is_refused_before_anything_is_made(passphrase):
    with pytest.raises(KeepsakeError, match="passphrase"):
        Lock().set(passphrase)
    assert not Lock().folder.exists()


def test_erasing_in_a_locked_vault_leaves_nothing_for_whoever_has_the_key(lock, open_vault):
    lock.set(PASSPHRASE)
    with open_vault(PASSPHRASE) as vault:
        assert vault.erasures.erase(vault.erasures.preview(matching="xylophone")).finished
        with vault._database.read() as sql:
            assert sql.execute("PRAGMA freelist_count").fetchone() == (0,)
        assert holding(vault.folder, "sqlite") == []
    lock.remove(PASSPHRASE)
    assert holding(lock.folder, "xylophon") == []
