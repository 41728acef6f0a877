"""Block Kit's rules, for the blocks that Roundtable uses. Anything else is refused."""

import json
import secrets
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError, model_validator

from roundtable.sandbox.slack import sdk_models
from roundtable.sandbox.slack.elements import Control, Entered, Id, Items, Paragraph, Plain, Strict, Text, up_to
from roundtable.sandbox.slack.model import Refusal
from roundtable.sandbox.slack.text import Json, flat, texts

MESSAGE_CHARACTERS, TABLE_CHARACTERS, VIEW_BYTES = 13_000, 10_000, 250_000


class Block(Strict):
    block_id: Id | None = None


class Section(Block):
    type: Literal["section"]
    text: Text | None = None
    fields: list[Annotated[Text, up_to(2000)]] | None = Field(None, min_length=1, max_length=10)
    accessory: Control | None = None
    expand: bool = False

    @model_validator(mode="after")
    def says_something(self) -> Self:
        if not self.text and not self.fields:
            raise ValueError("a section needs text or fields")
        return self


class Context(Block):
    type: Literal["context"]
    elements: list[Text] = Field(min_length=1, max_length=10)


class Actions(Block):
    type: Literal["actions"]
    elements: list[Control] = Field(min_length=1, max_length=25)

    @model_validator(mode="after")
    def ids_differ(self) -> Self:
        _refuse_repeats("action_id", [element.action_id for element in self.elements])
        return self


class Divider(Block):
    type: Literal["divider"]


class Header(Block):
    type: Literal["header"]
    text: Annotated[Plain, up_to(150)]


class RichText(Block):
    type: Literal["rich_text"]
    elements: list[Annotated[Paragraph | Items, Field(discriminator="type")]] = Field(min_length=1)


class RawText(Strict):
    type: Literal["raw_text"]
    text: str = Field(min_length=1)


class Column(Strict):
    align: Literal["left", "center", "right"] = "left"
    is_wrapped: bool = False


Row = Annotated[list[Annotated[RawText | RichText, Field(discriminator="type")]], Field(min_length=1, max_length=20)]


class Table(Block):
    type: Literal["table"]
    rows: list[Row] = Field(min_length=1, max_length=100)
    column_settings: list[Column | None] | None = Field(None, max_length=20)

    @model_validator(mode="after")
    def fits(self) -> Self:
        if sum(len(flat(cell.model_dump())) for row in self.rows for cell in row) > TABLE_CHARACTERS:
            raise ValueError(f"a table holds at most {TABLE_CHARACTERS} characters")
        return self


Label = Annotated[str, Field(min_length=1, max_length=20)]
Caption = Annotated[str, Field(min_length=1, max_length=50)]


class Point(Strict):
    label: Label
    value: float


class Series(Strict):
    name: Label
    data: list[Point] = Field(min_length=1, max_length=20)


class Axes(Strict):
    categories: list[Label]
    x_label: Caption | None = None
    y_label: Caption | None = None


class Plot(Strict):
    type: Literal["bar", "line"]
    series: list[Series] = Field(min_length=1, max_length=12)
    axis_config: Axes

    @model_validator(mode="after")
    def has_no_gaps(self) -> Self:
        _refuse_repeats("series", [each.name for each in self.series])
        if any(
            sorted(point.label for point in each.data) != sorted({*self.axis_config.categories}) for each in self.series
        ):
            raise ValueError("a series needs one point for each category")
        return self


class Chart(Block):
    type: Literal["data_visualization"]
    title: Caption
    chart: Plot


class Input(Block):
    type: Literal["input"]
    label: Annotated[Plain, up_to(2000)]
    element: Entered
    hint: Annotated[Plain, up_to(2000)] | None = None
    optional: bool = False


def _refuse_repeats(name: str, ids: list[str | None]) -> None:
    if repeated := [each for each, count in Counter(ids).items() if each and count > 1]:
        raise ValueError(f"{name} {repeated[0]!r} already exists")


def _ids_differ(blocks: list[Block]) -> list[Block]:
    _refuse_repeats("block_id", [block.block_id for block in blocks])
    return blocks


