"""Intervals, evidence, findings, comparisons, verdicts and trends. Pure."""
