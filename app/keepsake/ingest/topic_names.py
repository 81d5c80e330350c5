"""Naming a topic after the phrases that are common in it and rare in the rest of the vault."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, islice

from keepsake.ingest import phrases
from keepsake.recall import english
from keepsake.records import MEDIA, Memory
from keepsake.store import memories, topics
from keepsake.store.database import Sql
from keepsake.store.topics import Level, Node
from keepsake.store.vectors import Ids

_MEMORIES_READ: dict[Level, int] = {"domain": 64, "category": 24, "trace": 10}
_PHRASES_IN_NAME: dict[Level, int] = {"domain": 3, "category": 2, "trace": 2}
_MOST_PHRASES = 4
_MEMORIES_COMPARED = 128
_CHARACTERS_READ = 400
# A title, place or tag was chosen to say what the memory is about.
_LABEL_BONUS = 0.8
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
        # A word that the topics above or beside it already use tells the person less.
        for names, discount in ((above, 0.6), (beside, 0.4)):
            spoken_for = {_key(word) for name in names for word in name.replace(",", "").split()}
            for key in scores:
                if spoken_for.issuperset(key.split()):
                    scores[key] *= discount
        chosen = [_written(key, sample) for key in islice(_best(scores), _MOST_PHRASES)]
        # A name that a sibling has is lengthened, and numbered if that does not help.
        lengths = range(_PHRASES_IN_NAME[node.level], _MOST_PHRASES + 1)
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
            # What one memory alone says is a last resort, and two words say more than one.
            shared = 1 if held > 1 else 0.6
            fuller = 1 if " " not in key else 1.5 if held > 1 else 1.05
            scores[key] = confidence[key] * surprise * shared * fuller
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
    title = None if memory.kind in MEDIA else memory.title
    labels = "\n".join(filter(None, [title, memory.place, *memory.tags]))
    text = memory.body[:_CHARACTERS_READ]
    if len(text) < len(memory.body):
        text = text.rpartition(" ")[0] or text
    # A chat's thread is usually the names of the people in it.
    partners = [memory.author, memory.thread if memory.kind == "message" else None]
    found = [*phrases.find(text, frozenset(english.words(" ".join(filter(None, partners)))))]
    found += [p._replace(confidence=p.confidence + _LABEL_BONUS) for p in phrases.find(labels)]
    for phrase in sorted(found, key=lambda phrase: phrase.confidence):
        uses[_key(phrase.written)] = phrase
    return uses


def _key(written: str) -> str:
    """The same for a phrase's singular and plural, whatever the case."""
    return " ".join(word.removesuffix("s") for word in written.lower().split())


def _best(scores: dict[str, float]) -> Iterable[str]:
    """Best first, without those that repeat a word of a better one."""
    stems: set[str] = set()
    for key in sorted(scores, key=scores.__getitem__, reverse=True):
        own = {word[:5] for word in key.split()}
        if stems.isdisjoint(own):
            stems |= own
            yield key


def _written(key: str, sample: Sequence[_Uses]) -> str:
    """Its commonest form. But a word that is ever in lower case is taken to be no name."""
    forms = Counter(uses[key].written for uses in sample if key in uses)
    return max(forms, key=lambda form: (form.islower() and " " not in form, forms[form]))


def _listed(parts: Sequence[str]) -> str:
    name = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or _NAMELESS
    return name[0].upper() + name[1:] if name.split()[0].islower() else name
