"""Judges a run against a profile. `verdict.judge` is the way in."""
