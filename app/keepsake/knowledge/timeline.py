"""From all the claims about one attribute of one person to its values over time.

The result depends on the claims alone, never on the order in which they were imported or read.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import Literal

from keepsake.knowledge.sentences import Stance
from keepsake.recall import english
from keepsake.records import FactStatus

_WEIGHTS: dict[Stance, float] = {"holds": 1.0, "doubted": 0.4, "begins": 1.0, "ends": 1.0}
_HALF_LIFE_DAYS = 120
# Below 1, so that one plain statement replaces one earlier one; bounded, so that any can fall.
_LEAST_RESISTANCE, _MOST_RESISTANCE = 0.9, 1.8
_NOT_PART_OF_A_NAME = {"the", "a", "an", "dr", "mr", "mrs", "ms", "ltd", "inc", "gmbh", "plc"}

Cohesion = Literal["high", "middle", "low"]


@dataclass(frozen=True, slots=True)
class Claim:
    memory: int
    # Empty for an ending that names no value.
    value: str
    quote: str
    stance: Stance
    # When it became true, as far as is known, and the memory's own time to break ties.
    day: date | None
    instant: float
    # The person said it to Keepsake itself, and so meant it to count.
    direct: bool = False
    # It takes the place of the latest value, even where several can hold.
    replaces: bool = False
    # It ends a value if that is known, and is otherwise about something else.
    tentative: bool = False
    # When the person confirmed its value, or 0 if they did so only for the past.
    vouched: float | None = None

    @property
    def key(self) -> str:
        return key_of(self.value)

    @property
    def authority(self) -> float:
        """When the person stood behind it. A typed note's time is cut off at the second."""
        return max(self.vouched or 0, self.instant + 1 if self.direct else 0)

    def means(self, key: str) -> bool:
        """People say "the Corolla" of a Toyota Corolla, but a move to York is not to New York."""
        fit = cohesion(self.key, key)
        is_short_for_it = fit == "middle" and len(self.key) < len(key)
        return fit == "high" or (is_short_for_it and self.stance != "begins")


@dataclass(slots=True)
class Spell:
    """One value, for as long as it held."""

    claims: list[Claim]
    status: FactStatus
    reason: str
    valid_from: date | None = None
    valid_to: date | None = None
    # Claims that ended it, which are among its sources too.
    ended_by: list[Claim] = field(default_factory=list)
    # A minority that was weighed and found too light, unlike one that only the person can judge.
    outweighed: bool = False

    @property
    def value(self) -> str:
        return (self.claims or self.ended_by)[0].value

    @property
    def key(self) -> str:
        return key_of(self.value)


@lru_cache(maxsize=4096)
def key_of(value: str) -> str:
    """The same for "Dr. Singh" and "dr singh"."""
    words = english.words(re.sub(r"['’]s\b", "", value))
    return " ".join([word for word in words if word not in _NOT_PART_OF_A_NAME] or words) or value


def cohesion(one: str, other: str) -> Cohesion:
    """Of two keys: the same value, perhaps the same ("acme", "acme robotics"), or another."""
    first, second = set(one.split()), set(other.split())
    if first == second:
        return "high"
    return "middle" if first <= second or second <= first else "low"


def spells(claims: Iterable[Claim], many: bool) -> list[Spell]:
    timeline = _Timeline(many)
    for claim in sorted(claims, key=order):
        timeline.take(claim)
    return timeline.spells


def order(claim: Claim) -> tuple[date, float, bool, bool, str, str]:
    is_held = claim.stance != "ends"
    return claim.day or date.min, claim.instant, is_held, claim.direct, claim.quote, claim.value


