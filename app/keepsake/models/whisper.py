"""One pass of Whisper over at most 30 seconds of sound."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from keepsake.jobs import Job
from keepsake.models.catalog import Model
from keepsake.models.network import Network, building
from keepsake.models.voice import SAMPLE_RATE, Samples

_SECONDS_PER_TIMESTAMP = 0.02
_MOST_TOKENS = 224
# Less sure than this of the language, as after a word or two, it keeps the one it heard last.
_SURE_OF_LANGUAGE = 0.7
# OpenAI's test for invented words: the model doubts that there is speech, and is unsure of them.
_NO_SPEECH_CHANCE, _UNSURE_LOG_CHANCE = 0.6, -1.0
# The same words so many times in a row, and for so many tokens, are a loop.
_LOOP_REPEATS, _LOOP_TOKENS = 4, 16


@dataclass(frozen=True, slots=True)
class Segment:
    # In seconds from the start of the sound.
    start: float
    end: float
    text: str


@dataclass(frozen=True, slots=True)
class Hearing:
    segments: list[Segment]
    # Whisper's token for it.
    language: int | None
    # It went in circles or ran out of room. The repeats are left out of `segments`.
    derailed: bool = False
    # It stopped at a segment's start, which is how it asks to hear the rest again.
    unfinished: bool = False


class Whisper:
    """Decodes by hand: `generate` would encode twice, and follow a loop to the last token."""

    def __init__(self, model: Model, folder: Path) -> None:
        self._network = Network(model, folder, "WhisperForConditionalGeneration")
        with building(model, folder):
            from transformers import WhisperFeatureExtractor

            self._spectrogram = WhisperFeatureExtractor.from_pretrained(folder)
        self._settings = self._network.module.generation_config
        self._first_timestamp: int = self._settings.no_timestamps_token_id + 1

    def hear(self, samples: Samples, last_language: int | None, job: Job) -> Hearing:
        network, settings = self._network, self._settings
        with network.running(job):
            features = self._spectrogram(samples, sampling_rate=SAMPLE_RATE).input_features[0]
            encoded = network.module.model.encoder(network.batch_of(features))
            start = [settings.decoder_start_token_id]
            first = network.module(
                encoder_outputs=encoded, decoder_input_ids=network.batch_of(start)
            )
            logits = first.logits[0, -1].float()
            language = self._language(logits, last_language)
            prompt = [*start, language, settings.task_to_id["transcribe"]]
            tokens, log_chance, derailed = self._decode(encoded, first.cache, prompt)
            # The token for "no speech" comes just before that for "no timestamps".
            no_speech = float(logits.softmax(0)[settings.no_timestamps_token_id - 1])
        if no_speech > _NO_SPEECH_CHANCE and log_chance < _UNSURE_LOG_CHANCE:
            return Hearing([], last_language)
        unfinished = len(tokens) > 1 and min(tokens[-2:]) >= self._first_timestamp
        segments = self._segments(tokens, len(samples) / SAMPLE_RATE)
        return Hearing(segments, language, derailed, unfinished)

    def _language(self, logits: Any, last: int | None) -> int:
        languages: list[int] = list(self._settings.lang_to_id.values())
        chance, best = logits[languages].softmax(0).max(0)
        return last if last and chance < _SURE_OF_LANGUAGE else languages[int(best)]

    def _decode(self, encoded: Any, cache: Any, prompt: list[int]) -> tuple[list[int], float, bool]:
        """The likeliest tokens, their mean log chance, and whether they failed to end."""
        from transformers import WhisperTimeStampLogitsProcessor

        network, settings = self._network, self._settings
        timestamp_rules = WhisperTimeStampLogitsProcessor(settings, begin_index=len(prompt))
        tokens: list[int] = []
        log_chances, ended = [], False
        while len(tokens) < _MOST_TOKENS:
            unread = network.batch_of(tokens[-1:] or prompt[1:])
            output = network.module(encoder_outputs=encoded, decoder_input_ids=unread, cache=cache)
            logits = output.logits[:, -1].float()
            # These are the brackets and notes in which it would write "[Music]".
            logits[:, settings.suppress_tokens] = -float("inf")
            logits = timestamp_rules(network.batch_of(prompt + tokens), logits)
            log_chance, token = logits[0].log_softmax(0).max(0)
            log_chances.append(float(log_chance))
            if ended := int(token) == settings.eos_token_id:
                break
            tokens.append(int(token))
            words = [at for at, token in enumerate(tokens) if token < self._first_timestamp]
            if repeated := looping_tail([tokens[at] for at in words]):
                del tokens[words[-repeated] :]
                break
        return tokens, sum(log_chances) / len(log_chances), not ended

    def _segments(self, tokens: list[int], seconds: float) -> list[Segment]:
        segments: list[Segment] = []
        start, text = 0.0, ""
        for are_times, run in groupby(tokens, lambda token: token >= self._first_timestamp):
            if not are_times:
                text = self._network.tokenizer.decode(list(run)).strip()
                continue
            times = [(token - self._first_timestamp) * _SECONDS_PER_TIMESTAMP for token in run]
            segments.append(Segment(start, min(times[0], seconds), text))
            start, text = times[-1], ""
        segments.append(Segment(start, seconds, text))
        return [segment for segment in segments if any(map(str.isalnum, segment.text))]


def looping_tail(tokens: Sequence[int]) -> int:
    """If `tokens` end in a loop, how many of them only repeat its first round."""
    for period in range(1, len(tokens) // _LOOP_REPEATS + 1):
        rounds = max(_LOOP_REPEATS, -(-_LOOP_TOKENS // period))
        if list(tokens[-period * rounds :]) == list(tokens[-period:]) * rounds:
            return period * (rounds - 1)
    return 0
