from datetime import date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from keepsake import Job
from keepsake.chat.reckoning import Reckoner, lengths
from keepsake.chat.request import Request
from keepsake.recall import periods
from keepsake.recall.search import Query
from keepsake.records import Hit, Memory

TODAY = date(2024, 6, 12)


def said(day, text, author="me", kind="message", **fields):
    return {"time": f"{day}T12:00", "text": text, "author": author, "kind": kind, **fields}


class Life:
    def __init__(self, vault, jsonl):
        self.vault, self.jsonl = vault, jsonl
        self.reckoner = Reckoner(vault._core)

    def holds(self, *records):
        self.vault.import_paths([self.jsonl(*records)])
        return self

    def asked(self, question, short):
        query = Query(question, 12, today=TODAY, evidence_only=True)
        hits = self.vault._core.search(query, Job(), True)
        return Request(question, Job(), today=TODAY, short=short), hits

    def answer(self, question, short=False):
        return self.reckoner.reply(*self.asked(question, short))

    def short(self, question):
        answer = self.answer(question, short=True)
        return answer and answer.text

    def narrowed(self, question):
        hits = self.reckoner.narrowed(*self.asked(question, False))
        return hits and [hit.memory.text for hit in hits]


@pytest.fixture
def life(vault, jsonl):
    return Life(vault, jsonl)


def cited(answer):
    return [hit.memory.text for hit in answer.citations]


def from_one(vault, question, text, **fields):
    """Written on Monday 8 May 2023."""
    memory = Memory(
        "1", text, **{"kind": "note", "time": datetime(2023, 5, 8), "author": "me"} | fields
    )
    request = Request(question, Job(), today=TODAY, short=True)
    answer = Reckoner(vault._core).reply(request, [Hit(memory, 0, len(text))])
    return answer and answer.text


def test_a_date_is_given_at_the_grain_that_was_said(vault):
    expected = {
        "I bought the kayak yesterday.": "7 May 2023",
        "Bought a kayak on Friday": "5 May 2023",
        "Bought a kayak Saturday": "6 May 2023",
        "I bought the kayak on the 20th.": "20 April 2023",
        "I bought a kayak this weekend": "The weekend of 6 May 2023",
        "Last week was busy. I bought a kayak!": "The week of 1 May 2023",
        "I bought the kayak in September": "September 2022",
        "I bought the kayak a few weeks ago": "Around April 2023",
        "I bought the kayak about a year ago": "Around May 2022",
        "I've had the kayak for three years": "2020",
        "I bought the kayak last year, on 3 March 2022": "3 March 2022",
        "I sold the bike yesterday and bought the kayak last month": "April 2023",
        "I just bought a kayak!": "8 May 2023",
        "I bought a kayak recently": "Around 8 May 2023",
        "I bought a kayak when I was a student": None,
        "I didn't buy the kayak yesterday": None,
        "Did I buy the kayak yesterday?": None,
        "I bought a lamp yesterday": None,
    }
    assert {
        text: from_one(vault, "When did I buy the kayak?", text) for text in expected
    } == expected


def test_the_question_decides_what_is_dated(vault):
    expected = {
        ("What year did I move?", "We moved yesterday"): "2023",
        ("In which month did I move?", "We moved yesterday"): "May 2023",
        ("When will I fly to Oslo?", "I'll fly to Oslo in two weeks"): "The week of 22 May 2023",
        ("When will I fly to Oslo?", "I'll fly to Oslo on Friday"): "12 May 2023",
        ("When did I book the flight?", "Booked the flight for 3 July"): "Around 8 May 2023",
        ("When was I in Rome?", "I was in Rome from 3 to 7 May"): "3 May 2023 to 7 May 2023",
        ("When is the gig?", "The gig has moved from 6 to 20 July"): "20 July 2023",
        ("When did I mention the flight?", "The flight is on 3 July"): "8 May 2023",
        ("When is my sister's birthday?", "My sister's birthday is 9 November"): "9 November",
        ("When did my sister move house?", "I moved house yesterday"): None,
        ("When did I fly to Oslo?", "I flew to Rome yesterday"): None,
        ("When does the band rehearse?", "The band rehearsed yesterday"): None,
        ("When and where did I move?", "We moved yesterday"): None,
        ("When did I move, and why?", "We moved yesterday"): None,
        ("When was that?", "We moved yesterday"): None,
        ("How long ago did I move?", "We moved yesterday"): "13 months ago",
        ("How many days has it been since I moved?", "We moved yesterday"): "402 days",
        ("How many days ago did I move?", "We moved last year"): None,
        ("How long until my passport expires?", "Passport expires 3 July 2024"): "3 weeks",
        ("How long until my passport expires?", "Passport expires 3 July 2023"): None,
        ("How many days until Ana's birthday?", "Ana's birthday is 14 June"): "2 days",
        ("How many days until 1 July?", "Nothing"): "19 days",
    }
    assert {pair: from_one(vault, *pair) for pair in expected} == expected


