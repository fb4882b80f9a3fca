"""Compares two sides point by point. `judge.compare` is the way in."""
