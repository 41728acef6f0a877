"""Filling in a modal, with the checks that Slack's client makes before it submits."""

from typing import Any

from roundtable.sandbox.slack.model import View
from roundtable.sandbox.slack.text import Json

# For each kind of input: the field that holds its first value, and the field that reports its last.
FIELDS = {
    "plain_text_input": ("initial_value", "value"),
    "datepicker": ("initial_date", "selected_date"),
    "static_select": ("initial_option", "selected_option"),
    "multi_static_select": ("initial_options", "selected_options"),
    "multi_users_select": ("initial_users", "selected_users"),
}


def fill(view: View, values: Json) -> Json:
    """The view's `state.values`. An input that is not named keeps its initial value."""
    inputs = {block["block_id"]: block for block in view.blocks if block["type"] == "input"}
    if unknown := values.keys() - inputs.keys():
        raise ValueError(f"The form has no input {sorted(unknown)}; it has {list(inputs)}.")
    state = {}
    for block_id, block in inputs.items():
        element, label = block["element"], block["label"]["text"]
        initial, final = FIELDS[element["type"]]
        value = _entered(element, values[block_id]) if block_id in values else element.get(initial)
        if not value and not block.get("optional"):
            raise ValueError(f"“{label}” is required.")
        if value and len(value) > element.get("max_length", element.get("max_selected_items", 3000)):
            raise ValueError(f"“{label}” is too long.")
        if value and len(value) < element.get("min_length", 0):
            raise ValueError(f"“{label}” is too short.")
        empty: list[Json] | None = [] if element["type"].startswith("multi_") else None
        state[block_id] = {element["action_id"]: {"type": element["type"], final: value or empty}}
    return state


def _entered(element: Json, value: Any) -> Any:
    if not value or "options" not in element:
        return value
    return _option(element, value) if element["type"] == "static_select" else [_option(element, one) for one in value]


def _option(element: Json, wanted: str) -> Json:
    options: list[Json] = element["options"]
    for option in options:
        if wanted in (option["value"], option["text"]["text"]):
            return option
    raise ValueError(f"There is no option {wanted!r}; choose from {[option['value'] for option in options]}.")
