"""The keys of a format file."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from roundtable.config.fields import NO, AnyCase, Commas, Names, Rounds, Section
from roundtable.config.personas import Line, Traits
from roundtable.debate.setup import MAX_PANEL, MAX_ROUNDS, OnSplit, Outcome, OutputMode

Truthy = Annotated[
    bool, BeforeValidator(lambda value: value.lower() not in NO if isinstance(value, str) else bool(value))
]
Size = Annotated[int, Field(ge=1, le=MAX_PANEL)]
Prompts = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Seat(Traits):
    persona: str = ""
    persona_file: str = ""
    homework_llm: str | None = None
    position: Line = ""

    @model_validator(mode="after")
    def _one_prompt(self) -> Self:
        if self.persona and self.persona_file:
            raise ValueError("Give `persona` or `persona_file`, not both.")
        return self


def _short_for(key: Literal["role", "persona"]) -> BeforeValidator:
    """A seat written as one string is a Markdown file, or else this key."""
    return BeforeValidator(
        lambda seat: {"persona_file" if seat.endswith(".md") else key: seat} if isinstance(seat, str) else seat
    )


Seats = Annotated[tuple[Annotated[Seat, _short_for("role")], ...], Commas]


class Auto(Section):
    pool: Seats = ()
    count: Size | None = None
    select: Size | None = None

    @model_validator(mode="after")
    def _one_count(self) -> Self:
        if self.count and self.select and self.count != self.select:
            raise ValueError("`count` and `select` mean the same. Remove one.")
        return self


class FormatFile(Section):
    name: Line = ""
    description: str = ""
    participants: Seats = ()
    auto_participants: Auto | None = None
    moderator: Annotated[Seat, _short_for("persona")] = Seat()
    homework_round: Truthy = False
    min_rounds: Annotated[int, Field(ge=0, le=MAX_ROUNDS)] | None = None
    max_rounds: Rounds | None = None
    early_exit: Truthy = False
    on_split: Annotated[OnSplit | None, AnyCase] = None
    outcome: Annotated[Outcome, AnyCase] = "decision"
    round_prompts: Prompts = ()
    topic: str = ""
    verdict_format: str = ""
    output_mode: Annotated[OutputMode, AnyCase] = "both"
    context_fields: Names | None = None
