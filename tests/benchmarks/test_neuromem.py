from contextlib import closing
from datetime import datetime

import numpy as np
import pytest

from benchmarks.lives import Labelled, Life
from benchmarks.neuromem import protocol, report
from benchmarks.neuromem.baselines import Bm25
from benchmarks.neuromem.protocol import Results, schedule, stream
from benchmarks.neuromem.variants import BLANKED, VARIANTS, Blanking, Keepsake, Upkept
from keepsake.recall import ranking
from tests.fakes import FakeModels

THINGS = ["anchor", "banjo", "cactus", "dinghy", "easel", "fiddle", "gazebo", "hammock"]


def about(*things, type="single"):
    return Labelled(f"Where is the {' and the '.join(things)}?", None, frozenset(things), type)


@pytest.fixture
def life(jsonl):
    """One thing is bought each day, and the file has the latest first."""
    rows = [
        {"id": thing, "time": f"2024-03-0{day}T12:00:00", "text": f"I bought the {thing}."}
        for day, thing in enumerate(THINGS, 1)
    ]
    questions = [about("anchor"), about("banjo", "easel", type="multi"), about("hammock"), about()]
    return Life("shopper", "shop", jsonl(*reversed(rows)), questions)


class Recorder:
    """Notes what it held when each question came, and always gives the same reply."""

    name = "recorder"

    def __init__(self, reply=()):
        self.held, self.asked, self.reply = [], [], reply
        self.systems = {self.name: self.search}

    def insert(self, rows):
        self.held += [row["id"] for row in rows]

    def search(self, question, k):
        self.asked.append((question, len(self.held)))
        return self.reply


def run(store, life, checkpoints):
    results = Results()
    stream(store, schedule(life, checkpoints), results)
    return results


def test_a_question_is_asked_at_every_checkpoint_that_has_all_its_evidence_and_no_other(life):
    store = Recorder()
    run(store, life, checkpoints=4)
    anchor, banjo_and_easel, hammock = (question.question for question in life.answerable)
    assert store.asked == [
        (anchor, 2),
        (anchor, 4),
        (anchor, 6),
        (banjo_and_easel, 6),
        (anchor, 8),
        (banjo_and_easel, 8),
        (hammock, 8),
    ]


@pytest.mark.parametrize("checkpoints", [1, 3, 20])
def test_every_memory_arrives_once_and_in_time_order(life, checkpoints, monkeypatch):
    monkeypatch.setattr(protocol, "TIMED_INSERTS", 2)
    store = Recorder()
    run(store, life, checkpoints)
    assert store.held == THINGS


def test_time_order_heeds_offsets_and_puts_undated_memories_first(jsonl):
    file = jsonl(
        {"id": "london", "time": "2024-03-01T08:00:00+00:00", "text": "Morning."},
        {"id": "tokyo", "time": "2024-03-01T12:00:00+09:00", "text": "Noon."},
        {"id": "undated", "text": "Whenever."},
    )
    (checkpoint,) = schedule(Life("traveller", "travel", file, []), 1)
    assert [row["id"] for row in checkpoint.arrivals] == ["undated", "tokyo", "london"]


def test_the_sample_of_questions_is_always_the_same(life):
    samples = {tuple(schedule(life, 1, most_questions=2)[0].questions) for _ in range(10)}
    assert [len(sample) for sample in samples] == [2]


def test_recall_is_the_mean_share_of_evidence_in_the_top_ten(life, capsys):
    eleven = ["anchor", "banjo", *map(str, range(8)), "hammock"]
    results = run(Recorder(eleven), life, checkpoints=2)
    assert [asked.recall for asked in results.asked] == [1, 1, 0.5, 0]
    report.print_family("shop", results, baseline="recorder")
    printed = capsys.readouterr().out
    assert "| System | 1 (1) | 2 (3) |\n| --- | --- | --- |\n| recorder | 100.0 | 50.0 |" in printed
    assert "| System | multi (1) | single (2) |" in printed


@pytest.mark.parametrize("variant", BLANKED)
def test_an_ablation_is_deaf_to_its_signals_and_hears_the_rest(variant):
    whole = ranking.shipped()["meaning"]
    ablated = Blanking.of(whole, BLANKED[variant])
    chance = np.random.default_rng(0)
    columns = {name: chance.random(5, np.float32) for name in whole.signals}

    def hears(ranker, names):
        changed = columns | {name: columns[name] + 1 for name in names}
        return not np.array_equal(ranker.score(changed), ranker.score(columns))

    assert hears(whole, ablated.blanked)
    assert not hears(ablated, ablated.blanked)
    assert hears(ablated, columns.keys() - ablated.blanked)


def test_each_system_gives_the_id_of_the_memory_asked_for(life, tmp_path):
    models = FakeModels(tmp_path / "models")
    firsts = {}
    common = (tmp_path, models, datetime(2024, 4, 1))
    for store in (Keepsake(*common, VARIANTS), Upkept(*common), Bm25(tmp_path)):
        with closing(store):
            run(store, life, checkpoints=2)
            firsts |= {name: search("the gazebo", 3)[0] for name, search in store.systems.items()}
    assert firsts == dict.fromkeys([*VARIANTS, "bm25"], "gazebo")
