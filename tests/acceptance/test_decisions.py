"""After the brief: approval, questions, reopening, review, memory and forgetting."""

import json
from datetime import UTC, datetime, timedelta

from roundtable.debate import days
from roundtable.debate.commands import Actor, SetReview
from roundtable.debate.effects import Timer
from roundtable.sandbox.slack import ADMIN, COLLEAGUE, GUEST, OTHER_BOT, YOU
from tests.dump import contents
from tests.world import ONE_ROUND, until, world_in

CONFIG = ONE_ROUND
VENDOR = "Which payroll vendor should we sign with?"
NINE = ["founder", "people", "finance", "legal", "analyst", "skeptic", "optimist", "risk", "sre"]
RELATED = "Should we renew with our payroll vendor?"


def approved(world, question=VENDOR, **how):
    thread = world.ask(question, **how)
    world.slack.react(thread.brief(), "+1")
    thread.shows("Approved by")
    thread.settled()
    return thread


def test_approve_reopen_approve_version_two_review_and_recall(world):
    thread = approved(world, f"rounds:3 {VENDOR}")
    first = thread.brief()

    world.script(
        lambda asked: (
            {"vote": "B", "because": "the price doubled"} if asked.speaker else {"difference": "The price doubled."}
        )
    )
    thread.say("reopen The vendor doubled its price", user=COLLEAGUE)
    second = thread.brief(2)
    assert "*Version 2.* The price doubled." in second.shown
    assert "doubled its price" in thread.asked("round")[-1].text
    until(lambda: "The decision on version 1 still stands" in first.shown)
    assert thread.settled().status == "recommended"

    world.slack.react(second, "white_check_mark")
    until(lambda: "Approved by" in second.shown and "Superseded by version 2" in first.shown)
    day = (datetime.now(UTC) + timedelta(days=90)).date().isoformat()
    world.slack.pick_date(second, day)
    (timer,) = thread.settled().work.of(Timer)
    assert datetime.fromtimestamp(timer.at, UTC).isoformat() == f"{day}T09:00:00+00:00"

    # Somewhere, today's morning has already come.
    now = datetime.now(UTC).timestamp()
    zone = next(zone for zone in ("UTC", "Asia/Tokyo") if days.morning(days.day_of(now, zone), zone) <= now)
    world.engine.apply(thread.id, SetReview(Actor(YOU, now), 2, days.day_of(now, zone), zone))
    (reminder,) = until(lambda: [post for post in thread.posts("notice") if "time to review" in post.shown])
    assert "Assumed: that one team is typical" in reminder.shown
    assert "Choose otherwise if a rival moves first" in reminder.shown
    world.slack.press(reminder, "It went badly")
    until(lambda: "It went badly" in second.shown)

    later = world.ask(RELATED)
    later.brief()
    assert (
        "People decided: Keep things as they are. (scripted)\nOutcome: It went badly" in later.asked("opening")[0].text
    )
    assert f"/p{thread.card.ts.replace('.', '')}|decision of" in later.card.shown
    assert [message.kind for message in world.slack.messages(world.channel)] == ["card", "notice", "notice", "card"]


def test_only_the_deciders_reaction_on_the_brief_approves_and_removing_it_withdraws(world):
    thread = world.ask()
    brief = thread.brief()
    assert (
        f"Only <@{YOU}> can decide"
        in world.whisper_after(lambda: world.slack.react(brief, "+1", user=GUEST), GUEST).shown
    )
    world.slack.react(brief, "x", user=COLLEAGUE)
    world.slack.react(brief, "+1", user=OTHER_BOT)
    world.slack.react(thread.turns[0], "+1::skin-tone-4")
    world.slack.react(thread.card, "+1")
    assert thread.settled().status == "recommended"
    assert f"Support: <@{GUEST}>\nObjection: <@{COLLEAGUE}>" in brief.shown

    world.slack.react(brief, "+1::skin-tone-4")
    thread.shows("Approved by")
    world.slack.unreact(brief, "+1::skin-tone-4")
    thread.shows("Waiting for approval")
    assert [line["user"] for line in thread.audit("withdraw")] == [YOU]
    found = str(world.slack.command("search:PTO", channel=world.channel))
    state = f"(waiting for a decision, objection from <@{COLLEAGUE}>)"
    assert f"{thread.card.ts.replace('.', '')}|Should we offer unlimited PTO?> {state}" in found


