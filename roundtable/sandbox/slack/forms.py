"""Filling in a modal, with the checks that Slack's client makes before it submits."""

import re
from datetime import date
from typing import Any

from roundtable.sandbox.slack.model import View
from roundtable.sandbox.slack.shapes import file_json
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace

FILE_BYTES = 10 * 2**20

# For each kind of input: the field that holds its first value, and the field that reports its last.
FIELDS = {
    "plain_text_input": ("initial_value", "value"),
    "number_input": ("initial_value", "value"),
    "datepicker": ("initial_date", "selected_date"),
    "static_select": ("initial_option", "selected_option"),
    "radio_buttons": ("initial_option", "selected_option"),
    "overflow": ("", "selected_option"),
    "multi_static_select": ("initial_options", "selected_options"),
    "checkboxes": ("initial_options", "selected_options"),
    "users_select": ("initial_user", "selected_user"),
    "multi_users_select": ("initial_users", "selected_users"),
    "conversations_select": ("initial_conversation", "selected_conversation"),
    "file_input": ("", "files"),
}
LISTS = {"selected_options", "selected_users", "files"}


class FieldError(ValueError):
    """What is wrong with one input of a form."""

    def __init__(self, block: Json, problem: str) -> None:
        super().__init__(f"“{block['label']['text']}”: {problem}")
        self.block_id, self.problem = block["block_id"], problem


def fill(space: Workspace, view: View, values: Json) -> tuple[Json, list[Json]]:
    """The view's `state.values` and `response_urls`. An input that is not named keeps its initial value."""
    inputs = {block["block_id"]: block for block in view.blocks if block["type"] == "input"}
    if unknown := values.keys() - inputs.keys():
        raise ValueError(f"The form has no input {sorted(unknown)}; it has {list(inputs)}.")
    state, urls = {}, []
    for block_id, block in inputs.items():
        element = block["element"]
        value = values.get(block_id, element.get(FIELDS[element["type"]][0]))
        if not value and not block.get("optional"):
            raise FieldError(block, "This is required.")
        try:
            state[block_id] = {element["action_id"]: entered(space, view.user, element, value)}
        except ValueError as wrong:
            raise FieldError(block, str(wrong)) from None
        if value and element.get("response_url_enabled"):
            ids = {"block_id": block_id, "action_id": element["action_id"], "channel_id": value}
            urls.append(ids | {"response_url": space.new_response_url(view.user, value)})
    return state, urls


def entered(space: Workspace, user: str, element: Json, value: Any) -> Json:
    """How Slack reports an element that was given this value."""
    field = FIELDS[element["type"]][1]
    if field not in LISTS:
        return {"type": element["type"], field: _one(space, user, element, value) if value else None}
    many = list(value.items() if isinstance(value, dict) else value or [])
    if len(many) > (most := element.get("max_selected_items") or element.get("max_files", 100)):
        raise ValueError(f"This list is too long: choose at most {most}.")
    return {"type": element["type"], field: [_one(space, user, element, each) for each in many]}


def _one(space: Workspace, user: str, element: Json, value: Any) -> Any:
    match element["type"]:
        case "plain_text_input":
            if len(value) > (most := element.get("max_length", 3000)):
                raise ValueError(f"This is too long: use at most {most} characters.")
            if len(value) < (least := element.get("min_length", 0)):
                raise ValueError(f"This is too short: use at least {least} characters.")
        case "number_input":
            _check_number(element, value)
        case "datepicker":
            return date.fromisoformat(value).isoformat()
        case "users_select" | "multi_users_select":
            if value not in space.users:
                raise ValueError(f"There is no user {value!r}.")
        case "conversations_select":
            if value not in conversations(space, user, element):
                raise ValueError(f"There is no conversation {value!r} to choose.")
        case "file_input":
            if len(value[1]) > FILE_BYTES:
                raise ValueError(f"{value[0]} is over 10 MB.")
            return file_json(space.add_file(value[0], user, value[1]), space.url)
        case _:
            return _option(element["options"], value)
    return value


def conversations(space: Workspace, user: str, element: Json) -> list[str]:
    """What a conversation menu offers this person. A direct message is named by the other person's id."""
    wanted = element.get("filter", {})
    kinds = wanted.get("include", ["public", "private", "im"])
    channels = [
        channel.id
        for channel in space.channels.values()
        if not channel.im
        and not channel.archived
        and ("private" in kinds and channel.has(user) if channel.private else "public" in kinds)
        and not (channel.shared and wanted.get("exclude_external_shared_channels"))
    ]
    people = [each.id for each in space.users.values() if not (each.bot_id and wanted.get("exclude_bot_users"))]
    return channels + (people if "im" in kinds else [])


def _check_number(element: Json, value: str) -> None:
    decimal = element["is_decimal_allowed"]
    if not re.fullmatch(r"-?\d*\.?\d+" if decimal else r"-?\d+", value):
        raise ValueError("Enter a number." if decimal else "Enter a whole number.")
    if float(value) < float(element.get("min_value", "-inf")):
        raise ValueError(f"Enter at least {element['min_value']}.")
    if float(value) > float(element.get("max_value", "inf")):
        raise ValueError(f"Enter at most {element['max_value']}.")


def _option(options: list[Json], wanted: Json | str) -> Json:
    for option in options:
        if wanted in (option, option["value"], option["text"]["text"]):
            return option
    raise ValueError(f"There is no option {wanted!r}; choose from {[option['value'] for option in options]}.")
