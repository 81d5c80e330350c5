"""Group-relative policy optimisation: several budgets are tried on a question, and the policy
moves towards those whose answers were better than the group's, for their tokens."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.distributions import Categorical, kl_divergence
from torch.nn.utils.rnn import pad_sequence

from benchmarks.answers.imitating import Example, batch_of
from benchmarks.answers.trials import Trial
from keepsake.chat.budget.allotting import Wish
from keepsake.chat.budget.policy import Policy
from keepsake.records import ALLOWANCES

_GROUP = 4
# A hundred tokens, most of a second on a CPU, must earn three points of F1.
_TOKEN_COST = 0.0003
# Above 1, so that budgets that the labels did not suggest are tried too.
_TEMPERATURE = 1.5
_STEPS, _RATE, _CLIP, _DRIFT = 60, 3e-4, 0.2, 0.3


@dataclass(frozen=True)
class Group:
    example: Example
    # A row for each budget that was tried, and a column for each candidate.
    budgets: Tensor
    rewards: Tensor


def roll_out(trial: Trial, example: Example, policy: Policy, seed: int) -> Group:
    chances = torch.from_numpy(policy.judge(example.table.numpy())[0])
    order = chances[:, 0].argsort()
    # As in the product, the likeliest is always read.
    chances[order[0], 0] = 0
    generator = torch.Generator().manual_seed(seed)
    budgets = torch.multinomial(chances ** (1 / _TEMPERATURE), _GROUP, True, generator=generator).T
    rewards = []
    for budget in budgets:
        wishes = [Wish(trial.dossier.candidates[n], ALLOWANCES[budget[n]]) for n in order.tolist()]
        rewards.append(trial.f1(wishes) - _TOKEN_COST * trial.tokens(wishes))
    return Group(example, budgets, torch.tensor(rewards))


def tune(start: Policy, groups: Sequence[Group], others: Sequence[Example]) -> Policy:
    """`others` only hold the policy near its start, its verdict on answerability included."""
    policy = copy.deepcopy(start)
    tried, held = batch_of([group.example for group in groups]), batch_of(others)
    budgets = pad_sequence([group.budgets.T for group in groups], batch_first=True)
    rewards = torch.stack([group.rewards for group in groups])
    # Scaled over all groups: within one, a token saved could count as much as a right answer.
    advantages = rewards - rewards.mean(1, keepdim=True)
    advantages /= advantages.std()

    def log_chances(model: Policy) -> Tensor:
        each = (model(*tried)[0] / _TEMPERATURE).log_softmax(-1).gather(2, budgets)
        return torch.masked_fill(each, tried[1][..., None], 0).sum(1)

    with torch.no_grad():
        before, (allowances_before, verdicts_before) = log_chances(start), start(*held)
    optimiser = torch.optim.Adam(policy.parameters(), _RATE)
    for _ in range(_STEPS):
        ratio = (log_chances(policy) - before).exp()
        clipped = ratio.clamp(1 - _CLIP, 1 + _CLIP)
        gain = torch.minimum(ratio * advantages, clipped * advantages).mean()
        allowances, verdicts = policy(*held)
        drift = kl_divergence(Categorical(logits=allowances_before), Categorical(logits=allowances))
        loss = _DRIFT * (drift * ~held[1]).sum(1).mean() - gain
        optimiser.zero_grad()
        (loss + (verdicts - verdicts_before).square().mean()).backward()
        optimiser.step()
    return policy
