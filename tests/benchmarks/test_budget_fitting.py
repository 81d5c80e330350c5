import torch

from benchmarks.answers import imitating, tuning
from benchmarks.answers.imitating import Example


def examples(count):
    """The first signal marks the evidence, which an unanswerable question lacks."""
    torch.manual_seed(0)
    for number in range(count):
        table, needs = torch.randn(4, 3) / 4, torch.zeros(4, dtype=torch.long)
        if number % 5:
            table[number % 4, 0], needs[number % 4] = 2, 1
        yield Example("made up", table, needs, needs.float(), bool(number % 5))


def test_labels_start_the_policy_and_rewards_move_it(monkeypatch):
    monkeypatch.setattr(imitating, "_STEPS", 120)
    known = list(examples(40))
    start = imitating.fit(known)
    chances, answerable = start.judge(known[1].table.numpy())
    assert chances.argmax(1).tolist() == known[1].needs.tolist()
    assert start.judge(known[0].table.numpy())[1] < 0 < answerable

    # The passage is rewarded above the sentence that the labels chose.
    rewards = torch.tensor([0.0, 1.0])
    groups = [tuning.Group(e, torch.stack([e.needs, 2 * e.needs]), rewards) for e in known[1:5]]
    after, still = tuning.tune(start, groups, known).judge(known[1].table.numpy())
    assert after[1, 2] > chances[1, 2]
    assert abs(still - answerable) < 0.3
