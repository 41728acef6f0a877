"""From the slash command to a decision."""

from threading import Event

import pytest

from roundtable.sandbox.slack import COLLEAGUE, GENERAL, YOU
from tests.world import reply, until


def test_a_debate_runs_from_the_command_through_a_steer_to_an_approval(world):
    go = Event()
    world.script(lambda asked: reply(asked, hold=go) if asked.kind == "opening" else None)
    billed = world.model.bill_usd
    thread = world.ask("rounds:2 Should we offer unlimited PTO?", channel=GENERAL)

    steer = thread.say("Contractors must be covered too", user=COLLEAGUE)
    until(lambda: "eyes" in steer.reactions)
    go.set()
    brief = thread.brief()

    names = ["Finance (AI)", "Founder (AI)", "Legal (AI)", "People (AI)"]
    assert sorted(turn.username for turn in thread.turns[:4]) == sorted(t.username for t in thread.turns[4:]) == names
    assert len({turn.icon for turn in thread.turns}) == 4
    kinds = [asked.kind for asked in thread.asked() if asked.kind != "triage"]
    assert kinds == ["frame", *["opening"] * 4, *["round"] * 4, *["ballot"] * 3, "brief"]
    assert all("Contractors must be covered" in asked.text for asked in thread.asked("round") + thread.asked("brief"))
    assert "Colleague: Contractors must be covered too (discussed)" in thread.details()
    assert "Blind vote A 1, B 1, C 2 → final A 1, C 3" in thread.details()
    assert "Panel 3–1, from 2–1–1" in brief.shown
    assert "*Against* Founder (AI)" in brief.shown

    world.slack.react(brief, "white_check_mark")
    thread.shows(f"Approved by <@{YOU}>")
    assert thread.settled().cost_usd == pytest.approx(world.model.bill_usd - billed, abs=1e-4)
    assert [message.kind for message in world.slack.messages(GENERAL)] == ["card", "notice"]


def test_a_stop_aborts_the_call_and_leaves_a_free_note_from_which_to_resume(world):
    world.script(lambda asked: reply(asked, hold=Event(), say="Never said.") if asked.kind == "round" else None)
    thread = world.ask()
    until(lambda: thread.asked("round") and len(thread.turns) == 4)

    assert "at most $" not in thread.card.shown
    stop = thread.say("stop", user=COLLEAGUE)
    thread.shows(f"Stopped by <@{COLLEAGUE}>")
    until(lambda: "octagonal_sign" in stop.reactions and thread.asked("round")[0].request.aborted)
    assert thread.settled().status == "stopped"
    thread.shows("at most $")  # the aborted call is charged its worst case, which is not its bill
    (note,) = thread.posts("notice")
    assert "Votes so far: A 1, B 1, C 2" in note.shown
    assert note.buttons == ["Resume", "Summarise"]
    assert (len(thread.asked()), len(thread.turns)) == (6, 4)
    assert world.engine.ledger.slots() == (0, 0)

    world.script(lambda asked: None)
    world.slack.press(note, "Resume")
    thread.brief()
    assert not any("Never said" in turn.shown for turn in thread.turns)


def test_the_decider_can_reject(world):
    thread = world.ask(f"decider:<@{COLLEAGUE}> Should we?")
    world.slack.react(thread.brief(), "x", user=COLLEAGUE)
    thread.shows(f"Rejected by <@{COLLEAGUE}>")


def test_only_the_brief_pings_anyone(world):
    before = len(world.slack.calls)
    world.ask().brief()
    posts = [call.args for call in world.slack.calls[before:] if call.method == "chat.postMessage"]
    assert [post["metadata"]["event_type"] for post in posts if "<@" in str(post)] == ["roundtable_brief"]


def test_openings_are_blind_and_ballots_are_secret(world):
    world.script(lambda a: {"say": f"{a.kind} of {a.speaker}"} if a.kind in ("opening", "ballot") else None)
    thread = world.ask()
    thread.brief()
    assert not any("opening of" in asked.text for asked in thread.asked("opening"))
    assert all(asked.text.count("opening of") == 4 for asked in thread.asked("round"))
    assert not any("ballot of" in asked.text for asked in thread.asked("ballot"))
    assert not any("ballot of" in turn.shown for turn in thread.turns)


def test_every_call_of_the_panel_after_the_first_reads_the_cache(world):
    thread = world.ask("Is a warm cache worth having?")
    thread.brief()
    _, *others = [asked.request.usage for asked in thread.asked() if asked.speaker]
    assert all(
        usage.cache_read_input_tokens > usage.input_tokens + usage.cache_creation_input_tokens for usage in others
    )


def test_the_buttons_pause_resume_and_wrap_up(world):
    world.script(lambda asked: reply(asked, hold=Event()) if asked.kind == "round" else None)
    thread = world.ask()
    until(lambda: thread.asked("round"))

    thread.press("Pause", COLLEAGUE)
    thread.shows(f"Paused by <@{COLLEAGUE}>")
    thread.press("Resume")
    thread.shows(f"Resumed by <@{YOU}>")
    thread.press("Wrap up")

    assert "Wrapped up early" in thread.brief().shown
    assert thread.asked("ballot") == []
