"""Reading the text in a picture."""

import math
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models.crashes import may_use_gpu
from keepsake.models.hardware import usable_cores
from keepsake.models.layout import Corners, in_reading_order
from keepsake.models.waiting import holding

if TYPE_CHECKING:
    from PIL.Image import Image

Pixels = NDArray[np.uint8]

# Given no path, rapidocr would download a model that it finds missing or changed.
_BUNDLED = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
# Finding text takes time by the pixel, and most photos have none. So a picture gets a glance, and
# a closer look only if that shows several lines, of small print.
_GLANCE_PIXELS, _CLOSE_PIXELS = 600_000, 2_400_000
_SMALL_PRINT_HEIGHT, _SMALL_PRINT_LINES = 16, 4
_LONGEST_SIDE = 4096
# The network takes sides that are multiples of this.
_GRID = 32


class Scanner:
    def __init__(self) -> None:
        import onnxruntime
        import rapidocr

        folder = Path(rapidocr.__file__).with_name("models")
        paths = {f"{part}.model_path": str(folder / name) for part, name in _BUNDLED.items()}
        if not all(Path(path).is_file() for path in paths.values()):
            raise ModelError(f"The OCR models are missing from {folder}. Install Keepsake again.")
        has_cuda = "CUDAExecutionProvider" in onnxruntime.get_available_providers()
        self._engine: Any = rapidocr.RapidOCR(
            params={
                **paths,
                "Global.log_level": "error",
                "Global.use_vertical_padding": False,
                "Det.limit_type": "max",
                "Det.limit_side_len": _LONGEST_SIDE,
                "EngineConfig.onnxruntime.intra_op_num_threads": usable_cores(),
                "EngineConfig.onnxruntime.use_cuda": has_cuda and may_use_gpu(),
            }
        )
        self._in_use = threading.Lock()

    def read(self, image: "Image", job: Job | None = None) -> str:
        """The text in reading order, a line for each printed line; "" if there is none."""
        job = job or Job()
        image = image.convert("RGB")
        # OpenCV has blue first.
        pixels = np.ascontiguousarray(np.asarray(image)[..., ::-1])
        found, has_text = [], False
        with holding(self._in_use, job):
            for corners in self._upright(self._find(image, job), pixels):
                job.raise_if_cancelled()
                result = self._engine.recognize_txt([_cut_out(pixels, corners)])
                text, confidence = result.txts[0].strip(), result.scores[0]
                # Leaves and crockery can pass for a character or two, or for an unsure word.
                letters = len(set(filter(str.isalnum, text)))
                has_text |= letters > 1 and confidence >= (0.8 if letters > 3 else 0.95)
                if text and confidence >= (0.7 if letters > 2 else 0.9):
                    found.append((text, corners))
        return in_reading_order(found) if has_text else ""

    def _find(self, image: "Image", job: Job) -> list[Corners]:
        area = image.width * image.height
        glance = min(math.sqrt(_GLANCE_PIXELS / area), 1)
        job.raise_if_cancelled()
        boxes = self._detect(image, glance)
        small = sum(min(_size(box)) * glance < _SMALL_PRINT_HEIGHT for box in boxes)
        if small < _SMALL_PRINT_LINES or glance == 1:
            return boxes
        job.raise_if_cancelled()
        return self._detect(image, min(math.sqrt(_CLOSE_PIXELS / area), 1))

    def _detect(self, image: "Image", scale: float) -> list[Corners]:
        from PIL.Image import Resampling
        from rapidocr.main import RapidOCRError

        scale = min(scale, _LONGEST_SIDE / max(image.size))
        width, height = (max(round(side * scale / _GRID), 1) * _GRID for side in image.size)
        scaled = np.asarray(image.resize((width, height), Resampling.BILINEAR))[..., ::-1]
        try:
            _, detected = self._engine.detect_and_crop(np.ascontiguousarray(scaled), {})
        except RapidOCRError:
            # Its way of saying that it found nothing.
            return []
        boxes = (detected.boxes * (image.width / width, image.height / height)).astype(np.float32)
        return [box for box in boxes if min(_size(box)) >= 2]

    def _upright(self, boxes: list[Corners], pixels: Pixels) -> list[Corners]:
        """The boxes, each starting at the top left of its text."""
        level = [box for box in boxes if not _is_tall(box)]
        tall = [np.roll(box, -1, axis=0) for box in boxes if _is_tall(box)]
        upright: list[Corners] = []
        for group in filter(None, (level, tall)):
            turn = 2 if self._upside_down(group, pixels) else 0
            upright += (np.roll(box, turn, axis=0) for box in group)
        return upright

    def _upside_down(self, boxes: list[Corners], pixels: Pixels) -> bool:
        """By a vote of the longest lines: asked about one, the model turns $999.00 into 00'666$."""
        longest = sorted(boxes, key=_size, reverse=True)[:9]
        _, result = self._engine.cls_and_rotate([_cut_out(pixels, box) for box in longest])
        votes = sum(label == "180" and confidence > 0.9 for label, confidence in result.cls_res)
        return bool(votes > len(longest) / 2)


def _size(box: Corners) -> tuple[float, float]:
    return math.dist(box[0], box[1]), math.dist(box[0], box[3])


def _is_tall(box: Corners) -> bool:
    width, height = _size(box)
    return height >= 1.5 * width


def _cut_out(pixels: Pixels, box: Corners) -> Pixels:
    from rapidocr.utils.process_img import get_rotate_crop_image

    return np.asarray(get_rotate_crop_image(pixels, box))
