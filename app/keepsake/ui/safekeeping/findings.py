"""What "Check and repair" found, the worst first."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QWidget

from keepsake.records import Finding, FindingState
from keepsake.ui.widgets.controls import Glyph
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.layouts import STRETCH, column, row, scrolling
from keepsake.ui.widgets.text import Label

# Worst first, each with its icon, its colour, and the heading when it is the worst there is.
_STATES: dict[FindingState, tuple[str, str, str]] = {
    "failed": ("warning", "danger", "Something is still wrong"),
    "repaired": ("upkeep", "accent", "The vault is repaired"),
    "warning": ("info", "accent", "The vault is sound, with some advice"),
    "ok": ("check", "muted", "The vault is sound"),
}


def show_findings(parent: QWidget, findings: Sequence[Finding]) -> None:
    ranked = sorted(findings, key=lambda finding: list(_STATES).index(finding.state))
    listed = scrolling(column(*map(_row, ranked), STRETCH, gap=12, margins=(0, 4, 6, 4)))
    listed.setFixedHeight(320)
    *_, title = _STATES[ranked[0].state]
    Dialog(parent, title, "No repair deletes or changes a memory.", listed, cancel="Close").open()


def _row(finding: Finding) -> QLayout:
    icon, color, _ = _STATES[finding.state]
    topic = finding.topic if finding.state == "ok" else f"{finding.topic}: {finding.state}"
    words = column(Label(topic, "strong"), Label(finding.detail, "detail", wrap=True), gap=1)
    return row(column(Glyph(icon, color=color), STRETCH), words, gap=10, grow=words)
