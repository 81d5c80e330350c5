import json

from keepsake.records import ME
from keepsake.sources import read

PAGE = '<html><body><div class="note DEFAULT"><div class="heading">1 May</div>Milk</div></body>'


def note(**fields):
    flags = dict.fromkeys(["isTrashed", "isPinned", "isArchived"], False)
    times = {"userEditedTimestampUsec": 0, "createdTimestampUsec": 1_690_372_692_755_000}
    return json.dumps(flags | fields | times)


def test_a_list_with_labels_and_links(read_file):
    content = note(
        title="Shop",
        listContent=[{"text": "Milk", "isChecked": True}, {"text": ""}, {"text": "Tea"}],
        labels=[{"name": "Home"}],
        annotations=[{"title": "Hours", "url": "https://example.com"}],
    )
    (shop,) = read_file("Shop.json", content)
    assert shop.text == "[x] Milk\n[ ] Tea\nLink: Hours https://example.com"
    assert (shop.title, shop.author, shop.tags) == ("Shop", ME, ("Home",))
    assert (shop.source_id, shop.time.timestamp()) == ("1690372692755000", 1_690_372_692)


def test_a_long_note_is_recognised_and_a_shared_one_has_no_author(read_file):
    (long,) = read_file("a.json", note(textContent="word " * 20_000, sharees=[{"email": "a@b.c"}]))
    assert (len(long.text), long.author) == (99_999, None)


def test_trashed_and_empty_notes_are_skipped(read_file):
    for content in (note(isTrashed=True, textContent="Gone"), note(textContent="")):
        assert read_file("a.json", content)[0].skipped


def test_twins_and_the_list_of_labels_are_passed_over(tmp_path):
    files = {"Shop.json": note(textContent="Milk"), "Shop.html": PAGE, "Labels.txt": "Home"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert [record.text for record in read(tmp_path)] == ["Milk"]


def test_files_that_only_resemble_them_are_read(tmp_path):
    files = {"a.json": '{"text": "A"}', "a.html": "<p>B</p>", "b.html": PAGE, "Labels.txt": "C"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert sorted(record.text.split()[-1] for record in read(tmp_path)) == ["A", "B", "C", "Milk"]
