import json
import shutil
import zipfile
from email.message import EmailMessage

import pytest

from keepsake import Cancelled, Filter, Job, KeepsakeError, Vault
from keepsake.errors import ModelError, OriginalMissing
from keepsake.models import Caption, Segment
from keepsake.records import STAGES
from tests.media import LISBON, photo, recording, scan


@pytest.fixture
def roll(tmp_path):
    folder = tmp_path / "roll"
    for day in (1, 3, 2):
        photo(folder / f"IMG_{day}.jpg", f"2024-05-0{day} 10:00", LISBON)
    return folder


def only(vault, **where):
    (memory,) = vault.memories.all(Filter(**where))
    return memory


def captions(vault):
    return [memory.summary for memory in vault.memories.all()]


def test_time_and_place_are_found_before_any_model_has_looked(vault, roll):
    vault.import_paths(roll, defer=STAGES)
    assert len(vault.search("Lisbon", words=True)) == 3
    assert len(vault.media.thumbnails(vault.memories.ids())) == 3
    backlog = vault.enrichment.backlog()
    assert backlog.waiting == {"ocr": 3, "captions": 3}
    assert backlog.seconds_left > 0
    assert vault.models.captioner().calls == 0


def test_the_queue_outlasts_the_process_and_goes_newest_first(vault, roll):
    vault.import_paths(roll, defer=STAGES)
    vault.models.captioner().enqueue("First.", "Second.", "Third.")
    progress = []
    with Vault(models=vault.models) as reopened:
        assert reopened.enrichment.run(Job(progress.append)) == []
    assert captions(vault) == ["First.", "Second.", "Third."]
    assert [(step.done, step.total) for step in progress] == [(n, 6) for n in range(6)]
    assert vault.enrichment.backlog().waiting == {}


def test_caption_tags_and_ocr_are_found_and_cited(vault, tmp_path):
    vault.models.scanner().enqueue("TOTAL 48.20\nINV-20431")
    vault.models.captioner().enqueue(Caption("A receipt on a table.", ("paper",)))
    vault.import_paths(photo(tmp_path / "a.jpg", "2024-05-03 10:00", LISBON))
    for query in ("INV-20431", "receipt", "paper"):
        (hit,) = vault.search(query, words=True)
    assert hit.passage == "A receipt on a table.\n\nTOTAL 48.20\nINV-20431"
    assert hit.memory.description == (
        "A photo titled “a”, dated 3 May 2024, in Intendente, Lisbon, Portugal. "
        "It is tagged paper. A receipt on a table. The text in it reads: “TOTAL 48.20 INV-20431”"
    )


def test_an_import_waits_only_for_its_own_files(vault, roll, tmp_path):
    vault.import_paths(roll, defer=STAGES)
    vault.import_paths(photo(tmp_path / "roll 2" / "b.jpg"), defer=["captions"])
    assert vault.enrichment.backlog().waiting == {"ocr": 3, "captions": 4}


def test_one_bad_file_is_listed_and_the_rest_go_on(vault, roll):
    vault.models.captioner().enqueue(RuntimeError("bad tensor"))
    report = vault.import_paths(roll)
    assert captions(vault) == [None, "A plain picture.", "A plain picture."]
    assert ["bad tensor" in error.cause for error in report.errors] == [True]
    vault.import_paths(roll)
    assert vault.sources.problems(roll) == list(report.errors)
    vault.enrichment.redo(vault.memories.ids()[0])
    vault.enrichment.run()
    assert (None in captions(vault), vault.sources.problems(roll)) == (False, [])


def test_a_file_that_keeps_killing_the_process_is_given_up(vault, roll):
    vault.import_paths(roll, defer=STAGES)
    for _ in range(3):
        vault.models.scanner().enqueue(SystemExit())
        with pytest.raises(SystemExit):
            vault.enrichment.run()
    (failure,) = vault.enrichment.run()
    assert failure.file.endswith("IMG_3.jpg")
    assert vault.enrichment.backlog().waiting == {}


