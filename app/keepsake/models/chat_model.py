"""What callers may ask of the chat model, wherever it runs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from keepsake.jobs import Job
from keepsake.models.messages import Completion, Message


class ChatModel(Protocol):
    name: str
    context_size: int
    # This computer's GPU.
    on_gpu: bool

    @property
    def reads_quickly(self) -> bool:
        """A long prompt costs little waiting."""

    def count_tokens(self, text: str) -> int:
        """A server's are estimated."""

    def count_prompt(self, messages: Sequence[Message]) -> int: ...

    def warm(self, messages: Sequence[Message], job: Job | None = None) -> None: ...

    def chance_of_opening(
        self, messages: Sequence[Message], text: str, job: Job | None = None
    ) -> float:
        """0 from a server, which cannot be relied on to tell."""

    def generate(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        on_text: Callable[[str], None] | None = None,
        job: Job | None = None,
        reply_start: str = "",
        stop: Sequence[str] = (),
        grammar: str | None = None,
        schema: Mapping[str, Any] | None = None,
        brevity: float = 0,
    ) -> Completion:
        """The whole of the next message. Cancelling returns what was written, marked as stopped.

        The built-in model is bound by `reply_start`, `brevity` and the GBNF `grammar`, and a
        server by the JSON `schema` alone. A caller that needs a form gives both, and checks.
        """

    def forget(self) -> None: ...

    def close(self) -> None: ...
