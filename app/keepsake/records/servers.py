"""A model server of the person's own, and what they are told about it."""

from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit


@dataclass(frozen=True, slots=True)
class ModelServer:
    """It never holds the key, so it can be shown anywhere."""

    # The root of its API, such as http://localhost:11434/v1.
    address: str
    model: str
    # It also reads memories for facts and summaries.
    upkeep: bool = False
    has_key: bool = False

    @property
    def host(self) -> str:
        return urlsplit(self.address).netloc

    @property
    def warnings(self) -> tuple[str, ...]:
        """The ways in which more than the server may see what is sent."""
        found = []
        if self._is_unencrypted:
            exposed = "all of it, and the key" if self.has_key else "all of it"
            found.append(f"The connection is unencrypted: others on the way can read {exposed}.")
        if self._is_passed_on:
            found.append(f"Ollama runs {self.model} in its cloud, and passes all of it on.")
        return tuple(found)

    @property
    def notice(self) -> str:
        """One line, for wherever the person types a message."""
        how = ", unencrypted" * self._is_unencrypted + ", for Ollama's cloud" * self._is_passed_on
        return f"Sent to {self.host}{how}: your messages and the memories found for them."

    @property
    def disclosure(self) -> str:
        """All that is sent, and all that is not."""
        upkeep = (
            "Upkeep also sends sentences and extracts from any of your memories, in the "
            "background, for facts and summaries."
            if self.upkeep
            else "Upkeep sends nothing: facts and summaries take the built-in model, and wait if "
            "it is not on this computer."
        )
        return (
            f"Sent to {self.host}: your message, earlier turns of the chat, your standing "
            "instructions, and the text of the memories found for it, with their dates, people "
            f"and places. {upkeep} Only text is sent, never a file, picture or recording itself. "
            "This holds for every vault, locked or not, and off the record too. Keepsake cannot "
            "erase what the server keeps."
        )

    @property
    def _is_unencrypted(self) -> bool:
        parts = urlsplit(self.address)
        with suppress(ValueError):
            if ip_address(parts.hostname or "").is_loopback:
                return False
        return parts.scheme == "http" and parts.hostname != "localhost"

    @property
    def _is_passed_on(self) -> bool:
        _, has_tag, tag = self.model.lower().rpartition(":")
        return bool(has_tag) and (tag == "cloud" or tag.endswith("-cloud"))
