"""The sandbox's examples, through the real bot and workers."""

import html

import pytest

from roundtable.sandbox.recordings import LEFT, answer_invitations, recordings, replay
from tests.world import until

CONFIG = {"debate": {"format": "panel"}}


def play(world, example):
    world.model.script = replay
    world.slack.users[example.colleague.id] = example.colleague
    text = f"<@{world.slack.bot_user}> with:<@{example.colleague.id}> {html.escape(example.question, quote=False)}"
    return world.opened_by(lambda: world.slack.say(text, channel=world.channel, files=example.files))


def test_there_are_three():
    assert len(recordings()) == 3


@pytest.mark.parametrize("recording", recordings(), ids=lambda each: each.example.title)
def test_a_recording_reaches_its_own_brief_with_nothing_scripted(world, recording):
    answer_invitations(world.slack, 0)
    thread = play(world, recording.example)
    brief = thread.brief()
    assert recording.replies["brief  0 1"]["reply"]["headline"][:40] in html.unescape(brief.shown)
    assert (thread.state.outcome.briefs[0].caveats, "(est.)" in brief.shown) == ((), False)
    assert "scripted" not in "".join(post.shown for post in thread.card.replies)


def test_a_visitor_who_departs_from_it_is_told(world):
    thread = play(world, recordings()[0].example)
    until(lambda: thread.state.team.awaited)
    thread.say("We have no budget at all")
    thread.press("Go on now")
    assert LEFT.strip() in thread.brief().shown
