"""Builds and keeps a static fio for hosts that have none."""
