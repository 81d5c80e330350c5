"""What has been imported, and what was left out."""

from functools import partial
from pathlib import PurePath

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QPlainTextEdit

from keepsake.records import ERASED, Backlog, Problem, Source
from keepsake.ui import wording
from keepsake.ui.erasing.eraser import Eraser
from keepsake.ui.sources import date_order
from keepsake.ui.sources.importer import Importer
from keepsake.ui.tasks import LatestRead
from keepsake.ui.widgets.controls import Button, Glyph
from keepsake.ui.widgets.feedback import Action, Callout, EmptyState
from keepsake.ui.widgets.layouts import STRETCH, centered, column, refill, row, scrolling
from keepsake.ui.widgets.text import ElidedLabel, Label, one_line, tooltip
from keepsake.ui.workspace import Screen, Workspace

CARDS_AT_A_TIME = 30
MOST_PROBLEMS = 1000
MOST_QUESTIONS = 3


class SourcesPage(Screen):
    browse_requested = Signal(str)
    originals_wanted = Signal()

    def __init__(self, workspace: Workspace, importer: Importer, eraser: Eraser) -> None:
        super().__init__(workspace, "sourcesPage")
        self.importer = importer
        self.eraser = eraser
        self.cards: dict[str, SourceCard] = {}
        self._read = self.latest_read()
        self._reading_backlog = self.latest_read()
        self.away = Callout("originalsAway")
        self._limit = CARDS_AT_A_TIME
        self._list = column(gap=12)
        self._more = Button("Show more", self._show_more, look="quiet", name="moreSources")
        self._more.hide()
        self._empty = EmptyState("noSources", "sources")
        add = Button("Import", look="primary", icon="plus", name="import")
        add.setMenu(importer.menu(add))
        body = column(
            row(Label("Sources", "title"), STRETCH, add),
            Label("Keepsake reads your files and never changes them.", "muted", wrap=True),
            12,
            self.away,
            self._list,
            self._more,
            self._empty,
            STRETCH,
        )
        body.setStretchFactor(self._empty, 5)
        self.setLayout(column(scrolling(centered(body, margins=(28, 20, 28, 28)))))
        importer.started.connect(self.refresh)

    def refresh(self) -> None:
        self._read.run(self.vault.sources.all, self._show)
        self._reading_backlog.run(self.vault.enrichment.backlog, self._show_away)

    def let_go(self) -> None:
        self.cards = {}

    def _show_away(self, backlog: Backlog) -> None:
        text = (
            f"{wording.count(backlog.away, 'original')} cannot be found just now, to be looked at "
            "or listened to. Plug in the drive, or import the folder from its new place."
        )
        if not backlog.away:
            self.away.hide()
        elif self.away.isHidden() or text != self.away.label.text():
            self.away.say(text, Action("Look again", self.originals_wanted.emit))

    def _show(self, sources: list[Source]) -> None:
        shown = sources[: self._limit]
        self.cards = {
            source.path: self.cards.get(source.path) or SourceCard(self, source.path)
            for source in shown
        }
        refill(self._list, self.cards.values())
        for source in shown:
            self.cards[source.path].present(source, self.importer.is_importing(source.path))
        self._more.setVisible(len(sources) > len(shown))
        if sources:
            self._empty.hide()
        else:
            self._empty.explain(
                "Nothing imported yet",
                f"Drop {wording.FORMATS} on this window: loose, in a folder or in a zip.",
                Action("Choose files", self.importer.choose_files),
            )

    def _show_more(self) -> None:
        self._limit += CARDS_AT_A_TIME
        self.refresh()


