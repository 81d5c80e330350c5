"""One reply: gather the evidence, then decline, work it out, or have the model phrase it."""

from collections.abc import Callable
from dataclasses import replace

from keepsake.chat import (
    conflicts,
    conversation,
    declining,
    general,
    intent,
    prompt,
    recounting,
    replies,
)
from keepsake.chat.budget.judge import Judge
from keepsake.chat.direct import Direct
from keepsake.chat.gathering import Dossier, Gatherer
from keepsake.chat.phrasing import Phraser
from keepsake.chat.reckoning.reckoner import Reckoner
from keepsake.chat.request import Facts, Library, Request
from keepsake.chat.stopwatch import Stopwatch
from keepsake.errors import Cancelled
from keepsake.jobs import Job
from keepsake.models import Models
from keepsake.records import Answer, Considered, Explanation, Hit, once_each

OnText = Callable[[str], None]


class Answerer:
    def __init__(
        self, library: Library, facts: Facts, models: Models, judge: Judge | None = None
    ) -> None:
        self._library = library
        self._models = models
        self._judge = judge or Judge(models)
        self._direct = Direct(library, facts)
        self._reckoner = Reckoner(library)
        self.gatherer = Gatherer(library, self._judge)

    def warm(self, short: bool, job: Job) -> None:
        self._models.chat(job).warm(prompt.opening(short), job)
        self._judge.warm(job)

    def answer(self, request: Request) -> tuple[Answer, list[Hit]]:
        """The answer, and all the memories that it may have drawn on."""
        watch, first_token = Stopwatch(), []

        def on_text(piece: str) -> None:
            first_token.append(watch.ms)
            if request.on_text:
                request.on_text(piece)

        try:
            answer, read = self._reply(request, on_text, watch)
            if not first_token and answer.text:
                on_text(answer.text)
        except Cancelled:
            why = Explanation(replies.STOPPED)
            answer, read = Answer(request.message, "", stopped=True, why=why), []
        why = replace(answer.why, timings=watch.steps)
        first_ms, ms = [*first_token, watch.ms][0], watch.ms
        return replace(answer, why=why, first_token_ms=first_ms, ms=ms), read

    def _reply(
        self, request: Request, on_text: OnText, watch: Stopwatch
    ) -> tuple[Answer, list[Hit]]:
        kind = intent.classify(request.message)
        if direct := self._direct.reply(request, kind):
            why = Explanation(replies.FROM_FACTS if direct.facts else replies.DIRECT)
            return replace(direct, why=why), list(direct.to_forget)
        if conversation.continues_general(request.message, request.earlier):
            return self._generally(request, on_text, watch), []
        # Outside a conversation nothing is stored, so a few words can only be something to look up.
        if kind == "small talk" or (kind == "statement" and request.in_conversation):
            return self._converse(request, on_text, watch), []
        dossier = self.gatherer.gather(request, watch)
        answer, read = declining.refusal(request, dossier), list[Hit]()
        if answer is None or answer.why.reason != replies.SOMEBODY_ELSES:
            with watch.timing("dates and counts"):
                answer = self._worked_out(request, dossier, is_doubtful=bool(answer)) or answer
        if answer is None:
            answer, read = self._phrased(request, dossier, on_text, watch)
        if not answer.why.considered:
            considered = tuple(Considered(one.hit) for one in dossier.likeliest)
            answer = replace(answer, why=replace(answer.why, considered=considered))
        if not answer.abstained:
            return answer, read
        if not read and self._is_general(request, dossier, watch):
            told = self._generally(request, on_text, watch)
            return replace(told, why=replace(told.why, considered=answer.why.considered)), []
        return declining.worded(answer, dossier, self._library, read)

    def _worked_out(self, request: Request, dossier: Dossier, is_doubtful: bool) -> Answer | None:
        """The policy looks for one memory that answers, which no count or duration has."""
        if dossier.leading_up or not dossier.question:
            return None
        if found := conflicts.of_claims(dossier.question, dossier.likeliest):
            both = found.earlier, found.later
            quotations = recounting.chain(both, [self._library.is_mine(h.memory) for h in both])
            text = replies.contradiction(found.later_affirms, quotations, request.short)
            why = Explanation(replies.CONTRADICTED)
            return Answer(request.message, text, citations=both, why=why)
        if is_doubtful and not self._reckoner.spans_memories(request):
            return None
        return self._reckoner.reply(request, dossier.hits)

    def _phrased(
        self, request: Request, dossier: Dossier, on_text: OnText, watch: Stopwatch
    ) -> tuple[Answer, list[Hit]]:
        if not dossier.leading_up and (in_order := self._reckoner.narrowed(request, dossier.hits)):
            dossier = dossier.holding(in_order[:1])
        model = self._models.chat(request.job)
        phraser = Phraser(self._library, model, self._direct.instructions(request))
        briefing = phraser.brief(dossier, dossier.wishes(model.reads_quickly))
        read = [*briefing.lines]
        if request.on_sources:
            request.on_sources(once_each(read))
        answer = phraser.phrase(request, dossier, briefing, on_text, watch)
        return answer, [*read, *([dossier.bridge.hit] if dossier.bridge else [])]

    def _is_general(self, request: Request, dossier: Dossier, watch: Stopwatch) -> bool:
        if request.attached or dossier.names_somebody_known:
            return False
        if intent.is_general(dossier.topic):
            return True
        if dossier.leading_up or not intent.asks(request.message):
            return False
        with watch.timing("personal or general"):
            model = self._models.chat(request.job)
            return general.is_about_the_world(request.message, model, request.job)

    def _generally(self, request: Request, on_text: OnText, watch: Stopwatch) -> Answer:
        told = self._converse(request, on_text, watch)
        return replace(told, general=True, why=replace(told.why, reason=replies.GENERAL))

    def _converse(self, request: Request, on_text: OnText, watch: Stopwatch) -> Answer:
        model = self._models.chat(request.job)
        orders, earlier = self._direct.instructions(request), conversation.steady(request.earlier)
        draft = prompt.Prompt(request.message, None, earlier, request.short, orders)
        with watch.timing("writing"):
            completion = model.generate(
                draft.fitted(model), max_tokens=draft.reply_tokens, on_text=on_text, job=request.job
            )
        return Answer(
            request.message,
            completion.text.strip(),
            stopped=completion.stopped,
            prompt_tokens=completion.prompt_tokens,
            why=Explanation(replies.CONVERSED, model=model.name),
        )
