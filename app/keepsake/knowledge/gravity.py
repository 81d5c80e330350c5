"""Gravity, or how much rests on a thing, and vitality, or how alive it is. Both lie in 0 to 1."""

import math

# What reaches this is never sent to the cold tier, and is what AUDIT looks at.
PROTECTED = 0.4
COLD = 0.15

_RECENCY, _FREQUENCY, _UTILITY, _GRAVITY, _DISTORTION = 0.4, 0.2, 0.2, 0.2, 0.1
_HALF_LIFE_DAYS = 365


def base(centrality: float, fragmentation: float) -> float:
    """`centrality` counts what is linked to it, and `fragmentation` what would be lost with it."""
    return 1 - 1 / math.sqrt(1 + centrality + 2 * fragmentation)


def effective(gravity: float, idle_days: float) -> float:
    return float(gravity * 0.5 ** (max(idle_days, 0) / _HALF_LIFE_DAYS))


def vitality(
    idle_days: float, uses: int, utility: float, gravity: float, distortion: float
) -> float:
    """`utility` runs from -1 to 1. Unlike the paper's, the first two terms are bounded."""
    return (
        _RECENCY / (1 + max(idle_days, 0) / _HALF_LIFE_DAYS)
        + _FREQUENCY * uses / (uses + 2)
        + _UTILITY * utility
        + _GRAVITY * effective(gravity, idle_days)
        - _DISTORTION * distortion
    )
