"""Checking the vault's history, and a JSON audit against it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from keepsake.errors import KeepsakeError
from keepsake.records import Verification
from keepsake.reports import seal
from keepsake.store import auditing, history, memories, meta
from keepsake.store.database import Sql

_Findings = Iterator[tuple[Literal["checked", "problems", "unchecked"], str]]


def verify(sql: Sql, file: Path | None) -> Verification:
    found: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for outcome, sentence in (*(_of_file(sql, file) if file else ()), *_of_chain(sql)):
        found[outcome] += (sentence,)
    return Verification(**found)


def _of_chain(sql: Sql) -> _Findings:
    length = auditing.chain_length(sql)
    if not history.is_intact(sql):
        yield "problems", "This vault's history is broken: an entry was altered or removed."
    elif length < memories.last_id(sql, "history"):
        yield "problems", "This vault's history has been cut short: entries were removed."
    else:
        yield "checked", f"This vault's history is an unbroken chain of length {length:,}."
        if erased := auditing.erased_entries(sql):
            yield "checked", f"The content of {erased:,} of its entries is gone, as after erasing."


def _of_file(sql: Sql, file: Path) -> _Findings:
    try:
        header, stated, digest = seal.read(file)
    except seal.Damaged as error:
        yield "problems", f"The file is not an audit as Keepsake wrote it: {error}."
        return
    except OSError as error:
        raise KeepsakeError(f"{file} cannot be read: {error.strerror}.") from error
    if not isinstance(header, dict) or header.get("format") != seal.FORMAT:
        yield "problems", "The file is not a Keepsake audit, or not one that this version reads."
        return
    hasher = meta.Hasher(sql)
    if not isinstance(stated, dict) or stated.keys() != {"digest", "signature"}:
        yield "problems", "The file has been edited: its seal is missing or altered."
    elif stated["digest"] != digest:
        yield "problems", "The file has been edited: it does not match its digest."
    elif header.get("vault") != seal.vault_id(hasher):
        yield "checked", "The file matches its digest, so it was not damaged by accident."
        yield (
            "unchecked",
            "The file names another vault. Anyone can work out a new digest after an edit, and "
            "only the vault that made the file can check its signature and its history.",
        )
    elif stated["signature"] != seal.signature(hasher, digest):
        yield "problems", "The file has been edited: it does not match this vault's signature."
    else:
        yield "checked", f"The file is as this vault wrote and signed it at {header['exported']}."
        yield from _since_export(sql, **header["chain"])


def _since_export(sql: Sql, entries: int, head: str | None) -> _Findings:
    length = auditing.chain_length(sql)
    if length < entries:
        yield (
            "problems",
            f"The history has been cut short since the export, from {entries:,} entries to "
            f"{length:,}. Restoring an older copy of the vault does that too.",
        )
    elif auditing.chain_head(sql, entries) != head:
        yield "problems", "The history has been rewritten since the export."
    else:
        yield "checked", "The history up to the export is still the same."
