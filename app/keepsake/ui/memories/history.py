"""A memory's history: what changed, when, and from what."""

from html import escape

from PySide6.QtWidgets import QTextBrowser

from keepsake.records import ME, Revision
from keepsake.ui import wording
from keepsake.ui.theme import colors
from keepsake.ui.widgets.text import one_line

# How many unchanged words are shown before a change.
LEAD_IN = 8
SHOWN_FIELDS = (
    "title",
    "text",
    "time",
    "author",
    "place",
    "tags",
    "entities",
    "summary",
    "ocr",
    "description",
    "fact",
)
FIELD_NAMES = {"entities": "Names", "ocr": "Text in the picture"}
MODELS = {"ocr": "the text reader", "speech": "the speech model", "captions": "the picture model"}
# An action's name says that these changed, unless it is an undo.
SWITCHES = ("pinned", "trashed")
ACTIONS = {
    "add": "Written",
    "edit": "Edited",
    "enrich": "Filled in",
    "pin": "Pinned",
    "unpin": "Unpinned",
    "trash": "Moved to the trash",
    "restore": "Restored",
    "undo": "Taken back",
    "judge": "Verdict on a fact given",
    "approve": "Cited in an answer marked right",
    "rebut": "Cited in an answer marked wrong",
    "unrate": "Rating of an answer taken back",
}


class HistoryView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setObjectName("history")
        self.setAccessibleName("History")
        self.setAcceptDrops(False)
        self.setPlaceholderText("This memory is as it arrived. Changes will be listed here.")
        self.document().setDocumentMargin(7)

    def show_revisions(self, revisions: list[Revision]) -> None:
        position = self.verticalScrollBar().value()
        self.document().setDefaultStyleSheet(
            f"p {{ margin: 3px 0 0 0; }} span, s {{ color: {colors().muted}; }}"
        )
        self.setHtml("<p>&nbsp;</p>".join(map(_entry, revisions)))
        self.verticalScrollBar().setValue(position)


def _entry(revision: Revision) -> str:
    action = escape(ACTIONS.get(revision.action, revision.action.capitalize()))
    actor = "you" if revision.actor == ME else MODELS.get(revision.actor, revision.actor)
    when = escape(f"by {actor}, {wording.moment(revision.time)}")
    lines = [f"<b>{action}</b> <span>{when}</span>"]
    shown = SHOWN_FIELDS + (SWITCHES if revision.action == "undo" else ())
    for name in (each for each in shown if each in revision.after):
        before, after = map(
            escape, _difference(revision.before.get(name), revision.after.get(name))
        )
        label = FIELD_NAMES.get(name, name.capitalize())
        lines.append(f"<span>{label}:</span> <s>{before}</s> {after}")
    return "".join(f"<p>{line}</p>" for line in lines)


def _difference(before: object, after: object) -> list[str]:
    """Both values as short text, from just before the place where they part."""
    old, new = _spell(before).split(), _spell(after).split()
    differing = (at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
    start = max(0, next(differing, min(len(old), len(new))) - LEAD_IN)
    return [("…" if start else "") + one_line(" ".join(words[start:]), 200) for words in (old, new)]


def _spell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list() | tuple():
            return ", ".join(map(str, value))
    return str(value)
