"""Finds lasting changes in a history of runs. `judge.find_trend` is the way in."""
