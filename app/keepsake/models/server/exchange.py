"""One HTTP request to the server, which can be dropped at any moment and always ends."""

import asyncio
import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Self
from urllib.parse import urlsplit

import httpx

from keepsake.errors import Cancelled, ModelError

_CONNECT_SECONDS = 5
_POLL_SECONDS = 0.02
_MOST_BYTES = 4_000_000
_LONGEST_COMPLAINT = 300


class Exchange:
    """A blocking read cannot be interrupted, so the request is a task on a thread of its own.

    Leaving the `with` block closes the connection, which is how a server is told to stop.
    """

    def __init__(
        self, url: str, key: str, body: Mapping[str, Any] | None, is_stopped: Callable[[], bool]
    ) -> None:
        self.host = urlsplit(url).netloc
        self._url, self._key, self._body = url, key, body
        self._is_stopped = is_stopped
        # None follows the last of the body.
        self._received: SimpleQueue[bytes | Exception | None] = SimpleQueue()
        self._left = threading.Event()
        self._deadline, self._lateness = 0.0, ""

    def __enter__(self) -> Self:
        threading.Thread(target=lambda: asyncio.run(self._run()), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._left.set()

    def allow(self, seconds: float, lateness: str) -> None:
        """From now. Mere bytes do not extend it, or a trickle could hold it open for ever."""
        self._deadline = time.monotonic() + seconds
        self._lateness = f"{self.host} {lateness} {seconds:g} seconds."

    def lines(self) -> Iterator[bytes]:
        rest = b""
        while (chunk := self._next_chunk()) is not None:
            *whole, rest = (rest + chunk).split(b"\n")
            yield from whole
        yield rest

    def quoted(self, error: object) -> str:
        """The server's own words for an error, which may repeat the key."""
        words = str(error.get("message", error) if isinstance(error, dict) else error)
        words = words.replace(self._key, "[key]") if self._key else words
        return " ".join(words.split())[:_LONGEST_COMPLAINT].rstrip(".")

    def not_understood(self) -> ModelError:
        return ModelError(f"{self._url} did not answer as an OpenAI-compatible server does.")

    def _next_chunk(self) -> bytes | None:
        while not self._is_stopped():
            if time.monotonic() > self._deadline:
                raise ModelError(self._lateness)
            with suppress(Empty):
                received = self._received.get(timeout=_POLL_SECONDS)
                if isinstance(received, Exception):
                    raise self._explained(received) from None
                return received
        raise Cancelled

    async def _run(self) -> None:
        request = asyncio.create_task(self._request())
        while not (request.done() or self._left.is_set()):
            await asyncio.wait([request], timeout=_POLL_SECONDS)
        # Otherwise `asyncio.run` cancels it.
        if request.done():
            error = request.exception()
            self._received.put(error if isinstance(error, Exception) else None)

    async def _request(self) -> None:
        headers = {"Accept-Encoding": "identity", "User-Agent": "keepsake"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        client = httpx.AsyncClient(
            headers=headers,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            # Nobody but the named host gets the request: no proxy, and no redirect.
            trust_env=False,
            follow_redirects=False,
            # This does read SSL_CERT_FILE, for a server with a certificate of its own.
            verify=httpx.create_ssl_context(),
        )
        method = "GET" if self._body is None else "POST"
        async with client, client.stream(method, self._url, json=self._body) as response:
            refusal = b""
            async for chunk in response.aiter_raw():
                if response.num_bytes_downloaded > _MOST_BYTES:
                    raise ModelError(f"{self.host} sent far more than was asked for.")
                if response.is_success:
                    self._received.put(chunk)
                else:
                    refusal += chunk
            if not response.is_success:
                raise self._refused(response, refusal)

    def _refused(self, response: httpx.Response, body: bytes) -> ModelError:
        status = response.status_code
        if status == httpx.codes.UNAUTHORIZED or (status == httpx.codes.FORBIDDEN and self._key):
            return ModelError(f"{self.host} {'refused the key' if self._key else 'needs a key'}.")
        if response.has_redirect_location:
            return ModelError(
                f"{self.host} redirects to {self.quoted(response.headers['location'])}, and "
                "Keepsake sends only to the address that you gave."
            )
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            words = self.quoted(json.loads(body)["error"])
            return ModelError(f"{self.host} answered with error {status}: {words}.")
        if status in (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED):
            return self.not_understood()
        return ModelError(f"{self.host} answered with error {status}.")

    def _explained(self, error: Exception) -> ModelError:
        if isinstance(error, ModelError):
            return error
        if isinstance(error, httpx.ConnectTimeout):
            return ModelError(f"{self.host} cannot be reached within {_CONNECT_SECONDS} seconds.")
        cause = self.quoted(error) or type(error).__name__
        if isinstance(error, httpx.ConnectError):
            return ModelError(f"{self.host} cannot be reached ({cause}).")
        return ModelError(f"The connection to {self.host} failed ({cause}).")
