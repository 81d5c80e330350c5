"""A question with its evidence gathered once, so that budgets can be tried on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchmarks.answers import scoring
from benchmarks.answers.bench import NOW
from benchmarks.lives import Labelled
from keepsake import Answer, Job, Vault
from keepsake.chat.budget.allotting import Wish
from keepsake.chat.gathering import Dossier
from keepsake.chat.phrasing import Briefing, Phraser
from keepsake.chat.request import Request
from keepsake.chat.stopwatch import Stopwatch

_UNLIMITED = 10**6


@dataclass(frozen=True)
class Trial:
    vault: Vault
    question: Labelled
    dossier: Dossier
    short: bool = True

    @classmethod
    def of(cls, vault: Vault, question: Labelled, short: bool = True) -> "Trial":
        request = Request(question.question, Job(), today=NOW.date())
        dossier = vault._answerer.gatherer.gather(request, Stopwatch())
        return cls(vault, question, replace(dossier, conflict=None), short)

    @property
    def request(self) -> Request:
        return Request(self.question.question, Job(), today=NOW.date(), short=self.short)

    @property
    def is_the_policys(self) -> bool:
        """Whether the policy chooses its evidence, and the model then answers."""
        worked_out = self.vault._answerer._reckoner.reply(self.request, self.dossier.hits)
        return self.dossier.chances is not None and worked_out is None

    def tokens(self, wishes: Sequence[Wish]) -> int:
        return sum(one.tokens for one in self._brief(wishes).considered)

    def answer(self, wishes: Sequence[Wish], watch: Stopwatch | None = None) -> Answer:
        """Its time to the first token is by `watch`."""
        clock, heard = watch or Stopwatch(), list[float]()
        answer = self._phraser.phrase(
            self.request, self.dossier, self._brief(wishes), lambda _: heard.append(clock.ms), clock
        )
        return replace(answer, first_token_ms=[*heard, clock.ms][0])

    def f1(self, wishes: Sequence[Wish]) -> float:
        return scoring.scores(self.question, self.answer(wishes))["F1"]

    @property
    def _phraser(self) -> Phraser:
        return Phraser(self.vault._core, self.vault.models.chat())

    def _brief(self, wishes: Sequence[Wish]) -> Briefing:
        return self._phraser.brief(self.dossier, wishes, _UNLIMITED)
