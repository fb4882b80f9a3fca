"""Reads and checks the files that users write: experiments, suites, profiles and job files."""
