"""Keepsake: a private assistant that remembers your life. Start with `keepsake.Vault`."""

import os
from typing import TYPE_CHECKING, Any

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Answer, Changes, Considered, Explanation, Filter, Hit, Memory

if TYPE_CHECKING:
    from keepsake.vault import Lock, Vault, restore

__all__ = [
    "Answer",
    "Cancelled",
    "Changes",
    "Considered",
    "Explanation",
    "Filter",
    "Hit",
    "Job",
    "KeepsakeError",
    "Lock",
    "Memory",
    "Vault",
    "restore",
]

# These libraries read their switches once, on import, so this must come before any of them.
os.environ.update(
    ANONYMIZED_TELEMETRY="False",
    HF_HUB_DISABLE_IMPLICIT_TOKEN="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    ORT_DISABLE_TELEMETRY="1",
    USE_HUB_KERNELS="NO",
)
# torch keeps a kernel for each shape of batch it has seen, which grows to gigabytes in an import.
for _variable in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "128")
# Threads that spin long for each other slow the models many times over on a busy machine.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `keepsake --help` does not wait for NumPy and SQLite.
    if name in ("Lock", "Vault", "restore"):
        from keepsake import vault

        return getattr(vault, name)
    raise AttributeError(f"module 'keepsake' has no attribute {name!r}")
