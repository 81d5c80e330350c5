import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from keepsake import Cancelled
from keepsake.models import Caption
from keepsake.models.caption import caption_from


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (" a cat on a sofa. The\n", "A cat on a sofa."),
        (" a cat on a sofa\n", "A cat on a sofa."),
        (" a bill for $9.99 from St. Ives.\n", "A bill for $9.99 from St. Ives."),
        (' a sign that reads "Open." It\n', 'A sign that reads "Open".'),
        (" a kitchen with a sink, a stove, and a pot", "A kitchen with a sink, a stove."),
        (" a small, wooden boat on a lake with a very", "A small, wooden boat on a lake."),
        (" a dog that is sitting on the", "A dog."),
        ("\n", ""),
    ],
)
def test_a_caption_is_one_whole_sentence(written, expected):
    assert caption_from(written, "").text == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (" a few Trees, a dining table and the sky.\n", ("trees", "dining table", "sky")),
        (" a group of people standing on the road.\n", ("people",)),
        (" a plant, a plant, some objects, 1, and two cups.\n", ("plant", "cups")),
        (" a table, chairs, a potted", ("table", "chairs")),
    ],
)
def test_tags_are_distinct_bare_nouns(written, expected):
    assert caption_from("", written).tags == expected


@given(st.text('aS t,.:"\n1é'), st.text())
def test_whatever_is_written_gives_one_line_and_clean_tags(sentence, things):
    caption = caption_from(sentence, things)
    assert "\n" not in caption.text
    assert caption.text[-1:] in ("", ".")
    assert all(tag == tag.strip().lower() != "" for tag in caption.tags)


def house():
    image = Image.new("RGB", (400, 300), "skyblue")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 230, 400, 300), "green")
    draw.rectangle((110, 130, 290, 250), "white", "black")
    draw.polygon([(90, 130), (200, 50), (310, 130)], "firebrick")
    draw.rectangle((185, 185, 220, 250), "saddlebrown")
    for left in (128, 240):
        draw.rectangle((left, 155, left + 34, 190), "lightblue", "black", 3)
    return image


@pytest.mark.real_model
def test_a_picture_is_described_after_a_cancelled_try(real_models, job, capfd):
    captioner = real_models.captioner()
    layers = captioner._network.module.model.vision_model.encoder.layers
    finished = []
    with (
        layers[0].register_forward_hook(lambda *_: job.cancel()),
        layers[1].register_forward_hook(lambda *_: finished.append(1)),
        pytest.raises(Cancelled),
    ):
        captioner.describe(house(), job)
    assert finished == []

    caption = captioner.describe(house())
    assert "house" in caption.text
    assert "image" not in caption.text
    assert "house" in caption.tags
    assert capfd.readouterr() == ("", "")


@pytest.mark.real_model
def test_a_blank_picture_gets_no_caption(real_models):
    assert real_models.captioner().describe(Image.new("L", (64, 48), 9)) == Caption("")
