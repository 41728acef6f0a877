"""What slack-sdk's models catch. Every block and view that the local Slack or a table sees goes through them."""

import pytest

from roundtable.sandbox.slack.sdk_models import objections
from roundtable.slack.blocks import actions, button, modal, plain, section, table

LONG_BUTTON = {"type": "actions", "elements": [{"type": "button", "text": plain("x" * 76, 76), "action_id": "a"}]}


def test_sound_blocks_and_views_pass():
    blocks = [*section("Words"), *actions("d", button("Go", "go"))]
    assert objections([*blocks, *table([["a", "b"]])]) == objections(modal("Title", blocks)) == []


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ([LONG_BUTTON], "75 characters"),
        ({"type": "home", "blocks": [LONG_BUTTON]}, "75 characters"),
        (modal("Title", []), "between 1 and 100 blocks"),
        ([{"type": "paragraph"}], "does not know paragraph"),
        ([section("Words")[0] | {"colour": "red"}], "does not know section/colour"),
        (actions("d", {"type": "slider"}), "actions"),
    ],
)
def test_what_they_refuse_or_would_drop_is_named(content, said):
    assert said in objections(content)[0]
