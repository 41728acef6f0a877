"""Block Kit's rules for what goes inside a block: text, controls and inputs."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

Id = Annotated[str, Field(min_length=1, max_length=255)]
Number = Annotated[str, Field(pattern=r"^-?\d+(\.\d+)?$")]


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


class RichOption(Strict):
    text: Annotated[Text, up_to(75)]
    value: str = Field(min_length=1, max_length=150)
    description: Annotated[Text, up_to(75)] | None = None


class Confirm(Strict):
    title: Annotated[Plain, up_to(100)]
    text: Annotated[Text, up_to(300)]
    confirm: Annotated[Plain, up_to(30)]
    deny: Annotated[Plain, up_to(30)]
    style: Literal["primary", "danger"] | None = None


class Element(Strict):
    action_id: Id | None = None


class Button(Element):
    type: Literal["button"]
    text: Annotated[Plain, up_to(75)]
    value: str | None = Field(None, min_length=1, max_length=2000)
    url: str | None = Field(None, min_length=1, max_length=3000)
    confirm: Confirm | None = None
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


class NumberInput(Entry):
    type: Literal["number_input"]
    is_decimal_allowed: bool
    initial_value: Number | None = None
    min_value: Number | None = None
    max_value: Number | None = None


class FileInput(Element):
    type: Literal["file_input"]
    filetypes: list[str] | None = None
    max_files: int = Field(10, ge=1, le=10)


class Choice(Element):
    focus_on_load: bool = False

    @model_validator(mode="after")
    def starts_on_its_options(self) -> Self:
        given = vars(self)
        if len({option.value for option in given["options"]}) < len(given["options"]):
            raise ValueError("the options' values must differ")
        initial = given.get("initial_options") or [given.get("initial_option")]
        if any(option and option not in given["options"] for option in initial):
            raise ValueError("an initial option must be one of the options")
        return self


class Select(Choice, Entry):
    type: Literal["static_select"]
    options: list[Option] = Field(min_length=1, max_length=100)
    initial_option: Option | None = None


class MultiSelect(Choice, Entry):
    type: Literal["multi_static_select"]
    options: list[Option] = Field(min_length=1, max_length=100)
    initial_options: list[Option] | None = Field(None, min_length=1)
    max_selected_items: int | None = Field(None, ge=1)


class Radios(Choice):
    type: Literal["radio_buttons"]
    options: list[RichOption] = Field(min_length=1, max_length=10)
    initial_option: RichOption | None = None


class Checkboxes(Choice):
    type: Literal["checkboxes"]
    options: list[RichOption] = Field(min_length=1, max_length=10)
    initial_options: list[RichOption] | None = Field(None, min_length=1)


class Overflow(Element):
    type: Literal["overflow"]
    options: list[Option] = Field(min_length=1, max_length=5)


class UserSelect(Entry):
    type: Literal["users_select"]
    initial_user: Id | None = None


class UsersSelect(Entry):
    type: Literal["multi_users_select"]
    initial_users: list[Id] | None = None
    max_selected_items: int | None = Field(None, ge=1)


class Filter(Strict):
    include: list[Literal["im", "mpim", "private", "public"]] | None = Field(None, min_length=1)
    exclude_external_shared_channels: bool = False
    exclude_bot_users: bool = False


class ConversationSelect(Entry):
    type: Literal["conversations_select"]
    initial_conversation: Id | None = None
    default_to_current_conversation: bool = False
    response_url_enabled: bool = False
    filter: Filter | None = None


Picker = DatePicker | Select | Radios | Checkboxes | UserSelect | ConversationSelect
Control = Annotated[Button | Overflow | Picker, Field(discriminator="type")]
Entered = Annotated[
    TextInput | NumberInput | FileInput | MultiSelect | UsersSelect | Picker, Field(discriminator="type")
]


class Span(Strict):
    style: dict[Literal["bold", "italic", "strike", "code"], bool] | None = None


class Words(Span):
    type: Literal["text"]
    text: str = Field(min_length=1)


class Link(Span):
    type: Literal["link"]
    url: str = Field(min_length=1)
    text: str | None = Field(None, min_length=1)


class Mention(Span):
    type: Literal["user"]
    user_id: Id


class Emoji(Strict):
    type: Literal["emoji"]
    name: Id


class Paragraph(Strict):
    type: Literal["rich_text_section", "rich_text_quote", "rich_text_preformatted"]
    elements: list[Annotated[Words | Link | Mention | Emoji, Field(discriminator="type")]] = Field(min_length=1)


class Items(Strict):
    type: Literal["rich_text_list"]
    style: Literal["bullet", "ordered"]
    elements: list[Paragraph] = Field(min_length=1)
