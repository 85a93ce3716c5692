"""The sets that benchmarks/score.py scores, one module each, and what they share."""
