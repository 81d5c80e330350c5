"""Stand-ins for the models, for unit tests: instant, and scripted where that matters."""

import json
import re
import zlib
from collections import deque

import numpy as np

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.knowledge import attributes
from keepsake.models import Caption, Completion, Models, Reading, Segment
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


class FakeReader:
    """Takes a text's new words for the answer, the surer the more of the question it holds."""

    def read(self, question, texts, job):
        wanted, readings = telling_words(question), []
        for lead, body, telling in texts:
            share = len(wanted & telling_words(lead + body)) / max(len(wanted), 1)
            if not telling:
                readings.append(Reading())
                continue
            figures = [start for start in telling if body[start].isdigit()]
            word = english.WORD.match(body, (figures or telling)[-1])
            readings.append(Reading(*word.span(), 18 * share - 10, 0.8))
        return readings


class FakeChecker:
    """Finds everything likely, and is certain only of the claims that it is told."""

    def __init__(self):
        self.certain = set()

    def weigh(self, text, claims, job):
        shares = (telling_words(claim) <= telling_words(text) for claim in claims)
        return [(3.0, -3.0) if holds_all else (-2.0, -1.0) for holds_all in shares]

    def supports(self, text, claims, job):
        return [1.0 if claim in self.certain else 0.6 for claim in claims]


class FakeLanguageModel:
    """Gives the replies that were enqueued, and keeps the prompts it was given."""

    name = "scripted"
    context_size = 4096
    on_gpu = reads_quickly = False
    doubt = 0.0

    def __init__(self):
        self.replies = deque()
        self.prompts = []
        # What it finds, as {"home": ["Porto", "Leeds"]}, in any sentence that holds the value.
        self.knows = {}
        self.read = []
        # The questions that it takes to be about the world.
        self.public = set()

    def extract(self, sentence, grammar, job):
        self.read.append(sentence.replace("^", ""))
        known = (
            {"words": value, "kind": attributes.of(attribute).kinds.split("|")[0]}
            for attribute, values in self.knows.items()
            for value in values
            if f'\\"{value}\\"' in grammar
        )
        return Completion(json.dumps(next(known, {})), 0, stopped=job.cancelled)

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

    def generate(self, messages, *, max_tokens, on_text=None, job=None, grammar=None, **_):
        if grammar:
            return self.extract(messages[-1].content, grammar, job or Job())
        if "encyclopedia" in messages[0].content:
            return Completion("public" if messages[-1].content in self.public else "private", 0)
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


class Scripted:
    """Gives what was enqueued, one a call, and then `default`. `calls` counts the calls.

    An exception is raised instead, and a function is called with the input for its result.
    """

    default = None

    def __init__(self):
        self.script = deque()
        self.inputs = []

    @property
    def calls(self):
        return len(self.inputs)

    def enqueue(self, *results):
        self.script.extend(results)

    def next_result(self, given, job=None):
        job = job or Job()
        job.raise_if_cancelled()
        self.inputs.append(given)
        result = self.script.popleft() if self.script else self.default
        if isinstance(result, BaseException):
            raise result
        result = result(given) if callable(result) else result
        job.raise_if_cancelled()
        return result


class FakeScanner(Scripted):
    default = ""

    def read(self, image, job=None):
        return self.next_result(image, job)


class FakeCaptioner(Scripted):
    """Takes a `Caption`, or just its text."""

    default = Caption("A plain picture.", ("picture",))

    def describe(self, image, job=None):
        caption = self.next_result(image, job)
        return Caption(caption) if isinstance(caption, str) else caption


class FakeListener(Scripted):
    """Takes a list of `Segment`s, or a text that fills the sound. Its inputs are in seconds."""

    default = ()

    def transcribe(self, sound, job=None):
        job = job or Job()
        seconds = sum(map(len, sound)) / 16_000
        heard = self.next_result(seconds, job)
        for segment in [Segment(0.0, seconds, heard)] if isinstance(heard, str) else heard:
            job.raise_if_cancelled()
            yield segment


class FakeModels(Models):
    """Script a sense through its getter, which always gives the same one:
    `models.scanner().enqueue("TOTAL 12.50")`.
    """

    def __init__(self, folder):
        super().__init__(folder)
        self.language_model = FakeLanguageModel()
        self.senses = {"ocr": FakeScanner(), "captions": FakeCaptioner(), "speech": FakeListener()}
        self.fact_checker = FakeChecker()
        self.unloaded = []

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

    def reader(self, job=None):
        return FakeReader()

    def checker(self, job=None):
        return self.fact_checker

    def chat(self, job=None):
        return self.language_model

    def scanner(self, job=None):
        return self.senses["ocr"]

    def captioner(self, job=None):
        return self.senses["captions"]

    def listener(self, job=None):
        return self.senses["speech"]

    def forget(self):
        self.language_model.prompts.clear()

    def unload(self, *roles):
        self.unloaded.extend(roles)
