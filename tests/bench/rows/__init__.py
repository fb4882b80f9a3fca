"""A file for each row of the table. Its `measure(bench)` yields the lines."""
