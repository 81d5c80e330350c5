"""Real memories to hide among the synthetic ones, each with the question that should find it."""

from collections.abc import Iterator
from itertools import cycle

from benchmarks.bare import Row
from benchmarks.speed.synthetic import NOW, SPAN
from keepsake.records import ME

PLANTED = {
    "Who has our spare key?": "Left the spare key with Odile at number 14.",
    "What is the code for the bike lock?": "The bike lock opens with 4172.",
    "When does my passport run out?": "Passport expires on 9 June 2029, renew six months before.",
    "Which antibiotic am I allergic to?": "The rash came from penicillin. Never take it again.",
    "How much did the boiler repair cost?": "Paid the plumber 340 for fixing the boiler.",
    "Where is the water shut-off valve?": "The stopcock for the water is behind the dishwasher.",
    "What colour is the kitchen painted?": "We painted the kitchen walls in Pale Sage, two coats.",
    "What tyre pressure does the car need?": "Car tyres: 2.3 bar at the front, 2.1 at the back.",
    "Who is the dog's vet?": "Dr Amundsen at Riverside is the vet who treats our dog.",
    "Where did we stay in Lisbon?": "Our guesthouse in Lisbon was Casa Azul, up in Alfama.",
    "What was INV-20431 for?": "Invoice INV-20431 covers the new gutters and scaffolding.",
    "What is the wifi password at the cabin?": "Cabin wifi: the password is pinecone88.",
    "What shoe size does my niece wear?": "My niece is a size 33 in shoes now.",
    "How long do I bake the sourdough?": "Sourdough bakes for 45 minutes, lid on for the first 20.",
    "Which day are the bins collected?": "The bins go out on Tuesday night for collection.",
    "What did the optician say about my eyes?": "The optician found a mild astigmatism.",
    "Where are the Christmas decorations?": "Christmas decorations: in the loft, red crate.",
    "How much was the deposit on the flat?": "We paid a deposit of 1,850 when we rented the flat.",
    "Who borrowed my ladder?": "Lent the ladder to Bertrand until his roof is done.",
    "What is my blood type?": "Gave blood today and learned that I am O negative.",
    "What was my half marathon time?": "Finished the half marathon in 1:52:40!",
    "Which wine did we like at the wedding?": "The wine we loved at the wedding was a Fleurie.",
    "Who tunes the piano?": "Mr Halloran is the piano tuner. He comes once a year.",
    "When does the fridge's warranty end?": "The fridge is guaranteed until May 2027.",
    "Where was Grandma born?": "Grandma told me she was born above a bakery in Trieste.",
    "What ink does the printer take?": "The printer needs 305XL ink cartridges.",
    "How often should the orchid be watered?": "Water the orchid every ten days, never more.",
    "What is the excess on the home insurance?": "Home insurance renewed, with an excess of 250.",
    "Which book did my therapist recommend?": "My therapist suggested reading Wintering.",
    "Where did I park at the airport?": "Parked in airport long stay, zone F, row 12.",
}


def planted_memories() -> Iterator[Row]:
    """Spread over the years and the kinds. Each has its question for an id."""
    kinds = cycle(["note", "message", "email"])
    for index, (question, text) in enumerate(PLANTED.items()):
        time = NOW - SPAN * (index + 1) / len(PLANTED)
        yield {
            "id": question,
            "kind": next(kinds),
            "time": time.isoformat(timespec="seconds"),
            "author": ME,
            "thread": f"planted {index}",
            "text": text,
        }
