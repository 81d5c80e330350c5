import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import Qt

from keepsake import Hit
from keepsake.ui import wording
from keepsake.ui.memories.text_field import TextField


@pytest.fixture
def lease(life):
    return life.remember("Rent is due monthly.\fPets need consent.\n\f\fThe deposit is 900.")


def test_details_are_open_for_a_note_and_closed_for_a_message_until_asked(ui, life):
    note, _, message = life.memories.all()
    form = ui.cite(note).form
    assert form.description.isVisible()
    assert (form.description.value(), form.entities.value()) == (note.description, ("Odile",))
    ui.cite(message)
    assert not any(each.isVisible() for each in (form.description, form.summary, form.ocr))
    ui.click("details")
    assert form.description.isVisible()


def test_only_what_the_person_changed_counts_as_edited(ui, life):
    note = next(life.memories.all())
    form = ui.cite(note).form
    form.text.setPlainText("The spare key is with Bram.")
    ui.click("save")
    assert life.memories.get(note.id).edited == ("text",)
    assert (form.entities.value(), form.summary.value()) == (("Bram",), form.text.value())
    assert "Bram" in form.description.value()


def test_both_forms_can_be_edited(ui, life):
    note = next(life.memories.all())
    form = ui.cite(note).form
    form.summary.setPlainText("Where the key is")
    form.description.setPlainText("A neighbour keeps it.")
    ui.type(form.entities.entry, "Larkspur Terrace")
    ui.press(Qt.Key.Key_Return)
    note = life.memories.get(note.id)
    assert (note.summary, note.description) == ("Where the key is", "A neighbour keeps it.")
    assert note.entities == ("Odile", "Larkspur Terrace")
    assert note.edited == ("description", "entities", "summary")


def test_a_citation_names_its_page_and_page_breaks_survive_an_edit(ui, life, lease):
    start = lease.text.index("deposit")
    assert wording.position(Hit(lease, start, start + 7)) == "page 4"
    text = ui.cite(lease, "deposit").form.text
    assert text.extraSelections()[0].cursor.selectedText() == "deposit"
    ui.type(text, "whole ")
    ui.click("save")
    assert life.memories.get(lease.id).text == lease.text.replace("deposit", "whole deposit")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("a \n\f"))
def test_a_text_reads_back_as_it_was_given(qapp, text):
    field = TextField("Text", "text")
    field.set_value(text)
    assert field.value() == text


def test_settings_choose_the_form_that_recall_uses(ui, life):
    ui.click("settings")
    buttons = ui.shell.settings.form.options.buttons
    (other,) = buttons.keys() - {life.form.chosen()}
    assert not buttons[other].isChecked()
    ui.click(buttons[other])
    assert (life.form.chosen(), life.unindexed()) == (other, 0)
