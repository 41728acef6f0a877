"""From a format's file to its rules, with a persona in every seat."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from roundtable.config.errors import ConfigError
from roundtable.config.files import Document, Keys, shown
from roundtable.config.models import priced
from roundtable.config.named import ByName, UnknownName
from roundtable.config.personas import (
    MODERATOR,
    TOOLS,
    PersonaFile,
    first_line,
    id_of,
    read_persona,
    squashed,
    titled,
    with_traits,
)
from roundtable.config.presets import FormatFile, Seat
from roundtable.config.schema import Config
from roundtable.debate.setup import MAX_PANEL, Format, Persona

DEFAULT_PICKS = 4
SPECIALIST = "new specialist"  # no persona's id has a space


@dataclass(frozen=True)
class Preset:
    name: str
    description: str
    rules: Format
    positions: tuple[str, ...]
    problem: ConfigError | None = None

    @property
    def unseated(self) -> str:
        """Why its own panel cannot sit. The format still works with a panel that the asker names."""
        return str(self.problem or "")


@dataclass(frozen=True)
class FormatReader:
    config: Config
    folder: Path  # the config's
    personas: ByName[PersonaFile]
    moderators: ByName[PersonaFile]
    watch: Callable[[Path], None]  # told of each file that a format depends on, before it is read
    open_format: Path  # the one whose pool every persona joins, after those that it names

    def read(self, path: Path) -> Preset:
        document = Document(path)
        file, defaults = document.yaml(FormatFile), self.config.debate
        # A plain decision gets its second round from the case against, or from the disagreement.
        usual = 2 if file.round_prompts or file.outcome != "decision" else 1
        rules = Format(
            name=id_of(path.stem),
            moderator=self._moderator(file.moderator, document),
            homework=file.homework_round,
            max_rounds=file.max_rounds or defaults.max_rounds,
            on_split=file.on_split or defaults.on_split,
            min_rounds=usual if file.min_rounds is None else file.min_rounds,
            early_exit=file.early_exit,
            outcome=file.outcome,
            round_prompts=file.round_prompts,
            topic=file.topic.strip(),
            verdict_format=file.verdict_format.strip(),
            output_mode=file.output_mode,
            context_fields=file.context_fields,
        )
        try:
            rules, problem = self._seated(rules, file, document), None
        except ConfigError as error:
            problem = error
        cast = ", ".join(persona.name for persona in (*rules.panel, *rules.pool))
        description = first_line(file.description or file.topic or cast)
        positions = tuple(seat.position for seat in file.participants)
        return Preset(file.name or rules.name, description, rules, positions, problem)

    def _seated(self, rules: Format, file: FormatFile, document: Document) -> Format:
        auto = file.auto_participants
        if not file.participants and not auto:
            raise document.error((), "The format has no panel. Add `participants: [finance, legal]` or the like.")
        panel = [self._seat(seat, document, ("participants", n)) for n, seat in enumerate(file.participants)]
        pool, picks, specialist = [], 0, None
        if auto:
            seats = list(auto.pool)
            if not seats or document.path == self.open_format:
                seats += [Seat(role=name) for name in self.personas if Seat(role=name) not in seats]
                specialist = Persona(id=SPECIALIST, name="", prompt="", model=self.config.models.default, tools=TOOLS)
            pool = [self._seat(seat, document, ("auto_participants", "pool", n)) for n, seat in enumerate(seats)]
            pool = [persona for persona in pool if persona not in panel]
            picks = min(auto.count or auto.select or DEFAULT_PICKS, len(pool))
        if len(panel) + picks > MAX_PANEL:
            message = f"A panel has at most {MAX_PANEL} seats, and this has {len(panel) + picks}. Remove some."
            raise document.error(("participants",), message)
        everyone = distinct([*panel, *pool])
        seating = {"panel": everyone[: len(panel)], "pool": everyone[len(panel) :], "picks": picks}
        return rules.model_copy(update={**seating, "specialist": specialist})

    def _seat(self, seat: Seat, document: Document, keys: Keys) -> Persona:
        title = seat.role or seat.name
        if persona := self._own_persona(seat, self.config.models.default, document, keys):
            if not title and not persona.id:
                raise document.error(keys, "This participant has no name. Add a `role`.")
            if title and squashed(title) not in map(squashed, (persona.id, persona.name, persona.role)):
                persona = persona.model_copy(update={"id": id_of(title), "name": titled(title)})
        elif not title:
            raise document.error(keys, "This participant is empty. Add a `role`.")
        else:
            try:
                persona = self.personas.find(title).persona
            except UnknownName as error:
                fix = "Or give this participant its own `persona` or `persona_file`."
                raise document.error(keys, f"{error} {fix}") from None
            seat = seat.model_copy(update={"role": "" if persona.role else seat.role})
        if seat.homework_llm:
            priced(self.config.models, seat.homework_llm, document, (*keys, "homework_llm"))
        persona = with_traits(persona, seat, self.config, document, keys)
        return persona.model_copy(update={"homework_model": seat.homework_llm or None, "position": seat.position})

    def _moderator(self, seat: Seat, document: Document) -> Persona:
        model = self.config.models.moderator
        usual = self.moderators.find(MODERATOR).persona
        own = None if squashed(seat.persona) == MODERATOR else self._own_persona(seat, model, document, (MODERATOR,))
        persona = usual.model_copy(update={"prompt": own.prompt, "model": own.model}) if own else usual
        return with_traits(persona, seat, self.config, document, (MODERATOR,)).model_copy(update={"tools": ()})

    def _own_persona(self, seat: Seat, model: str, document: Document, keys: Keys) -> Persona | None:
        """The persona that a seat brings with it: from a file, by a known persona's id, or written out."""
        if seat.persona_file:
            folders = dict.fromkeys((document.path.parent, self.folder))
            for path in (folder / seat.persona_file.replace("\\", "/") for folder in folders):
                self.watch(path)
                if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a folder that is closed to us)
                    return read_persona(path, self.config, model).persona
            places = " or ".join(f"{shown(folder)}/" for folder in folders)
            message = f"There is no {seat.persona_file} in {places}. Add the file or correct the path."
            raise document.error((*keys, "persona_file"), message)
        prompt = seat.persona.strip()
        if self.personas.id_for(prompt):
            known = self.personas.find(prompt).persona
            return known if known.model != self.config.models.default else known.model_copy(update={"model": model})
        return Persona(id="", name="", prompt=prompt, model=model, tools=TOOLS) if prompt else None


def distinct(personas: Iterable[Persona]) -> tuple[Persona, ...]:
    """The same personas, numbered where one would share an id or a name with another or with the moderator."""
    taken, result = {MODERATOR}, []
    for persona in personas:
        numbered = (
            (f"{persona.id}-{n}", f"{persona.name} {n}") if n > 1 else (persona.id, persona.name) for n in count(1)
        )
        new_id, name = next(pair for pair in numbered if taken.isdisjoint(map(str.casefold, pair)))
        taken |= {new_id, name.casefold()}
        result.append(persona.model_copy(update={"id": new_id, "name": name}))
    return tuple(result)