def test_a_choice_is_made_with_a_button_or_in_the_deciders_own_words_and_only_that_is_recalled(world):
    thread = world.ask(f"format:advisory {VENDOR}")
    brief = thread.brief()
    world.slack.press(brief, "B: Keep things as they are")
    thread.shows("Keep things as they are")
    until(lambda: "Withdraw" in brief.buttons)
    world.slack.press(brief, "Withdraw")
    until(lambda: "Decide otherwise…" in brief.buttons)

    world.slack.press(brief, "Decide otherwise…")
    world.slack.submit(world.slack.views[-1], {"words": "Run payroll in-house <!channel>"})
    thread.shows("Run payroll in-house &lt;!channel&gt;")

    later = world.ask(RELATED)
    later.brief()
    assert "People decided: Run payroll in-house" in later.asked("opening")[0].text
    assert "It turns on" not in later.asked("opening")[0].text


def test_a_private_channels_decision_leaves_no_trace_in_a_public_one(world):
    private = world.slack.add_channel("board", private=True, bot_is_member=True, members=[YOU])
    approved(world, "Which payroll vendor suits the Zanzibar deal?", channel=private)
    assert all(
        "Zanzibar" in str(world.slack.command(text, channel=private)) for text in ("list", "search:payroll vendors")
    )

    thread = world.ask(RELATED)
    thread.brief()
    asks = ("list", "search:payroll", "usage")
    answers = [world.slack.command(text, channel=world.channel, user=COLLEAGUE) for text in asks]
    assert "Zanzibar" not in str([answers, thread.card.shown, [asked.text for asked in thread.asked()]])
    assert "Waiting for a decision" in str(answers[0])


def test_a_question_to_the_bot_or_a_persona_gets_one_answer_and_chatter_gets_none(world):
    thread = world.ask()
    thread.brief()
    world.script(
        lambda a: {"say": "", "remark": True} if ">good work<" in a.text else {"say": f"Answered by {a.speaker}."}
    )
    thread.say(f"<@{world.slack.bot_user}> why not A?", deliveries=2)
    thread.settled()
    thread.say("Finance, what would it cost?")
    thread.say(f"<@{world.slack.bot_user}> good work")
    thread.say("I wonder what Finance would say?")
    thread.settled()
    assert [(post.username, post.shown) for post in thread.turns[4:]] == [
        ("Moderator (AI)", "Answered by Moderator."),
        ("Finance (AI)", "Answered by Finance."),
    ]
    assert len(thread.asked("follow_up")) == 3


def test_export_uploads_a_decision_record_with_the_dissent_verbatim_and_the_transcript(world):
    dissent = "I still say go, " + "and again " * 40 + "go"
    world.script(lambda a: {"say": dissent} if a.speaker == "Founder" and a.kind != "opening" else None)
    thread = world.ask("rounds:2 Sign? <script> ![x](https://a.example/x.png)")
    world.slack.press(thread.notice("could not be read"), "Go on without")
    world.slack.react(thread.brief(), "+1")
    thread.shows("Approved by")
    thread.say("export")
    (upload,) = until(lambda: [file for message in thread.card.replies for file in message.files])
    text = upload.content.decode()
    for part in ("## Context and Problem Statement", "## Considered Options", "## Decision Outcome", f"> {dissent}"):
        assert part in text
    assert "People decided: Run a small trial first" in text
    assert text.count("(AI)**, round") == 8
    assert "Decision-makers: You\n" in text
    assert "<script>" not in text
    assert "![x]" not in text

    (record,) = [r for r in map(json.loads, world.cli("export").stdout.splitlines()) if r["id"] == thread.id]
    assert (record["decision"]["by"], record["brief"]["recommended"]) == ([YOU], "C")
    assert text.replace(" You\n", f" {YOU}\n") in world.cli("export", "--markdown").stdout