class SourceCard(QFrame):
    def __init__(self, page: SourcesPage, path: str) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._path = path
        self._sources = page.vault.sources
        self._importer = page.importer
        self._source: Source | None = None
        self._doubts: list[Problem] = []
        self._read = LatestRead(page.workspace.tasks, self)
        self._glyph = Glyph("document", 24, "accent")
        self.badge = Label(look="badge")
        self.summary = ElidedLabel(look="muted")
        self.again = Button("", lambda: page.importer.start([path]))
        self.browse = Button("Show memories", lambda: page.browse_requested.emit(path), look="link")
        erase = partial(page.eraser.source, path)
        self.erase = Button(
            "Erase everything from it", erase, look="icon", icon="erase", name="eraseSource"
        )
        bring_back = partial(page.importer.ask_to_bring_back, [path])
        self.bring_back = Button(
            "Bring back what you erased…", bring_back, look="link", name="bringBack"
        )
        self.bring_back.hide()
        self.watch = QCheckBox("Watch")
        self.watch.setToolTip(tooltip("Import new and changed files in this folder as they come"))
        self.watch.clicked.connect(self._set_watched)
        self.absence = Label("Not found just now. Its memories are all here.", "small", wrap=True)
        self.absence.setContentsMargins(36, 0, 0, 0)
        self._questions = column(margins=(32, 0, 0, 0))
        self.why = Button("", self._show_problems, look="link")
        self.why.setCheckable(True)
        self.problems = QPlainTextEdit(readOnly=True)
        self.problems.setObjectName("problems")
        self.problems.setAccessibleName("What was left out")
        self.problems.setAcceptDrops(False)
        self.problems.hide()
        names = column(
            ElidedLabel(PurePath(path).name or path, "strong"),
            ElidedLabel(str(PurePath(path).parent), "small", Qt.TextElideMode.ElideMiddle),
            gap=2,
        )
        self.setLayout(
            column(
                row(
                    self._glyph,
                    names,
                    row(self.badge),
                    self.watch,
                    self.again,
                    self.erase,
                    gap=12,
                    grow=names,
                ),
                row(36, self.summary, self.why, self.browse, gap=4, grow=self.summary),
                self.absence,
                self._questions,
                row(32, self.problems, gap=0),
                row(30, self.bring_back, STRETCH, gap=0),
                margins=(16, 14, 16, 12),
            )
        )
        self.badge.setFixedHeight(20)

    def present(self, source: Source, importing: bool) -> None:
        is_folder = source.is_folder or source.watched
        self._glyph.set_icon("folder" if is_folder else "document")
        self.badge.setText(_state(source, importing))
        self.badge.setVisible(bool(self.badge.text()))
        self.absence.setVisible(source.missing)
        self.watch.setChecked(source.watched)
        self.watch.setVisible(is_folder)
        self.again.relabel("Import again" if source.finished else "Resume")
        self.again.setVisible(not (importing or source.missing or source.watched))
        self.erase.setVisible(not importing)
        self.browse.setVisible(source.memories > 0)
        self.summary.setText(
            wording.joined(
                wording.memories(source.memories),
                wording.count(source.files, "file") if source.files > 1 else None,
                wording.moment(source.imported),
            )
        )
        left_out = wording.joined(
            f"{source.errors:,} failed" if source.errors else None,
            f"{source.skipped:,} skipped" if source.skipped else None,
        )
        self.why.relabel(left_out)
        self.why.setVisible(bool(left_out))
        self.why.setChecked(self.why.isChecked() and bool(left_out))
        if source != self._source or self.why.isChecked():
            self._source = source
            self._show_problems()

    def _set_watched(self, watched: bool) -> None:
        if watched:
            self.watch.setChecked(False)
            self._importer.watch(self._path)
        else:
            self._importer.watcher.stop_watching(self._path)

    def _show_problems(self) -> None:
        def read() -> tuple[list[str], list[Problem], bool]:
            problems = self._sources.problems(self._path)
            has_erased = any(problem.cause == ERASED for problem in problems)
            return _describe(problems, self._path), date_order.doubts(problems), has_erased

        # A question about dates is among the errors, and is put without being looked for.
        if self.why.isChecked() or (self._source and self._source.errors):
            self._read.run(read, lambda found: self._list(*found))
        else:
            self._read.drop()
            self._list([], [])

    def _list(self, lines: list[str], doubts: list[Problem], has_erased: bool = False) -> None:
        if (doubts := doubts[:MOST_QUESTIONS]) != self._doubts:
            self._doubts, answer = doubts, self._importer.read_again
            refill(self._questions, (date_order.callout(d, partial(answer, d)) for d in doubts))
        if (text := "\n".join(lines)) != self.problems.toPlainText():
            self.problems.setPlainText(text)
        self.problems.setFixedHeight(min(28 + 17 * len(lines), 200))
        self.problems.setVisible(self.why.isChecked())
        self.bring_back.setVisible(self.why.isChecked() and has_erased)


def _state(source: Source, importing: bool) -> str:
    if source.missing:
        return "Missing"
    if importing or (source.watched and not source.finished):
        return "Importing"
    return "" if source.finished else "Unfinished"


def _describe(problems: list[Problem], source: str) -> list[str]:
    lines = []
    for problem in sorted(problems, key=lambda each: each.skipped)[:MOST_PROBLEMS]:
        file = PurePath(problem.file)
        name = file.relative_to(source) if PurePath(source) in file.parents else file.name
        place = f"{name}, {problem.where}" if problem.where else name
        lines.append(
            one_line(f"{'Skipped' if problem.skipped else 'Failed'} · {place}: {problem.cause}")
        )
    if len(problems) > MOST_PROBLEMS:
        lines.append(f"…and {len(problems) - MOST_PROBLEMS:,} more")
    return lines
