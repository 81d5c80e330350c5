"""What a person means by a server's address and key."""

import re
from ipaddress import IPv6Address

from keepsake.errors import ModelError

# Narrower than a URL, so that every parser finds the host that the person is shown.
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?)://)?"
    r"(?P<host>\w[\w-]{0,62}(?:\.[\w-]{1,63})*|\[(?P<ipv6>[0-9a-f:.]+)\])"
    r"(?::(?P<port>\d{1,5}))?"
    r"(?P<path>(?:/[\w.~%-]+)*)/*",
    re.ASCII | re.IGNORECASE,
)
_KEY = re.compile(r"[!-~]{0,4096}")


def api_root(typed: str) -> str:
    """A refusal does not quote what was typed, which may hold a password."""
    parts = _ADDRESS.fullmatch(typed.strip())
    if not parts or not 0 < int(parts["port"] or 1) < 65536 or not _is_ipv6(parts["ipv6"] or "::"):
        raise ModelError(
            "That is not a server's address. Give one like http://localhost:11434 or "
            "https://box.example/v1, with no password or query in it."
        )
    origin = f"{parts['scheme'] or 'http'}://{parts['host']}".lower()
    port = f":{int(parts['port'])}" if parts["port"] else ""
    return origin + port + (parts["path"].removesuffix("/chat/completions") or "/v1")


def checked_key(typed: str) -> str:
    if not _KEY.fullmatch(key := typed.strip()):
        raise ModelError("A key is up to 4,096 plain letters, digits and signs, with no spaces.")
    return key


def _is_ipv6(text: str) -> bool:
    try:
        IPv6Address(text)
    except ValueError:
        return False
    return True