def test_only_a_trustworthy_day_and_author_date_anything(vault):
    question = "When did I buy the kayak?"
    assert from_one(vault, question, "Bought a kayak yesterday", time_origin="file") is None
    assert from_one(vault, question, "A kayak", kind="photo", time_origin="file") is None
    assert from_one(vault, question, "Bought a kayak on 2 May 2021", time=None) == "2 May 2021"
    assert from_one(vault, question, "A new kayak", kind="photo") == "8 May 2023"
    assert from_one(vault, question, "I bought a kayak yesterday", author="Ana") is None
    assert from_one(vault, question, "You bought a kayak yesterday", author="assistant") is None


def test_the_sentence_shows_the_working_and_the_reason_holds_none_of_it(life):
    life.holds(
        said("2023-05-08", "Hi Jo! I went to the choir yesterday. It was loud.", "Ana"),
        said("2023-06-01", "Ana, I went to the choir today!", "Jo"),
    )
    answer = life.answer("When did Ana go to the choir?")
    assert answer.text == "On 7 May 2023: the next day Ana wrote “I went to the choir yesterday”."
    assert [hit.memory.author for hit in answer.citations] == ["Ana"]
    assert answer.why.reason
    assert not any(word in answer.why.reason for word in ("Ana", "choir", "May"))


def test_a_story_is_dated_by_the_message_that_began_it(life):
    story = ["We took a road trip last summer.", "Where to?", "We explored the Algarve."]
    life.holds(
        *(
            said("2023-05-08", t, a, thread="t")
            for t, a in zip(story, ["Ana", "Jo", "Ana"], strict=True)
        )
    )
    answer = life.answer("When did Ana explore the Algarve?", short=True)
    assert (answer.text, cited(answer)) == ("Summer 2022", [story[2], story[0]])


def test_a_rescheduled_thing_has_its_newest_date_and_the_conflict_is_mentioned(life):
    life.holds(
        said("2024-01-05", "The wedding is on 6 July.", "Venue", "email"),
        said("2024-03-01", "We have moved your wedding from 6 July to 20 July.", "Venue", "email"),
    )
    answer = life.answer("When is the wedding?")
    assert answer.text.startswith("On 20 July 2024: ")
    assert answer.text.endswith(" An earlier memory gave 6 July 2024.")
    life.holds(said("2024-04-01", "The wedding is called off.", "Venue", "email"))
    assert life.answer("When is the wedding?") is None


def test_two_events_are_looked_up_separately(life):
    life.holds(
        said("2023-03-02", "I adopted Coco yesterday"),
        said("2023-03-22", "I adopted Shadow today"),
        said("2023-03-25", "I painted the shed this month"),
    )
    expected = {
        "How long between adopting Coco and Shadow?": "3 weeks",
        "How many days passed between when I adopted Shadow and when I adopted Coco?": "21 days",
        "How many weeks from adopting Coco to 12 April 2023?": "6 weeks",
        "How long after I adopted Coco did I adopt Shadow?": "3 weeks",
        "Which did I adopt first, Shadow or Coco?": "Coco",
        "Which came later: adopting Coco or adopting Shadow?": "Adopting Shadow",
        "Did I adopt Shadow before or after I adopted Coco?": "After",
        "Which came first, painting the shed or adopting Shadow?": None,
        "How long between adopting Coco and selling the boat?": None,
    }
    assert {question: life.short(question) for question in expected} == expected
    assert len(life.answer("How long between adopting Coco and Shadow?").citations) == 2


