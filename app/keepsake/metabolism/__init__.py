"""Upkeep: TRIAGE, CONTEXTUALIZE, CONSOLIDATE, DECAY and AUDIT. None of them removes anything."""
