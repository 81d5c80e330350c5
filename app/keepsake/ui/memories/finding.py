"""The two ways to fill the memory list: by the words typed, and by what they mean."""

from dataclasses import dataclass, field

from keepsake.jobs import Job
from keepsake.records import Filter, Hit
from keepsake.vault import Vault

MOST_MATCHES = 500
# Everything is close to some degree, so the list has to stop somewhere.
MOST_CLOSE = 20


@dataclass(frozen=True, slots=True)
class Found:
    text: str
    where: Filter
    ids: list[str]
    hits: dict[str, Hit] = field(default_factory=dict)
    by_meaning: bool = False
    # What kept a search by meaning from doing its best.
    caveat: str = ""

    @property
    def view(self) -> tuple[str, Filter, bool]:
        return self.text, self.where, self.by_meaning


def by_words(vault: Vault, text: str, where: Filter) -> Found:
    if not text:
        return Found(text, where, vault.memories.ids(where))
    hits = {hit.memory.id: hit for hit in vault.memories.find(text, where, MOST_MATCHES)}
    return Found(text, where, list(hits), hits)


def by_meaning(vault: Vault, text: str, where: Filter) -> Found:
    # Typing should never set off a download.
    words = not vault.models.ready("embedder")
    caveats = ["Only words count until the search model has been downloaded."] if words else []
    job = Job(on_notice=caveats.append)
    found = vault.search(text, MOST_CLOSE, words=words, where=where, job=job)
    hits = {hit.memory.id: hit for hit in found}
    return Found(text, where, list(hits), hits, by_meaning=True, caveat=" ".join(caveats))
