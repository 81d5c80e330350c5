"""An invented life of any size. It means nothing, but its words occur as real ones do."""

import json
import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import accumulate, islice, product

from benchmarks.bare import Row
from keepsake import Job
from keepsake.models import Models
from keepsake.models.catalog import EMBEDDERS
from keepsake.models.shelf import Shelf
from keepsake.records import ME

NOW = datetime(2026, 1, 1)
SPAN = timedelta(days=3653)

_GIVEN_NAMES = (
    "Maria Tom Priya Jonas Aiko Samuel Leila Oscar Nina Kwame Elena Victor Hana Diego Ruth Felix "
    "Amara Ivan Clara Yusuf Ingrid Mateo Sofia Arjun Greta"
)
_SURNAMES = (
    "Okafor Lindqvist Moreau Tanaka Silva Novak Haddad Brennan Kowalski Mehta Ortega Fischer "
    "Adeyemi Rossi Larsen Chen Petrov Dubois Walsh Nakamura"
)
_DAYS = ("yesterday", "tomorrow", "last week", "next Friday", "on 14 March", "two years ago")
_PERIODS = ("last spring", "in August", "last year", "two years ago", "in March 2021", "recently")
_QUESTIONS = (
    "What did {name} say about the {first}?",
    "When did I first hear about the {first} and the {second}?",
    "What did {name} tell me about the {first} {period}?",
    "Who wrote to me about the new {first} {period}?",
    "How many times have {name} and I talked about {first}, {second} or {third}?",
    "Why was the {first} {second} such a good idea, and what did people think at the time?",
    "{first} {second}",
)
# Commoner words are the language's own, and say nothing about a subject.
_FIRST_TOPICAL_RANK = 200
_TOPICAL_SHARE = 0.12


def english_words(models: Models) -> list[str]:
    """The whole words that the embedder knows, which its tokenizer lists commonest first."""
    tokenizer = Shelf(models.folder).install(EMBEDDERS[0], Job()) / "tokenizer.json"
    ranks = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    words = [word for word in sorted(ranks, key=ranks.get) if word.isascii() and word.isalpha()]
    return ["i", "a", *(word for word in words if len(word) > 1)]


class _Zipf:
    def __init__(self, items: Sequence[str], chance: random.Random, first_rank: int = 2) -> None:
        self._items, self._chance = items, chance
        self._weights = list(accumulate(1 / (first_rank + rank) for rank in range(len(items))))

    def draw(self, count: int) -> list[str]:
        return self._chance.choices(self._items, cum_weights=self._weights, k=count)


class SyntheticLife:
    """Ten years of chats, mail and notes. The same words and seed give the same life."""

    def __init__(self, words: Sequence[str], seed: int = 0) -> None:
        self._chance = chance = random.Random(seed)
        people = [" ".join(name) for name in product(_GIVEN_NAMES.split(), _SURNAMES.split())]
        chance.shuffle(people)
        self._people = _Zipf(people, chance)
        self._words = _Zipf(words, chance)
        self._subjects = _Zipf(words[_FIRST_TOPICAL_RANK:], chance, _FIRST_TOPICAL_RANK)

    def memories(self, count: int) -> Iterator[Row]:
        """Oldest first, and made as they are asked for."""
        made = 0
        while made < count:
            time = NOW - SPAN * (1 - made / count)
            (occasion,) = self._chance.choices([self._chat, self._mail, self._note], [3, 4, 3])
            for row in islice(occasion(self._subjects.draw(8)), count - made):
                made += 1
                time += timedelta(seconds=self._chance.randint(5, 240))
                yield {"id": f"s{made}", "time": time.isoformat(timespec="seconds"), **row}

    def questions(self, count: int) -> list[str]:
        """Worded as people ask, about the people and subjects that come up most."""
        questions = []
        for template in self._chance.choices(_QUESTIONS, k=count):
            subjects = dict(zip(("first", "second", "third"), self._subjects.draw(3), strict=True))
            name = self._people.draw(1)[0].split()[0]
            period = self._chance.choice(_PERIODS)
            questions.append(template.format(name=name, period=period, **subjects))
        return questions

    def _chat(self, topic: Sequence[str]) -> Iterator[Row]:
        others = sorted(set(self._people.draw(self._chance.choice([1, 1, 1, 3]))))
        for _ in range(self._chance.randint(2, 30)):
            yield {
                "kind": "message",
                "author": self._chance.choice([ME, *others]),
                "thread": ", ".join(others),
                "text": self._prose(topic, typical_words=11),
            }

    def _mail(self, topic: Sequence[str]) -> Iterator[Row]:
        pair, subject = [*self._people.draw(1), ME], " ".join(topic[:4]).capitalize()
        for turn in range(self._chance.choice([1, 1, 2, 5])):
            author, reader = pair[turn % 2], pair[1 - turn % 2]
            yield {
                "kind": "email",
                "author": author,
                "address": _address(author),
                "recipients": [f"{reader} <{_address(reader)}>"],
                "thread": subject,
                "title": f"Re: {subject}" if turn else subject,
                "text": self._prose(topic, typical_words=90),
            }

    def _note(self, topic: Sequence[str]) -> Iterator[Row]:
        title, text = " ".join(topic[:2]).capitalize(), self._prose(topic, typical_words=60)
        yield {"kind": "note", "author": ME, "title": title, "text": text}

    def _prose(self, topic: Sequence[str], typical_words: int) -> str:
        remaining = max(1, round(typical_words * self._chance.lognormvariate(0, 0.8)))
        sentences = []
        while remaining:
            length = min(remaining, self._chance.randint(5, 20))
            sentences.append(self._sentence(topic, length))
            remaining -= length
        return " ".join(sentences)

    def _sentence(self, topic: Sequence[str], length: int) -> str:
        chance = self._chance
        words = [
            chance.choice(topic) if chance.random() < _TOPICAL_SHARE else word
            for word in self._words.draw(length)
        ]
        match chance.randrange(25):
            case 0 | 1:
                words.append(chance.choice(_DAYS))
            case 2 | 3:
                words.append(self._people.draw(1)[0].split()[0])
            case 4:
                words.append(str(chance.randrange(100_000)))
        sentence = " ".join(words)
        return sentence[0].upper() + sentence[1:] + chance.choice(".....?!")


def _address(name: str) -> str:
    return f"{name.lower().replace(' ', '.')}@example.com"
