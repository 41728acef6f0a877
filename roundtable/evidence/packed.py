"""Long sequences of passages or rows, kept compressed: as objects, they would take twenty times the memory."""

import zlib
from base64 import b64decode, b64encode
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, chain, islice
from typing import Any, TypeVar

from pydantic import GetCoreSchemaHandler, TypeAdapter
from pydantic_core import CoreSchema, core_schema, from_json, to_json

CHUNK = 250  # items that are compressed together

Item = TypeVar("Item")
Chunk = tuple[int, bytes]  # how many items, and their compressed JSON


class Packed(Sequence[Item]):
    """Reads like a tuple, and unpacks one chunk at a time."""

    def __init__(self, kind: type[Item], chunks: Iterable[Chunk]) -> None:
        self.kind: Any = kind
        self.chunks = tuple(chunks)
        self._starts = [0, *accumulate(count for count, _ in self.chunks)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(_unpacked(self.kind, data) for _, data in self.chunks)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(position := range(len(self))[at], range):
            return tuple(self[each] for each in position)
        number = bisect_right(self._starts, position) - 1
        return _unpacked(self.kind, self.chunks[number][1])[position - self._starts[number]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def pack(kind: Any, items: Iterable[Any]) -> Sequence[Any]:
    """A tuple, if the items are few. An item may be given as its fields, which is quicker."""
    rest = iter(items)
    if len(first := list(islice(rest, CHUNK + 1))) > CHUNK:
        return Packed(kind, _chunks(chain(first, rest)))
    return tuple(_adapter(kind).validate_python(first))


def fields(items: Sequence[Any]) -> Iterator[Any]:
    """Each item as JSON has it, which is several times quicker than unpacking it."""
    chunks = items.chunks if isinstance(items, Packed) else _chunks(iter(items))
    return chain.from_iterable(from_json(zlib.decompress(data)) for _, data in chunks)


def joined(kind: type[Item], parts: Sequence[Sequence[Item]]) -> Sequence[Item]:
    """The parts end to end, without unpacking any."""
    if not any(isinstance(part, Packed) for part in parts):
        return pack(kind, chain.from_iterable(parts))
    chunks = (part.chunks if isinstance(part, Packed) else _chunks(iter(part)) for part in parts)
    return Packed(kind, chain.from_iterable(chunks))


@dataclass(frozen=True)
class Packs:
    """Marks a model's field that is packed when it is long, both in memory and in JSON."""

    kind: type

    def __get_pydantic_core_schema__(self, _: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        plain = core_schema.list_schema(handler.generate_schema(self.kind))
        dumped = core_schema.wrap_serializer_function_ser_schema(self._dump, schema=plain)
        return core_schema.no_info_wrap_validator_function(self._load, plain, serialization=dumped)

    def _load(self, value: Any, validate: Callable[[Any], Any]) -> Sequence[Any]:
        if isinstance(value, dict):
            return Packed(self.kind, ((count, b64decode(data)) for count, data in value["packed"]))
        return value if isinstance(value, Packed) else pack(self.kind, validate(value))

    def _dump(self, value: Sequence[Any], dump: Callable[[Any], Any]) -> object:
        if isinstance(value, Packed):
            return {"packed": [(count, b64encode(data).decode()) for count, data in value.chunks]}
        return dump(list(value))


def _chunks(items: Iterator[Any]) -> Iterator[Chunk]:
    while some := list(islice(items, CHUNK)):
        yield len(some), zlib.compress(to_json(some), 1)


@lru_cache(maxsize=16)
def _unpacked(kind: type, data: bytes) -> list[Any]:
    return _adapter(kind).validate_json(zlib.decompress(data))


@cache
def _adapter(kind: Any) -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[kind])
