"""The receipts of earlier erasures."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from keepsake.records import Receipt
from keepsake.ui import wording
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.layouts import STRETCH, column, frame, scrolling
from keepsake.ui.widgets.paged import Paged
from keepsake.ui.widgets.text import Label

AT_A_TIME = 30


def show_receipts(parent: QWidget, receipts: Sequence[Receipt]) -> None:
    if not receipts:
        Dialog(
            parent, "Receipts", "Nothing has been erased from this vault.", cancel="Close"
        ).open()
        return
    cards: Paged[Receipt, QWidget] = Paged(card, AT_A_TIME, "Show earlier receipts", 8)
    cards.present(receipts)
    listed = scrolling(column(cards, STRETCH, gap=0))
    listed.setFixedHeight(min(68 * len(receipts), 320))
    text = "A receipt holds none of what was erased, nor what it was chosen by."
    note = Label(receipts[0].note, "small", wrap=True)
    Dialog(parent, "Receipts", text, listed, note, cancel="Close").open()


def card(receipt: Receipt) -> QWidget:
    state = None if receipt.finished else "unfinished"
    about = wording.joined(f"Receipt {receipt.id}", wording.moment(receipt.time), state)
    lines = Label(str(receipt.erased), "strong", wrap=True), Label(about, "small")
    return frame(column(*lines, gap=3, margins=(14, 11, 14, 11)), "card")
