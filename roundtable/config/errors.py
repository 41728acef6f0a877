"""What a bad setting raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class ConfigError(Exception):
    """A setting or file is wrong. The message names the file, the line and the fix."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = sorted(known)
    if near := get_close_matches(name.lower(), names, n=1, cutoff=0.7):
        return f"Did you mean {near[0]}?"
    return f"Choose from: {', '.join(names)}." if names else "None are defined."
