"""One reply: find the evidence, fit the prompt, stream the model's words, and cite."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from keepsake.chat import evidence, grounding, intent, prompt
from keepsake.errors import Cancelled
from keepsake.jobs import Job
from keepsake.models import LanguageModel, Message, Models
from keepsake.recall.search import Query
from keepsake.records import Answer, Hit, Turn

Search = Callable[[Query, Job, bool], list[Hit]]


class Answerer:
    def __init__(self, search: Search, models: Models) -> None:
        self._search = search
        self._models = models
