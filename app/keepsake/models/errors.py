"""The one model failure that has a remedy: trying another model."""

from keepsake.errors import ModelError


class Unavailable(ModelError):
    """The hub refused a model, or could not be reached."""
