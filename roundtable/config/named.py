"""Things of one kind, by id, where one bad file spoils only itself."""

from copy import copy
from typing import Protocol, TypeVar

from roundtable.config.errors import ConfigError, suggest
from roundtable.config.personas import PersonaFile, squashed


class Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)


class UnknownName(ConfigError):
    """Nothing goes by this name. The message does not yet say who asked for it."""


class ByName(dict[str, Item]):
    """The items that loaded, with the reason for each that did not."""

    def __init__(self, kind: str, note: str = "") -> None:
        super().__init__()
        self.kind, self.note = kind, note
        self.broken: dict[str, ConfigError] = {}

    def id_for(self, name: str) -> str | None:
        """The id of what people mean by a name: an id, or else a display name, or else a persona's role."""
        if name in self or name in self.broken:
            return name
        spellings = [
            *((item_id, item_id) for item_id in (*self, *self.broken)),
            *((item.name, item_id) for item_id, item in self.items()),
            *((item.persona.role, item_id) for item_id, item in self.items() if isinstance(item, PersonaFile)),
        ]
        wanted = squashed(name)
        return next((item_id for spelling, item_id in spellings if wanted and squashed(spelling) == wanted), None)

    def find(self, name: str) -> Item:
        item_id = self.id_for(name)
        if item_id is None:
            raise UnknownName(
                f"There is no {self.kind} called {name[:60]}. {suggest(name[:60], self)} {self.note}".strip()
            )
        if item_id in self.broken:
            raise copy(self.broken[item_id])
        return self[item_id]