def test_a_model_that_cannot_be_had_leaves_its_stage_queued(vault, roll, monkeypatch):
    def offline(job=None):
        raise ModelError("No network.")

    monkeypatch.setattr(vault.models, "captioner", offline)
    notices = []
    report = vault.import_paths(roll, job=Job(on_notice=notices.append))
    assert (report.errors, vault.enrichment.backlog().waiting) == ((), {"captions": 3})
    assert notices[0].startswith("No network.")


def test_giving_way_often_is_not_taken_for_crashing(vault, roll):
    vault.import_paths(roll, defer=STAGES)
    for _ in range(5):
        vault.models.scanner().enqueue(Cancelled())
        with pytest.raises(Cancelled):
            vault.enrichment.run()
    assert vault.enrichment.run() == []


def test_a_missing_original_loses_nothing_and_is_taken_up_when_it_turns_up(vault, roll, tmp_path):
    vault.import_paths(roll, defer=STAGES)
    elsewhere = roll.rename(tmp_path / "elsewhere")
    assert vault.enrichment.run() == []
    assert (vault.enrichment.backlog().away, vault.memories.count()) == (3, 3)
    assert vault.sources.all()[0].missing
    with pytest.raises(OriginalMissing):
        vault.media.picture(vault.memories.ids()[0])
    assert vault.import_paths(elsewhere).added == 0
    assert captions(vault) == ["A plain picture."] * 3


def test_another_photo_under_the_same_name_is_another_memory(vault, tmp_path):
    vault.import_paths(photo(tmp_path / "IMG_1.jpg", "2020-01-01 10:00"), defer=STAGES)
    vault.import_paths(photo(tmp_path / "IMG_1.jpg", "2024-05-03 10:00"))
    assert captions(vault) == ["A plain picture.", None]


def test_edits_survive_a_retouched_original_and_a_second_look(vault, tmp_path):
    path = photo(tmp_path / "a.jpg", "2024-05-03 10:00", LISBON)
    vault.import_paths(path)
    mine = {"summary": "Pia.", "description": "Our first day.", "place": "Belém", "tags": ("us",)}
    vault.memories.edit(only(vault).id, entities=["Pia"], **mine)
    vault.models.scanner().enqueue("CAFÉ", "CAFÉ NICOLA")
    assert vault.import_paths(photo(path, "2024-05-03 10:00", LISBON, "red")).updated == 1
    vault.enrichment.redo(only(vault).id)
    vault.enrichment.run()
    memory = only(vault)
    assert {name: getattr(memory, name) for name in mine} == mine
    assert (memory.entities, memory.ocr, memory.latitude) == (("Pia",), "CAFÉ NICOLA", None)


@pytest.mark.parametrize("order", [("album", "year"), ("year", "album")])
@pytest.mark.parametrize("together", [True, False])
def test_a_photo_with_and_without_its_sidecar_is_one_full_memory(vault, tmp_path, order, together):
    for folder in order:
        photo(tmp_path / "all" / f"{order.index(folder)} {folder}" / "a.jpg")
    sidecar = {
        "title": "a.jpg",
        "description": "Pia!",
        "photoTakenTime": {"timestamp": "1714730400"},
    }
    album = tmp_path / "all" / f"{order.index('album')} album"
    (album / "a.jpg.json").write_text(json.dumps(sidecar))
    for path in [album.parent] * 2 if together else sorted(album.parent.iterdir()):
        vault.import_paths(path)
    memory = only(vault)
    assert (memory.text, memory.time.year, memory.summary) == ("Pia!", 2024, "A plain picture.")


