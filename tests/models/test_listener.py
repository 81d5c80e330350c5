"""data/train.opus is synthetic: `espeak-ng -v en-us -s 150` saying SAID, as 16 kbit/s Opus."""

import sys
from itertools import islice, pairwise, repeat
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Cancelled, Job
from keepsake.models import Segment
from keepsake.models.voice import FRAME, SAMPLE_RATE, Stretch, frames_in, spoken_stretches
from keepsake.models.whisper import Hearing, looping_tail

SAID = "The train to London leaves at seven in the morning."


@pytest.fixture(scope="module")
def speech():
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
    with av.open(Path(__file__).with_name("data") / "train.opus") as file:
        frames = [part for frame in file.decode(audio=0) for part in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


@pytest.fixture
def listener(real_models):
    return real_models.listener()


def silence(seconds):
    return np.zeros(seconds * SAMPLE_RATE, np.float32)


def stretches_of(chances):
    whole = Stretch(0, np.zeros((len(chances), 2), np.float32), np.array(chances, np.float32))
    return list(spoken_stretches(whole[at : at + 150] for at in range(0, len(whole), 150)))


@given(st.lists(st.tuples(st.integers(16, 250), st.integers(10, 400)), max_size=20))
def test_all_speech_is_kept_once_and_cut_only_in_pauses(phrases):
    chances = [chance for said, pause in phrases for chance in [1] * said + [0] * pause]
    stretches = stretches_of(chances)
    kept = [stretch.start + frame for stretch in stretches for frame in stretch.spoken]
    assert kept == list(np.flatnonzero(chances))
    assert all(len(stretch) * FRAME <= 30 * SAMPLE_RATE for stretch in stretches)
    assert not any(stretch.chances[-1] for stretch in stretches)


def test_speech_without_a_pause_is_cut_where_it_is_quietest():
    frames = np.tile(np.float32([1, -1]), (frames_in(40), 1))
    frames[800:806] *= 0.1
    first, second = spoken_stretches([Stretch(0, frames, np.ones(len(frames), np.float32))])
    assert 800 <= len(first) == second.start <= 806


def test_a_click_is_not_speech():
    assert stretches_of([0] * 100 + [1] * 3 + [0] * 100) == []


@pytest.mark.parametrize(
    ("tokens", "repeated"),
    [([], 0), ([7] * 6, 0), ([1, 2, 3, 4, 5] * 3, 0), ([9, *[7] * 16], 15), ([*range(6)] * 4, 18)],
)
def test_a_loop_is_told_from_emphasis(tokens, repeated):
    assert looping_tail(tokens) == repeated


@pytest.mark.real_model
def test_speech_is_written_down_at_its_time(listener, speech, capfd):
    sound = np.concatenate([silence(41), speech, silence(20)])
    sound[41 * SAMPLE_RATE] = np.nan
    [segment] = listener.transcribe(np.split(sound, [0, 1, 700, 42 * SAMPLE_RATE]))
    assert "train to London" in segment.text
    assert segment.text.endswith("in the morning.")
    assert (segment.start, segment.end) == pytest.approx((41, 44), abs=0.6)
    assert capfd.readouterr() == ("", "")
    # It would hold torch to one thread.
    assert "silero_vad" not in sys.modules


@pytest.mark.real_model
def test_silence_noise_and_tunes_never_reach_whisper(listener, monkeypatch):
    monkeypatch.delattr(listener, "_whisper")
    random, time = np.random.default_rng(0), np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    tune = [
        sum(np.sin(2 * np.pi * pitch * overtone * time) / overtone for overtone in (1, 2, 3))
        * np.exp(-4 * time)
        / 4
        for pitch in random.choice([262, 294, 330, 392, 440], 40)
    ]
    for sound in ([], [silence(40)], [random.normal(0, 0.1, 20 * SAMPLE_RATE)], tune):
        assert list(listener.transcribe(sound)) == []


@pytest.mark.real_model
def test_endless_sound_is_read_as_needed_until_cancelled(listener, speech):
    job = Job()
    segments = listener.transcribe(repeat(np.concatenate([speech, silence(8)])), job)
    assert "London" in next(segments).text
    job.cancel()
    with pytest.raises(Cancelled):
        list(islice(segments, 3))


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (Hearing([Segment(0, 3, "loop")], 1, derailed=True), ["one", "two"]),
        (Hearing([Segment(0, 1, "start")], 1), ["start", "one"]),
    ],
)
def test_what_whisper_fails_to_reach_is_heard_again(listener, speech, monkeypatch, first, expected):
    script = [first, *(Hearing([Segment(0, 30, text)], 1) for text in ("one", "two"))]
    monkeypatch.setattr(listener._whisper, "hear", lambda *_: script.pop(0))
    segments = list(listener.transcribe([speech]))
    assert [segment.text for segment in segments] == expected
    assert all(one.start < one.end <= two.start for one, two in pairwise(segments))
