import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from keepsake import Cancelled
from keepsake.models.layout import in_reading_order

RECEIPT = [("Corner Bakery", ""), ("Rye bread", "$999.00"), ("Two coffees", "$7.40")]


def box(left, top, width, height=20):
    right, bottom = left + width, top + height
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def receipt():
    image = Image.new("RGB", (560, 240), "ivory")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(30)
    for row, (item, price) in enumerate(RECEIPT):
        draw.text((30, 30 + 60 * row), item, "black", font)
        draw.text((400, 30 + 60 * row), price, "black", font)
    return image


@given(st.floats(-np.pi, np.pi), st.permutations(range(10)))
def test_a_tables_rows_stay_together_however_it_is_turned(angle, order):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    cells = [(f"item{row}", box(0, 30 * row, 300) @ turn) for row in range(5)]
    cells += [(f"price{row}", box(600, 30 * row + 3, 60) @ turn) for row in range(5)]
    lines = in_reading_order([cells[index] for index in order]).splitlines()
    assert lines == [f"item{row} price{row}" for row in range(5)]


@pytest.mark.parametrize("columns", ["ab", "abc"])
def test_columns_of_prose_are_read_one_after_another(columns):
    body = [
        (f"{name}{row}", box(400 * column + row % 2, 50 + 30 * row, 360 - 20 * row))
        for column, name in enumerate(columns)
        for row in range(6)
    ]
    page = [("title", box(100, 0, 900)), *body, ("footer", box(100, 300, 900))]
    assert in_reading_order(page).splitlines() == [text for text, _ in page]


@pytest.mark.real_model
@pytest.mark.parametrize("degrees", [0, 7, 90, 180, 270])
def test_a_receipt_is_read_line_by_line(real_models, degrees):
    text = real_models.scanner().read(receipt().rotate(degrees, Image.BICUBIC, expand=True))
    assert text.splitlines() == [" ".join(row).strip() for row in RECEIPT]


@pytest.mark.real_model
@pytest.mark.parametrize("size", [(400, 300), (1, 1), (2000, 2), (2, 2000)])
def test_a_texture_has_no_text(real_models, size):
    specks = Image.fromarray(np.random.default_rng(0).integers(256, size=size[::-1], dtype="uint8"))
    assert real_models.scanner().read(specks.filter(ImageFilter.MedianFilter(5))) == ""


@pytest.mark.real_model
def test_reading_can_be_cancelled(real_models, job):
    job.cancel()
    with pytest.raises(Cancelled):
        real_models.scanner().read(receipt(), job)


@pytest.mark.real_model
def test_reading_is_quiet_and_offline_and_leaves_qt_alone(tmp_path):
    receipt().save(tmp_path / "receipt.png")
    script = """
import os, socket, sys
from PIL import Image
from keepsake.models import Models
socket.socket.connect = socket.getaddrinfo = None
print(Models().scanner().read(Image.open(sys.argv[1])).splitlines()[0])
print([name for name in os.environ if name.startswith("QT_")])
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("QT_")}
    command = [sys.executable, "-c", script, tmp_path / "receipt.png"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("Corner Bakery\n[]\n", "")
