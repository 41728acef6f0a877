from roundtable.debate.commands import Release
from roundtable.debate.effects import Speak
from roundtable.debate.transcript import Speech
from tests.table import Table, in_stage, persona


def at_round_two(debate):
    return debate.panel.round == 2


def test_the_persona_whose_field_is_at_issue_speaks_first():
    assert Table(question="Does the contract break the law?").run().speakers(2)[0] == "legal"


def test_whoever_just_spoke_waits_however_relevant_it_is():
    table = Table("AB", question="Does the contract break the law?").run()
    assert (table.speakers(1), table.speakers(2)) == (["finance", "legal"], ["finance", "legal"])


def test_with_nothing_else_to_go_on_the_longest_silent_speaks():
    table = Table().run()
    assert table.speakers(2) == table.speakers(1)


def test_a_mention_moves_a_colleague_up_but_adds_no_turn():
    table = Table(
        speech=lambda call, round_: Speech(say=f"@People @Finance {call.id * 9}", vote="AB"[len(call.persona) % 2])
    )
    table.run()
    assert table.speakers(2)[:2] == ["finance", "people"]
    assert sorted(table.speakers(2)) == sorted(table.votes)


def test_each_choice_is_recorded_with_every_candidates_score():
    table = Table().run()
    assert [len(turn.scores) for turn in table.debate.transcript.turns if turn.task == "round"] == [4, 3, 2, 1]


def test_a_persona_addressed_before_its_turn_uses_that_turn():
    table = Table().run(at_round_two).say("Founder: really?").run()
    assert table.speakers(2) == ["finance", "founder", "legal", "people"]


def test_a_persona_addressed_after_its_turn_gets_an_extra_one_even_at_the_last_call():
    table = Table(max_rounds=2, setup={"last_call_seconds": 5}).run(in_stage("last_call"))
    table.say("@Legal are you sure?").run()
    assert table.speakers(2)[4:] == ["legal"]


def test_a_pass_or_a_repeat_is_not_posted():
    def speech(call, round_):
        return {"finance": Speech(say="Too dear for us.", vote="A"), "legal": Speech() if round_ == 2 else None}.get(
            call.persona
        )

    assert len(Table(speech=speech).run().posted("turn")) == 6


def test_a_turn_that_differs_only_in_its_vote_is_no_repeat():
    def speech(call, round_):
        say = "On all the evidence before this panel today we should {}ship it this week."
        return (
            Speech(say=say.format("not " * (round_ - 1)), vote="AB"[round_ - 1]) if call.persona == "finance" else None
        )

    assert len(Table(speech=speech).run().posted("turn")) == 8


def test_the_moderators_picks_are_made_up_from_the_pool_and_one_always_opposes():
    def seated(**picks):
        table = Table("", pool=tuple(map(persona, "abcdef")), picks=3)
        table.framing = picks
        debate = table.run(lambda debate: debate.work.of(Speak)).debate
        return [seat.id for seat in debate.panel.personas], debate.panel.opponent

    assert seated(subjects=dict.fromkeys("fed", ""), opponent="e") == (["f", "e", "d"], "e")
    assert seated(subjects=dict.fromkeys("fed", ""), opponent="a") == (["f", "e", "d"], "d")
    assert seated(subjects=dict.fromkeys(["f", "nobody"], "")) == (["f", "a", "b"], "b")
    assert seated(subjects=dict.fromkeys("fz", ""), specialist=persona("z")) == (["f", "z", "a"], "a")
    assert seated() == (["a", "b", "c"], "c")


def test_the_order_in_which_the_openings_arrive_does_not_choose_who_speaks():
    def speakers(order):
        table = Table().run(lambda debate: debate.work.of(Speak))
        table.apply(Release(table.pending(Speak)[0].id))
        for call in table.pending(Speak)[::order]:
            table.finish(call)
        return table.run().speakers(2)

    assert speakers(1) == speakers(-1) != []
