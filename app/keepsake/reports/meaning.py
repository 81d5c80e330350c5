"""Which passages are clearly on a subject.

An embedder's closeness has no scale of its own, and "ok" is close to everything. So the subject
competes with the everyday ones, and takes only the passages for which it is the clear winner.
"""

from collections.abc import Iterator

import numpy as np

from keepsake.jobs import Job
from keepsake.models import Embedder
from keepsake.store import vectors, words
from keepsake.store.database import Sql

# A broad subject, then its parts, for which it stands as well.
_EVERYDAY = [
    line.split(", ")
    for line in (
        "health, doctor, dentist, allergy, medicine, illness, injury, blood test, physiotherapy",
        "money, bank, salary, payment, invoice, tax, insurance, mortgage, rent, price",
        "work, job, colleague, meeting, career, office, project, conference",
        "family, parents, children, sister, brother, wedding, baby, grandmother",
        "travel, holiday, flight, hotel, train, passport, sightseeing",
        "food, cooking, recipe, restaurant, dinner, coffee, baking",
        "home, house, furniture, repairs, decorating, moving house, heating, garden, keys",
        "sport, running, cycling, swimming, football, gym, hiking",
        "education, school, university, exam, teacher, language lessons",
        "pets, dog, cat, vet",
        "friends, party, birthday, gift, dating",
        "culture, music, books, film, art, games, dancing",
        "shopping, clothes, delivery, groceries, special offer",
        "cars, driving, parking, garage",
        "technology, computer, phone, password, internet",
        "nature, weather, sea, mountains, birds",
        "society, politics, news, religion, law",
        "chatter, greeting, thanks, joke, agreement, apology, plans, newsletter",
    )
]
# In standard deviations of a passage's closeness to all the subjects.
_CLEARLY = 2.6


def passages_on(sql: Sql, subject: str, embedder: Embedder, job: Job) -> Iterator[int]:
    everyday = [name for names in _EVERYDAY for name in names]
    (wanted,), broad = words.terms_of([subject]), words.terms_of([n[0] for n in _EVERYDAY])
    own = _EVERYDAY[broad.index(wanted)] if wanted in broad else [subject]
    rivals = [
        name
        for name, terms in zip(everyday, words.terms_of(everyday), strict=True)
        if name not in own and terms != wanted
    ]
    subjects = embedder.embed_queries([*own, *rivals])
    # What all subjects share says nothing about which of them is meant.
    shared = subjects.mean(axis=0)
    subjects = subjects - np.outer(subjects @ shared, shared) / (shared @ shared)
    subjects /= np.linalg.norm(subjects, axis=1, keepdims=True)
    for _, passages, stored in vectors.after(sql, 0):
        job.raise_if_cancelled()
        closeness = stored @ subjects.T
        best, others = closeness[:, : len(own)].max(axis=1), closeness[:, len(own) :]
        clear = best > others.mean(axis=1) + _CLEARLY * others.std(axis=1)
        yield from passages[clear & (best > others.max(axis=1))].tolist()