def test_forget_needs_the_right_person_and_a_confirmation_and_erases_all_but_the_spend(world):
    mention = f"<@{world.slack.bot_user}> Which payroll vendor suits Timbuktu?"
    thread = world.opened_by(
        lambda: world.slack.say(mention, channel=world.channel, files={"a.txt": b"Timbuktu is far."})
    )
    world.slack.react(thread.brief(), "+1")
    thread.settled()
    world.script(lambda asked: {"evidence": []})
    later = world.ask(RELATED)
    later.brief()
    assert "Timbuktu" in later.asked("opening")[0].text
    usage = world.slack.command("usage")

    confirm = world.whisper_after(lambda: thread.say("forget", user=COLLEAGUE), COLLEAGUE)
    assert (
        "Only the asker"
        in world.whisper_after(lambda: world.slack.press(confirm, "Erase it", user=COLLEAGUE), COLLEAGUE).shown
    )
    confirm = world.whisper_after(lambda: thread.say("forget", user=ADMIN), ADMIN)
    assert "timbuktu" in str(contents(world.engine.redis)).lower()

    world.slack.press(confirm, "Erase it", user=ADMIN)
    until(lambda: thread.state is None)
    assert "timbuktu" not in str(contents(world.engine.redis)).lower()
    assert world.slack.command("usage") == usage
    assert "erased" in world.whisper_after(lambda: thread.say(f"<@{world.slack.bot_user}> why?")).shown
    assert (thread.card.shown, thread.posts("brief")) == ("Erased from Roundtable.", [])
    assert [message.kind for message in world.slack.messages(world.channel)].count("card") == 2


def test_retention_erases_old_debates_but_keeps_decisions_and_memory_off_recalls_nothing(tmp_path):
    with world_in(tmp_path, ONE_ROUND | {"memory": "off"}) as world:
        mention = f"<@{world.slack.bot_user}> {VENDOR}"
        kept = world.opened_by(
            lambda: world.slack.say(mention, channel=world.channel, files={"a.txt": b"x " * 99 + b"Timbuktu"})
        )
        world.slack.react(kept.brief(), "+1")
        erased = world.ask(RELATED)
        erased.brief()
        assert erased.settled().evidence.recalled == []

        config = json.loads((tmp_path / "config.yaml").read_text())
        (tmp_path / "config.yaml").write_text(json.dumps(config | {"retention_days": 0}))
        assert world.cli("ask", "In a terminal?", "--rounds", "1").returncode == 0
        assert erased.state
        assert "Timbuktu" in str(contents(world.engine.redis))

        world.start("workers")
        (notice,) = until(lambda: world.slack.messages(YOU))
        assert ("will be erased after" in notice.shown, erased.settled().status) == (True, "recommended")
        world.skip(8 * 86_400)
        until(lambda: erased.state is None and not kept.state.evidence.readings[0].source)
        assert "Timbuktu" not in str(contents(world.engine.redis))
        assert kept.state.status == "approved"
        assert (erased.card.buttons, RELATED in erased.card.shown) == ([], True)


def test_a_bare_command_opens_a_form_of_what_is_on_disk(world):
    world.slack.command("", channel=world.channel)
    form = world.slack.views[-1]
    assert all(f"'value': '{name}'" in str(form.blocks) for name in ("advisory", "skeptic", "startup"))
    assert "at most 8 seats" in str(world.slack.submit(form, {"question": "Who?", "panel": NINE}))

    values = {
        "question": "Sundays?",
        "format": "case",
        "panel": ["sre", "legal"],
        "company": "startup",
        "deciders": [ADMIN],
    }
    setup = world.opened_by(lambda: world.slack.submit(form, values)).state.setup
    assert (setup.format.name, [p.id for p in setup.format.panel], setup.deciders) == (
        "case",
        ["sre", "legal"],
        (ADMIN,),
    )
