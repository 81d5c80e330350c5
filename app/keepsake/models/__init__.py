"""The local models. Importing this loads no heavy library; `Models` does, when one is needed."""

from keepsake.models.encoders import Embedder, Reranker
from keepsake.models.language_model import LanguageModel
from keepsake.models.manager import Models
from keepsake.models.messages import Completion, Message

__all__ = ["Completion", "Embedder", "LanguageModel", "Message", "Models", "Reranker"]
