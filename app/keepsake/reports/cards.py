"""The audit in words, as the HTML page and the PDF both lay it out."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from typing import Any, NamedTuple

from keepsake.days import describe_day, describe_span
from keepsake.records import ME, PICTURES
from keepsake.reports.contents import Contents
from keepsake.store.auditing import Row

_OUTSIDE = "Left out, as it draws on memories outside this audit."
_LONGEST_ON_ONE_LINE = 60
_FEEDBACK = {1: "approved", -1: "rebutted"}


class Line(NamedTuple):
    label: str
    text: str
    # The anchor of the card that it speaks of.
    link: str | None = None


class Card(NamedTuple):
    anchor: str | None
    heading: str
    badges: list[str]
    text: str
    lines: list[Line]


class Section(NamedTuple):
    name: str
    title: str
    size: int
    cards: Iterator[Card]


def title(contents: Contents) -> str:
    about = contents.header["about"]
    return f"Memory audit: {about}" if about else "Memory audit"


def subtitle(contents: Contents) -> str:
    return f"Exported from Keepsake on {_when(contents.header['exported'])}"


def sections(contents: Contents) -> list[Section]:
    return [
        Section(name, heading, contents.counts[name], map(card, contents.sections[name]()))
        for name, (heading, card) in _SECTIONS.items()
        if name != "history" or contents.counts[name]
    ]


def _fact(fact: Row) -> Card:
    days = (fact[end] and date.fromisoformat(fact[end]) for end in ("valid_from", "valid_to"))
    quotes = (
        Line("Quote", f"“{q['text']}” ({_when(q['time'])})", f"memory-{q['memory']}")
        for q in fact["quotes"]
    )
    lost = "Its sources were trashed, edited or undone."
    return _card(
        f"fact-{fact['id']}",
        f"{_topic(fact)}: {fact['value']}",
        [fact["status"], fact["verdict"]],
        "",
        Line("Held", describe_span(*days)),
        Line("Why", lost if fact["unsupported"] else fact["reason"]),
        *quotes,
        *_trail(fact),
    )


def _conflict(conflict: Row) -> Card:
    sides = (
        Line(label, fact["value"], f"fact-{fact['id']}") if fact else Line(label, _OUTSIDE)
        for label, fact in (("Standing", conflict["standing"]), ("Rival", conflict["rival"]))
    )
    return _card(None, _topic(conflict), [], "", *sides)


def _memory(memory: Row) -> Card:
    heading = [memory["kind"].capitalize(), _when(memory["time"]), memory["title"]]
    origin = f"{memory['source']}, imported" if memory["source"] else "Written in Keepsake,"
    position = memory["latitude"] is not None and f"{memory['latitude']}, {memory['longitude']}"
    return _card(
        f"memory-{memory['id']}",
        _joined(heading),
        [
            memory["trashed"] and "in the trash",
            memory["pinned"] and "pinned",
            memory["tier"] == "cold" and "cold",
            memory["mark"],
        ],
        memory["text"],
        Line("Caption", memory["summary"] if memory["kind"] in PICTURES else ""),
        Line("Text in it", memory["ocr"]),
        Line("By", _joined([memory["author"], memory["address"]])),
        Line("To", ", ".join(memory["recipients"])),
        Line("Thread", memory["thread"]),
        Line("Place", _joined([memory["place"], position])),
        Line("Tags", ", ".join(memory["tags"])),
        Line("Source", f"{origin} {_when(memory['imported'])}"),
        Line("Chosen as", memory["chosen_as"]),
        *_trail(memory),
    )


def _summary(summary: Row) -> Card:
    heading = f"Written by a model on {_when(summary['time'])}"
    return _card(None, heading, [], summary["text"], *_links("Of", "memory", summary["memories"]))


def _answer(answer: Row) -> Card:
    question, reply = (_OUTSIDE if answer[k] is None else answer[k] for k in ("question", "reply"))
    return _card(
        f"answer-{answer['id']}",
        _when(answer["time"]),
        [
            _FEEDBACK.get(answer["feedback"]),
            answer["abstained"] and "did not know",
            answer["general"] and "general knowledge",
            answer["stopped"] and "stopped",
        ],
        "",
        Line("Question", question),
        Line("Reply", reply),
        Line("Written by", answer["model"]),
        *_links("Cited", "memory", answer["cited"]),
        *_links("Also shown", "memory", answer["shown"]),
        *_links("Given", "fact", answer["facts"]),
    )


def _entry(entry: Row) -> Card:
    badges = [entry["erased"] and "content erased"]
    return _card(f"entry-{entry['entry']}", _deed(entry), badges, "", *_difference(entry))


def _trail(row: Row) -> Iterator[Line]:
    for change in row["changes"]:
        yield Line("Change", ". ".join(filter(None, [_deed(change), change.get("reason")])))
        yield from _difference(change)
    for use in row["uses"]:
        label = "Cited in" if use["cited"] else "Shown to"
        yield Line(
            label, f"answer {use['answer']}, {_when(use['time'])}", f"answer-{use['answer']}"
        )


def _deed(change: Row) -> str:
    actor = "you" if change["actor"] == ME else change["actor"]
    who = f"upkeep ({actor}, run {change['run']})" if "run" in change else actor
    parts = (change["action"], who != change["action"] and f"by {who}")
    undone = change.get("undone") and "undone since"
    return f"{_when(change['time'])}: {', '.join(filter(None, [*parts, undone]))}"


def _difference(change: Row) -> Iterator[Line]:
    before, after = (_worded(change[side] or "") for side in ("before", "after"))
    if not before:
        yield Line("result", after)
    elif len(before + after) <= _LONGEST_ON_ONE_LINE:
        yield Line("result", f"{before} → {after or 'none'}")
    else:
        yield from (Line("before", before), Line("after", after))


def _worded(value: Any) -> str:
    match value:
        case dict():
            # Which fields count as edited is bookkeeping: the fields themselves are listed.
            fields = ((k.replace("_", " "), v) for k, v in value.items() if k != "edited")
            return _joined(f"{name}: {_worded(held)}" for name, held in fields)
        case None | []:
            return "none"
        case list():
            return ", ".join(map(_worded, value))
        case bool():
            return "yes" if value else "no"
    return str(value)


def _links(label: str, kind: str, ids: list[Any]) -> Iterator[Line]:
    return (Line(label, f"{kind} {one}", f"{kind}-{one}") for one in ids)


def _card(anchor: str | None, heading: str, badges: list[Any], text: str, *lines: Line) -> Card:
    return Card(anchor, heading, [*filter(None, badges)], text, [one for one in lines if one.text])


def _topic(fact: Row) -> str:
    whose = "Your" if fact["subject"] == ME else f"{fact['subject']}'s"
    return f"{whose} {fact['attribute']}"


def _joined(parts: Iterable[Any]) -> str:
    return " · ".join(filter(None, parts))


def _when(time: str | None) -> str:
    if not time:
        return "undated"
    moment = datetime.fromisoformat(time)
    return f"{describe_day(moment)}, {moment:%H:%M}"


_SECTIONS: dict[str, tuple[str, Callable[[Row], Card]]] = {
    "facts": ("Facts", _fact),
    "conflicts": ("Open conflicts", _conflict),
    "memories": ("Memories", _memory),
    "summaries": ("Summaries", _summary),
    "answers": ("Answers", _answer),
    "erasures": ("Erasure receipts", _entry),
    "history": ("Vault history", _entry),
}
