"""`vault.doctor`: checking the vault, and rebuilding whatever is derived and has gone wrong."""

import os
import secrets
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from keepsake.api.core import Core
from keepsake.api.lock import Lock
from keepsake.errors import Damaged, ModelError, VaultError
from keepsake.ingest import writing
from keepsake.jobs import Job
from keepsake.models.catalog import size_in_words
from keepsake.records import Finding, FindingState
from keepsake.store import checks, files, history, memories, meta, scrubbing
from keepsake.store.database import Sql
from keepsake.store.folder import DATABASE_FILE, INDEX, SNAPSHOTS, explaining_errors, way_back
from keepsake.store.keys import KEY_FILE, RECOVERY_FILE

_Verdict = tuple[FindingState, str]

_OWN_FILES = (f"{DATABASE_FILE}*", KEY_FILE, RECOVERY_FILE, "*.lock", INDEX, SNAPSHOTS)
_FOR_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_SPARE_BYTES = 100_000_000
_REPAIR = "`keepsake doctor` repairs this."


class Doctor:
    def __init__(self, core: Core) -> None:
        self._core = core

    def examine(self, *, repair: bool = True, job: Job | None = None) -> list[Finding]:
        """One finding a topic. No repair deletes or changes a memory."""
        return _Examination(self._core, repair, job or Job()).findings()


