"""A bar chart of how many memories are in each tier."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from keepsake.records import TIERS, Tier
from keepsake.ui import wording
from keepsake.ui.widgets.text import Label

ADVICE = (
    "New memories wait to be read for facts. Cold ones have not been needed for a long time. "
    "All of them can be found."
)
STEPS = 200


class TierChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("tiers")
        self.bars = {tier: QProgressBar(textVisible=False, maximum=STEPS) for tier in TIERS}
        self.counts = {tier: Label(look="muted") for tier in TIERS}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(10)
        grid.setColumnStretch(1, 1)
        for line, tier in enumerate(TIERS):
            self.bars[tier].setAccessibleName(wording.TIERS[tier])
            grid.addWidget(Label(wording.TIERS[tier]), line, 0)
            grid.addWidget(self.bars[tier], line, 1)
            grid.addWidget(self.counts[tier], line, 2, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(Label(ADVICE, "small", wrap=True), len(TIERS), 0, 1, 3)

    def present(self, tiers: dict[Tier, int]) -> None:
        total = sum(tiers.values())
        for tier in TIERS:
            count = tiers.get(tier, 0)
            self.counts[tier].setText(f"{count:,}")
            # A few among many still get a bar that can be seen.
            self.bars[tier].setValue(count and max(STEPS * count // total, 3))
