"""How many pieces a sample's files are in."""

from collections.abc import Sequence

from fiolab.analysis.validity import Evidence
from fiolab.collect.readings import Parsed, Section


def parse(readings: Sequence[Section], evidence: Evidence) -> Parsed:
    counts = [int(count) for count in readings[-1].all("extents") if count.isdigit()]
    return {"extents": sum(counts)} if counts else {}, []
