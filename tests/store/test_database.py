import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from keepsake import Vault
from keepsake.errors import VaultError
from keepsake.store import history
from keepsake.store.database import Database
from keepsake.store.schema import FORMAT_VERSION, migrations
from tests.disk import contents


def test_the_format_version_is_that_of_the_last_migration(vault):
    with vault._database.read() as sql:
        assert sql.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
        assert len(migrations.applied(sql)) == FORMAT_VERSION
        assert not migrations.pending(sql)


def test_a_newer_vault_is_refused_untouched(tmp_path):
    database = Database(tmp_path / "new")
    with database.write() as sql:
        sql.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    database.close()
    before = contents(tmp_path / "new")
    with pytest.raises(VaultError, match="newer Keepsake"):
        Vault(tmp_path / "new")
    assert contents(tmp_path / "new") == before


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "keepsake.db").write_bytes(b"a shopping list" * 100)
    with pytest.raises(VaultError, match="not a database"):
        Vault(tmp_path)
    assert (tmp_path / "keepsake.db").read_bytes() == b"a shopping list" * 100


@pytest.mark.chroma
@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_every_file_is_private(vault, jsonl):
    vault.import_paths(jsonl("one", "two"))
    paths = [vault.folder, *vault.folder.rglob("*")]
    assert any(path.name == "chroma.sqlite3" for path in paths)
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE history SET actor = 'import' WHERE id = 1",
        "UPDATE history_content SET content = replace(content, 'blue', 'pink')",
        "DELETE FROM history_content WHERE entry = 1; DELETE FROM history WHERE id = 1",
    ],
)
def test_the_history_chain_shows_tampering(vault, tampering):
    vault.memories.edit(vault.remember("blue").id, text="green")
    with vault._database.write() as sql:
        assert history.is_intact(sql)
        for statement in tampering.split(";"):
            sql.execute(statement)
        assert not history.is_intact(sql)


def test_threads_write_and_search_at_once(vault):
    def work(number):
        memory = vault.remember(f"parcel{number} arrived")
        return vault.search(f"parcel{number}", 1)[0].memory.id == memory.id

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(40)))


def test_processes_create_and_write_one_vault_at_once(tmp_path):
    code = "import keepsake\nwith keepsake.Vault() as v: [v.remember(str(n)) for n in range(20)]"
    children = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]
    assert [child.wait() for child in children] == [0, 0, 0]
    with Vault() as vault:
        assert vault.memories.count() == 60


def test_another_opening_is_noticed_and_searched(vault):
    vault.remember("first")
    vault.search("first")
    version = vault.version()
    assert vault.version() == version
    with Vault(vault.folder) as other:
        other.remember("a late narwhal")
    assert vault.version() != version
    assert vault.search("narwhal")[0].passage == "a late narwhal"
