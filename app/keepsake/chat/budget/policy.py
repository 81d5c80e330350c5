"""A small Transformer that looks at the question and all its candidates together.

Importing this imports torch.
"""

from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from keepsake.records import ALLOWANCES
from keepsake.store.vectors import Floats

_WIDTH, _HEADS, _LAYERS = 32, 4, 2


class Policy(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, signals: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(signals))
        self.register_buffer("spread", torch.ones(signals))
        self.embed = nn.Sequential(nn.Dropout(dropout / 2), nn.Linear(signals, _WIDTH))
        self.question = nn.Parameter(torch.zeros(1, 1, _WIDTH))
        layer = nn.TransformerEncoderLayer(
            _WIDTH, _HEADS, 2 * _WIDTH, dropout, batch_first=True, norm_first=True
        )
        self.encoder = nn.TransformerEncoder(layer, _LAYERS, enable_nested_tensor=False)
        self.allowance = nn.Linear(_WIDTH, len(ALLOWANCES))
        self.answerable = nn.Linear(_WIDTH, 1)
        self.second_look = nn.Linear(3, 1)

    def forward(self, tables: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """Logits: of each candidate's allowances, and of the memories holding an answer."""
        candidates = self.embed(((tables - self.mean) / self.spread).clamp(-4, 4))
        tokens = torch.cat([self.question.expand(len(tables), 1, -1), candidates], 1)
        states = self.encoder(tokens, src_key_padding_mask=nn.functional.pad(padding, (1, 0)))
        return self.allowance(states[:, 1:]), self.answerable(states[:, 0])[:, 0]

    @torch.inference_mode()
    def judge(self, table: Floats) -> tuple[Floats, float]:
        """For one question: the allowances' chances, and the other logit."""
        padding = torch.zeros(1, len(table), dtype=torch.bool)
        allowances, answerable = self(torch.from_numpy(table)[None], padding)
        return allowances[0].softmax(-1).numpy(), float(answerable)

    @torch.inference_mode()
    def reconsider(self, answerable: float, checked: tuple[float, float]) -> float:
        """The chance of an answer, once the fact checker has weighed the likeliest candidate."""
        row = torch.tensor([answerable, *checked], dtype=torch.float32)
        return float(self.second_look(row).sigmoid())


@cache
def load(file: Path) -> Policy:
    weights = load_file(file)
    policy = Policy(len(weights["mean"]))
    # Another thread may be building a model, which changes torch's default number type.
    policy.load_state_dict(weights, assign=True)
    return policy.eval()
