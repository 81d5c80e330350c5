"""When upkeep ran and will run, what it changed, and what it needs the person to settle."""

from dataclasses import dataclass
from datetime import datetime

from PySide6.QtCore import Signal

from keepsake.records import Conflict, Run, Tier
from keepsake.ui import wording
from keepsake.ui.about.verdicts import Verdicts
from keepsake.ui.audit.auditor import Auditor
from keepsake.ui.upkeep.caretaker import Caretaker
from keepsake.ui.upkeep.conflicts import ConflictCard
from keepsake.ui.upkeep.runs import RunCard, began
from keepsake.ui.upkeep.schedule import ScheduleForm
from keepsake.ui.upkeep.tiers import TierChart
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.feedback import Action, Callout, ProgressStrip
from keepsake.ui.widgets.layouts import STRETCH, centered, column, frame, row, scrolling, section
from keepsake.ui.widgets.paged import Paged
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Screen, Workspace

MOST_RUNS = 1000
ADVICE = "Upkeep keeps facts current. It never deletes a memory, and all it does can be undone."


@dataclass(frozen=True, slots=True)
class _State:
    runs: list[Run]
    next_run: datetime | None
    tiers: dict[Tier, int]
    conflicts: list[Conflict]


class UpkeepPage(Screen):
    quote_requested = Signal(str, str)

    def __init__(self, workspace: Workspace, caretaker: Caretaker, auditor: Auditor) -> None:
        super().__init__(workspace, "upkeepPage")
        self._caretaker = caretaker
        self._runs: dict[int, Run] = {}
        self._read = self.latest_read()
        verdicts, opener = Verdicts(workspace, self), self.quote_requested.emit
        self.run = Button("Run now", self._run_or_stop, look="primary", name="runUpkeep")
        self.audit = auditor.button()
        self.notice = Callout("upkeepNotice")
        self.progress = ProgressStrip("runProgress")
        self.last, self.next = Label(wrap=True), Label(wrap=True)
        self.schedule = ScheduleForm(workspace)
        self.tiers = TierChart()
        self.conflicts: Paged[Conflict, ConflictCard] = Paged(
            lambda conflict: ConflictCard(conflict, verdicts, opener), 3
        )
        self.runs: Paged[int, RunCard] = Paged(
            lambda run: RunCard(run, workspace, opener), 10, "Show earlier runs", 8
        )
        self._conflicts_title = Label(look="section")
        self._to_settle = frame(column(row(2, self._conflicts_title, gap=0), self.conflicts))
        self._history = frame(column(row(2, Label("Runs", "section"), gap=0), self.runs))
        self._lay_out()
        self.runs.extended.connect(self._fill_runs)
        caretaker.changed.connect(self._follow_caretaker)
        caretaker.progressed.connect(self.progress.report)
        caretaker.noticed.connect(self._show_notice)

    def refresh(self) -> None:
        def read() -> _State:
            upkeep, conflicts = self.vault.upkeep, self.vault.facts.conflicts()
            return _State(upkeep.runs(MOST_RUNS), upkeep.next_run(), upkeep.tiers(), conflicts)

        self._read.run_next(read, self._show)

    def let_go(self) -> None:
        self.conflicts.present([])
        self.runs.present([])
        self.notice.clear()

    def _lay_out(self) -> None:
        times = row(gap=16)
        for title, label in (("Last run", self.last), ("Next run", self.next)):
            times.addLayout(column(Label(title, "small"), label, STRETCH, gap=2), 1)
        top = row(Label("Upkeep", "title"), STRETCH, self.audit, self.run)
        body = column(
            column(top, Label(ADVICE, "muted", wrap=True)),
            self.notice,
            section("Schedule", times, self.progress, frame(look="rule"), self.schedule),
            self._to_settle,
            section("Memories by tier", self.tiers),
            self._history,
            STRETCH,
            gap=22,
        )
        self.setLayout(column(scrolling(centered(body, margins=(28, 20, 28, 28)))))
        self._to_settle.hide()
        self._history.hide()

    def _show(self, state: _State) -> None:
        last = next((run for run in state.runs if run.started_by != "chat"), None)
        self.last.setText(wording.joined(began(last), wording.changes(last)) if last else "Never")
        self.next.setText(_next_run(state.next_run))
        self.tiers.present(state.tiers)
        self._conflicts_title.setText(
            f"{wording.count(len(state.conflicts), 'conflict')} to settle"
        )
        self.conflicts.present(state.conflicts)
        self._to_settle.setVisible(bool(state.conflicts))
        self._runs = {run.id: run for run in state.runs if run.changes}
        self.runs.present(list(self._runs))
        self._fill_runs()
        self._history.setVisible(bool(self._runs))

    def _fill_runs(self) -> None:
        for run, card in self.runs.views.items():
            card.present(self._runs[run])

    def _run_or_stop(self) -> None:
        if self._caretaker.running:
            self._caretaker.stop()
        else:
            self._caretaker.run_now()

    def _follow_caretaker(self) -> None:
        self.run.relabel("Stop" if self._caretaker.running else "Run now")
        (self.notice if self._caretaker.running else self.progress).hide()

    def _show_notice(self, text: str) -> None:
        self.notice.say(text, Action("Dismiss", self.notice.hide))


def _next_run(when: datetime | None) -> str:
    if when is None:
        return "Only when you ask"
    if when <= datetime.now():
        return "When you are next away"
    return f"{'Today' if when.date() == datetime.now().date() else 'Tomorrow'} at {when:%H:%M}"
