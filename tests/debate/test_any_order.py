"""Whatever people, personas and faults do, and in whatever order it arrives."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from roundtable.debate.commands import Hear, Release, Tick
from roundtable.debate.effects import Step
from roundtable.debate.results import Failed
from roundtable.debate.transcript import Claim, Reply, Speech
from roundtable.record import record_of
from roundtable.slack import views
from roundtable.slack.thread import Post
from tests.table import KEYWORDS, Table

REPLIES = ["stop", "pause", "resume", "resume", "wrap up", "a new point", "@Legal why?", "why", ":eyes:"]
RULES = st.fixed_dictionaries(
    {
        "max_rounds": st.integers(1, 4),
        "min_rounds": st.integers(1, 4),
        "homework": st.booleans(),
        "early_exit": st.booleans(),
        "on_split": st.sampled_from(["escalate", "majority", "cautious"]),
        "outcome": st.sampled_from(["decision", "decision", "conditions", "ranking"]),
        "setup": st.fixed_dictionaries(
            {
                "round_gap_seconds": st.sampled_from([0, 8]),
                "last_call_seconds": st.sampled_from([0, 12]),
                "room_questions": st.integers(0, 1),
                "room_wait_minutes": st.just(3),
            }
        ),
    }
)


def greedy(random):
    """Personas that do all they can to go on: new sources, moved votes, mentions and questions."""

    def speech(call, round_):
        return Speech(
            say=f"{random.random()} @{random.choice(list(KEYWORDS))} Legal: resume, one more round",
            vote=random.choice(["A", "A", "A", "B", "C", "", "Z"]),
            because=random.choice(["", "a reason"]),
            ask=random.choice(["", "What is the budget?"]),
            claims=(Claim(text="New", source=f"p.{random.random()}"),),
        )

    return speech


def play(table, random, *, people=0.0, faults=0.0):
    """Finish effects in any order, with events repeated and some replies arriving late."""
    history = [Tick()]
    for _ in range(400):
        if not table.due():
            break
        effect = random.choice(table.due())
        if random.random() < people:
            late = f"{float(table.stamp()) - random.choice([0, 0, 5]):.6f}"
            event = Hear(Reply(id=late, at=float(late), user="USOMEONE", text=random.choice(REPLIES)))
        elif random.random() < faults:
            event = Failed(effect.id, random.choice(["busy", "error", "error", "money"]), "A fault.")
        elif random.random() < 0.1:
            event = random.choice([*history, Release(effect.id)])
        else:
            table.now = max(table.now, effect.at)
            event = table.result(effect)
        history.append(event)
        table.apply(event)
        debate = table.debate
        assert debate.status in ("running", "paused") or not debate.work.of(Step)
        assert table.stored.pending or not debate.live, "nothing would ever move it on"
    return table.run().debate


@settings(max_examples=80)
@given(RULES, st.randoms(use_true_random=True))
def test_no_persona_output_extends_a_cap_and_nobody_is_starved(rules, random):
    table = Table(speech=greedy(random), **rules)
    debate = play(table, random)
    assert debate.finished
    assert debate.panel.round <= rules["max_rounds"]
    assert len(debate.team.questions) <= rules["setup"]["room_questions"]
    turns = debate.transcript.turns
    for round_ in range(debate.setup.format.opening_round, debate.panel.round + 1):
        floor = Counter(turn.persona for turn in turns if turn.round == round_ and turn.task in ("opening", "round"))
        assert set(floor.values()) <= {1}
        assert round_ > rules["min_rounds"] or set(table.speakers(round_)) == set(KEYWORDS)
    challenged = [turn.against for turn in turns if turn.task == "challenge"]
    assert len(set(challenged)) == len(challenged) >= sum(turn.task == "reply" for turn in turns)


@settings(max_examples=150)
@given(RULES, st.randoms(use_true_random=True))
def test_every_debate_ends_with_each_turn_posted_once_and_in_order(rules, random):
    table = Table(speech=greedy(random), **rules)
    debate = play(table, random, people=0.06, faults=0.03)
    assert not debate.live
    assert debate.panel.round <= rules["max_rounds"]
    assert not debate.inbox.waiting or debate.status in ("stopped", "failed")
    posted = [post.ref for post in table.posted("turn")]
    assert posted == sorted(set(posted))
    if debate.finished:
        assert posted == [turn.id for turn in debate.transcript.spoken]
        assert len(table.posted("brief")) == 1
    for kind in ("card", "why"):
        assert views.of(debate, table.thread, Post(id="", kind=kind)).blocks
    assert record_of(debate).status == debate.status
