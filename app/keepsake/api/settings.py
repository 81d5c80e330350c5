"""`vault.settings`: JSON values kept in the vault."""

from typing import Any

from keepsake.store import meta
from keepsake.store.database import Database


class Settings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str, default: Any = None) -> Any:
        with self._database.read() as sql:
            return meta.setting(sql, key, default)

    def set(self, key: str, value: Any) -> None:
        with self._database.write() as sql:
            meta.set_setting(sql, key, value)