def test_a_citation_of_a_recording_knows_its_moment(vault, tmp_path):
    vault.models.listener().enqueue(
        [
            Segment(1, 4, " Hello, it is Mum."),
            Segment(5, 12, " Now, about"),
            Segment(12, 14, " the weekend."),
            Segment(65, 70, " The plum cake needs cardamom."),
        ]
    )
    vault.import_paths(recording(tmp_path / "memo.wav", 80))
    assert only(vault).text == (
        "[0:01] Hello, it is Mum. Now, about the weekend.\n[1:05] The plum cake needs cardamom."
    )
    assert vault.search("cardamom")[0].second == 65


def test_a_stopped_transcript_goes_on_where_it_was(vault, tmp_path):
    vault.import_paths(recording(tmp_path / "memo.wav", 80), defer=STAGES)

    def interrupted(_):
        yield Segment(0, 30, "One.")
        raise Cancelled

    listener = vault.models.listener()
    listener.enqueue(interrupted, [Segment(5, 9, "Two.")])
    with pytest.raises(Cancelled):
        vault.enrichment.run()
    vault.enrichment.run()
    assert (only(vault).text, listener.inputs) == ("[0:00] One.\n[0:35] Two.", [80, 50])


def test_a_scan_is_cited_by_its_page(vault, tmp_path):
    vault.models.scanner().enqueue("", "The lease", "The deposit is 900.")
    vault.import_paths(scan(tmp_path / "lease.pdf", 3))
    (hit,) = vault.search("deposit", words=True)
    assert (hit.page, hit.passage) == (3, "The deposit is 900.")


def test_photos_in_a_zip_are_looked_at_where_they_lie(vault, roll, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for path in roll.iterdir():
            archive.write(path, f"Photos/{path.name}")
    shutil.rmtree(roll)
    vault.import_paths(tmp_path / "export.zip")
    assert captions(vault) == ["A plain picture."] * 3
    assert vault.media.picture(vault.memories.ids()[0]).startswith(b"\xff\xd8")
    assert [source.memories for source in vault.sources.all()] == [3]


def test_an_attachment_is_looked_at_even_when_its_mailbox_is_gone(vault, tmp_path):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ana@example.org", "Look"
    mail.set_content("Here it is.")
    picture = photo(tmp_path / "a.jpg", "2024-05-03 10:00").read_bytes() + bytes(50_000)
    mail.add_attachment(picture, "image", "jpeg", filename="a.jpg")
    (tmp_path / "mail.eml").write_bytes(bytes(mail))
    vault.import_paths(tmp_path / "mail.eml", defer=STAGES)
    (tmp_path / "mail.eml").unlink()
    vault.enrichment.run()
    assert only(vault, kinds=("photo",)).summary == "A plain picture."
    with vault._database.read() as sql:
        assert sql.execute("SELECT content FROM media").fetchall() == [(b"",)]


def test_a_note_has_nothing_to_look_at_again(vault):
    with pytest.raises(KeepsakeError, match="no pictures or sound"):
        vault.enrichment.redo(vault.remember("Milk.").id)


def test_the_person_settles_day_and_month_once_and_for_all(vault, tmp_path):
    chat = tmp_path / "chats" / "WhatsApp Chat with Ana.txt"
    chat.parent.mkdir()
    lines = "3/4/21, 10:00 - Ana: ok\n3/4/21, 10:00 - Ana: ok\n3/4/21, 10:01 - Jo: See you\n"
    chat.write_text(lines)

    def days():
        return [memory.time and str(memory.time.date()) for memory in vault.memories.all()]

    assert [error.needs_date_order for error in vault.import_paths(chat.parent).errors] == [True]
    assert days() == [None] * 3
    vault.import_paths(chat, date_order="month-first")
    assert days() == ["2021-03-04"] * 3
    vault.import_paths(chat, date_order="day-first")
    assert days() == ["2021-04-03"] * 3
    chat.write_text(lines + "3/4/21, 10:02 - Ana: Bye\n")
    assert vault.import_paths(chat.parent).errors == ()
    assert days() == ["2021-04-03"] * 4
    assert [(source.path, source.errors) for source in vault.sources.all()] == [
        (str(chat.parent), 0)
    ]
