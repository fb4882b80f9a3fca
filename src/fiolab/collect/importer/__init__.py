"""Makes a run of the fio output that people already have."""
