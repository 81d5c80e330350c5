"""One kill, judged against a run of the same steps that nothing interrupted."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from benchmarks.faults import killing
from benchmarks.faults.scenarios import SECRETS, Scenario
from benchmarks.faults.sites import Items, Site, State
from keepsake.errors import KeepsakeError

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
            self._seconds = killing.run(site, scenario.steps).seconds

    def kill_once(self, random: Random) -> tuple[int, list[str]]:
        """How many steps had been acknowledged, and what was wrong afterwards."""
        while True:
            with self._fresh_site() as site:
                ending = killing.run(site, self._scenario.steps, random.uniform(0, self._seconds))
                if not ending.was_killed:
                    self._seconds = ending.seconds
                    continue
                if random.random() < _SECOND_KILL_SHARE:
                    killing.run(
                        site, [lambda site: site.vault], random.uniform(0, _OPENING_SECONDS)
                    )
                try:
                    return ending.acknowledged, [*self._faults(site, ending.acknowledged)]
                except KeepsakeError as error:
                    return ending.acknowledged, [f"error: {error}"]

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
        yield from (f"draft left: {name}" for name in site.file_names() - self._file_names)

    def _erased_bytes(self, site: Site, found: State) -> Iterator[str]:
        # Reading its files would drop this process's locks on an open vault.
        site.close()
        for secret, traces in self._traces.items():
            if not any(secret in str(item) for item in found.stored):
                for path in filter(Path.is_file, site.vault_folder.rglob("*")):
                    if any(map(path.read_bytes().__contains__, traces)):
                        yield f"erased bytes: {secret} in {path.name}"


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
