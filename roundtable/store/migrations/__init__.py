"""Stored data is upgraded on the way in, by one plain function for each format. None of them may use today's models."""

from collections.abc import Callable
from typing import Any

from roundtable.store.migrations.from_1 import from_1
from roundtable.store.migrations.from_2 import from_2

Json = dict[str, Any]

STEPS: dict[int, Callable[[Json], Json]] = {1: from_1, 2: from_2}


def upgraded(record: Json) -> Json:
    while step := STEPS.get(record["version"]):
        record = step(record)
    return record
