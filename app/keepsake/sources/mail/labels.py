"""What the mail program knew about a mail: its labels, and whether it was thrown away."""

import csv
import re
from email.message import Message

from keepsake.sources.file import LeftOut
from keepsake.sources.mail.headers import decoded


def _any_of(labels: str) -> re.Pattern[str]:
    return re.compile(labels, re.IGNORECASE)


# Takeout writes Gmail's own labels in the account's language.
_DISCARDED = _any_of(
    "spam|trash|bin|papierkorb|corbeille|papelera|cestino|lixeira|prullenbak|kosz"
    "|спам|корзина|迷惑メール|ゴミ箱|垃圾邮件|已删除邮件"
)
_SENT = _any_of(
    "sent|gesendet|(messages )?envoyés|enviados?|(posta )?inviat[ai]|verzonden|wysłane"
    "|отправленные|送信済み(メール)?|已发邮件"
)
_READ_STATE = _any_of(
    "opened|unread|geöffnet|ungelesen|ouverts?|non lus?|abiertos?|no leídos?|apert[io]|da leggere"
    "|abert[ao]s?|não lid[ao]s?|geopend|ongelezen|IMAP_.*"
)
# Thunderbird keeps a deleted mail in the file, with this bit set, until the folder is compacted.
_THUNDERBIRD_DELETED = re.compile(r"[0-9a-f]{3}[89a-f]", re.IGNORECASE)


def tags(message: Message) -> tuple[str, ...]:
    """The labels worth keeping. Raises `LeftOut` for spam and deleted mail."""
    if _THUNDERBIRD_DELETED.fullmatch(message.get("x-mozilla-status", "")):
        raise LeftOut("The mail was deleted in Thunderbird.")
    row = next(csv.reader([decoded(message.get("x-gmail-labels", ""))], skipinitialspace=True))
    labels = [label.strip() for label in row]
    if discarded := next(filter(_DISCARDED.fullmatch, labels), None):
        raise LeftOut(f"The mail is labelled {discarded}.")
    return tuple(
        "Sent" if _SENT.fullmatch(label) else label
        for label in labels
        if not _READ_STATE.fullmatch(label)
    )
