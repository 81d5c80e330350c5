"""Small invented lives, a vault for each, and what upkeep has made of them."""

import json
import secrets
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st

from keepsake import Vault
from tests.fakes import FakeModels

HOMES = ["Leeds", "Porto", "Oslo"]
HOBBIES = ["chess", "pottery", "archery"]
KNOWN = {"home": HOMES, "hobby": HOBBIES}
LONG = "The committee met in Otley and agreed to repair the roof of the hall. " * 50
SUMMARY = "The committee agreed to repair the roof."
REPORT = "The plumber came and fixed the leaking pipe under the kitchen sink at last."

# Each example opens a vault.
few = settings(max_examples=20)


def day(number):
    return date(2020, 1, 1) + timedelta(days=number)


def note(number, text, **fields):
    return {"time": f"{day(number)}T12:00:00", "text": text, **fields}


def mail(number, text, author="Ana Costa", **fields):
    return note(number, text, kind="email", author=author, **fields)


def in_years(years):
    return datetime.now() + timedelta(days=365 * years)


def _filled(values, *sentences):
    return st.builds(str.format, st.sampled_from(sentences), st.sampled_from(values))


days = st.integers(0, 3) | st.integers(0, 1500)
of_homes = _filled(
    HOMES, "I live in {}.", "I moved to {}.", "I think I live in {}.", "I no longer live in {}."
)
statements = of_homes | _filled(HOBBIES, "I took up {}.", "I gave up {}.")
records = st.one_of(
    st.builds(note, days, of_homes),
    st.builds(note, days, statements),
    st.builds(mail, days, statements),
    st.builds(note, days, st.sampled_from([REPORT, LONG]))
    | st.builds(note, days, st.just("ok thanks"), kind=st.just("message"))
    | st.builds(mail, days, st.just("Half price on boots. Unsubscribe here."), st.just("Shop")),
)
lives = st.lists(records, min_size=2, max_size=8, unique_by=str)


@contextmanager
def new_vault(*told):
    with (
        TemporaryDirectory() as folder,
        Vault(Path(folder, "vault"), models=FakeModels(Path(folder, "models"))) as vault,
    ):
        vault._core.chroma.catch_up = lambda job: False
        vault.models.language_model.knows = KNOWN
        vault.models.language_model.enqueue(*[SUMMARY] * sum(r["text"] == LONG for r in told))
        tell(vault, *told)
        yield vault


def tell(vault, *told):
    """Imports the records, and returns the new memories' ids, oldest first."""
    known = set(vault.memories.ids())
    if told:
        file = vault.folder.parent / f"{secrets.token_hex(4)}.jsonl"
        file.write_text("\n".join(map(json.dumps, told)), encoding="utf-8")
        assert not vault.import_paths(file, defer="vectors").errors
    new = (memory for memory in vault.memories.all() if memory.id not in known)
    return [memory.id for memory in sorted(new, key=lambda memory: memory.time)]


def learn(vault, *told):
    ids = tell(vault, *told)
    vault.upkeep.run()
    return ids


def mine(vault):
    return {fact.value: fact.status for fact in vault.facts.all() if fact.subject == "me"}


def fact_of(vault, value):
    return [fact for fact in vault.facts.all() if (fact.subject, fact.value) == ("me", value)][-1]


def beliefs(vault):
    """The facts without their ids, which differ between vaults."""
    return sorted(
        (f.subject, f.attribute, f.value, f.span, f.status, sorted(q.text for q in f.sources))
        for f in vault.facts.all()
    )


def texts(vault):
    return {memory.id: memory.text for memory in vault.memories.all()}


def state(vault):
    """All that upkeep can change."""
    memories = {m.id: (m.tier, m.mark, vault.memories.digest(m.id)) for m in vault.memories.all()}
    return beliefs(vault), memories


@contextmanager
def statements_written(vault):
    """The SQL of the writing connection, with its BEGINs and COMMITs."""
    executed, connection = [], vault._database._writer.conn
    connection.set_trace_callback(executed.append)
    try:
        yield executed
    finally:
        connection.set_trace_callback(None)