def test_first_and_last_are_of_all_matches(life):
    swims = [
        said(f"2023-{n // 3 + 1:02}-{n % 3 + 10}", "I swam in the lake today") for n in range(30)
    ]
    life.holds(
        *swims,
        said("2024-01-02", "Back in 2015 I swam in a cold, grey and very deep lake with Ana"),
        said("2024-02-02", "Yesterday, after a long day of errands, we swam in that lake of Jo's"),
        said("2024-03-01", "I'm going to swim in the lake tomorrow"),
        said("2024-04-01", "I swam in the lake today", "Jo"),
    )
    assert life.short("When did I first swim in the lake?") == "2015"
    assert life.short("When was the last time I swam in the lake?") == "1 February 2024"
    assert life.short("How long since I last swam in the lake?") == "4 months"
    assert life.narrowed("Who did I last swim in the lake with?")[0].startswith("Yesterday")
    assert life.narrowed("Who did I swim with last week?") is None


def test_the_calendar_gives_its_nearest_entry(life):
    days = ["2023-06-01", "2024-01-10", "2024-07-02", "2025-01-07"]
    life.holds(*(said(day, "Check-up", None, "event", title="Dentist") for day in days))
    assert life.short("When is my next dentist appointment?") == "2 July 2024"
    assert life.short("When is the dentist?") == "2 July 2024"
    assert life.short("When did I go to the dentist?") == "10 January 2024"


def test_when_somebody_wrote_is_the_day_of_their_message(life):
    life.holds(
        said("2023-02-01", "I saw a kayak last year", "Ana Costa"),
        said("2023-04-01", "The kayak is sold", "Ana Costa", "email"),
        said("2023-09-01", "See you tomorrow", "Ana Costa"),
        said("2023-10-01", "I heard from Jo today"),
    )
    assert life.short("When did I last hear from Ana?") == "1 September 2023"
    assert life.short("When did Ana last email me?") == "1 April 2023"
    assert life.short("When did Ana first mention the kayak?") == "1 February 2023"
    assert life.short("When did I last text Ana?") is None


def test_times_are_occasions_and_not_mentions(life):
    life.holds(
        said("2023-05-08", "I went to the beach yesterday"),
        said("2023-05-12", "The beach was lovely"),
        said("2023-05-20", "We were at the beach on 7 May"),
        said("2023-06-01", "I'm going to the beach next week"),
        said("2023-06-20", "I didn't go to the beach today"),
        said("2023-07-01", "Did you go to the beach yesterday?"),
        said("2023-07-10", "I went to the beach today", "Jo"),
        said("2023-08-03", "Went to the beach today, but didn't swim"),
        said("2024-02-01", "I went to the beach today"),
    )
    answer = life.answer("How many times did I go to the beach in 2023?")
    assert answer.text == (
        "I found 2 times: 7 May 2023, “We were at the beach on 7 May”; 3 August 2023, “Went to "
        "the beach today, but didn't swim”. Any told in other words are not counted."
    )
    assert len(answer.citations) == 2
    assert life.short("How many times did I go to the beach in 2023?") == "Twice"
    assert life.short("How many times have I been to the beach?") == "3"
    life.holds(said("2024-03-01", "I have been to the beach nine times"))
    assert life.short("How many times have I been to the beach?") is None


def entry(day, title, text=""):
    return said(day, text or title, kind="event", title=title)


def mail(day, author, title, text):
    return said(day, text, author, "email", title=title)