class _Examination:
    def __init__(self, core: Core, repair: bool, job: Job) -> None:
        self._core = core
        self._database = core.database
        self._folder = core.database.folder
        self._repair = repair
        self._job = job

    def findings(self) -> list[Finding]:
        # In this order, since each is derived from those before it.
        contents = {
            "Links": self._links,
            "Passages": self._passages,
            "Word index": self._words,
            "Vectors": self._vectors,
            "Topics": self._topics,
            "History": self._history,
            "Erasures": self._erasures,
            "Imports": self._imports,
            "Vector index": self._chroma,
        }
        surroundings = {
            "Permissions": self._permissions,
            "Disk": self._disk,
            "Lock": self._lock,
            # Before the models, whose repair lifts the guard around a GPU that crashes.
            "Hardware": self._hardware,
            "Models": self._models,
        }
        if self._core.models.servers.file.exists():
            surroundings["Model server"] = self._server
        planned = {"Database": self._integrity} | contents | surroundings
        found: list[Finding] = []
        for done, (topic, check) in enumerate(planned.items()):
            self._job.report("Checking the vault", done, len(planned))
            # Broken pages cannot be read with trust, and writing among them can lose more.
            if topic not in contents or found[0].state != "failed":
                found.append(self._finding(topic, check))
        return found

    def _finding(self, topic: str, check: Callable[[], _Verdict]) -> Finding:
        self._job.raise_if_cancelled()
        try:
            with explaining_errors(self._folder):
                return Finding(topic, *check())
        except Damaged as error:
            return Finding(topic, "failed", self._beyond_repair(str(error.__cause__)))
        except (VaultError, ModelError) as error:
            return Finding(topic, "failed", str(error))

    def _beyond_repair(self, cause: str) -> str:
        return f"The database is damaged ({cause}). {way_back(self._folder)}"

    def _derived(
        self,
        find: Callable[[Sql], list[Any]],
        mend: Callable[[Sql, list[Any]], None],
        sound: str,
        wrong: str,
    ) -> _Verdict:
        with self._database.read() as sql:
            faults = find(sql)
        if not faults:
            return "ok", sound
        wrong = f"{wrong}: {len(faults):,}."
        if not self._repair:
            return "failed", f"{wrong} {_REPAIR}"
        with self._database.write() as sql:
            # Found afresh, since another process may have written meanwhile.
            mend(sql, find(sql))
            # Every process then drops the indexes that it built on the faults.
            meta.put(sql, "epoch", secrets.token_hex(8))
            if find(sql):
                return "failed", f"{wrong} {way_back(self._folder)}"
        return "repaired", wrong

    def _integrity(self) -> _Verdict:
        with self._database.read() as sql:
            if not (damage := checks.damage(sql)):
                return "ok", "Every page and index is sound."
        cause = " ".join(damage[0].split())
        if not self._repair:
            return "failed", f"It is damaged ({cause}). `keepsake doctor` tries to repair it."
        with suppress(Damaged), self._database.write() as sql:
            if checks.rebuild_indexes(sql):
                return "repaired", f"An index was damaged ({cause}), and has been rebuilt."
        return "failed", self._beyond_repair(cause)

    def _links(self) -> _Verdict:
        return self._derived(
            checks.broken_links,
            lambda sql, _: checks.mend_links(sql),
            "Every foreign key holds.",
            "Rows that belong to something that is gone",
        )

    def _passages(self) -> _Verdict:
        def split_again(sql: Sql, numbers: list[int]) -> None:
            for number in numbers:
                writing.reindex(sql, number, memories.get(sql, number))

        return self._derived(
            checks.badly_split,
            split_again,
            "They cover every memory.",
            "Memories whose passages do not match their text",
        )

    def _words(self) -> _Verdict:
        return self._derived(
            checks.badly_indexed,
            checks.index_again,
            "It matches the passages.",
            "Passages that are missing from it, or wrong in it",
        )

    def _vectors(self) -> _Verdict:
        state, detail = self._derived(
            checks.badly_embedded,
            checks.queue_again,
            "Every passage has one, or is queued for it.",
            "Passages whose vector is lost or damaged",
        )
        if waiting := self._core.unindexed():
            detail += f" Waiting for the window or `keepsake index`: {waiting:,}."
        return state, detail

    def _topics(self) -> _Verdict:
        state, detail = self._derived(
            checks.topic_faults,
            lambda sql, _: checks.unfile_all(sql),
            "They match the memories.",
            "Topics or memories that are filed wrongly",
        )
        if state == "repaired":
            self._core.organise(self._job)
        return state, detail

    def _history(self) -> _Verdict:
        with self._database.read() as sql:
            if history.is_intact(sql):
                return "ok", "Every link of the chain holds."
        return "failed", (
            "The log of changes was altered outside Keepsake, so audits cannot be verified. "
            "It cannot be rebuilt; only a backup has it as it was."
        )

    def _erasures(self) -> _Verdict:
        with self._database.read() as sql:
            if not scrubbing.is_due(sql):
                return "ok", "None is unfinished."
        if not self._repair:
            return "failed", f"The bytes of an erasure are still on the disk. {_REPAIR}"
        if scrubbing.scrub(self._database, self._core.chroma, self._job):
            return "repaired", "An erasure has been finished."
        return "failed", "Another program holds erased bytes open. Close it, and try again."

    def _imports(self) -> _Verdict:
        with self._database.read() as sql:
            paths = [source.path for source in files.sources(sql) if not source.finished]
        if paths:
            return "warning", f"Not read to the end; import again to resume: {', '.join(paths)}"
        return "ok", "None is unfinished."

    def _chroma(self) -> _Verdict:
        if not self._core.uses_chroma:
            return "ok", "A locked vault keeps it in memory, while the window is open."
        condition = self._core.chroma.condition()
        if condition in ("sound", "elsewhere"):
            is_sound = condition == "sound"
            return "ok", "It matches the vectors." if is_sound else "Another process is running it."
        with self._database.read() as sql:
            if condition == "absent" and not memories.last_id(sql, "vectors"):
                return "ok", "There is nothing to put in it yet."
        cause = "not built" if condition == "absent" else "damaged or out of date"
        if self._repair and self._core.update_chroma(self._job, anew=True):
            self._job.raise_if_cancelled()
            return "repaired", f"It was {cause}, and has been built."
        remedy = "Chroma could not be started." if self._repair else _REPAIR
        return "warning", f"It is {cause}; search works without it. {remedy}"

    def _permissions(self) -> _Verdict:
        if os.name != "posix":
            return "ok", "The vault has those of the folder that it is in."
        tops = [path for name in _OWN_FILES for path in self._folder.glob(name)]
        # A folder with other things in it is not ours to close off.
        folder = [self._folder] if set(tops) >= set(self._folder.iterdir()) else []
        own = [*folder, *tops, *(path for top in tops for path in top.rglob("*"))]
        exposed = {path: mode for path in own if (mode := _mode(path)) & _FOR_OTHERS}
        if not exposed:
            return "ok", "Only your account can read the vault."
        wrong = f"Files and folders open to other accounts: {len(exposed):,}."
        if not self._repair:
            return "failed", f"{wrong} {_REPAIR}"
        for path, mode in exposed.items():
            path.chmod(mode & ~_FOR_OTHERS)
        if any(_mode(path) & _FOR_OTHERS for path in exposed):
            return "warning", f"{wrong} This kind of disk keeps no permissions: lock the vault."
        return "repaired", wrong

    def _disk(self) -> _Verdict:
        # Raises, with the cause, if it cannot be written.
        with self._database.write():
            size = (self._folder / DATABASE_FILE).stat().st_size
        free = shutil.disk_usage(self._folder).free
        detail = f"The database takes {size_in_words(size)}, and {size_in_words(free)} is free."
        # Erasing writes a copy of it, and then as much again to the log.
        if free < 2 * size + _SPARE_BYTES:
            return "warning", f"{detail} Make room: erasing and locking need twice its size."
        return "ok", detail

    def _lock(self) -> _Verdict:
        lock = Lock(self._folder)
        if not lock.is_set:
            return "ok", "The vault is not encrypted. `keepsake lock set` locks it."
        if not lock.has_recovery_key:
            return "warning", "It has no recovery key. `keepsake lock recovery-key` makes one."
        return "ok", "The vault is encrypted, and has a recovery key."

    def _models(self) -> _Verdict:
        models = self._core.models
        if crashes := models.crashes.all():
            wrong = f"Crashed while loading: {', '.join(crash.title for crash in crashes)}."
            if self._repair:
                models.crashes.pardon()
            if not models.crashes.all():
                return (
                    "repaired",
                    f"{wrong} The next use tries again, with the GPU if there is one.",
                )
            state: FindingState = "failed" if any(c.is_refused for c in crashes) else "warning"
            return state, f"{wrong} `keepsake doctor` allows another try."
        selected = [model for model in models.all() if model.selected]
        groups = {
            "Ready": [model.title for model in selected if model.ready],
            "Downloaded when first needed": [model.title for model in selected if not model.ready],
        }
        return "ok", " ".join(
            f"{k}: {', '.join(titles)}." for k, titles in groups.items() if titles
        )

    def _server(self) -> _Verdict:
        servers = self._core.models.servers
        if not (server := servers.chosen()):
            return "ok", "One is saved but not in use, so nothing is sent."
        is_exposed = os.name == "posix" and _mode(servers.file) & _FOR_OTHERS
        if is_exposed and not self._repair:
            return "failed", f"Other accounts can open {servers.file}. {_REPAIR}"
        if is_exposed:
            servers.file.chmod(0o600)
        servers.check(self._job)
        detail = " ".join([f"{server.model} answers.", *server.warnings, server.disclosure])
        if is_exposed:
            return "repaired", f"Other accounts could open its setting and key. {detail}"
        return "warning" if server.warnings else "ok", detail

    def _hardware(self) -> _Verdict:
        return "ok", f"{self._core.models.hardware()}."


def _mode(path: Path) -> int:
    """A link is not followed, and another process may have removed the file."""
    with suppress(FileNotFoundError):
        return 0 if path.is_symlink() else stat.S_IMODE(path.stat().st_mode)
    return 0
