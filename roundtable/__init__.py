"""AI personas debate a question. The public API is `ask` and its `Record`; every other module is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from roundtable.cli.terminal import ask
    from roundtable.record import Record

__all__ = ["Record", "ask"]


def __getattr__(name: str) -> object:
    # Imported on demand, so that importing any one module of the package does not import them all.
    if name not in __all__:
        raise AttributeError(f"module 'roundtable' has no attribute {name!r}")
    return getattr(import_module("roundtable.cli.terminal"), name)
