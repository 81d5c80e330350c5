import json
import re

from hypothesis import given
from hypothesis import strategies as st

from keepsake.records import ME


def journal(*entries):
    usual = {"uuid": "A1", "creationDate": "2024-04-16T23:00:00Z", "timeZone": "Europe/Dublin"}
    return json.dumps({"metadata": {"version": "1.0"}, "entries": [usual | e for e in entries]})


def test_an_entry(read_file):
    entry = {
        "text": "# Ferry\n\n![](dayone-moment://AB)\n\nCalm \\(at last\\)\\.",
        "tags": ["travel"],
        "location": {"placeName": "Pier", "localityName": "Howth", "country": "Ireland"},
    }
    (ferry,) = read_file("Journal.json", journal(entry))
    assert (ferry.text, ferry.title) == ("# Ferry\n\nCalm (at last).", "Ferry")
    assert (ferry.source_id, ferry.author, ferry.tags) == ("A1", ME, ("travel",))
    assert ferry.time.isoformat() == "2024-04-17T00:00:00+01:00"
    assert ferry.place == "Pier, Howth, Ireland"


def test_a_position_supplies_the_missing_town_and_zone(read_file):
    location = {"placeName": "Home", "latitude": 64.146, "longitude": -21.94}
    (home,) = read_file("a.json", journal({"text": "Hi", "timeZone": "", "location": location}))
    assert re.fullmatch("Home, .*Reykjav.k, Iceland", home.place)
    assert (home.position, home.time.day) == ((64.146, -21.94), 16)


def test_entries_without_text(read_file):
    rich = {"richText": json.dumps({"contents": [{"text": "Only here"}, {"embeddedObjects": []}]})}
    spoken = {"audios": [{"transcription": "Hello"}], "location": {}}
    *records, empty = read_file("a.json", journal(rich, spoken, {"photos": [{}, {}]}, {}))
    texts = ["Only here", "Recording: Hello", "Journal entry: 2 photos"]
    assert ([record.text for record in records], empty.skipped) == (texts, True)


def test_bad_entries_leave_the_rest(read_file):
    entries = {"text": 5}, {"text": "A", "creationDate": "soon"}, {"text": "B"}, {"text": "C"}
    wrong, fault, undated, whole, cut = read_file("a.json", journal(*entries)[:-9])
    assert (wrong.where, fault.where, undated.time, whole.text) == ("entry 1", "entry 2", None, "B")
    assert "cut short" in cut.cause


@given(st.text("a.-()[]!\\#", min_size=1))
def test_escaped_text_comes_back_as_typed(read_file, typed):
    (entry,) = read_file("a.json", journal({"text": re.sub(r"\W", r"\\\g<0>", typed)}))
    assert entry.text == typed
