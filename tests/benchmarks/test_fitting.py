import numpy as np

from benchmarks import bursts, listwise
from benchmarks.answers.scoring import f1
from benchmarks.lives import Labelled, Life, read_lines


def test_a_fitted_model_follows_the_signal_that_marks_the_evidence():
    chance = np.random.default_rng(0)

    def example():
        telling, noise = chance.normal(5, 3, (2, 20)).astype(np.float32)
        columns = {"telling": telling, "noise": noise}
        return listwise.Example("toy", columns, telling == telling.min(), 1)

    ranker = listwise.fit([example() for _ in range(60)], ["noise", "telling"])
    unseen = [example() for _ in range(20)]
    assert sum(one.is_evidence[ranker.score(one.columns).argmax()] for one in unseen) >= 18


def test_retyping_moves_the_label_to_the_piece_with_the_answer(jsonl, tmp_path):
    text = "Hello there! " * 6 + "I bought a kayak. " + "How are you? " * 6
    turn = {"id": "t", "kind": "message", "time": "2024-01-01T10:00", "text": text}
    question = Labelled("What did she buy?", "a kayak", frozenset("t"), "")
    life = bursts.retyped(Life("x", "x", jsonl(turn), [question]), tmp_path, scattered=False)
    pieces = {row["id"]: row["text"] for row in read_lines(life.memories)}
    (label,) = life.questions[0].evidence
    assert len(pieces) > 3
    assert "kayak" in pieces[label]


def test_f1_ignores_case_punctuation_and_articles():
    assert f1("The red kayak.", "a red Kayak") == 1
    assert f1("red tent", "red kayak") == 0.5
