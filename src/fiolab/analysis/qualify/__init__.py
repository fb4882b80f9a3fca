"""Judges a run against a profile. `judge.judge` is the way in."""
