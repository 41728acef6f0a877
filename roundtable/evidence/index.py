"""A source's passages by address and by word. Each index is built on first use."""

import re
import weakref
from collections.abc import Callable, Iterator
from threading import Lock
from typing import Concatenate, ParamSpec, TypeVar

from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import fields
from roundtable.evidence.search import Words
from roundtable.evidence.source import Source

Key = TypeVar("Key")
Value = TypeVar("Value")
Rest = ParamSpec("Rest")

_IGNORED = re.compile(r"age(?<=\bpage)(?= ?\d)")  # "page 4" is "p.4"
_MARKS = str.maketrans("", "", " []()'\"`*,.#$")


def while_alive(function: Callable[Concatenate[Key, Rest], Value]) -> Callable[Concatenate[Key, Rest], Value]:
    """Keeps a result for as long as its first argument lives. Hashing a source by value would read all of it."""
    kept: dict[int, Value] = {}
    lock = Lock()  # one at a time, for the sake of memory

    def cached(key: Key, /, *rest: Rest.args, **named: Rest.kwargs) -> Value:
        if id(key) not in kept:
            with lock:
                if id(key) not in kept:
                    kept[id(key)] = function(key, *rest, **named)
                    weakref.finalize(key, kept.pop, id(key), None)
        return kept[id(key)]

    return cached


def at(source: Source, key: str) -> Iterator[Passage]:
    """The passages whose `address_key` is this."""
    keys, found = _keys(source), -1
    while (found := keys.find(f"\0{key}\0", found + 1)) >= 0:
        yield source.passages[keys.count("\0", 0, found)]


@while_alive
def words(source: Source) -> Words:
    return Words(f"{each['address']} {each['text']}" for each in fields(source.passages))


@while_alive
def _keys(source: Source) -> str:
    """Each passage's address key between NULs: a tenth of the size of a dict."""
    return address_key("\0".join(["", *(each["address"] for each in fields(source.passages)), ""]))


def address_key(address: str) -> str:
    """An address without the differences of case, spacing and punctuation that writers make."""
    return "".join(_IGNORED.sub("", address.casefold()).translate(_MARKS).split())
