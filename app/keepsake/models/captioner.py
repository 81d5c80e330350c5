"""Saying what a picture shows."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from keepsake.jobs import Job
from keepsake.models.caption import SENTENCE_END, Caption, caption_from
from keepsake.models.catalog import Model
from keepsake.models.network import Network

if TYPE_CHECKING:
    from PIL.Image import Image

# So small a model ignores instructions about form, but it finishes a sentence begun for it. Both
# openings come from its training: one leads to a description, the other to a list of things.
_ASK_FOR_SENTENCE = (
    "<|im_start|>User:<fake_token_around_image><global-img>{image}<fake_token_around_image>"
    "Describe this image briefly.<end_of_utterance>\nAssistant: The image shows"
)
_ASK_FOR_THINGS = (
    "<end_of_utterance>\nUser: What objects are in the image?<end_of_utterance>\n"
    "Assistant: In this image we can see"
)
_SENTENCE_TOKENS, _THINGS_TOKENS = 40, 24
# Between the darkest pixel and the lightest, where black to white is 2.
_LEAST_CONTRAST = 0.1


class Captioner:
    def __init__(self, model: Model, folder: Path) -> None:
        self._network = Network(model, folder, "Idefics3ForConditionalGeneration")

    def describe(self, image: "Image", job: Job | None = None) -> Caption:
        """A sentence and a few tags; neither for a blank picture."""
        from PIL.Image import Resampling
        from transformers import DynamicCache

        module = self._network.module
        # One tile. The model's own processor cuts up to 17, and each takes as long as this one.
        side = module.config.vision_config.image_size
        tile = image.convert("RGB").resize((side, side), Resampling.LANCZOS)
        pixels = np.asarray(tile, np.float32).transpose(2, 0, 1) / 127.5 - 1
        # Shown nothing, the model describes a person standing in a field.
        if np.ptp(pixels, axis=(1, 2)).max() < _LEAST_CONTRAST:
            return Caption("")
        question = _ASK_FOR_SENTENCE.format(image="<image>" * module.model.image_seq_len)
        with self._network.running(job or Job()):
            cache = DynamicCache(config=module.config)
            tiles = self._network.batch_of(pixels[None])
            sentence = self._finish(question, cache, _SENTENCE_TOKENS, pixel_values=tiles)
            things = self._finish(_ASK_FOR_THINGS, cache, _THINGS_TOKENS)
        return caption_from(sentence, things)

    def _finish(self, opening: str, cache: Any, limit: int, **picture: Any) -> str:
        """The rest of a sentence, and a line end unless it was cut off. It is added to `cache`."""
        module, tokenizer = self._network.module, self._network.tokenizer
        unread = tokenizer.encode(opening, add_special_tokens=False).ids
        written: list[int] = []
        text = ""
        while len(written) < limit:
            output = module(
                self._network.batch_of(unread), cache=cache, logits_to_keep=1, **picture
            )
            unread, picture = [int(output.logits[0, -1].argmax())], {}
            written += unread
            text = tokenizer.decode(written)
            if written[-1] == module.generation_config.eos_token_id or SENTENCE_END.search(text):
                return text + "\n"
        return text
