"""The policy's start: fitted to the evidence labels, with no chat model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from benchmarks.answers.scoring import f1, recall
from benchmarks.lives import Labelled
from keepsake.chat import grounding
from keepsake.chat.budget import signals
from keepsake.chat.budget.candidates import Candidate
from keepsake.chat.budget.policy import Policy
from keepsake.recall.findings import Findings
from keepsake.records import ALLOWANCES, Allowance

_STEPS, _BATCH = 700, 64
_DROPOUT, _DECAY, _RATE = 0.2, 0.1, 0.003
_PADDING = -100


@dataclass(frozen=True)
class Example:
    family: str
    table: Tensor
    # For each candidate, the position of the allowance that it needs.
    needs: Tensor
    # And its claim to be the likeliest: evidence whose marked words are right has most.
    merits: Tensor
    is_answerable: bool


def example(
    family: str, question: Labelled, found: Findings, studied: Sequence[Candidate]
) -> Example:
    needs = [ALLOWANCES.index(_need(question, one)) for one in studied]
    table = torch.from_numpy(signals.table(found, studied))
    marked = torch.tensor([0.3 + f1(one.marked, question.answer or "") for one in studied])
    merits = marked * torch.tensor(needs).bool()
    merits /= merits.sum().clamp(min=1)
    return Example(family, table, torch.tensor(needs), merits, bool(question.evidence))


def batch_of(examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """Their tables, and which rows are only padding."""
    tables = pad_sequence([e.table for e in examples], batch_first=True)
    lengths = torch.tensor([len(e.table) for e in examples])
    return tables, torch.arange(tables.shape[1]) >= lengths[:, None]


def fit(examples: Sequence[Example], seed: int = 0) -> Policy:
    torch.manual_seed(seed)
    tables, padding = batch_of(examples)
    needs = pad_sequence([e.needs for e in examples], batch_first=True, padding_value=_PADDING)
    merits = pad_sequence([e.merits for e in examples], batch_first=True)
    answerable = torch.tensor([float(e.is_answerable) for e in examples])
    policy = Policy(tables.shape[2], _DROPOUT)
    policy.mean, policy.spread = tables[~padding].mean(0), tables[~padding].std(0) + 0.05
    # A family with few questions counts for more than its share, though not for as much as others.
    sizes = Counter(e.family for e in examples)
    chance = torch.tensor([sizes[e.family] ** -0.5 for e in examples])
    optimiser = torch.optim.AdamW(policy.parameters(), weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=_STEPS)
    for _ in range(_STEPS):
        rows = torch.multinomial(chance, _BATCH, replacement=True)
        allowances, verdicts = policy(tables[rows], padding[rows])
        loss = 3 * functional.cross_entropy(allowances.mT, needs[rows], ignore_index=_PADDING)
        loss += functional.binary_cross_entropy_with_logits(verdicts, answerable[rows])
        needed = allowances[..., 1:].logsumexp(-1) - allowances[..., 0]
        loss += functional.cross_entropy(needed.masked_fill(padding[rows], -1e4), merits[rows])
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    return policy.eval()


def fit_line(line: torch.nn.Linear, rows: Tensor, truths: Tensor) -> None:
    """Logistic regression."""
    optimiser = torch.optim.Adam(line.parameters(), 0.03)
    for _ in range(_STEPS):
        loss = functional.binary_cross_entropy_with_logits(line(rows)[:, 0], truths)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()


def _need(question: Labelled, one: Candidate) -> Allowance:
    """For evidence, the least of it that holds the answer and says what it is about."""
    if one.hit.memory.source_id not in question.evidence:
        return "nothing"
    texts = [" ".join(part.passage for part in one.parts(level)) for level in ALLOWANCES]
    _, sentence, passage, context = (recall(text, question.answer or "") for text in texts)
    _, on_point, about, nearby = (grounding.shares(question.question, text) for text in texts)
    if context > passage + 0.34 or (about == 0 and nearby > 0):
        return "context"
    return "sentence" if sentence >= passage and on_point >= about / 2 else "passage"
