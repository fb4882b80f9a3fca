"""Finds lasting changes in a history of runs. `replay.find_trend` is the way in."""
