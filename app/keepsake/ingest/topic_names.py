"""Naming a topic after the phrases that are common in it and rare in the rest of the vault."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count

from keepsake.ingest import phrases
from keepsake.recall import english
from keepsake.records import Memory
from keepsake.store import memories, topics
from keepsake.store.database import Sql
from keepsake.store.topics import Level, Node
from keepsake.store.vectors import Ids

_MEMORIES_READ: dict[Level, int] = {"domain": 64, "category": 24, "trace": 10}
_PHRASES_IN_NAME: dict[Level, int] = {"domain": 3, "category": 2, "trace": 2}
_MEMORIES_COMPARED = 128
_CHARACTERS_READ = 400
_NAMELESS = "Odds and ends"

# For each phrase in a memory, by its key: how it is written there, and how much that counts.
_Uses = dict[str, phrases.Phrase]


class Namer:
    """For use within one transaction."""

    def __init__(self, sql: Sql) -> None:
        self._sql = sql
        self._read: dict[int, _Uses] = {}

    def children(self, parent: int | None) -> list[Node]:
        """The parent's children, largest first, with a name made for each that lacks one."""
        nodes = topics.children(self._sql, parent)
        above = [node.name for node in topics.lineage(self._sql, parent) if node.name]
        taken = [node.name for node in nodes if node.name]
        for position, node in enumerate(nodes):
            if not node.name:
                taken.append(
                    above[-1] if above and len(nodes) == 1 else self._name(node, above, taken)
                )
                nodes[position] = node._replace(name=taken[-1])
        return nodes

    def _name(self, node: Node, above: Sequence[str], beside: Sequence[str]) -> str:
        sample = self._uses(topics.sample(self._sql, node.id, _MEMORIES_READ[node.level]))
        scores = self._scores(sample)
        for names, discount in ((above, 0.6), (beside, 0.4)):
            spoken_for = {_key(word) for name in names for word in name.replace(",", "").split()}
            for key in scores:
                if spoken_for.issuperset(key.split()):
                    scores[key] *= discount
        chosen = [_written(key, sample) for key in _best(scores)]
        # A name that a sibling has is lengthened, and numbered if that does not help.
        lengths = range(_PHRASES_IN_NAME[node.level], 5)
        for name in (_listed(chosen[:length]) for length in lengths):
            if name not in beside and name not in above:
                return name
        name = _listed(chosen[: lengths[0]])
        return next(numbered for n in count(2) if (numbered := f"{name} ({n})") not in beside)

    def _scores(self, sample: Sequence[_Uses]) -> dict[str, float]:
        confidence: defaultdict[str, float] = defaultdict(float)
        for uses in sample:
            for key, phrase in uses.items():
                confidence[key] += phrase.confidence
        holders = Counter(key for uses in sample for key in uses)
        scores = {}
        for key, held in holders.items():
            surprise = math.log1p(held / len(sample) / self._usual_share(key))
            scores[key] = confidence[key] * surprise
            if " " in key:
                scores[key] *= 1.5 if held > 1 else 1.05
        return scores

    def _usual_share(self, key: str) -> float:
        holders, total = self._background
        return (holders[key] + 1) / (total + 1)

    @cached_property
    def _background(self) -> tuple[Counter[str], int]:
        sample = self._uses(topics.sample_all(self._sql, _MEMORIES_COMPARED))
        return Counter(key for uses in sample for key in uses), len(sample)

    def _uses(self, numbers: Ids) -> list[_Uses]:
        unread = set(numbers.tolist()) - self._read.keys()
        for number, memory in memories.by_number(self._sql, unread).items():
            self._read[number] = _phrases_in(memory)
        return [self._read[number] for number in numbers.tolist()]


def _phrases_in(memory: Memory) -> _Uses:
    uses: _Uses = {}
    labels = "\n".join(filter(None, [memory.title, memory.place, *memory.tags]))
    text = memory.text[:_CHARACTERS_READ]
    if len(text) < len(memory.text):
        text = text.rpartition(" ")[0] or text
    ignored = frozenset(
        english.words(f"{memory.author} {memory.thread if memory.kind == 'message' else ''}")
    )
    found = [*phrases.find(text, ignored)]
    found += [phrases.Phrase(p.written, p.confidence + 0.8) for p in phrases.find(labels)]
    for phrase in sorted(found, key=lambda phrase: phrase.confidence):
        uses[_key(phrase.written)] = phrase
    return uses


def _key(written: str) -> str:
    """The same for a phrase's singular and plural, whatever the case."""
    return " ".join(word.removesuffix("s") for word in written.lower().split())


def _best(scores: dict[str, float]) -> Iterable[str]:
    """The best few that are not far behind the first, and do not repeat each other."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:24]
    stems: set[str] = set()
    for key in ranked:
        own = {word[:5] for word in key.split()}
        if stems.isdisjoint(own) and scores[key] > scores[ranked[0]] * 0.3:
            stems |= own
            yield key


def _written(key: str, sample: Sequence[_Uses]) -> str:
    """Its commonest form, in lower case if it ever is: a capital may only open a sentence."""
    forms = Counter(uses[key].written for uses in sample if key in uses)
    return max(forms, key=lambda form: (form.islower(), forms[form]))


def _listed(parts: Sequence[str]) -> str:
    name = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or _NAMELESS
    return name[0].upper() + name[1:] if name.split()[0].islower() else name
