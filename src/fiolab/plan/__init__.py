"""Experiment files + host facts -> points -> rendered jobs and steps. Touches no host."""
