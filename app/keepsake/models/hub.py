"""Resumable, verified downloads from a model hub.

Keepsake's only other use of the network is the person's own server, in `models/server/`.
huggingface_hub cannot do it: that library is held in offline mode for the whole process.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx

from keepsake.errors import ModelError
from keepsake.models.errors import Unavailable

_SHA256_LENGTH = 64


@dataclass(frozen=True, slots=True)
class RemoteFile:
    name: str
    url: str
    size: int
    # SHA-256 for large files, git's blob SHA-1 for small ones.
    digest: str


@contextmanager
def open_repository(name: str, revision: str) -> Iterator["Repository"]:
    with httpx.Client(
        base_url=os.environ.get("HF_ENDPOINT") or "https://huggingface.co",
        # Sizes and ranges must count the file's own bytes, not compressed ones.
        headers={"Accept-Encoding": "identity", "User-Agent": "keepsake"},
        timeout=httpx.Timeout(float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 30), connect=10),
        follow_redirects=True,
    ) as client:
        try:
            yield Repository(client, name, revision)
        except httpx.HTTPStatusError as error:
            answer = f"{error.response.status_code} {error.response.reason_phrase}"
            raise Unavailable(f"{client.base_url.host} refused {name} ({answer}).") from error
        except httpx.RequestError as error:
            raise Unavailable(f"{client.base_url.host} cannot be reached ({error}).") from error


class Repository:
    """The files of one commit, so that a push during a download cannot mix two versions."""

    def __init__(self, client: httpx.Client, name: str, revision: str) -> None:
        self._client = client
        response = client.get(f"/api/models/{name}/revision/{revision}").raise_for_status()
        try:
            listing = response.json()
            self._root = f"/{name}/resolve/{listing['sha']}"
            self.names: list[str] = [file["rfilename"] for file in listing["siblings"]]
        except (ValueError, KeyError, TypeError) as error:
            raise Unavailable(f"{response.url.host} did not answer as a model hub.") from error

    def describe(self, name: str) -> RemoteFile:
        url = f"{self._root}/{quote(name)}"
        response = self._client.head(url, follow_redirects=False)
        # The hub describes a large file on its redirect; the storage behind it has its own ETags.
        for _ in range(self._client.max_redirects):
            if not response.next_request or "x-linked-size" in response.headers:
                break
            response = self._client.send(response.next_request, follow_redirects=False)
        if response.is_error:
            response.raise_for_status()
        headers = response.headers
        etag = headers.get("x-linked-etag", headers.get("etag", ""))
        digest = re.search(r"\b([0-9a-f]{64}|[0-9a-f]{40})\b", etag)
        size = headers.get("x-linked-size", headers.get("content-length"))
        if not digest or not size:
            raise ModelError(f"The hub gave no checksum and size for {name}, so it was not used.")
        return RemoteFile(name, url, int(size), digest[0])

    def fetch(self, file: RemoteFile, target: Path, on_bytes: Callable[[int], None]) -> None:
        """Bring `file` to `target`, which exists only once it is whole and verified."""
        # Named by content, so that a resumed download never continues another version.
        part = target.with_name(f"{file.digest}.part")
        if target.exists():
            target.replace(part)
        part.touch()
        while (before := part.stat().st_size) < file.size:
            cause = "the hub sent less than it announced"
            try:
                self._continue(file, part, on_bytes)
            except httpx.RequestError as error:
                cause = str(error)
            except httpx.HTTPStatusError as error:
                if not error.response.is_server_error:
                    raise
                cause = error.response.reason_phrase
            if part.stat().st_size <= before:
                raise ModelError(
                    f"The download of {file.name} was cut off ({cause}). Try again to resume it."
                )
        if _digest(part, like=file.digest) != file.digest:
            part.unlink()
            raise ModelError(f"{file.name} arrived damaged and was discarded. Try again.")
        part.replace(target)
        on_bytes(file.size)

    def _continue(self, file: RemoteFile, part: Path, on_bytes: Callable[[int], None]) -> None:
        have = part.stat().st_size
        headers = {"Range": f"bytes={have}-"} if have else {}
        with self._client.stream("GET", file.url, headers=headers) as response:
            response.raise_for_status()
            resumed = response.status_code == httpx.codes.PARTIAL_CONTENT
            with part.open("ab" if resumed else "wb") as output:
                for chunk in response.iter_bytes():
                    output.write(chunk)
                    if output.tell() > file.size:
                        break
                    on_bytes(output.tell())
                output.flush()
                os.fsync(output.fileno())


def _digest(path: Path, like: str) -> str:
    if len(like) == _SHA256_LENGTH:
        digest = hashlib.sha256()
    else:
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest()
