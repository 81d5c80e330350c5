"""Stand-ins for the models, for unit tests: instant, and scripted where that matters."""

import re
import zlib
from collections import deque

import numpy as np

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models import Completion, Models
from keepsake.recall import english


def telling_words(text):
    return {word[:5] for word in english.words(text) if word not in english.STOP_WORDS}


class FakeEmbedder:
    """Texts are close when they share words."""

    def __init__(self, name):
        self.name = name

    def embed_query(self, text):
        vector = np.full(64, 0.01, np.float32)
        for word in telling_words(text):
            vector += np.random.default_rng(zlib.crc32(word.encode())).normal(size=64)
        return vector / np.linalg.norm(vector)

    def embed_passages(self, texts):
        return np.array([self.embed_query(text) for text in texts])

    embed_queries = embed_passages


class FakeReranker:
    def score(self, query, texts):
        wanted = telling_words(query)
        shares = [len(wanted & telling_words(text)) / max(len(wanted), 1) for text in texts]
        return np.array([10 * share if share else -11.4 for share in shares], np.float32)


class FakeLanguageModel:
    """Gives the replies that were enqueued, and keeps the prompts it was given."""

    name = "scripted"
    context_size = 4096
    on_gpu = False
    doubt = 0.0

    def __init__(self):
        self.replies = deque()
        self.prompts = []

    def enqueue(self, *replies):
        self.replies.extend(replies)

    def count_tokens(self, text):
        return len(text) // 4 + 1

    def count_prompt(self, messages):
        return sum(self.count_tokens(message.content) + 4 for message in messages)

    def warm(self, messages, job=None):
        pass

    def chance_of_opening(self, messages, text, job=None):
        return self.doubt if text.startswith("I ") else 0.0

    def generate(self, messages, *, max_tokens, on_text=None, job=None, reply_start="", stop=()):
        tokens = self.count_prompt(messages)
        if tokens >= self.context_size:
            raise ModelError("The prompt is too long.")
        self.prompts.append(list(messages))
        job, text = job or Job(), ""
        for piece in re.findall(r"\s*\S+", self.replies.popleft() if self.replies else "Noted."):
            if job.cancelled:
                return Completion(text, tokens, stopped=True)
            text += piece
            if on_text:
                on_text(piece)
        return Completion(text, tokens)


class FakeModels(Models):
    def __init__(self, folder):
        super().__init__(folder)
        self.language_model = FakeLanguageModel()

    def ready(self, role):
        return True

    def loaded(self, role):
        return True

    def download(self, role, job=None):
        pass

    def embedder(self, job=None):
        return FakeEmbedder(self.embedder_name)

    def reranker(self, job=None):
        return FakeReranker()

    def chat(self, job=None):
        return self.language_model
