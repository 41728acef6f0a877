"""Each format that ships, a team's own, and the two stories that the rules exist for."""

import pytest

from roundtable.record import record_of
from roundtable.sandbox.model import LocalModel
from roundtable.sandbox.model.script import script
from roundtable.sandbox.slack import GENERAL
from tests.world import until, world_in

CONFIG = {"debate": {"format": "panel"}, "channels": {GENERAL: {"format": "case", "budget": 0.5}}}
CARRIER = b"Carrier report: the parcel was lost at the depot and never delivered."


def speakers(thread):
    return list(dict.fromkeys(turn.username.removesuffix(" (AI)") for turn in thread.turns))


def test_the_moderator_seats_a_member_for_each_subject_or_a_specialist_of_its_own(world):
    subjects = {"operations": "How long is the move?", "Purchasing": "What does the warranty cover?"}
    subjects |= {"finance": "What does each cost?", "new specialist": "How long do samples last unfrozen?"}
    seats = [{"member": member, "subject": subject} for member, subject in subjects.items()]
    specialist = {"specialist_name": "<!here> Lab manager", "specialist": "You keep samples alive."}
    framing = {"seats": seats, "opponent": "purchasing", "title": "The freezer", **specialist}
    world.script(lambda asked: framing if asked.kind == "frame" else {"vote": "A"} if asked.speaker else None)
    thread = world.ask("Should we replace the freezer?")
    thread.brief()
    record = record_of(thread.state)
    assert [(seat.name, seat.subject) for seat in record.panel] == list(
        zip(["Operations", "Purchasing", "Finance", "here Lab manager"], subjects.values(), strict=True)
    )
    assert (
        sorted(a.request.blocks[-1].count(subject) for a in thread.asked("opening") for subject in subjects.values())
        == [0] * 12 + [1] * 4
    )
    assert [asked.kind for asked in thread.asked()[5:8]] == ["challenge", "reply", "brief"]
    assert (record.title, thread.asked("challenge")[0].speaker) == ("The freezer", "Purchasing")


def test_board_seats_its_four(world):
    thread = world.ask("format:board company:startup Should we open in Berlin?")
    assert thread.brief().shown.startswith("*Run a small trial")
    assert sorted(speakers(thread)) == ["Finance", "Founder", "Legal", "People"]
    assert "fictional" in thread.asked("opening")[0].text.lower()


def test_advisory_runs_three_rounds_compares_the_sides_and_picks_no_winner(world):
    thread = world.ask("format:advisory Should we enter the EU market?")
    brief = thread.brief()
    assert len(thread.asked("opening") + thread.asked("round")) == 9
    assert "Closing" in thread.asked("round")[-1].request.blocks[-1]
    assert thread.asked("opening")[0].text.count("Your assigned side") == 3
    assert "Option | Can be undone" in brief.shown
    assert thread.state.status == "needs_person"


@pytest.mark.parametrize(("name", "seats", "rounds"), [("brainstorm", 3, 3), ("redteam", 4, 2)])
def test_brainstorm_and_redteam_end_in_a_ranking_with_no_ballot(world, name, seats, rounds):
    world.script(lambda asked: {"say": "idea " * (asked.round + 1) ** 2} if asked.speaker else None)
    thread = world.ask(f"format:{name} How do we cut churn?")
    assert "\n1. " in thread.brief().shown
    assert (len(speakers(thread)), len(thread.turns), thread.asked("ballot")) == (seats, seats * rounds, [])


def refund(world, *, evidence):
    def script(asked):
        objects = asked.speaker == "Risk analyst"
        if asked.kind == "frame":
            return {"options": ["Refund", "Refuse", "Send a replacement"], "safest_first": ["B", "C", "A"]}
        if not asked.speaker:
            return None
        turn = {
            "say": f"{'Refuse' if objects else 'Refund'}, in {asked.kind} {asked.round}",
            "vote": "AB"[objects],
            "evidence": [],
            "because": "",
        }
        if evidence and (asked.speaker, asked.kind) == ("Policy expert", "round"):
            return turn | {"say": f"The carrier says the parcel was lost at the depot [{asked.passages[0][0]}]."}
        if objects and "The carrier says" in asked.text:
            return turn | {"say": "That settles it.", "vote": "A", "because": "the carrier confirmed the loss"}
        return turn

    world.script(script)
    question = f"<@{world.slack.bot_user}> format:case Refund order 1182, which the customer says never came?"
    files = {"carrier.txt": CARRIER} if evidence else {}
    return world.opened_by(lambda: world.slack.say(question, channel=world.channel, files=files))


