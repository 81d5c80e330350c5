"""Having the chat model put the evidence into words, and holding it to that evidence."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from keepsake.chat import evidence, grounding, intent, prompt, recounting, replies
from keepsake.chat.budget import allotting
from keepsake.chat.budget.allotting import Wish
from keepsake.chat.budget.candidates import Candidate
from keepsake.chat.evidence import Scribe
from keepsake.chat.gathering import Dossier
from keepsake.chat.grounding import Known
from keepsake.chat.guard import Guard, Invented
from keepsake.chat.request import Library, Request
from keepsake.chat.stopwatch import Stopwatch
from keepsake.models import ChatModel, Message
from keepsake.records import Answer, Considered, Explanation, Hit, once_each

# The reader's log odds from which its words are marked for the model, and may stand in for it.
_WORTH_MARKING, _WORTH_QUOTING = -2.0, 0.0
# A small model hardly ever declines, but it is likelier to when it should.
_MOST_DOUBT = 0.07
# Asked for a phrase, it runs on. This is added to the logit of ending the reply.
_BREVITY = 1.5
# The share of a reply's new words that its sources must hold.
_LEAST_HELD = 0.34


@dataclass(frozen=True, slots=True)
class Briefing:
    """What the model is to read."""

    considered: tuple[Considered, ...]
    # The most needed first, each with its line.
    lines: dict[Hit, str]
    # For each memory, its lines with those of its neighbours, in the order written.
    blocks: list[str]


class Phraser:
    def __init__(self, library: Library, model: ChatModel, orders: Sequence[str] = ()) -> None:
        """`orders` are the person's standing instructions."""
        self._orders = orders
        self._library = library
        self._model = model

    def brief(self, dossier: Dossier, wishes: Sequence[Wish], total: int | None = None) -> Briefing:
        quick = self._model.reads_quickly
        with_dates = quick or dossier.chances is None or intent.is_about_time(dossier.topic)
        scribe = Scribe(self._library.is_mine, self._library.form(), with_dates)

        def written(wish: Wish) -> dict[Hit, str]:
            one = wish.candidate
            marked = one.span if one.reading.margin > _WORTH_MARKING else None
            return {
                part: scribe.line(part, marked if part.memory is one.hit.memory else None)
                for part in one.parts(wish.allowance)
            }

        def cost(wish: Wish) -> int:
            return sum(map(self._model.count_tokens, written(wish).values()))

        total = total or (allotting.QUICK_TOTAL if quick else allotting.TOTAL)
        granted = allotting.within(total, wishes, cost)
        lines: dict[Hit, str] = {}
        blocks = []
        for (candidate, _), given in zip(wishes, granted, strict=True):
            own = written(Wish(candidate, given.allowance))
            if new := {p: line for p, line in own.items() if not _is_among(p, lines)}:
                blocks.append("\n".join(new.values()))
                lines |= sorted(new.items(), key=lambda item: item[0] != candidate.hit)
        return Briefing(tuple(granted), lines, blocks)

    def phrase(
        self,
        request: Request,
        dossier: Dossier,
        briefing: Briefing,
        on_text: Callable[[str], None],
        watch: Stopwatch,
    ) -> Answer:
        """An answer that abstains has no text, and nothing of it may have been passed on."""
        model, job = self._model, request.job
        question = dossier.bridge.question if dossier.bridge else request.message
        asked = evidence.with_dates_resolved(question, request.today)
        draft = prompt.Prompt(
            asked, briefing.blocks, dossier.leading_up, request.short, self._orders
        )
        messages = draft.fitted(model)
        why = Explanation(replies.FROM_MEMORIES, briefing.considered, model=model.name)
        answer = Answer(request.message, "", prompt_tokens=model.count_prompt(messages), why=why)
        with watch.timing("reading the evidence"):
            if self._doubts(request, dossier, draft):
                return _abstaining(answer, replies.DOUBTED)
            start = self._opening(request, dossier, messages)
        # What is checked has the dates that the model may have been spared.
        scribe = Scribe(self._library.is_mine)
        sources = {hit: scribe.line(hit) for hit in briefing.lines}
        given = _taken_as_given(request, dossier)
        known = Known([given, *sources.values()])
        guard, stopped = Guard(known, on_text), False
        with watch.timing("writing"), suppress(Invented):
            stopped = model.generate(
                messages,
                max_tokens=draft.reply_tokens,
                on_text=guard.add,
                job=job,
                reply_start=start,
                stop=["\n"] if request.short else (),
                brevity=_BREVITY if request.short and not _wants_several(dossier) else 0,
            ).stopped
        answer = self._grounded(
            replace(answer, stopped=stopped), request, dossier, guard.text, known, sources
        )
        guard.finish(answer.text)
        return answer

    def _doubts(self, request: Request, dossier: Dossier, draft: prompt.Prompt) -> bool:
        """Only where neither the policy nor a rule vouches for the evidence."""
        if dossier.answerable is not None or dossier.is_plainly_apt:
            return False
        # An instruction after the question makes a small model doubt what it would have found.
        bare = replace(draft, instructions=()).fitted(self._model)
        return self._model.chance_of_opening(bare, replies.NOT_FOUND, request.job) > _MOST_DOUBT

    def _opening(self, request: Request, dossier: Dossier, messages: list[Message]) -> str:
        """Reading the person's own "my", a small model tends to answer as them."""
        if request.short or " my " not in f" {dossier.topic.lower()}":
            return ""
        return "Your" if self._model.chance_of_opening(messages, "My", request.job) > 0.3 else ""

    def _grounded(
        self,
        answer: Answer,
        request: Request,
        dossier: Dossier,
        written: str,
        known: Known,
        sources: dict[Hit, str],
    ) -> Answer:
        if grounding.declines(written):
            return _abstaining(answer, replies.DOUBTED)
        text = grounding.without_inventions(written, known)
        numbers = grounding.supporting(text, dossier.topic, [*sources.values()]) if text else []
        cited = [[*sources][number] for number in numbers]
        if self._strays(text, dossier, [sources[hit] for hit in cited]):
            cited = []
        if not cited and not answer.stopped:
            best = dossier.likeliest[0]
            if best.reading.margin <= _WORTH_QUOTING:
                return _abstaining(answer, replies.UNSUPPORTED)
            text, cited = self._quoted(best, request.short), [best.sentence]
            answer = replace(answer, why=replace(answer.why, reason=replies.QUOTED))
        cited += [hit for hit in dossier.hits if hit.is_clue]
        if (bridge := dossier.bridge) and bridge.is_needed_beside(cited):
            cited.append(bridge.hit)
        if dossier.conflict and not request.short and not answer.stopped:
            other = dossier.conflict.other
            text = f"{text} {replies.disagreeing(other, dossier.conflict.current)}"
            cited.append(other.sentence)
        if request.short:
            text = text.removesuffix(".")
        elif dossier.is_uncertain and not answer.stopped:
            text = f"{text} {replies.UNSURE}"
        return replace(answer, text=text, citations=once_each(cited))

    def _strays(self, text: str, dossier: Dossier, lines: Sequence[str]) -> bool:
        """A small model that does not use the memory's words is making things up.

        A large one may only be putting them better, and so may any that is told how to reply.
        """
        if self._model.reads_quickly or self._orders or dossier.chances is None:
            return False
        return grounding.share_held(text, dossier.topic, lines) < _LEAST_HELD

    def _quoted(self, best: Candidate, short: bool) -> str:
        if short:
            return best.marked
        return recounting.chain([best.sentence], [self._library.is_mine(best.hit.memory)])


def _abstaining(answer: Answer, reason: str) -> Answer:
    return replace(answer, abstained=True, why=replace(answer.why, reason=reason))


def _taken_as_given(request: Request, dossier: Dossier) -> str:
    """A reply may repeat the question's names and numbers, but not confirm them."""
    if dossier.question and dossier.question.wants("yes_no"):
        return " ".join(dossier.question.names)
    return evidence.with_dates_resolved(dossier.topic, request.today)


def _wants_several(dossier: Dossier) -> bool:
    return bool(dossier.question and dossier.question.wants("several"))


def _is_among(part: Hit, others: dict[Hit, str]) -> bool:
    return any(
        other.memory.id == part.memory.id and other.start <= part.start and part.end <= other.end
        for other in others
    )
