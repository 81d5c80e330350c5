import pytest

from keepsake.store import history
from tests.explained import general, hit, script
from tests.reports.reading import FORMATS, page_of, records_of


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_shows_what_is_held_whence_and_why(life, read, form):
    text = read(form)
    for expected in (
        "So many boxes.",
        "memories.jsonl",
        "“Porto” has taken its place.",
        "The safe opens with zebra.",
        "The safe opens with walrus.",
        "Sold the trombone.",
        "You live in Porto",
    ):
        assert expected in text


def test_records_point_to_each_other(life, audit):
    held = audit()
    porto = next(fact for fact in held["facts"] if fact["value"] == "Porto")
    source = next(memory for memory in held["memories"] if "boxes" in memory["text"])
    (answer,), (conflict,) = held["answers"], held["conflicts"]
    assert [quote["memory"] for quote in porto["quotes"]] == answer["cited"] == [source["id"]]
    assert [use["answer"] for use in porto["uses"] + source["uses"]] == [answer["id"]] * 2
    assert (answer["facts"], answer["feedback"]) == ([porto["id"]], 1)
    assert (conflict["standing"]["value"], conflict["rival"]["value"]) == ("Dr Ito", "Dr Vance")


def test_general_knowledge_and_its_model_are_shown(vault, audit, read, monkeypatch):
    unread = vault.remember("Sold the trombone.")
    script(monkeypatch, general(hit(unread), model="Llama on attic.local"))
    vault.chats.send(vault.chats.start().id, "What is the capital of France?")
    held = audit()
    (answer,) = held["answers"]
    assert (answer["general"], answer["model"]) == (True, "Llama on attic.local")
    assert (answer["shown"], [memory["uses"] for memory in held["memories"]]) == ([], [[], []])
    assert all("Llama on attic.local" in read(form) for form in FORMATS)
    assert "general knowledge" in read("html")


def test_an_edit_has_its_before_and_after(life, audit, read):
    (safe,) = audit(about="safe")["memories"]
    edit = safe["changes"][-1]
    assert (edit["actor"], edit["before"]["tags"], edit["after"]["tags"]) == ("me", [], ["codes"])
    assert "text: The safe opens with walrus. · tags: codes" in read("html")


def test_the_counts_are_those_of_the_file(life, export, tmp_path):
    summary = life.audit.export(tmp_path / "audit.csv")
    kinds = [row["record"] for row in records_of(tmp_path / "audit.csv")]
    assert (summary.memories, summary.trashed, summary.facts) == (8, 1, 5)
    assert [kinds.count(kind) for kind in ("memory", "fact", "change", "answer", "conflict")] == [
        summary.memories,
        summary.facts,
        summary.changes,
        summary.answers,
        summary.conflicts,
    ]


@pytest.mark.parametrize("about", [None, "Porto", "Vance"])
def test_every_link_in_the_page_leads_somewhere(life, export, about):
    page = page_of(export("html", about=about))
    assert {link[1:] for link in page.xpath("//@href")} <= set(page.xpath("//@id"))


@pytest.mark.parametrize("form", FORMATS)
def test_an_empty_vault_has_an_audit(read, form):
    assert "Everything in the vault" in read(form)


@pytest.fixture
def erased(life):
    """As the schema has it: the row goes, and takes the content of its history along."""
    with life._database.write() as sql:
        sql.execute("DELETE FROM memories WHERE text LIKE '%walrus%' OR text LIKE '%boxes%'")
        history.append(sql, "me", "erase", after={"memories": 2, "note": "Originals are kept."})
    return life


@pytest.mark.parametrize("form", FORMATS)
def test_an_erasure_leaves_a_receipt_and_no_content(erased, read, form):
    text = read(form)
    assert "Originals are kept." in text
    assert not [word for word in ("walrus", "zebra", "boxes", "I moved") if word in text]


def test_history_whose_content_is_gone_says_so_and_still_verifies(erased, audit, export, read):
    held = audit()
    assert [receipt["after"]["memories"] for receipt in held["erasures"]] == [2]
    gone = [(e["action"], e["before"], e["after"]) for e in held["history"] if e["erased"]]
    assert gone == [("edit", None, None), ("approve", None, None)]
    assert read("html").count("content erased") == 2
    result = erased.audit.verify(export("json"))
    assert result.ok
    assert "content of 2 of its entries is gone" in result.checked[-1]


def test_a_narrowed_audit_has_only_the_figures_of_a_receipt(erased, audit):
    assert [receipt["after"] for receipt in audit(about="Leeds")["erasures"]] == [{"memories": 2}]


@pytest.mark.parametrize("about", [None, "Leeds"])
def test_a_receipt_may_have_lost_its_own_content(erased, read, about):
    with erased._database.write() as sql:
        sql.execute("DELETE FROM history_content")
    assert "erase, by you content erased" in read("html", about=about)