class _Timeline:
    def __init__(self, many: bool) -> None:
        self._many = many
        self.spells: list[Spell] = []

    def take(self, claim: Claim) -> None:
        current = [spell for spell in self.spells if spell.status == "current"]
        if claim.stance == "ends":
            self._end(claim, current)
        elif same := _same(claim, current):
            same.claims.append(claim)
        elif not current or (self._many and not (claim.replaces and len(current) == 1)):
            self._begin(claim, "Nothing speaks against it.")
        else:
            self._contest(claim, current[-1])

    def _end(self, claim: Claim, current: Sequence[Spell]) -> None:
        ended = _same(claim, current) if claim.value else next(iter(current), None)
        if ended and not _is_vouched_for(ended, claim):
            ended.status, ended.valid_to = "superseded", claim.day
            ended.reason = "It is said to have ended."
            ended.ended_by.append(claim)
        elif not ended and claim.value:
            if earlier := _same(claim, self.spells[::-1]):
                earlier.ended_by.append(claim)
            elif not claim.tentative:
                reason = "It is spoken of as past."
                self.spells.append(Spell([], "superseded", reason, None, claim.day, [claim]))

    def _begin(self, claim: Claim, reason: str, since: date | None = None) -> None:
        spell = self._minority(claim)
        spell.status, spell.reason, spell.valid_from = "current", reason, since or claim.day

    def _minority(self, claim: Claim) -> Spell:
        spell = _same(claim, [spell for spell in self.spells if spell.status == "minority"])
        if spell is None:
            self.spells.append(spell := Spell([], "minority", "", claim.day))
        if claim not in spell.claims:
            spell.claims.append(claim)
        return spell

    def _contest(self, claim: Claim, incumbent: Spell) -> None:
        rival, last = self._minority(claim), incumbent.claims[-1]
        since_then = [c for c in rival.claims if order(c) > order(last)]
        is_outright = claim.direct or claim.stance == "begins"
        is_certain = is_outright or claim.vouched is not None
        rival.outweighed = False
        if _is_vouched_for(incumbent, claim):
            rival.reason = f"It contradicts “{incumbent.value}”, which you confirmed."
        elif not is_certain and claim.day == last.day:
            rival.reason = f"It contradicts “{incumbent.value}”, and neither is the newer."
        elif not is_certain and cohesion(claim.key, incumbent.key) == "middle":
            rival.reason = f"It may be another name for “{incumbent.value}”."
        elif is_certain or _pressure(rival.claims, claim.day) > _resistance(incumbent, claim.day):
            since = claim.day if is_outright else since_then[0].day
            incumbent.status, incumbent.valid_to = "superseded", since
            incumbent.reason = f"“{claim.value}” has taken its place."
            why = "The change is stated." if is_outright else "It is newer, and outweighs the old."
            self._begin(claim, why, since)
        else:
            rival.reason, rival.outweighed = f"More speaks for “{incumbent.value}” so far.", True


def _same(claim: Claim, among: Iterable[Spell]) -> Spell | None:
    return next((spell for spell in among if claim.means(spell.key)), None)


def _is_vouched_for(spell: Spell, against: Claim) -> bool:
    """Only the person themselves overrides their confirmation, and only afterwards."""
    return any((claim.vouched or 0) > against.authority for claim in spell.claims)


def _pressure(claims: Sequence[Claim], today: date | None) -> float:
    """Each day counts once, so that copies of one message are not many voices."""
    days = {claim.day: _WEIGHTS[claim.stance] for claim in claims}
    return sum(weight * _fading(day, today) for day, weight in days.items())


def _resistance(spell: Spell, today: date | None) -> float:
    support = sum({claim.day: _WEIGHTS[claim.stance] for claim in spell.claims}.values())
    weight = min(_LEAST_RESISTANCE * math.sqrt(support), _MOST_RESISTANCE)
    # A mere doubt never wins alone, however old the value is.
    return max(weight * _fading(spell.claims[-1].day, today), _WEIGHTS["doubted"])


def _fading(day: date | None, today: date | None) -> float:
    if day is None or today is None:
        return 1.0 if day == today else 0.0
    return float(0.5 ** ((today - day).days / _HALF_LIFE_DAYS))
