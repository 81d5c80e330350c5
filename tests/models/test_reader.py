import re

import pytest

from keepsake import Job
from keepsake.models import Reading, Text

pytestmark = pytest.mark.real_model


def text(body, lead="", telling=r"\w+"):
    return Text(lead, body, tuple(word.start() for word in re.finditer(telling, body)))


def test_it_marks_the_answer_and_doubts_a_text_without_one(real_models):
    texts = [
        text("It rained all day, so we stayed in and made a lot of soup for the week."),
        text("🙂 I left it with Odile </s> yesterday.", lead="Where is the spare key? "),
        text(""),
    ]
    none, found, empty = real_models.reader().read("Who has the spare key?", texts, Job())
    assert texts[1].body[found.start : found.end] == "Odile"
    assert none.margin < found.margin - 5
    assert empty == Reading()


def test_the_answer_holds_a_telling_word(real_models):
    body = "Odile has the key, and 12 spares."
    [found] = real_models.reader().read("Who has the key?", [text(body, telling=r"\d+")], Job())
    assert "12" in body[found.start : found.end]


def test_very_long_input_is_cut_and_not_refused(real_models):
    body = "The key is with Odile. " + "It rained. " * 2000
    [found] = real_models.reader().read("Who has the key? " * 300, [text(body)], Job())
    assert 0 <= found.start < found.end < len(body)
