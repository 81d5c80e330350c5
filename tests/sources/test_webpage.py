from datetime import datetime
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsake.sources.documents import webpage

STORY = "The keeper climbed the stairs at dusk and lit the lamp. " * 4
MENU = '<a href="/">Home</a> <a href="/shop">Shop</a>'


def test_an_article_loses_its_surroundings(read_file):
    [record] = read_file(
        "a.html",
        f"<title> The\nkeeper </title><header>The Daily</header><nav>{MENU}</nav>"
        f'<article><header>By Ana</header><p>{STORY}</p><div class="ShareBar">{MENU}</div>'
        "<aside>A side note</aside></article><aside>Buy now</aside><footer>Imprint</footer>",
    )
    assert record.text == f"By Ana\n{STORY.strip()}\n\nA side note"
    assert (record.title, record.kind, record.author) == ("The keeper", "document", None)


def test_an_older_site_loses_its_menu_but_no_prose(read_file):
    page = f'<div id="topnav">{MENU}</div><div class="has-sidebar">{STORY}{MENU}</div>'
    assert read_file("a.htm", page)[0].text == f"{STORY}Home Shop"


@pytest.mark.parametrize(
    "page",
    [
        "<header>Order 4417</header><main><p>Thank you.</p></main><footer>Keep this</footer>",
        f"<header>Order 4417</header><table><tr><td>{STORY}</table>",
        "<nav><a href='/'>Order 4417</a></nav>",
        f"<p>{STORY}</p><nav>{MENU}<p>Order 4417</p><p>The menu is never closed.</p>",
    ],
)
def test_other_pages_keep_their_content(read_file, page):
    assert "Order 4417" in read_file("a.html", page)[0].text.splitlines()


@pytest.mark.parametrize(
    ("declaration", "encoding"),
    [
        ('<meta charset="windows-1251">', "cp1251"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">', "shift_jis"),
        ("", "utf-8"),
        ("", "utf-8-sig"),
        ('<meta charset="utf-8">', "utf-16"),
    ],
)
def test_encodings(read_file, declaration, encoding):
    [record] = read_file("a.html", f"{declaration}<p>Привет".encode(encoding))
    assert record.text == "Привет"


def test_lost_letters_are_reported(read_file):
    problem, record = read_file("a.html", "<p>Café Lisboa".encode("cp1252"))
    assert "encoding" in problem.cause
    assert "Lisboa" in record.text


@pytest.mark.parametrize(
    "markup",
    [
        '<meta property="article:published_time" content="2019-11-21">',
        '<meta name="date" content="soon"><meta name="DC.date" content="2019/11/21">',
        '<script type="application/ld+json">{"datePublished": "2019-11-21"}</script>',
        '<time itemprop="datePublished" datetime="2019-11-21">Thursday</time>',
        "<article><header><time>21 November 2019</time></header></article>",
    ],
)
def test_the_day_of_publication(read_file, markup):
    assert read_file("a.html", f"{markup}<p>Text")[0].time == datetime(2019, 11, 21)


def test_no_date_is_invented(read_file):
    page = '<meta name="date" content="2019"><p>Come on <time>2031-05-08</time>. © 2018'
    assert read_file("a.html", page)[0].time is None


def test_it_is_known_by_its_content(read_file):
    assert read_file("saved", "<!-- saved -->\n<!DOCTYPE HTML><p>Ferry")[0].text == "Ferry"
    assert read_file("a.md", "<b>Ferry</b>")[0].kind == "note"
    assert read_file("a.html", "<script>draw()</script>")[0].skipped


def test_limits(read_file, monkeypatch):
    assert "nested deeper" in read_file("a.html", "<div>" * 100_000)[0].cause
    monkeypatch.setattr(webpage, "MAX_TAGS", 10)
    assert "limit of 10 tags" in read_file("a.html", "<br>" * 11)[0].cause


def journal_entry(day):
    return (
        f"<html><body><p><div class='pageContainer'> <div class=\"pageHeader\">{day}</div>"
        '<div class="gridItem assetType_genericMap"><div class="gridItemOverlayFooter">Cascais'
        '</div></div><div class="gridItem assetType_contact"><div class="gridItemOverlayHeader">Jo'
        "</div></div><div class='title'>Beach</div><div class='bodyText'></p><p>We swam.</p></div>"
    )


@pytest.mark.parametrize(
    ("name", "day"),
    [("entry.html", "Monday, May 8, 2023"), ("2023-05-08_Beach.html", "Montag, 8. Mai 2023")],
)
def test_an_apple_journal_entry_is_the_persons_note(read_file, name, day):
    [entry] = read_file(name, journal_entry(day))
    assert (entry.kind, entry.author, entry.time) == ("note", "me", datetime(2023, 5, 8))
    assert (entry.title, entry.place, entry.entities) == ("Beach", "Cascais", ("Jo",))
    assert entry.text.endswith("We swam.")


def test_apple_journals_index_is_passed_over(read_file):
    assert read_file("index.html", '<a href="Entries/2023-05-08_Beach.html">Beach</a>') == []
    assert read_file("index.html", MENU)[0].text == "Home Shop"


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["nav", "aside", "main", "footer", "div", "td"]), max_size=6))
def test_a_short_page_is_kept_whatever_its_markup(read_file, tags):
    page = "".join(f"<{tag}>" for tag in tags) + escape("Gate <7> & seat 12A")
    assert read_file("a.html", page)[0].text == "Gate <7> & seat 12A"
