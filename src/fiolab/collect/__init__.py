"""Parses the output of fio and the collectors, and merges it into typed samples."""
