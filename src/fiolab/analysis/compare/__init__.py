"""Compares two sides point by point. `comparison.compare` is the way in."""
