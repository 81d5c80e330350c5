"""What is to be answered, and what answering needs of the vault."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

from keepsake.jobs import Job
from keepsake.recall.findings import Findings
from keepsake.recall.search import Query
from keepsake.records import Fact, Filter, Form, Hit, Memory, Occasion, Turn


@dataclass(frozen=True, slots=True)
class Request:
    message: str
    job: Job
    on_text: Callable[[str], None] | None = None
    today: date = field(default_factory=date.today)
    short: bool = False
    # In a conversation: the turns before this one, and the id this message was stored under.
    earlier: Sequence[Turn] = ()
    stored_as: str | None = None
    off_the_record: bool = False
    # The passages of the files that came with the message, best first.
    attached: Sequence[Hit] = ()
    # The message is only their names.
    is_wordless: bool = False
    # Told which memories the model is about to read, before it starts.
    on_sources: Callable[[Sequence[Hit]], None] | None = None

    @property
    def in_conversation(self) -> bool:
        return self.off_the_record or self.stored_as is not None


class Library(Protocol):
    def search(self, query: Query, job: Job, deep: bool) -> list[Hit]: ...

    def findings(self, query: Query, job: Job, deep: bool) -> Findings: ...

    def newest(self, where: Filter, count: int) -> list[Memory]: ...

    def holding(
        self, wanted: Sequence[Sequence[str]], where: Filter, most: int, oldest_first: bool = False
    ) -> tuple[int, list[Hit]]: ...

    def turns_around(self, memory_id: str, reach: int) -> list[Memory]: ...

    def occasion_of(self, memory_id: str) -> Occasion | None: ...

    def by_id(self, ids: list[str]) -> dict[str, Memory]: ...

    def is_mine(self, memory: Memory) -> bool: ...

    def form(self) -> Form: ...


class Facts(Protocol):
    def subjects(self) -> list[str]: ...

    def known(self, subject: str | None = None, attribute: str | None = None) -> list[Fact]: ...

    def fresh(self, subject: str, attribute: str, job: Job) -> list[Fact]: ...
