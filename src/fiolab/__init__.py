"""Storage experiments with fio across servers, ARM boards and phones."""

__version__ = "0.1.0"