def test_a_refund_where_the_carriers_confirmation_moves_the_objector(world):
    thread = refund(world, evidence=True)
    shown = thread.details()
    assert "Blind vote A 2, B 1 → final A 3" in shown
    assert "Risk analyst (AI), B → A: the carrier confirmed the loss" in shown
    assert "Against" not in thread.brief().shown


def test_the_same_refund_with_no_evidence_ends_after_one_rebuttal_round_by_majority(world):
    thread = refund(world, evidence=False)
    assert "Recommended by majority. Panel 2–1\n\n*Against* Risk analyst (AI)" in thread.brief().shown
    assert (thread.state.outcome.briefs[0].tally.option, thread.state.panel.round) == ("A", 2)


def test_a_channels_defaults_apply_there_and_show_in_help(world):
    assert "Defaults here: `format:case` `budget:0.50`" in str(world.slack.command("help", channel=GENERAL))
    world.ask(channel=GENERAL).shows("case: Customer advocate, Policy expert, Risk analyst")


def test_files_dropped_in_while_it_runs_are_in_help_and_usable(world):
    (world.folder / "personas/formats").mkdir(parents=True)
    (world.folder / "personas/gardener.md").write_text("You grow things slowly.")
    (world.folder / "personas/formats/duo.yaml").write_text(
        "participants: [gardener, finance]\nverdict_format: A haiku."
    )
    assert all(name in str(world.slack.command("help")) for name in ("`gardener`", "`duo`"))

    world.script(lambda asked: {"extra": "Slow roots hold."} if "A haiku." in asked.text else None)
    thread = world.ask("format:duo Should we plant trees?")
    assert "Slow roots hold." in thread.brief().shown
    assert sorted(speakers(thread)) == ["Finance", "Gardener"]


def test_a_preset_puts_a_persona_and_its_homework_on_models_of_their_own(tmp_path):
    preset = """
        participants:
          - {role: finance, llm: nearby/small}
          - {role: legal, homework_llm: claude-opus-5-6}
        homework_round: true
        max_rounds: 1
    """
    with LocalModel(script) as nearby:
        nearby.models.add("small")
        models = {
            "endpoints": {"nearby": {"base_url": nearby.url, "api_key_env": "NEARBY_KEY"}},
            "prices": {"nearby/small": {"input": 0, "output": 0}},
        }
        env = {"NEARBY_KEY": nearby.env["ANTHROPIC_API_KEY"]}
        with world_in(tmp_path, {"models": models}, files={"discussions/mixed.yaml": preset}, env=env) as world:
            thread = world.ask("format:mixed Should we?")
            thread.brief()
            assert {request.model for request in nearby.requests} == {"small"}
            homework, *later = [asked.request.model for asked in thread.asked() if asked.speaker]
            assert (homework, set(later)) == ("claude-opus-5-6", {"claude-sonnet-5-6"})


def test_at_120_turns_the_prompt_stays_bounded_and_keeps_the_question_the_points_and_the_evidence(world):
    (world.folder / "personas/formats").mkdir(parents=True, exist_ok=True)
    (world.folder / "personas/formats/long.yaml").write_text(
        "participants: [founder, people, finance, legal]\nmin_rounds: 30\nmax_rounds: 30"
    )

    def script(asked):
        words = " ".join(f"w{hash((asked.speaker, asked.round, n)) % 99999}x" for n in range(80))
        return {"say": words} if asked.speaker else None

    world.script(script)
    question = f"<@{world.slack.bot_user}> format:long Keep the depot?"
    thread = world.opened_by(lambda: world.slack.say(question, channel=world.channel, files={"carrier.txt": CARRIER}))
    thread.say("Never close on Sundays")
    until(lambda: thread.state.outcome.briefs, seconds=180)

    rounds = thread.asked("round")
    sizes = [len(asked.text) for asked in rounds]
    assert (len(thread.turns), len(thread.asked("fold"))) == (120, 4)
    assert max(sizes[60:]) < 1.05 * max(sizes[:60])
    assert all(text in rounds[-1].text for text in ("Keep the depot?", "Never close on Sundays", "Cites [carrier.txt"))


def test_what_is_no_decision_takes_one_call_and_a_format_convenes_the_panel_regardless(world):
    world.script(lambda asked: {"answer_instead": "Nothing was decided."} if asked.kind == "frame" else None)
    thread = world.ask("What did we decide about the helpdesk?")
    answer = thread.notice("Nothing was decided.")
    assert (thread.settled().status, len(thread.asked())) == ("stopped", 1)
    world.slack.press(answer, "Convene the panel anyway")
    thread.brief()
    world.ask("format:board What did we decide about the helpdesk?").brief()
