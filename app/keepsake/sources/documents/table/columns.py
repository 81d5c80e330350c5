"""What a table's columns hold, as far as their names make it plain."""

import re
from dataclasses import dataclass

from keepsake.records import Kind


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",")]


# Each is best first, in English and then in other common languages.
_TITLE = _names("""title, subject, book title, activity name, workout name, event name, name,
    full name, display name, payee, merchant, titel, betreff, titre, titulo, título, titolo""")
_TEXT = _names("""text, message, body, message text, message body, content, entry, nachricht,
    texte, texto, mensaje, mensagem, testo, messaggio""")
# Without a text beside it, "author" is a book's and "from" is a station.
_SENDER = _names("sender name, sender, from, author, absender, von, expéditeur, remitente")
_THREAD = _names("conversation, chat, chat name, chat session, thread, channel")
_PLACE = _names("place, location, city, town, venue, ort, stadt, lieu, ville, lugar, ciudad")
_TAGS = _names("tags, labels")
_NAME_PARTS = _names("first name, given name, middle name, last name, family name, surname")
_CLOCK = _names("time, start time, time of day, uhrzeit, zeit, heure, hora, ora, tijd")
_DATE = _names("""date, datetime, date time, timestamp, date read, transaction date, started date,
    start date, start, started, start time, created, created at, sent, time, datum, buchungstag,
    fecha, data, dato, day, when, 日期, 日付, дата""")
_OTHER = _names("""description, amount, balance, currency, category, type, notes, note, email,
    phone, url, id, rating, duration, distance, betrag, verwendungszweck, montant, libellé,
    importe, concepto, valor, importo, bedrag, omschrijving""")
_KNOWN = {*_TITLE, *_TEXT, *_SENDER, *_THREAD, *_PLACE, *_TAGS, *_NAME_PARTS, *_DATE, *_OTHER}

_DATE_WORD = re.compile(r"\b(?:date|time|timestamp|fecha|data)\b|datum\b| (?:at|on)$")
_NOT_WHEN_IT_HAPPENED = re.compile("birth|geburt|naissance|nacimiento|due|expir|publi|releas|valid")
_CONTACT_DETAIL = re.compile(r"\b(?:e ?mail|phone|mobile|telephone)\b")
_SECRET = re.compile(r"\b(?:password|passwort|mot de passe|contraseña|totp|otpauth)$")
_UTC = re.compile(r"(?<![a-z])(?:utc|gmt)(?![a-z]|\s*[-+]\s*\d)", re.IGNORECASE)
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_REMARK = re.compile(r"\(.*\)|\[.*\]|\butc\b|\bgmt\b")
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class Columns:
    """Every field but `kind` holds positions in a row."""

    kind: Kind
    # Several if a person's name is in parts.
    title: list[int]
    text: int | None
    sender: int | None
    thread: int | None
    place: int | None
    tags: int | None
    # Those that may say when the row happened, best first.
    dates: list[int]
    clock: int | None
    secrets: list[int]


def columns_of(header: list[str]) -> Columns:
    names = list(map(_plain, header))

    def present(wanted: list[str]) -> list[int]:
        return [names.index(name) for name in wanted if name in names]

    def best(wanted: list[str]) -> int | None:
        return next(iter(present(wanted)), None)

    text = best(_TEXT)
    sender = None if text is None else best(_SENDER)
    person = present(_NAME_PARTS) or present(["name", "full name", "display name"])[:1]
    dates = present(_DATE) + [i for i, name in enumerate(names) if _DATE_WORD.search(name)]
    dates = [i for i in dict.fromkeys(dates) if not is_other_date(header[i])]
    # A list of payments or bookings has names and addresses too, but also dates.
    is_contact = bool(person) and not present(_DATE) and any(map(_CONTACT_DETAIL.search, names))
    return Columns(
        kind="message" if sender is not None else "contact" if is_contact else "document",
        title=person if is_contact else present(_TITLE)[:1],
        text=text,
        sender=sender,
        thread=best(_THREAD),
        place=best(_PLACE),
        tags=best(_TAGS),
        dates=dates,
        # Beside a distance, "Time" is how long it took.
        clock=best(_CLOCK[1:] if "distance" in names and "duration" not in names else _CLOCK),
        secrets=[i for i, name in enumerate(names) if _SECRET.search(name)],
    )


def count_known(cells: list[str]) -> int:
    """How many of the cells are usual names for a column."""
    return len(_KNOWN.intersection(map(_plain, cells)))


def is_other_date(label: str) -> bool:
    """A birthday or a deadline, rather than when the row happened."""
    return bool(_NOT_WHEN_IT_HAPPENED.search(_plain(label)))


def says_date(label: str) -> bool:
    """Unlike "Time" or "Start", which may as well hold durations or places."""
    return not {"date", "datum", "fecha", "timestamp"}.isdisjoint(_plain(label).split())


def says_moment(label: str) -> bool:
    return says_date(label) or bool(re.search("time|created| at$", _plain(label)))


def says_utc(label: str) -> bool:
    return bool(_UTC.search(label))


def _plain(label: str) -> str:
    """Makes one name of startTime, START_TIME and Start time (UTC)."""
    words = _REMARK.sub("", _CAMEL_HUMP.sub(" ", label[:100]).lower().replace("_", " "))
    return " ".join(_WORD.findall(words))
