"""With the gaps on and Slack's own rate limits in force."""

from tests.world import until

CONFIG = {"debate": {"round_gap_seconds": 8, "last_call_seconds": 600}, "workers": {"post_seconds": 1}}


def test_the_card_shows_the_gap_and_the_last_call_and_a_stop_then_prevents_the_brief(world):
    world.slack.channel_limit = world.slack.workspace_limits = True
    thread = world.ask()
    thread.shows("Next round in 8 s")
    thread.shows("Last call")
    until(lambda: len(thread.turns) == 8)

    thread.press("Stop")
    assert thread.settled().status == "stopped"
    assert thread.asked("ballot") + thread.asked("brief") + thread.posts("brief") == []
    assert [call.error for call in world.slack.calls if call.error] == []
