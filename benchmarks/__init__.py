"""Measurements of Keepsake against baselines in the same run. See docs/benchmarks.md."""
