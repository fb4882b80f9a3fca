"""Reads what fio writes, in any version and format, into one set of units."""
