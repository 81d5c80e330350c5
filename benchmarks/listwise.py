"""Fitting a ranking model so that each question's evidence outscores its other candidates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from keepsake.recall.ranking import Ranker
from keepsake.store.vectors import Floats

_HIDDEN = 16
# Several small networks fitted side by side and averaged vary less than one large one.
_MEMBERS = 4
_STEPS = 500
_BATCH = 64
_DECAY = 0.012


@dataclass(frozen=True)
class Example:
    family: str
    columns: dict[str, Floats]
    is_evidence: NDArray[np.bool_]
    evidence_count: int


def fit(examples: Sequence[Example], signals: Sequence[str], seed: int = 0) -> Ranker:
    examples = [example for example in examples if example.is_evidence.any()]
    tables = [np.stack([e.columns[name] for name in signals], axis=1) for e in examples]
    everything = np.concatenate(tables)
    mean, spread = everything.mean(axis=0), everything.std(axis=0) + 0.05
    width = max(map(len, tables))
    inputs = torch.zeros(len(tables), width, len(signals))
    wanted, present = torch.zeros(2, len(tables), width)
    for row, (table, example) in enumerate(zip(tables, examples, strict=True)):
        inputs[row, : len(table)] = torch.from_numpy((table - mean) / spread)
        wanted[row, : len(table)] = torch.from_numpy(example.is_evidence / example.evidence_count)
        present[row, : len(table)] = 1
    # A family with few questions counts for more than its share, though not for as much as others.
    sizes = Counter(example.family for example in examples)
    chance = torch.tensor([sizes[example.family] ** -0.5 for example in examples])

    torch.manual_seed(seed)
    direct = torch.zeros(len(signals), _MEMBERS, requires_grad=True)
    hidden = (0.1 * torch.randn(len(signals), _MEMBERS * _HIDDEN)).requires_grad_()
    bias = torch.zeros(_MEMBERS * _HIDDEN, requires_grad=True)
    output = (0.1 * torch.randn(_MEMBERS, _HIDDEN)).requires_grad_()
    optimiser = torch.optim.Adam([direct, hidden, bias, output])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=_STEPS)
    for _ in range(_STEPS):
        rows = torch.multinomial(chance, _BATCH, replacement=True)
        batch, target = inputs[rows], wanted[rows, :, None]
        units = torch.relu(batch @ hidden + bias).reshape(_BATCH, width, _MEMBERS, _HIDDEN)
        scores = batch @ direct + (units * output).sum(-1)
        # One piece of evidence is no rival to another.
        is_rival = (present[rows, :, None] > 0) & (target == 0)
        rivals = scores.masked_fill(~is_rival, -1e4).logsumexp(1, keepdim=True)
        loss = (target * torch.nn.functional.softplus(rivals - scores)).sum() / _BATCH
        size = hidden.square().sum() + output.square().sum() + direct.square().sum()
        optimiser.zero_grad()
        (loss + _DECAY * size).backward()
        optimiser.step()
        schedule.step()

    # The scaling is folded into the weights, so that ranking takes the signals as they are.
    scaled = hidden.detach().numpy() / spread[:, None]
    return Ranker(
        list(signals),
        direct.detach().numpy().mean(axis=1) / spread,
        scaled,
        bias.detach().numpy() - mean @ scaled,
        output.detach().numpy().ravel() / _MEMBERS,
    )