def test_things_had_or_got_are_counted_and_listed(life):
    life.holds(
        entry("2022-10-15", "Flu shot", "Need to bring ID, can't be late"),
        entry("2023-01-15", "Flu shot", "Cancelled"),
        said("2023-10-12", "Got my flu shot yesterday"),
        mail("2024-01-02", "Pharmacy", "Flu shot", "It is time for your flu shot."),
        entry("2024-10-15", "Flu shot"),
        entry("2023-04-08", "Eye test"),
        entry("2023-05-08", "Car service"),
        said("2023-05-09", "I got my car back today"),
        entry("2023-06-01", "Vet"),
        entry("2023-07-01", "Vet"),
        said("2023-08-01", "I paid the rent today"),
        said("2023-08-05", "another migraine"),
        said("2023-08-09", "migraine again"),
        said("2023-08-20", "The zoo was lovely"),
        said("2023-09-01", "I bought a book today"),
        said("2023-10-01", "I bought some books today"),
        said("2023-11-01", "I got a point today"),
        said("2023-12-01", "I got 521 exam points"),
    )
    expected = {
        "How many flu shots have I had?": "2",
        "how many flu shots did I get in 2022": "1",
        "How many times did I have my eyes tested in 2023?": "Once",
        "How many times did I have my eyes tested in 2022?": None,
        "how many vet visits last year": "Twice",
        "How many times did I see the vet?": "Twice",
        "How many migraines have I had?": "2",
        "How many times did I go to the zoo?": None,
        "How many cars have I had?": None,
        "How many times has the rent gone up?": None,
        "How many books have I bought?": None,
        "How many points did I get?": None,
    }
    assert {question: life.short(question) for question in expected} == expected
    assert life.answer("How many flu shots have I had?").text == (
        "I found 2 flu shots: 15 October 2022, “Flu shot”; 11 October 2023, “Got my flu shot "
        "yesterday”. Any told in other words are not counted."
    )


def test_papers_are_counted_once_each_by_their_sender(life):
    life.holds(
        mail("2024-01-05", "Harbour Linens", "Invoice HL-17", "$486, due 5 February."),
        mail("2024-01-05", "Harbour Linens", "January", "Invoice 18 is attached."),
        mail("2024-02-09", "Harbour Linens", "Reminder: invoice HL-17", "Please pay."),
        mail("2024-02-10", "me", "Re: Invoice HL-17", "Harbour Linens, it is paid."),
        mail("2024-03-05", "Roofers", "Invoice 3", "$90."),
        mail("2023-12-02", "City Parking", "Citation", "Fine: $30."),
        said("2023-12-03", "I got a parking ticket yesterday"),
        said("2024-03-03", "I got another parking ticket today"),
    )
    expected = {
        "how many invoices from harbour linens": "2",
        "How many invoices has Harbour Linens sent me?": "2",
        "How many invoices did I get in March?": "1",
        "How many invoices from Zed?": None,
        "how many parking tickets have I gotten": "2",
    }
    assert {question: life.short(question) for question in expected} == expected


def test_a_diary_and_a_photo_of_one_weekend_are_one_time(life):
    diary = {"kind": "note", "title": "Diary"}
    life.holds(
        said("2023-06-04", "Camping with Jo. I checked my phone a dozen times.", **diary),
        said("2023-10-07", "Camping under the maples", kind="photo"),
        said("2023-10-08", "One more camping weekend. It rained.", **diary),
        said("2024-01-08", "Camping gear to buy", kind="note"),
    )
    assert life.short("How many times have I gone camping?") == "Twice"


def test_a_receipt_or_a_diary_is_of_its_own_day(vault):
    def mailed(question, title, text):
        return from_one(vault, question, text, kind="email", author="Motors", title=title)

    bought = "When did I buy the Kia?"
    assert mailed(bought, "Your purchase", "Enjoy your 2022 Kia Ceed.") == "8 May 2023"
    assert mailed(bought, "Review your purchase", "How is your Kia?") is None
    assert mailed(bought, "Offers", "There is a new Kia.") is None
    assert mailed("When did I go to Cork?", "Booking confirmed", "One room in Cork.") is None
    passed = "When did I pass the exam?"
    assert from_one(vault, passed, "Passed the exam. Three hours.") == "8 May 2023"
    assert from_one(vault, passed, "I passed the exam.", title="Diary") == "8 May 2023"
    assert from_one(vault, passed, "I passed the exam.", title="CV") == "Around 8 May 2023"


