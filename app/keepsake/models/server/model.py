"""A server's model as a `ChatModel`. Only `generate` sends anything."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

from keepsake.errors import Cancelled, ModelError
from keepsake.jobs import Job
from keepsake.models.messages import Completion, Message
from keepsake.models.reply import Reply
from keepsake.models.server import plain_text
from keepsake.models.server.setting import Setting

_TOKENS_AROUND_A_MESSAGE = 6


class ServerModel:
    on_gpu = False
    reads_quickly = True

    def __init__(self, setting: Setting, is_chosen: Callable[[], bool]) -> None:
        self.name = setting.model
        self.context_size = setting.context_size
        self.is_chosen = is_chosen
        self._setting = setting
        self._closed = False

    def count_tokens(self, text: str) -> int:
        return plain_text.estimate_tokens(text)

    def count_prompt(self, messages: Sequence[Message]) -> int:
        contents = sum(self.count_tokens(message.content) for message in messages)
        return contents + _TOKENS_AROUND_A_MESSAGE * (len(messages) + 1)

    def warm(self, messages: Sequence[Message], job: Job | None = None) -> None:
        """Nothing is sent until the person asks something."""

    def chance_of_opening(
        self, messages: Sequence[Message], text: str, job: Job | None = None
    ) -> float:
        return 0.0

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
        """`reply_start` is not sent: some models would go on from it, and others start anew."""
        from keepsake.models.server.client import stream_reply

        job, setting = job or Job(), self._setting
        # Upkeep holds on to its model for hours, and must not outlast the person's consent.
        if self._closed or not self.is_chosen():
            raise ModelError(f"The setting for {setting.public.host} has changed meanwhile.")
        reply, has_thought = Reply("", stop, on_text), False
        prompt_tokens = self.count_prompt(messages)
        deltas = stream_reply(
            setting.address,
            setting.key,
            self._request(messages, max_tokens, schema),
            lambda: job.cancelled or self._closed,
        )
        try:
            job.raise_if_cancelled()
            with closing(deltas):
                for delta in deltas:
                    job.raise_if_cancelled()
                    prompt_tokens = delta.prompt_tokens or prompt_tokens
                    has_thought = has_thought or bool(delta.thought)
                    reply.add(plain_text.restored(delta.text).encode(errors="replace"))
                    if reply.ended:
                        break
        except Cancelled:
            return Completion(reply.finish(), prompt_tokens, stopped=True)
        if has_thought and not reply.text.strip():
            raise ModelError(
                f"{self.name} spent its whole reply on thinking, although it was asked not to. "
                "Choose a model that can answer at once."
            )
        return Completion(reply.finish(), prompt_tokens)

    def forget(self) -> None:
        """It holds nothing here, and the API has no way to clear the server's cache."""

    def close(self) -> None:
        self._closed = True

    def _request(
        self, messages: Sequence[Message], max_tokens: int, schema: Mapping[str, Any] | None
    ) -> dict[str, Any]:
        request: dict[str, Any] = {
            "model": self.name,
            "messages": [
                {"role": message.role, "content": plain_text.defused(message.content)}
                for message in messages
            ],
            "max_tokens": max_tokens,
            "temperature": 0,
            # No thinking, in Ollama's words and in llama.cpp's.
            "reasoning_effort": "none",
            "chat_template_kwargs": {"enable_thinking": False},
        }
        if schema:
            named = {"name": "reply", "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": named}
        return request
