"""The personas, formats and companies on disk: the built-in ones, then a team's own over them."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

from roundtable.config.errors import ConfigError
from roundtable.config.files import error_at, shown
from roundtable.config.formats import FormatReader, Preset, distinct
from roundtable.config.named import ByName, Item
from roundtable.config.personas import MODERATOR, Company, PersonaFile, id_of, read_company, read_persona
from roundtable.config.schema import Config
from roundtable.config.team import OwnPersona
from roundtable.debate.setup import Persona
from roundtable.root import ROOT

BUILT_IN = ROOT / "personas"
DEFAULT_FORMAT = BUILT_IN / "formats" / "panel.yaml"

MARKDOWN, YAML = (".md", ".markdown"), (".yaml", ".yml")


class Catalog:
    """The files as they were at one moment. It never changes, so threads can share it."""

    def __init__(self, config: Config, folder: Path) -> None:
        self._config = config
        self._listings: dict[Path, list[str]] = {}
        self._stamps: dict[Path, object] = {}
        own = [] if (folder / "personas").resolve() == BUILT_IN else [folder / "personas"]

        self.personas: ByName[PersonaFile] = ByName("persona")
        self._moderators: ByName[PersonaFile] = ByName("moderator")
        people = self._files(BUILT_IN, own, MARKDOWN)
        chair = {MODERATOR: people.pop(MODERATOR)}
        _fill(self.personas, people, partial(read_persona, config=config, model=config.models.default))
        _fill(self._moderators, chair, partial(read_persona, config=config, model=config.models.moderator))

        self.companies: ByName[Company] = ByName("company", "The built-in companies are fictional.")
        profiles = self._files(BUILT_IN / "companies", [path / "companies" for path in own], MARKDOWN)
        _fill(self.companies, profiles, read_company)

        self.formats: ByName[Preset] = ByName("format")
        presets = self._files(BUILT_IN / "formats", [*(path / "formats" for path in own), folder / "discussions"], YAML)
        reader = FormatReader(config, folder, self.personas, self._moderators, self._watch, DEFAULT_FORMAT)
        _fill(self.formats, presets, reader.read)

    def with_personas(self, written: Iterable[OwnPersona]) -> "Catalog":
        """With personas from Slack too, each in every pool that is open to all. The first to have a name keeps it."""
        wider = copy(self)
        wider.personas, wider.formats = copy(self.personas), copy(self.formats)
        for each in written:
            if not wider.is_taken(each.name):
                wider.personas[each.id] = each.as_file(self._config.models.default)
        added = [each.persona for name, each in wider.personas.items() if name not in self.personas]
        for name, preset in self.formats.items():
            if added and (rules := preset.rules).specialist:
                pool = distinct([*rules.panel, *rules.pool, *added])[len(rules.panel) :]
                wider.formats[name] = replace(preset, rules=rules.model_copy(update={"pool": pool}))
        return wider

    def is_taken(self, name: str) -> bool:
        """Whether people could mean a known persona, or the moderator, by this name."""
        return bool(self.personas.id_for(name) or self._moderators.id_for(name))

    def problems(self) -> list[ConfigError]:
        kinds = (self.personas, self._moderators, self.companies, self.formats)
        broken = [problem for items in kinds for problem in items.broken.values()]
        broken += [each.problem for each in self.formats.values() if each.problem]
        return list({str(problem): problem for problem in broken}.values())

    def everyone(self) -> list[Persona]:
        """Every persona that could take part, including those that only a format defines."""
        rules = [preset.rules for preset in self.formats.values()]
        seated = [persona for each in rules for persona in (each.moderator, *each.panel, *each.pool)]
        return [*(card.persona for card in self.personas.values()), *seated]

    def models(self) -> set[str]:
        """Every model that a debate could call."""
        named = {model for persona in self.everyone() for model in (persona.model, persona.homework_model) if model}
        return named | {self._config.models.triage}

    def is_current(self) -> bool:
        """Whether no file has been added, changed or removed since. It reads none of them."""
        return all(_listing(folder) == names for folder, names in self._listings.items()) and all(
            _stamp(path) == stamp for path, stamp in self._stamps.items()
        )

    def _watch(self, path: Path) -> None:
        self._stamps.setdefault(path, _stamp(path))

    def _files(self, built_in: Path, own: list[Path], suffixes: tuple[str, ...]) -> dict[str, list[Path]]:
        """The files that claim each id. A team's own displace the built-in one."""
        found: dict[str, list[Path]] = {}
        for folders in ([built_in], own):
            layer: dict[str, list[Path]] = {}
            for folder in folders:
                self._listings[folder] = _listing(folder)
                for path in (folder / name for name in self._listings[folder]):
                    if path.suffix.lower() in suffixes and path.stem.lower() != "readme":
                        self._watch(path)
                        layer.setdefault(id_of(path.stem), []).append(path)
            found |= layer
        return dict(sorted(found.items()))


def _fill(items: ByName[Item], files: dict[str, list[Path]], read: Callable[[Path], Item]) -> None:
    for item_id, (path, *rivals) in files.items():
        try:
            if rivals:
                raise error_at(rivals[0], 1, f"{shown(path)} is also called {item_id}. Rename or remove one.")
            items[item_id] = read(path)
        except ConfigError as error:
            items.broken[item_id] = error


def _listing(folder: Path) -> list[str]:
    """Without the hidden and temporary files that editors leave."""
    try:
        return sorted(path.name for path in folder.iterdir() if not path.name.startswith((".", "_", "~")))
    except OSError:
        return []


def _stamp(path: Path) -> object:
    try:
        stat = path.stat()
    except (OSError, ValueError):
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
