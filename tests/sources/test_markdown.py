from datetime import datetime

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

PICNIC = """\
---
Title: No
created: 8 May 2023
location: "[[Places/Lake Bled|the lake]]"
people: [Ana, "[[Jo Park]]"]
topics: [[[Rowing]], cake]
tags: "#summer, trips/2023"
---
Rowed to the island with [[Ana#Birthday|her]]. #happy
![[boat.jpg]]
"""


def test_properties_become_fields_and_stay_in_the_text(read_file):
    [note] = read_file("2020-01-01 Picnic.md", PICNIC.replace("\n", "\r\n"))
    assert note.text == PICNIC
    assert (note.title, note.author, note.place) == ("No", "me", "Lake Bled")
    assert (note.time, note.time_origin) == (datetime(2023, 5, 8), "source")
    assert note.entities == ("Ana", "Jo Park", "Lake Bled", "Rowing")
    assert note.tags == ("summer", "trips/2023", "happy")


def test_a_clipping_is_by_its_author(read_file):
    [note] = read_file("Clip.md", "---\nauthor:\n  - [[Mia Chen]]\n---")
    assert (note.author, note.title) == ("Mia Chen", "Clip")


@pytest.mark.parametrize(
    ("body", "tags"),
    [
        ("#a, #b/c. #été #日記 #y1985 #🌲 #a", ("a", "b/c", "été", "日記", "y1985", "🌲")),
        ("- one\n\t- two #nested\n\n> #quoted", ("nested", "quoted")),
        ("# Heading\n#1985 a#b \\#c https://example.com/#d [[Note #e]]", ()),
        ("`a #b` ``c ` #d``\n\n~~~\n#e\n~~~\n\n    #f", ()),
        ('Some <span style="color: #f00">red</span> text', ()),
    ],
)
def test_inline_tags(read_file, body, tags):
    assert read_file("a.md", body)[0].tags == tags


def test_links_in_code_are_not_entities(read_file):
    assert read_file("a.md", "```sh\nif [[ -f a ]]\n```\n[[Ana]]")[0].entities == ("Ana",)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("date: 03/04/2023", "'03/04/2023' could be"),
        ("date: last spring", "'last spring' is not a date"),
        ("title: Re: plans", "not valid YAML"),
        pytest.param("a: " + "[" * 60 + "]" * 60, "nested more than", id="deep"),
    ],
)
def test_bad_front_matter_is_reported_and_the_note_kept(read_file, header, cause):
    text = f"---\n{header}\n---\nBody #tag"
    problem, note = read_file("2023-05-08.md", text)
    assert cause in problem.cause
    assert (note.text, note.tags, note.time_origin) == (text, ("tag",), "name")


@pytest.mark.parametrize(
    "text",
    [
        "---\nJust a rule above, and *one* below\n---\nBody",
        "---\n---\nBody",
        '---\ncreated: {{date}}\ndate: <% tp.date.now("YYYY") %>\ntags:\nplace: null\n---\nBody',
    ],
)
def test_rules_and_templates_are_not_problems(read_file, text):
    [note] = read_file("a.md", text)
    assert (note.text, note.time_origin, note.place) == (text, "file", None)


def test_aliases_are_not_expanded(read_file):
    levels = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    [note] = read_file("a.md", f"---\na0: &a0 x\n{levels}tags: *a60\ntitle: Fine\n---\n")
    assert (note.title, note.tags) == ("Fine", ())


names = st.text(st.characters(categories=["L", "Nd"]), min_size=1).filter(
    lambda name: name.lower() != "null"
)


@given(names, st.lists(names, unique=True), st.dates(), st.booleans())
def test_whatever_yaml_writes_is_read(read_file, title, tags, day, flow):
    properties = {"extra": {"title": "inner"}, "title": title, "tags": tags, "date": day}
    header = yaml.safe_dump(properties, default_flow_style=None if flow else False)
    [note] = read_file("a.md", f"---\n{header}---\nBody")
    assert (note.title, note.tags, note.time.date()) == (title, tuple(tags), day)
