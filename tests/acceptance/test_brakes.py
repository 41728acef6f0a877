"""Caps, the queue, the kill switch, and models that refuse."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from redis import Redis

from roundtable.sandbox.model import Reply
from roundtable.sandbox.slack import ADMIN, COLLEAGUE, GUEST, Fault
from roundtable.store import keys
from tests.world import reply, until, wordy, world_in

CONFIG = {"budget": {"concurrent_debates": 1}}


def spend(world, cap, usd):
    world.engine.redis.incrby(world.engine.ledger.shared_caps()[cap].key, round(usd * 1e6))


def refusal(world, text="Should we?", **how):
    return world.whisper_after(lambda: world.slack.command(text, channel=world.channel, **how), **how).shown


def test_with_sixty_cents_of_the_month_left_six_debates_at_once_stay_inside_it(tmp_path):
    with world_in(tmp_path) as world:
        spend(world, "month_usd", 199.40)
        world.script(wordy)
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda n: world.slack.command(f"Question {n}?", channel=world.channel), range(6)))
        until(lambda: len(world.slack.messages(world.channel)) + len(world.slack.ephemerals()) >= 6)
        until(lambda: not world.engine.debates.unfinished())

        cards = world.slack.messages(world.channel)
        ids = [card.metadata["event_payload"]["debate_id"] for card in cards]
        assert cards
        assert len(cards) < 6
        assert all(stored.debate.outcome.briefs for stored in map(world.engine.debates.load, ids))
        until(lambda: all(card.replies and card.replies[-1].kind == "brief" for card in cards))
        assert sum("this month's budget" in message.shown for message in world.slack.ephemerals()) == 6 - len(cards)
        assert sum('<task kind="frame"' in request.text for request in world.model.requests) == len(cards)
        assert world.model.bill_usd <= 0.60

        (warning,) = until(lambda: world.slack.messages(ADMIN))
        assert "of this month's $200.00" in warning.text


def test_a_debate_that_runs_low_ends_in_a_brief_marked_as_cut_short(world):
    billed = world.model.bill_usd
    world.script(
        lambda asked: wordy(asked, vote="AB"[asked.speaker in ("Founder", "People")]) if asked.speaker else wordy(asked)
    )
    brief = world.ask("budget:0.20 Should we?").brief()
    assert brief.shown.startswith("⚠️ Cut short: the budget ran out.")
    assert "(scripted)*" in brief.shown
    assert world.model.bill_usd - billed <= 0.20


def test_a_budget_too_small_for_the_openings_and_the_brief_is_refused_before_any_call(world):
    calls = len(world.model.requests)
    said = refusal(world, "budget:0.05 Should we?")
    assert "this debate's budget of $0.05" in said
    assert len(world.model.requests) == calls
    assert "Cut short" not in world.ask(re.search(r"budget:[\d.]+\d", said)[0] + " Should we?").brief().shown


def test_debates_past_the_limit_wait_visibly_and_start_in_order(world):
    world.script(lambda asked: reply(asked, hold=Event()) if asked.question == "First?" else None)
    first, second, third = world.ask("First?"), world.ask("rounds:1 Second?"), world.ask("rounds:1 Third?")
    third.shows("Waiting")
    assert "1 of 1, with 2 waiting" in str(world.slack.command("usage"))
    first.say("stop")
    assert second.brief().ts < third.brief().ts


def test_a_zero_month_spends_nothing_even_when_urgent(tmp_path):
    with world_in(tmp_path, {"budget": {"month_usd": 0}}) as world:
        assert "budget.month_usd" in refusal(world)
        assert "budget.urgent_month_usd" in refusal(world, "urgent:yes Now?", user=ADMIN)
        assert world.model.requests == []


def test_each_cap_refuses_in_its_own_words_and_only_an_admins_urgent_debate_gets_past(tmp_path):
    with world_in(tmp_path, {"budget": {"debates_per_person_per_day": 1, "follow_ups_day_usd": 0}}) as world:
        thread = world.ask("rounds:1 Should we?")
        thread.brief()
        assert "debates_per_person_per_day" in refusal(world)
        assert "follow-ups" in world.whisper_after(lambda: thread.say("Finance, why?")).shown

        spend(world, "day_usd", 20)
        assert "today's budget" in refusal(world, user=COLLEAGUE)
        assert "Only an admin" in refusal(world, "urgent:yes Roll back?", user=COLLEAGUE)
        world.ask("urgent:yes Roll back?", user=ADMIN).brief()

        usage = str(world.slack.command("usage"))
        assert "*Urgent reserve this month* $0.0" in usage
        assert "PTO" not in usage


def test_stop_all_halts_everything_across_restarts_until_resume_all(tmp_path):
    with world_in(tmp_path) as world:
        world.script(lambda asked: reply(asked, hold=Event()))
        thread = world.ask()
        (call,) = until(thread.asked)
        assert "Only an admin" in str(world.slack.command("stop-all"))
        assert thread.state.status == "running"

        assert "Stopped 1 debate" in str(world.slack.command("stop-all", user=ADMIN))
        thread.shows(f"Stopped by <@{ADMIN}>")
        until(lambda: call.request.aborted)
        thread.settled()
        for side in ("bot", "workers"):
            world.kill(side)
            world.start(side)
        until(lambda: len(world.ready("bot")) == 2 and world.slack.connected)

        assert "stopped all debates" in refusal(world)
        thread.say("is anyone there?")
        thread.say("resume")
        assert (thread.settled().status, len(thread.asked())) == ("stopped", 1)

        world.script(lambda asked: None)
        assert world.cli("resume-all").returncode == 0
        thread.press("Resume")
        thread.brief()
        assert (world.cli("stop-all").returncode, world.engine.ledger.halted()) == (0, True)
        switched = [line["action"] for line in world.engine.debates.audit(keys.SWITCH)]
        assert switched == ["refused", "stop-all", "resume-all", "stop-all"]
        assert "no Slack worker uses this Redis" in world.cli("stop-all", REDIS_URL="").stderr


def test_rate_limits_and_overloads_are_waited_out_at_no_cost_and_no_count(world):
    faults = iter(
        [Reply(status=429, retry_after=1), Reply(status=529), Reply(status=429, retry_after=1), Reply(status=529)]
    )
    world.script(lambda asked: next(faults, None))
    thread = world.ask("rounds:1 Should we?")
    thread.brief()
    assert [line["usd"] > 0 for line in thread.audit("charge")[:5]] == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("answer", "calls", "says"),
    [
        (Reply(status=401), 1, "refused the API key"),
        (Reply(status=404), 1, "does not know one of the configured models"),
        (Reply(status=429, error_code="enforced_spend_limit_reached"), 1, "spend limit"),
        (Reply(status=400, message="Your credit balance is too low to access the API."), 1, "no credit left"),
        (Reply(status=400, message="anthropic-workspace-id is required"), 1, "ANTHROPIC_WORKSPACE_ID"),
        (Reply(status=400, message="prompt is too long: 9 tokens > 8 maximum"), 1, "too long for the model"),
        (Reply(status=400, message="Unexpected text: PTO"), 1, "rejected the request"),
    ],
)
def test_a_step_that_cannot_succeed_stops_with_a_plain_notice_and_the_log_gets_the_cause(world, answer, calls, says):
    world.script(lambda asked: answer)
    thread = world.ask()
    assert says in until(lambda: thread.posts("notice"))[0].shown
    assert (len(thread.asked()), world.engine.ledger.slots()) == (calls, (0, 0))
    logged = [
        line for line in world.logs("workers") if line.get("debate") == thread.id and line["event"] == "model_failed"
    ]
    assert {(line["model"], line["status"]) for line in logged} == {("claude-sonnet-5-6", answer.status)}
    assert "PTO" not in str(logged)


@pytest.mark.parametrize("breaks", ["error_event", "cut", "early_close"])
def test_a_call_whose_usage_is_unknown_is_charged_its_reported_input_and_all_its_room(world, breaks):
    faults = iter([Reply("{", breaks=breaks)])
    world.script(lambda asked: next(faults, None))
    thread = world.ask("rounds:1 Should we?")
    thread.brief()
    broken, *others = thread.audit("charge")
    call = thread.asked()[0].request
    unused = (call.body["max_tokens"] - call.usage.output_tokens) * 10 / 1e6
    assert (broken["usage_known"], broken["usd"]) == (False, pytest.approx(call.cost_usd + unused, abs=2e-6))
    assert broken["usd"] < broken["reserved_usd"]
    assert all(line["usage_known"] and line["usd"] < line["reserved_usd"] for line in others)


@pytest.mark.parametrize("fault", [Fault.lost(), Fault.dropped()])
def test_a_post_whose_answer_is_lost_is_found_and_not_sent_again(world, fault):
    world.slack.fault = lambda method, args: fault if method == "chat.postMessage" else None
    thread = world.ask("rounds:1 Should we?")
    thread.brief()
    assert [message.kind for message in [*world.slack.messages(world.channel), *thread.card.replies]] == [
        "card", *["turn"] * 4, "brief",
    ]  # fmt: skip


@pytest.mark.parametrize(("code", "turns"), [("invalid_blocks", 3), ("restricted_action", 4)])
def test_retrying_posts_a_refused_turn_unless_its_content_was_the_trouble(world, code, turns):
    world.slack.fault = lambda method, args: Fault.error(code) if args.get("username") else None
    thread = world.ask("rounds:1 Should we?")
    thread.shows(code)
    thread.settled()
    world.slack.fault = None
    thread.press("Retry")
    thread.brief()
    assert (len(thread.turns), len(thread.state.transcript.spoken)) == (turns, 4)


def test_a_guest_must_name_a_decider(world):
    assert "decider:@someone" in refusal(world, user=GUEST)


def test_without_redis_a_command_is_refused_and_the_question_given_back(tmp_path):
    with world_in(tmp_path, sides=["bot"]) as world:
        Redis.from_url(world.env["REDIS_URL"]).shutdown()
        answer = str(world.slack.command("Should we merge?"))
        assert "cannot reach its Redis" in answer
        assert "Should we merge?" in answer


def test_a_debate_whose_aborted_briefs_used_up_its_budget_still_ends_with_the_count(world):
    world.script(lambda asked: reply(asked, hold=Event()) if asked.kind == "brief" else None)
    thread = world.ask("budget:0.30 rounds:1 Should we?")
    calls = 0
    while until(lambda calls=calls: len(thread.asked("brief")) > calls or thread.state.outcome.briefs) is True:
        calls += 1
        thread.say("stop")
        thread.settled()
        thread.say("resume")
    assert thread.brief().shown.startswith("⚠️ Cut short: the budget ran out.\n\n*Run a small trial first*")


def test_stop_all_aborts_a_follow_up_and_a_resent_mention_cannot_lift_it(world):
    thread, sent = world.ask("rounds:1 Should we?"), []
    thread.brief()
    world.slack.delivery = lambda payload: sent.append(payload) or [0]
    resume = world.slack.say(f"<@{world.slack.bot_user}> resume-all", user=ADMIN, channel=world.channel)
    world.script(lambda asked: reply(asked, hold=Event()))
    thread.say("Finance, why?")
    (call,) = until(lambda: thread.asked("follow_up"))

    world.slack.command("stop-all", user=ADMIN)
    until(lambda: call.request.aborted)
    (mention,) = [p for p in sent if p.get("event", {}).get("type") == "app_mention" and p["event"]["ts"] == resume.ts]
    world.slack.resend(mention)
    assert world.engine.resume_all()
