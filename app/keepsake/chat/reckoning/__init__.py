"""Dates, durations, order and counts, which code works out because a small model cannot."""

from keepsake.chat.reckoning.reckoner import Reckoner

__all__ = ["Reckoner"]
