"""One kill, judged against a run of the same steps that nothing interrupted."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from random import Random

from benchmarks.faults import killing
from benchmarks.faults.scenarios import SECRETS, Scenario
from benchmarks.faults.sites import Items, Site, State
from keepsake.errors import KeepsakeError

# A clock would seldom hit the moment between two renamings, or two deletions.
_AIMED_SHARE = 0.4
# Opening is where a vault recovers, so that is often killed as well.
_SECOND_KILL_SHARE, _OPENING_SECONDS = 0.3, 0.03


class Trials:
    def __init__(self, scenario: Scenario, template: Path, folder: Path) -> None:
        self._scenario, self._template, self._folder = scenario, template, folder
        with self._fresh_site() as site:
            self._traces = {secret: _traces_of(secret, site) for secret in SECRETS}
            self._states = [site.state()]
            for step in scenario.steps:
                step(site)
                self._states.append(site.state())
            site.close()
            self._file_names = site.file_names()
        with self._fresh_site() as site:
            self._whole = killing.run(site, scenario.steps)

    def kill_once(self, random: Random) -> tuple[int, list[str]]:
        """How many steps had been acknowledged, and what was wrong afterwards."""
        while True:
            with self._fresh_site() as site:
                ending = self._interrupt(site, random)
                if not ending.was_killed:
                    self._whole = ending
                    continue
                if random.random() < _SECOND_KILL_SHARE:
                    killing.run(
                        site, [lambda site: site.vault], random.uniform(0, _OPENING_SECONDS)
                    )
                try:
                    return ending.acknowledged, [*self._faults(site, ending.acknowledged)]
                except KeepsakeError as error:
                    return ending.acknowledged, [f"error: {error}"]

    def _interrupt(self, site: Site, random: Random) -> killing.Ending:
        steps, whole = self._scenario.steps, self._whole
        if random.random() < _AIMED_SHARE:
            return killing.run(site, steps, before=random.randrange(whole.file_operations))
        return killing.run(site, steps, after=random.uniform(0, whole.seconds))

    @contextmanager
    def _fresh_site(self) -> Iterator[Site]:
        """Always in the same place, since a vault notes where its sources are."""
        shutil.rmtree(self._folder, ignore_errors=True)
        site = Site(Path(shutil.copytree(self._template, self._folder)))
        with self._scenario.conditions():
            try:
                yield site
            finally:
                site.close()

    def _faults(self, site: Site, done: int) -> Iterator[str]:
        before, after = self._states[done], self._states[min(done + 1, len(self._states) - 1)]
        found = site.state()
        yield from _described("lost", (before.stored & after.stored) - found.stored)
        yield from _described("doubled or made up", found.stored - (before.stored | after.stored))
        if self._scenario.is_atomic and found.stored not in (before.stored, after.stored):
            yield "torn: a step has half happened"
        if before is after:
            yield from _described("lost", after.derived - found.derived)
        yield from _doctors_complaints(site)
        yield from self._erased_bytes(site, found)

        has_happened = self._scenario.is_atomic and found.stored != before.stored
        for step in self._scenario.steps[done + has_happened :]:
            step(site)
        found, wanted = site.state(), self._states[-1]
        for ours, theirs in ((found.stored, wanted.stored), (found.derived, wanted.derived)):
            yield from _described("missing after resuming", theirs - ours)
            yield from _described("doubled after resuming", ours - theirs)
        yield from _doctors_complaints(site)
        yield from self._erased_bytes(site, found)
        site.close()
        yield from (f"draft left: {name}" for name in site.file_names() - self._file_names)

    def _erased_bytes(self, site: Site, found: State) -> Iterator[str]:
        """While it is open, since closing would empty the log and hide what that still holds."""
        for secret, traces in self._traces.items():
            if not any(secret in str(item) for item in found.stored):
                for name in import_module("tests.disk").holding(site.vault_folder, *traces):
                    yield f"erased bytes: {secret} in {name}"


def _traces_of(secret: str, site: Site) -> list[bytes]:
    """The start of the word, which its stem shares, and its memory's vector."""
    with site.vault._database.read() as sql:
        (vector,) = sql.execute(
            "SELECT vector FROM vectors JOIN passages ON passages.id = passage "
            "JOIN memories ON number = memory WHERE instr(text, ?)",
            [secret],
        ).fetchone()
    return [secret[:8].encode(), vector]


def _doctors_complaints(site: Site) -> Iterator[str]:
    for finding in site.vault.doctor.examine(repair=False):
        if finding.state == "failed":
            yield f"doctor: {finding.topic}: {finding.detail}"


def _described(fault: str, items: Items) -> Iterator[str]:
    if items:
        yield f"{fault}: {items.total()}, such as {next(iter(items))}"
