"""Choosing the form in which recall and answers read memories."""

from functools import partial

from keepsake.errors import KeepsakeError
from keepsake.records import Form
from keepsake.ui.settings.options import Option, Options
from keepsake.ui.widgets.layouts import column
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Screen, Workspace

FORMS = (
    Option("schema", "Schema-guided", "Fields: time, place, names, tags, summary"),
    Option("descriptive", "Descriptive", "One paragraph of prose"),
)
ADVICE = (
    "Every memory has both forms. Search and answers use the one chosen here. After a change, "
    "Keepsake indexes your memories again in the background."
)


class FormChoice(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "formChoice")
        self._read = self.latest_read()
        self.options = Options()
        self.options.chosen.connect(self._choose)
        self.setLayout(column(self.options, Label(ADVICE, "small", wrap=True), gap=14))

    def refresh(self) -> None:
        self._read.run(self.vault.form.chosen, partial(self.options.offer, FORMS))

    def _choose(self, form: Form) -> None:
        def refused(error: KeepsakeError) -> None:
            self.workspace.tasks.report(error)
            self.refresh()

        self._read.drop()
        self.workspace.write(partial(self.vault.form.choose, form), failed=refused)
