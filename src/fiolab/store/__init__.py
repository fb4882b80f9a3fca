"""The run folder: where each file lives, and how it is written and read."""
