"""When upkeep runs by itself, and for how long."""

from datetime import time
from functools import partial
from typing import cast

from PySide6.QtCore import QTime
from PySide6.QtWidgets import QCheckBox

from keepsake.errors import KeepsakeError
from keepsake.records import Schedule
from keepsake.ui.widgets.layouts import STRETCH, column, row
from keepsake.ui.widgets.spinners import NumberField, TimeField, quieten
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Screen, Workspace

ADVICE = (
    "It runs while Keepsake is open and you have been away from it for five minutes, and stops "
    "when you come back. A missed run is made up once."
)


class ScheduleForm(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "scheduleForm")
        self._read = self.latest_read()
        # None until it has been read, and while the fields are being filled.
        self._stored: Schedule | None = None
        self.enabled = QCheckBox("Run every day at")
        self.at = TimeField()
        self.at.setDisplayFormat("HH:mm")
        self.minutes = NumberField(minimum=1, maximum=24 * 60)
        for field, name in ((self.at, "Time of day"), (self.minutes, "Most minutes")):
            quieten(field, name)
            field.setEnabled(False)
            self.enabled.toggled.connect(field.setEnabled)
        fields = (self.enabled, self.at, Label("for at most"), self.minutes, Label("minutes"))
        self.setLayout(column(row(*fields, STRETCH), Label(ADVICE, "small", wrap=True), gap=10))
        for edited in (self.enabled.toggled, self.at.timeChanged, self.minutes.valueChanged):
            edited.connect(self._save)

    def refresh(self) -> None:
        self._read.run(self.vault.upkeep.schedule, self._show)

    def _show(self, schedule: Schedule) -> None:
        # Filling the fields on every change to the vault would undo what is being typed.
        if schedule != self._stored:
            self._stored = None
            self.enabled.setChecked(schedule.enabled)
            self.at.setTime(QTime(schedule.at.hour, schedule.at.minute))
            self.minutes.setValue(round(schedule.minutes))
            self._stored = schedule

    def _save(self) -> None:
        def refused(error: KeepsakeError) -> None:
            self.workspace.tasks.report(error)
            self.refresh()

        if self._stored:
            at = cast(time, self.at.time().toPython())
            self._stored = Schedule(self.enabled.isChecked(), at, self.minutes.value())
            self._read.drop()
            save = partial(self.vault.upkeep.set_schedule, self._stored)
            self.workspace.write(save, failed=refused)
