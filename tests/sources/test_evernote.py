import base64
import tracemalloc
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.records import ME
from keepsake.sources import read
from keepsake.sources.organisers import evernote


def note(body="Hello", more="", title="Trip"):
    content = f'\n <![CDATA[<?xml version="1.0"?><en-note>{body}</en-note>]]>'
    created = "<created>20240630T223000Z</created>"
    return f"<note><title>{title}</title>{created}<content>{content}</content>{more}</note>"


def export(*notes):
    return f'<?xml version="1.0"?>\n<en-export>{"".join(notes)}</en-export>'


def resource(content, name="list.txt", mime="text/plain"):
    return (
        f"<resource><data>{base64.encodebytes(content).decode()}</data><mime>{mime}</mime>"
        f"<resource-attributes><file-name>{name}</file-name></resource-attributes></resource>"
    )


def test_a_note_has_the_time_and_town_of_its_position(read_file):
    more = (
        "<tag>travel</tag><note-attributes><latitude>52.5186</latitude>"
        "<longitude>13.3761</longitude><place-name>Reichstag</place-name></note-attributes>"
    )
    (trip,) = read_file("notes.xml", export(note(more=more)))
    assert (trip.text, trip.title, trip.author, trip.tags) == ("Hello", "Trip", ME, ("travel",))
    assert trip.time.isoformat() == "2024-07-01T00:30:00+02:00"
    assert trip.place.startswith("Reichstag, ")
    assert trip.place.endswith("Berlin, Germany")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('<div><en-todo checked="true"/>Milk</div><en-todo/>Tea', "[x] Milk\n[ ] Tea"),
        ('<ul><li style="--en-checked:true;"><div>Milk</div></li></ul>', "- [x] Milk"),
        ('<en-crypt hint="pet">U0VDUkVU</en-crypt>', "[Encrypted in Evernote]"),
        ("<table><tr><td><div>Tea</div></td><td><div>2</div></td></tr></table>", "Tea 2"),
        ('<a href="https://example.com">Menu</a>', "Menu (https://example.com)"),
        ('<div style="--en-task-group:true"><div>Not supported</div></div>After', "After"),
        ("<title/>Caf&eacute; <![CDATA[open]]>", "Café open"),
        ("<div><br/></div>", "Trip"),
    ],
)
def test_the_body_as_it_is_seen(read_file, body, text):
    assert read_file("a.enex", export(note(body)))[0].text == text


def test_attachments_are_read_but_not_spacers(read_file):
    more = resource(b"Tent and stove") + resource(b"GIF89a", "s.gif", "image/gif")
    trip, attached = read_file("a.enex", export(note(more=more)))
    assert trip.text == "Hello\nAttached: list.txt, s.gif"
    assert (attached.text, attached.time) == ("Tent and stove", trip.time)


def test_a_clipped_page_is_not_the_persons_own(read_file):
    more = "<note-attributes><source>web.clip7</source></note-attributes>"
    assert read_file("a.enex", export(note(more=more)))[0].author is None


def test_damage_is_kept_to_its_note(read_file, monkeypatch):
    monkeypatch.setattr(evernote, "MAX_NOTE_BYTES", 2**20)
    notes = note(title="R&D&nbsp;1"), note("Kept", "<tag></gat>"), note("x" * 2**21), note()[:60]
    loose, fault, kept, large, cut = read_file("a.enex", export(*notes))
    assert (loose.title, fault.where, kept.text) == ("R&D\xa01", "note 2", "Kept")
    assert "limit of 1 MB" in large.cause
    assert "cut short" in cut.cause


def test_entities_are_never_expanded(read_file):
    prologue = '<!DOCTYPE en-export [<!ENTITY big "expanded">]>\n<en-export>'
    assert read_file("a.enex", prologue + note(title="&big;"))[0].title == "&big;"


def test_a_large_export_is_streamed(tmp_path):
    path = tmp_path / "a.enex"
    path.write_text(export(*[note(more=f"<other>{'x' * 2**18}</other>")] * 120))
    next(read(path))
    tracemalloc.start()
    count = sum(1 for _ in read(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 120
    assert peak < 10 * 2**20


@given(st.lists(st.text("aé語", min_size=1), min_size=1), st.integers(1, 50))
def test_notes_do_not_depend_on_where_chunks_end(read_file, bodies, chunk):
    with patch.object(evernote, "_CHUNK_CHARACTERS", chunk):
        records = read_file("a.enex", export(*map(note, bodies)))
    assert [record.text for record in records] == bodies