def test_a_memory_that_lacks_what_is_asked_about_dates_nothing(vault):
    cat = "The cat fell ill on Thursday. Surgery was dear and Mom lent me the money."
    expected = {
        ("When was Mom's hip surgery?", cat): None,
        ("When was Mom's surgery?", cat): None,
        ("When did I have knee surgery?", "I had eye surgery yesterday"): None,
        ("When was Mom's hip surgery?", "Mom had her hip done yesterday"): "7 May 2023",
        ("What day do the bins go out?", "From July the bins will go out on Mondays"): None,
    }
    assert {pair: from_one(vault, *pair) for pair in expected} == expected


def test_which_was_due_first_goes_by_the_days_that_are_due(life):
    life.holds(
        mail("2024-03-01", "Northern", "Gas bill", "Issued 1 March. $80 is due on 28 March."),
        mail("2024-03-05", "Volt", "Electricity bill", "$60 is due by 19 March."),
        said("2024-02-01", "The water was off yesterday"),
    )
    assert life.short("Which was due first, gas or electricity?") == "Electricity"
    assert life.short("Which was due first, gas or water?") is None


def test_more_occasions_than_can_be_read_are_not_counted(life):
    life.holds(*(said(f"{1930 + n}-05-01", "I ran a marathon today") for n in range(90)))
    assert life.short("How many times have I run a marathon?") is None


def test_memories_are_counted_in_full(life):
    life.holds(
        *(said("2024-03-05", f"Boiler fault {n}", "Ana Costa", "email") for n in range(150)),
        said("2024-04-05", "Lunch?", "Ana Costa", "email"),
        said("2024-04-06", "The boiler is mended", "me", "email"),
        said("2023-08-01", "A tram", None, "photo", place="Lisbon"),
        said("2023-09-01", "A dog", None, "photo"),
    )
    expected = {
        "How many emails did Ana send me?": "151",
        "How many emails from Ana in April?": "1",
        "How many emails from Ana in 2022?": "0",
        "How many emails do I have about the boiler?": "151",
        "How many emails did I get since April?": "1",
        "How many emails did I send?": "1",
        "How many photos did I take in Lisbon?": "1",
        "How many photos did I take last year?": "2",
        "How many emails did I send to Ana?": None,
        "How many emails from Zed?": None,
        "How many emails are unread?": None,
        "How many children does Ana have?": None,
    }
    assert {question: life.short(question) for question in expected} == expected
    answer = life.answer("How many emails from Ana about the boiler in March?")
    assert answer.text == "I found 150 emails from Ana matching “the boiler” dated in March 2024."


def test_a_number_that_a_memory_states_is_not_counted(life):
    life.holds(
        said("2023-08-01", "The wedding cake", None, "photo"),
        said("2023-08-02", "I took 400 photos at the wedding"),
    )
    assert life.short("How many photos did I take at the wedding?") is None


@given(st.dates(), st.dates())
def test_a_length_is_the_same_both_ways_and_exact_in_days(one, other):
    first, second = (periods.Period(day, day, "day") for day in (one, other))
    assert lengths.between(first, second, None) == lengths.between(second, first, None)
    assert lengths.between(first, second, "day") == lengths.Length(
        abs((one - other).days), "day", True
    )


OPENINGS = (
    "When did|When is|How long ago did|How long until|How many times did|How many photos"
    "|How long between|Which came first,|When did I last hear from|Who did I last"
)
WORDS = (
    "I Ana swim swam first last next and or in on May 29 February 2024 since year ago birthday ? İ"
)
PHRASES = st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(st.sampled_from(OPENINGS.split("|")), PHRASES, PHRASES, st.datetimes())
def test_any_question_gets_an_answer_with_a_reason_or_none(vault, opening, rest, text, time):
    hits = [Hit(Memory("1", text, "note", time=time, author="me"), 0, len(text))]
    request = Request(f"{opening} {rest}", Job(), today=TODAY)
    answer = Reckoner(vault._core).reply(request, hits)
    assert answer is None or (answer.text and answer.why.reason)


@pytest.mark.real_model
def test_with_the_real_search(real_vault, jsonl):
    life = Life(real_vault, jsonl).holds(
        said("2022-03-09", "The mandoline got me last night, six stitches in my thumb."),
        said("2022-03-30", "The piano was delivered yesterday."),
    )
    assert life.short("When did I cut my thumb?") == "8 March 2022"
    assert life.short("How long between the stitches and the piano delivery?") == "3 weeks"
