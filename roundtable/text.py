"""Plain text, wherever it is going."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

LAST_FIGURE = re.compile(r"[$€£¥]?(?<![\d.,])\d[\d.,]{0,20}(?: ?[^\s\d(（]{1,10}){0,2} ?(?:[(（][^)）]{0,12})?\Z")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def clip(text: str, most: int) -> str:
    """Shorten a text. A figure at the cut goes too, since it may be losing its last digits or its mark."""
    return text if len(text) <= most else (LAST_FIGURE.sub("", text[: most - 1]) or text[: most - 1]).rstrip() + "…"


def one_line(text: str, most: int) -> str:
    return clip(" ".join(text.split()), most)


def printable(text: str) -> str:
    """Text without the characters that would drive a terminal."""
    return CONTROL.sub("", text)


def date_of(seconds: float) -> str:
    """The day in UTC, as in 2027-01-31."""
    return datetime.fromtimestamp(seconds, UTC).date().isoformat()


def strings_in(value: object) -> Iterator[str]:
    """Every text in a dumped model, so that a new field is included without being named."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
