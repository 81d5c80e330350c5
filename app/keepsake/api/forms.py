"""`vault.form`: whether recall and answers read memories as fields or as prose."""

from typing import get_args

from keepsake.errors import KeepsakeError
from keepsake.ingest import restating
from keepsake.records import Form
from keepsake.store import meta
from keepsake.store.database import Database


class Forms:
    def __init__(self, database: Database) -> None:
        self._database = database

    def chosen(self) -> Form:
        with self._database.read() as sql:
            return meta.form(sql)

    def choose(self, form: Form) -> None:
        """Search goes on while `vault.index` indexes every memory anew."""
        if form not in get_args(Form):
            raise KeepsakeError(f"{form!r} is not one of the forms: {', '.join(get_args(Form))}.")
        with self._database.write() as sql:
            restating.begin(sql, form)
