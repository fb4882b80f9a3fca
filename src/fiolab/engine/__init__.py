"""Starts, follows, resumes and stops runs, for every way of asking. `session` is the way in."""
