"""Block Kit's rules, for the blocks that Roundtable uses. Anything else is refused."""

import secrets
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from roundtable.sandbox.slack.model import Refusal
from roundtable.sandbox.slack.text import Json

Id = Annotated[str, Field(min_length=1, max_length=255)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Plain(Strict):
    type: Literal["plain_text"]
    text: str = Field(min_length=1, max_length=3000)
    emoji: bool = True


class Mrkdwn(Strict):
    type: Literal["mrkdwn"]
    text: str = Field(min_length=1, max_length=3000)
    verbatim: bool = False


Text = Annotated[Plain | Mrkdwn, Field(discriminator="type")]


def up_to(limit: int) -> AfterValidator:
    """A tighter limit on a text object's length."""

    def check(value: Plain | Mrkdwn) -> Plain | Mrkdwn:
        if len(value.text) > limit:
            raise ValueError(f"must be at most {limit} characters")
        return value

    return AfterValidator(check)


class Option(Strict):
    text: Annotated[Plain, up_to(75)]
    value: str = Field(min_length=1, max_length=150)
    description: Annotated[Plain, up_to(75)] | None = None


class Element(Strict):
    action_id: Id | None = None


class Button(Element):
    type: Literal["button"]
    text: Annotated[Plain, up_to(75)]
    value: str | None = Field(None, min_length=1, max_length=2000)
    url: str | None = Field(None, min_length=1, max_length=3000)
    style: Literal["primary", "danger"] | None = None
    accessibility_label: str | None = Field(None, max_length=75)


class Entry(Element):
    placeholder: Annotated[Plain, up_to(150)] | None = None
    focus_on_load: bool = False


class DatePicker(Entry):
    type: Literal["datepicker"]
    initial_date: str | None = Field(None, pattern=r"^\d{4}-\d\d-\d\d$")


class TextInput(Entry):
    type: Literal["plain_text_input"]
    initial_value: str = Field("", max_length=3000)
    multiline: bool = False
    min_length: int = Field(0, ge=0, le=3000)
    max_length: int = Field(3000, ge=1, le=3000)


class Select(Entry):
    type: Literal["static_select"]
    options: list[Option] = Field(min_length=1, max_length=100)
    initial_option: Option | None = None

    @model_validator(mode="after")
    def starts_on_an_option(self) -> Self:
        if self.initial_option and self.initial_option not in self.options:
            raise ValueError("initial_option must be one of the options")
        return self


class MultiSelect(Entry):
    type: Literal["multi_static_select"]
    options: list[Option] = Field(min_length=1, max_length=100)
    initial_options: list[Option] | None = Field(None, min_length=1)
    max_selected_items: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def starts_on_options(self) -> Self:
        if any(option not in self.options for option in self.initial_options or []):
            raise ValueError("initial_options must be among the options")
        return self


class UsersSelect(Entry):
    type: Literal["multi_users_select"]
    initial_users: list[str] | None = None
    max_selected_items: int | None = Field(None, ge=1)


Control = Annotated[Button | DatePicker, Field(discriminator="type")]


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


class Input(Block):
    type: Literal["input"]
    label: Annotated[Plain, up_to(2000)]
    element: TextInput | Select | MultiSelect | UsersSelect | DatePicker = Field(discriminator="type")
    hint: Annotated[Plain, up_to(2000)] | None = None
    optional: bool = False


def _refuse_repeats(name: str, ids: list[str | None]) -> None:
    if repeated := [each for each, count in Counter(ids).items() if each and count > 1]:
        raise ValueError(f"{name} {repeated[0]!r} already exists")


def _ids_differ(blocks: list[Block]) -> list[Block]:
    _refuse_repeats("block_id", [block.block_id for block in blocks])
    return blocks


Layout = Section | Context | Actions | Divider | Header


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
    clear_on_close: bool = False

    @model_validator(mode="after")
    def can_be_submitted(self) -> Self:
        if not self.submit and any(isinstance(block, Input) for block in self.blocks):
            raise ValueError("a view with input blocks needs submit")
        return self


MESSAGE: TypeAdapter[Any] = TypeAdapter(
    Annotated[list[Annotated[Layout, Field(discriminator="type")]], Field(max_length=50), AfterValidator(_ids_differ)]
)
MODAL = TypeAdapter(Modal)


def checked_blocks(blocks: Any) -> list[Json]:
    """A message's blocks as Slack would store them."""
    _check(MESSAGE, blocks, "invalid_blocks")
    return [_with_ids(block) for block in blocks]


def checked_view(view: Any) -> Json:
    """A modal as Slack would store it."""
    _check(MODAL, view, "invalid_arguments")
    return {"callback_id": "", "private_metadata": "", **view, "blocks": [_with_ids(each) for each in view["blocks"]]}


def _check(shape: TypeAdapter[Any], value: object, error: str) -> None:
    try:
        shape.validate_python(value)
    except ValidationError as invalid:
        reasons = [f"[ERROR] {each['msg']} [/{'/'.join(map(str, each['loc']))}]" for each in invalid.errors()]
        raise Refusal(error, response_metadata={"messages": reasons}) from None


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
