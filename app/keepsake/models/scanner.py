"""Reading the text in a picture."""

from typing import TYPE_CHECKING

from keepsake.jobs import Job

if TYPE_CHECKING:
    from PIL.Image import Image


class Scanner:
    def read(self, image: "Image", job: Job | None = None) -> str:
        """The text in reading order, a line for each printed line; "" if there is none."""
        raise NotImplementedError
