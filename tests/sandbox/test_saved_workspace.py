"""A workspace that is kept in a folder."""

import pytest

from roundtable.config.errors import ConfigError
from roundtable.sandbox.slack import MELBOURNE, YOU, LocalSlack
from roundtable.sandbox.slack.saving import load, saving
from tests.world import until


def everything(slack):
    space = slack.space
    return {
        channel.id: (
            channel.members,
            [message.ts for message in channel.timeline],
            [str(space.message_json(each)).replace(slack.url, "") for each in channel.messages.values()],
        )
        for channel in space.channels.values()
    }


def test_all_that_was_said_comes_back_and_what_was_cleared_leaves_the_disk(tmp_path):
    with LocalSlack() as first, saving(first.space, tmp_path):
        root = first.say("Root", files=[("a.txt", b"one"), ("a.txt", b"two")])
        first.react(first.say("Grüße", thread=root, broadcast=True), "+1")
        first.say("Under a tombstone", thread=(gone := first.say("Gone")))
        first.delete(gone)
        first.say("Secret", channel=first.add_channel("board", private=True, members=[YOU]))
        first.say("Direct", user=MELBOURNE, channel=first.dm(MELBOURNE))
        until(lambda: "Direct" in (tmp_path / "workspace.json").read_text())  # without waiting for a clean exit

    with LocalSlack() as second:
        assert load(second.space, tmp_path)
        assert everything(second) == everything(first)
        assert [file.content for file in second.messages()[0].files] == [b"one", b"two"]
        assert [each.text for each in second.messages(MELBOURNE)] == ["Direct"]
        with saving(second.space, tmp_path):
            second.space.clear()
    assert list((tmp_path / "files").iterdir()) == []
    assert "Root" not in (tmp_path / "workspace.json").read_text()


def test_a_damaged_file_is_left_alone_and_the_fix_is_named(tmp_path):
    (tmp_path / "workspace.json").write_text('{"users": [')
    with LocalSlack() as slack, pytest.raises(ConfigError, match=f"Delete {tmp_path} to start afresh"):
        load(slack.space, tmp_path)
    assert (tmp_path / "workspace.json").read_text() == '{"users": ['
