"""One reply: find the evidence, fit the prompt, stream the model's words, and cite."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from keepsake.chat import conversation, evidence, grounding, intent, prompt
from keepsake.chat.direct import Direct
from keepsake.chat.request import Facts, Library, Request
from keepsake.errors import Cancelled
from keepsake.jobs import Job
from keepsake.models import Completion, Models
from keepsake.recall.search import Query
from keepsake.records import Answer, Hit, Turn

_EVIDENCE_TOKENS = 420
_EVIDENCE_TOKENS_ON_GPU = 1500
# On the reranker's scale, which runs from about -11.5 to 10.
_UNRELATED, _LOOSELY_RELATED, _CLEARLY_RELATED = -11.0, -5.0, 2.0
# A small model hardly ever declines, but it is likelier to when it should.
_MOST_DOUBT = 0.07


class Answerer:
    def __init__(self, library: Library, facts: Facts, models: Models) -> None:
        self._library = library
        self._direct = Direct(library, facts)
        self._models = models

    def warm(self, short: bool, job: Job) -> None:
        self._models.chat(job).warm(prompt.opening(short), job)

    def answer(self, request: Request) -> tuple[Answer, list[Hit]]:
        """The answer, and all the memories that the model was shown."""
        started = time.perf_counter()
        first_token: list[float] = []

        def on_text(piece: str) -> None:
            first_token.append(time.perf_counter())
            if request.on_text:
                request.on_text(piece)

        try:
            answer, shown = self._reply(request, on_text)
        except Cancelled:
            answer, shown = Answer(request.message, "", stopped=True), []
        ended = time.perf_counter()
        first_ms, ms = (1000 * (moment - started) for moment in ([*first_token, ended][0], ended))
        return replace(answer, first_token_ms=first_ms, ms=ms), shown

    def _reply(self, request: Request, on_text: Callable[[str], None]) -> tuple[Answer, list[Hit]]:
        kind = intent.classify(request.message)
        if direct := self._direct.reply(request, kind):
            on_text(direct.text)
            return direct, list(direct.to_forget)
        # Outside a conversation nothing is stored, so a few words can only be something to look up.
        if kind == "small talk" or (kind == "statement" and request.in_conversation):
            return self._converse(request, on_text), []
        leading_up = conversation.leading_up_to(request.message, request.earlier)
        topic = " ".join([request.message, *(turn.answer.question for turn in leading_up[::-1])])
        hits, form = self._recall(request, topic, leading_up), self._library.form()
        if request.attached:
            relevance = math.inf
        else:
            relevance = evidence.relevance(
                topic, hits, request.today, form, self._models, request.job
            )
        if relevance < _LOOSELY_RELATED and intent.is_general(topic):
            return self._converse(request, on_text), []
        if relevance < _UNRELATED:
            return _declined(request, on_text), []
        if relevance < _CLEARLY_RELATED and (
            stranger := grounding.stranger(request.message, [evidence.whole(hit) for hit in hits])
        ):
            return _declined(request, on_text, prompt.nothing_about(stranger)), []

        model = self._models.chat(request.job)
        lines = {hit: evidence.line(hit, self._library.is_mine(hit.memory), form) for hit in hits}
        budget = _EVIDENCE_TOKENS_ON_GPU if model.on_gpu else _EVIDENCE_TOKENS
        shown = evidence.select(hits, lambda hit: model.count_tokens(lines[hit]), budget)
        if request.on_sources:
            request.on_sources(shown)
        asked = evidence.with_dates_resolved(request.message, request.today)
        orders = self._direct.instructions(request)
        draft = prompt.Prompt(asked, [lines[h] for h in shown], leading_up, request.short, orders)
        messages = draft.fitted(model)
        # An instruction after the question makes a small model doubt what it would have found.
        bare = replace(draft, instructions=()).fitted(model) if orders else messages
        doubt = model.chance_of_opening(bare, prompt.NOT_FOUND, request.job)
        if doubt > _MOST_DOUBT and relevance < _CLEARLY_RELATED:
            answer = _declined(request, on_text)
            return replace(answer, prompt_tokens=model.count_prompt(messages)), shown
        # Reading the person's own "my", it tends to answer as them.
        as_them = not request.short and model.chance_of_opening(messages, "My", request.job) > 0.3
        completion = model.generate(
            messages,
            max_tokens=draft.reply_tokens,
            on_text=on_text,
            job=request.job,
            reply_start="Your" if as_them and " my " in f" {topic.lower()}" else "",
        )
        return _grounded(request, topic, completion, {hit: lines[hit] for hit in shown}), shown

    def _recall(self, request: Request, topic: str, leading_up: Sequence[Turn]) -> list[Hit]:
        query = Query(topic, today=request.today, evidence_only=True)
        hits = self._library.search(query, request.job, True)
        if request.attached:
            # Of a long recording, the passage that the question is about.
            found = {hit.memory.id: hit for hit in hits}
            return [replace(found.get(hit.memory.id, hit), score=0) for hit in request.attached]
        if leading_up:
            # "And when was that?" is about what the last answer cited, wherever that ranks now.
            best = hits[0].score if hits else 0.0
            cited = leading_up[-1].answer.citations
            found = {hit.memory.id: hit for hit in hits}
            carried = {
                hit.memory.id: replace(found.get(hit.memory.id, hit), score=best)
                for hit in cited[:2]
                if not hit.memory.trashed
            }
            hits = [*carried.values(), *(hit for hit in hits if hit.memory.id not in carried)]
        hits = [hit for hit in hits if hit.memory.id != request.stored_as]
        return evidence.with_corrections_applied(topic, hits)

    def _converse(self, request: Request, on_text: Callable[[str], None]) -> Answer:
        model = self._models.chat(request.job)
        orders = self._direct.instructions(request)
        draft = prompt.Prompt(request.message, None, request.earlier, False, orders)
        completion = model.generate(
            draft.fitted(model),
            max_tokens=draft.reply_tokens,
            on_text=on_text,
            job=request.job,
        )
        return Answer(
            request.message,
            completion.text.strip(),
            stopped=completion.stopped,
            prompt_tokens=completion.prompt_tokens,
        )


def _declined(
    request: Request, on_text: Callable[[str], None], text: str = prompt.NOT_FOUND
) -> Answer:
    on_text(text)
    return Answer(request.message, text, abstained=True)


def _grounded(
    request: Request, topic: str, completion: Completion, lines: dict[Hit, str]
) -> Answer:
    """What no memory supports is taken back, although it has been streamed."""
    written = completion.text.strip()
    answer = Answer(
        request.message, written, stopped=completion.stopped, prompt_tokens=completion.prompt_tokens
    )
    if grounding.declines(written):
        return replace(answer, abstained=True)
    asked = evidence.with_dates_resolved(topic, request.today)
    text = grounding.without_inventions(written, [asked, *lines.values()])
    cited = grounding.supporting(text, topic, list(lines.values())) if text else []
    if cited or completion.stopped:
        citations = [list(lines)[n] for n in cited]
        citations += [hit for hit in lines if hit.is_clue and hit not in citations]
        return replace(answer, text=text, citations=tuple(citations))
    return replace(answer, text=prompt.NOT_FOUND, abstained=True)