def _one_table(blocks: list[Block]) -> list[Block]:
    if sum(isinstance(block, Table) for block in blocks) > 1:
        raise ValueError("only_one_table_allowed")
    return blocks


Layout = Section | Context | Actions | Divider | Header | RichText


class Home(Strict):
    type: Literal["home"]
    blocks: Annotated[
        list[Annotated[Layout, Field(discriminator="type")]], Field(max_length=100), AfterValidator(_ids_differ)
    ]
    callback_id: str = Field("", max_length=255)
    private_metadata: str = Field("", max_length=3000)


class Modal(Strict):
    type: Literal["modal"]
    title: Annotated[Plain, up_to(24)]
    blocks: Annotated[
        list[Annotated[Layout | Input, Field(discriminator="type")]], Field(max_length=100), AfterValidator(_ids_differ)
    ]
    submit: Annotated[Plain, up_to(24)] | None = None
    close: Annotated[Plain, up_to(24)] | None = None
    callback_id: str = Field("", max_length=255)
    private_metadata: str = Field("", max_length=3000)

    @model_validator(mode="after")
    def can_be_submitted(self) -> Self:
        if not self.submit and any(isinstance(block, Input) for block in self.blocks):
            raise ValueError("a view with input blocks needs submit")
        return self


MESSAGE: TypeAdapter[Any] = TypeAdapter(
    Annotated[
        list[Annotated[Layout | Table | Chart, Field(discriminator="type")]],
        Field(max_length=50),
        AfterValidator(_ids_differ),
        AfterValidator(_one_table),
    ]
)
VIEWS: dict[str, TypeAdapter[Any]] = {"modal": TypeAdapter(Modal), "home": TypeAdapter(Home)}


def checked_blocks(blocks: Any) -> list[Json]:
    """A message's blocks as Slack would store them."""
    _check(MESSAGE, blocks, "invalid_blocks")
    stored = [_with_ids(block) for block in blocks]
    if sum(len(each["text"]) for each in texts(stored)) > MESSAGE_CHARACTERS:
        raise Refusal("msg_blocks_too_long")
    return stored


def checked_view(view: Any, kind: str = "modal") -> Json:
    """A modal or a Home tab as Slack would store it."""
    _check(VIEWS[kind], view, "invalid_arguments")
    if len(json.dumps(view, ensure_ascii=False).encode()) > VIEW_BYTES:
        raise Refusal("view_too_large")
    return {"callback_id": "", "private_metadata": "", **view, "blocks": [_with_ids(each) for each in view["blocks"]]}


def validate(name: str, value: Any) -> None:
    """Check `blocks` or a `view` against the schema alone, and point at each fault."""
    try:
        (VIEWS[value["type"]] if name == "view" else MESSAGE).validate_python(value)
    except ValidationError as invalid:
        errors = [
            {"pointer": "/" + "/".join(map(str, each["loc"])), "code": "failed_constraint", "message": each["msg"]}
            for each in invalid.errors()
        ]
        raise Refusal(f"invalid_{name}", errors=errors) from None
    if reasons := sdk_models.objections(value):
        errors = [{"pointer": "/", "code": "failed_constraint", "message": reason} for reason in reasons]
        raise Refusal(f"invalid_{name}", errors=errors)


def _check(shape: TypeAdapter[Any], value: Any, error: str) -> None:
    try:
        shape.validate_python(value)
    except ValidationError as invalid:
        reasons = [f"[ERROR] {each['msg']} [/{'/'.join(map(str, each['loc']))}]" for each in invalid.errors()]
        raise Refusal(error, response_metadata={"messages": reasons}) from None
    if reasons := sdk_models.objections(value):
        raise Refusal(error, response_metadata={"messages": reasons})


def _with_ids(block: Json) -> Json:
    """Slack makes up the ids that an app leaves out."""
    named = {"block_id": secrets.token_hex(3), **_present(block)}
    for key in {"accessory", "element"} & named.keys():
        named[key] = {"action_id": secrets.token_hex(3), **_present(named[key])}
    if block["type"] == "actions":
        named["elements"] = [{"action_id": secrets.token_hex(3), **_present(each)} for each in block["elements"]]
    return named


def _present(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}
