"""Opt-in: a debate against a real local model. docs/local-models.md says how to serve one."""

import os

import pytest

from tests.world import until, world_in

URL = os.environ.get("LOCAL_MODEL_URL")


@pytest.mark.skipif(not URL, reason="Set LOCAL_MODEL_URL to a llama.cpp server to run a debate against a real model.")
def test_a_server_that_ignores_schemas_gives_turns_and_a_summary_with_no_counted_vote(tmp_path):
    models = {
        **dict.fromkeys(("default", "moderator", "triage"), "local/model"),
        "endpoints": {"local": {"base_url": URL}},
        "prices": {"local/model": {"input": 0, "output": 0}},
    }
    with world_in(tmp_path, {"models": models, "debate": {"tool_calls": 0}}) as world:
        thread = world.ask("rounds:2 panel:founder,finance Should a 40-person company move to a four-day week?")
        until(lambda: not thread.state.live, seconds=1800)
        thread.settled()
        for post in [thread.card, *thread.card.replies]:
            print(f"\n{post.username or 'Roundtable'}: {post.shown}")
        assert {turn.username for turn in thread.turns} == {"Founder (AI)", "Finance (AI)"}
        assert ":warning: No counted vote" in thread.brief().shown
