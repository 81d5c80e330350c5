"""From a question to its evidence: what was found, and whether it holds an answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from keepsake.chat import (
    bridging,
    conflicts,
    conversation,
    corrections,
    evidence,
    grounding,
    intent,
)
from keepsake.chat.bridging import Bridge
from keepsake.chat.budget import allotting
from keepsake.chat.budget.allotting import Wish
from keepsake.chat.budget.candidates import Candidate
from keepsake.chat.budget.judge import DOUBTFUL, UNCERTAIN, Judge, is_sure
from keepsake.chat.conflicts import Conflict
from keepsake.chat.request import Library, Request
from keepsake.chat.stopwatch import Stopwatch
from keepsake.recall import english
from keepsake.recall.findings import Finding, Findings
from keepsake.recall.question import Question
from keepsake.recall.search import Query
from keepsake.records import Hit, Turn
from keepsake.store.vectors import Floats

_SEARCHED = 12
_CARRIED = 2


@dataclass(frozen=True, slots=True)
class Dossier:
    # The question, with those before it that it depends on.
    topic: str
    leading_up: Sequence[Turn]
    question: Question | None
    # The search's best, and what was studied of them.
    hits: Sequence[Hit]
    candidates: Sequence[Candidate]
    # The policy's verdicts, where it gave any.
    chances: Floats | None = None
    answerable: float | None = None
    bridge: Bridge | None = None
    conflict: Conflict | None = None
    # A rule vouches for the evidence, whatever the models make of it.
    is_plainly_apt: bool = False

    def wishes(self, quick: bool = False) -> list[Wish]:
        if self.chances is None:
            return allotting.by_threshold(self.candidates)
        wishes = allotting.by_policy(self.candidates, self.chances, quick)
        if not self.conflict:
            return wishes
        # Shown both values, a small model picks either.
        current = self.conflict.current
        others = (Wish(one, "nothing") for one, _ in wishes if one is not current)
        return [Wish(current, "passage"), *others]

    @property
    def likeliest(self) -> list[Candidate]:
        return [wish.candidate for wish in self.wishes()]

    @property
    def is_uncertain(self) -> bool:
        return (
            not self.is_plainly_apt and self.answerable is not None and self.answerable < UNCERTAIN
        )

    @property
    def names_somebody_known(self) -> bool:
        return bool(self.question and self.question.is_name.any())

    def holding(self, hits: Sequence[Hit]) -> "Dossier":
        """With evidence that a rule has chosen, and not the policy."""
        plain = [Candidate(Finding(hit)) for hit in hits]
        return replace(self, hits=hits, candidates=plain, chances=None, conflict=None)


class Gatherer:
    def __init__(self, library: Library, judge: Judge) -> None:
        self._library = library
        self._judge = judge

    def gather(self, request: Request, watch: Stopwatch) -> Dossier:
        leading_up = conversation.leading_up_to(request.message, request.earlier)
        topic = " ".join([request.message, *(turn.answer.question for turn in leading_up[::-1])])
        with watch.timing("search"):
            found = self._search(request, topic)
        hits = [finding.hit for finding in found.best]
        bare = Dossier(topic, leading_up, found.question, hits, ())
        if request.attached:
            return replace(bare, is_plainly_apt=True).holding(_passages_of(request.attached, hits))
        ruled = corrections.applied(topic, _with_last_cited(hits, leading_up))
        if not ruled or (not leading_up and self._is_lost_in_translation(topic, ruled[0])):
            return bare
        wants_overview = _wants_an_overview(request, ruled[0])
        bare = replace(bare, is_plainly_apt=wants_overview or self._meets_whole(bare, ruled))
        if leading_up or wants_overview or corrections.bear_on(topic, hits):
            return bare.holding(ruled)
        with watch.timing("weighing"):
            dossier = self._judged(request, bare, found)
        if dossier.chances is None:
            return dossier
        with watch.timing("second search"):
            return self._bridged(request, dossier) or dossier

    def _meets_whole(self, dossier: Dossier, hits: Sequence[Hit]) -> bool:
        """Short questions get low marks from the models even where every word of them is met."""
        best = hits[0]
        if any(hit.is_clue for hit in hits):
            return True
        is_theirs = best.memory.kind == "message" and not self._library.is_mine(best.memory)
        is_in_doubt = dossier.names_somebody_known or (
            is_theirs and intent.is_personal(dossier.topic)
        )
        is_in_doubt |= best.passage.endswith("?")
        text = f"{best.memory.title or ''} {best.passage}"
        return not is_in_doubt and bool(grounding.covers(dossier.topic, text))

    def _is_lost_in_translation(self, question: str, best: Hit) -> bool:
        """An English embedder finds other memories in that language, whatever they are about."""
        if self._judge.finds_other_languages or not intent.is_foreign(question):
            return False
        long_words = " ".join(w for w in english.words(question) if len(w) > 4 and w.isascii())
        return bool(long_words) and grounding.shares(long_words, evidence.whole(best)) < 0.5

    def _search(self, request: Request, text: str) -> Findings:
        query = Query(text, _SEARCHED, today=request.today, evidence_only=True)
        return self._library.findings(query, request.job, True).without(request.stored_as)

    def _judged(self, request: Request, dossier: Dossier, found: Findings) -> Dossier:
        if not (found.best and found.question and self._judge.can_read(dossier.topic, request.job)):
            return dossier.holding(dossier.hits)
        studied, chances, answerable = self._judge.verdict(found, found.question, request.job)
        dossier = replace(dossier, candidates=studied, chances=chances, answerable=answerable)
        if all(one.hit != dossier.hits[0] for one in studied) or not answerable:
            dossier = replace(dossier, is_plainly_apt=False)
        conflict = conflicts.of_values(found.question, dossier.likeliest, self._library.is_mine)
        return replace(dossier, conflict=conflict)

    def _bridged(self, request: Request, first: Dossier) -> Dossier | None:
        reference = bridging.reference(request.message)
        if not reference:
            return None
        is_met = grounding.covers(reference[0], first.likeliest[0].hit.passage)
        if is_met and is_sure(first.answerable):
            return None
        if not (bridge := bridging.find(reference, request, self._library, self._judge)):
            return None
        # It matches the new question best of all, and has already told what it knows.
        found = self._search(request, bridge.question).without(bridge.hit.memory.id)
        hits = [finding.hit for finding in found.best]
        bare = Dossier(bridge.question, (), found.question, hits, (), bridge=bridge)
        second = self._judged(request, bare, found)
        return second if (second.answerable or 0) > min(first.answerable or 0, DOUBTFUL) else None


def _passages_of(attached: Sequence[Hit], hits: Sequence[Hit]) -> list[Hit]:
    """Of a long recording, the passage that the question is about."""
    found = {hit.memory.id: hit for hit in hits}
    return [replace(found.get(hit.memory.id, hit), score=0) for hit in attached]


def _with_last_cited(hits: list[Hit], leading_up: Sequence[Turn]) -> list[Hit]:
    """ "And when was that?" is about what the last answer cited, wherever that ranks now."""
    cited = leading_up[-1].answer.citations[:_CARRIED] if leading_up else ()
    best = hits[0].score if hits else 0.0
    kept = _passages_of([hit for hit in cited if not hit.memory.trashed], hits)
    carried = {hit.memory.id: replace(hit, score=best) for hit in kept}
    return [*carried.values(), *(hit for hit in hits if hit.memory.id not in carried)]


def _wants_an_overview(request: Request, best: Hit) -> bool:
    """No one phrase answers "Tell me about Ana" or "What did I do last spring?"."""
    if subject := intent.to_recount(request.message):
        return grounding.shares(subject, evidence.whole(best)) >= 0.5
    return intent.asks_only_what_happened(request.message, best.memory, request.today)
