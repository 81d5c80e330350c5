"""The local models. Importing this loads no heavy library; `Models` does, when one is needed."""

from keepsake.models.caption import Caption
from keepsake.models.captioner import Captioner
from keepsake.models.chat_model import ChatModel
from keepsake.models.checker import Checker
from keepsake.models.encoders import Embedder, Reranker
from keepsake.models.language_model import LanguageModel
from keepsake.models.listener import Listener
from keepsake.models.manager import Models
from keepsake.models.messages import Completion, Message
from keepsake.models.reader import Reader, Reading, Text
from keepsake.models.scanner import Scanner
from keepsake.models.whisper import Segment

__all__ = [
    "Caption",
    "Captioner",
    "ChatModel",
    "Checker",
    "Completion",
    "Embedder",
    "LanguageModel",
    "Listener",
    "Message",
    "Models",
    "Reader",
    "Reading",
    "Reranker",
    "Scanner",
    "Segment",
    "Text",
]
