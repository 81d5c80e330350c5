import json

from keepsake.records import ME
from keepsake.sources import read

PAGE = '<html><head><title>Exported Data</title></head><body><div class="page_wrap">'


def message(text, number=1, sender=7, **fields):
    return {
        "id": number,
        "type": "message",
        "date": "2023-09-25T15:04:00",
        "date_unixtime": "1695647040",
        "from": {7: "Ana", 8: "Jo"}[sender],
        "from_id": f"user{sender}",
        "text": text,
    } | fields


def chat(*messages, **fields):
    return {"name": "Ana", "type": "personal_chat", "id": 7, "messages": messages} | fields


def test_one_chat(read_file):
    styled = ["see ", {"type": "text_link", "text": "this", "href": "https://example.com"}]
    export = chat(message(styled), message("ok", 2, sender=8), message("x", 3, type="service"))
    hers, mine = read_file("result.json", json.dumps(export))
    assert (hers.kind, hers.source_id, hers.thread, hers.author) == ("message", "1", "Ana", "Ana")
    assert hers.text == "see this (https://example.com)"
    assert hers.time.isoformat() == "2023-09-25T15:04:00+02:00"
    assert mine.author == ME


def test_an_account_whose_chats_lie_beyond_the_head(read_file):
    export = {
        "about": "Here is the data you requested.",
        "personal_information": {"user_id": 8},
        "contacts": {"list": [{"first_name": "Someone"}] * 4000},
        "chats": {
            "list": [
                chat(message("one")),
                chat(message("two", sender=8), type="private_group", id=9),
                {"type": "saved_messages", "id": 8, "messages": [message("three", sender=8)]},
            ]
        },
        "left_chats": {"list": [chat(message("four"), name="Choir", type="private_group", id=5)]},
    }
    records = read_file("result.json", json.dumps(export))
    assert [(record.thread, record.author, record.text) for record in records] == [
        ("Ana", "Ana", "one"),
        ("Ana (9)", ME, "two"),
        ("Saved Messages", ME, "three"),
        ("Choir", "Ana", "four"),
    ]
    assert len({record.fingerprint for record in records}) == 4


def test_what_is_shared_besides_text(read_file):
    absent = "(File not included. Change data exporting settings to download.)"
    export = chat(
        message("", 1, photo=absent),
        message("", 2, file=absent, file_name="sticker.webp", media_type="sticker"),
        message("sign it", 3, file=absent, file_name="lease.pdf"),
        message("", 4, poll={"question": "Where?", "answers": [{"text": "Porto", "voters": 1}]}),
        message(None, 5, rich_message={"blocks": [{"text": {"type": "plain", "text": "Plan"}}]}),
        message("", 6, location_information={"latitude": 41.1496, "longitude": -8.6109}),
    )
    *records, location = read_file("result.json", json.dumps(export))
    assert [record.text for record in records] == ["sign it\nlease.pdf", "Where?\n- Porto", "Plan"]
    assert location.place.endswith("Portugal")


def test_a_forward_is_not_the_persons_own_words(read_file):
    export = chat(message("I moved to Oslo", sender=8, forwarded_from="Rui"))
    assert read_file("result.json", json.dumps(export))[0].author == "Rui"


def test_sorted_keys_change_nothing(read_file):
    export = chat(message("one"), message("two", 2, sender=8))
    expected = read_file("result.json", json.dumps(export))
    assert read_file("result.json", json.dumps(export, sort_keys=True)) == expected


def test_a_renamed_contact_keeps_the_fingerprint(read_file):
    [before] = read_file("result.json", json.dumps(chat(message("one"))))
    [after] = read_file("result.json", json.dumps(chat(message("one"), name="Ana Reis")))
    assert before.fingerprint == after.fingerprint


def test_a_bad_message_or_date_costs_no_other_text(read_file):
    undated = message("two", 3, date="soon", date_unixtime=None)
    export = chat(message("one"), "nonsense", undated)
    first, bad, second, bad_date = read_file("result.json", json.dumps(export))
    assert (first.text, second.text, second.time) == ("one", "two", None)
    assert bad.where == "message 2 of Ana"
    assert "soon" in bad_date.cause


def test_an_html_export_is_explained_once(tmp_path):
    (tmp_path / "images").mkdir()
    for name in ("messages.html", "messages2.html"):
        (tmp_path / name).write_text(PAGE)
    for name in ("media_call.png", "section_chats.png", "back.png"):
        (tmp_path / "images" / name).write_bytes(b"\x89PNG\r\n\x1a\n")
    [problem] = read(tmp_path)
    assert "Machine-readable JSON" in problem.cause
    assert not problem.skipped


def test_service_messages_that_record_an_event_have_no_author(read_file):
    events = [
        {"action": "phone_call", "duration_seconds": 65},
        {"action": "create_group", "title": "Trip", "members": ["Jo", None]},
        {"action": "remove_members", "members": ["Ana"]},
        {"action": "pin_message"},
    ]
    export = chat(*(message("", type="service", actor="Ana", **event) for event in events))
    assert [(r.text, r.author) for r in read_file("result.json", json.dumps(export))] == [
        ("Ana called (1 min 5 s)", None),
        ("Ana created the group “Trip” with Jo", None),
        ("Ana left the group", None),
    ]
