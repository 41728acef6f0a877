from roundtable.debate import commands, effects
from roundtable.debate.history import Excerpt, Reach
from tests.table import FRAMING, Table, in_stage


def found(*stamps):
    excerpts = (Excerpt(ts=ts, author="Dana, [CFO]", link=f"https://x.test/{ts}", text="A fact.") for ts in stamps)
    return commands.Found(tuple(excerpts), Reach(back_to=86_400, threads_unread=3))


def test_each_message_is_kept_once_under_its_own_address_and_one_taken_out_stays_out():
    table = Table(setup={"history_days": 90}).apply(found("2.0", "1.0")).apply(commands.TakeOut(("1.0",), "U"))
    used = table.apply(found("1.0", "2.0", "3.0")).debate.evidence.history.used
    assert [(each.ts, each.address) for each in used] == [
        ("2.0", "Slack: Dana CFO 1970-01-01 #2"),
        ("3.0", "Slack: Dana CFO 1970-01-01 #3"),
    ]
    assert "back to 2 January 1970 · threads not opened: 3 · messages used: 2" in table.run().shown("card")


def test_taking_a_message_out_while_the_brief_is_written_has_everyone_vote_again():
    table = Table("AAAB").apply(found("1.0")).run(in_stage("writing")).apply(commands.TakeOut(("1.0",), "U"))
    table.finish(table.pending(effects.WriteBrief)[0])
    assert table.debate.stage.waiting == tuple(table.votes)


def test_only_a_question_that_leans_on_the_channel_says_that_history_is_off():
    for days, leans in ((0, True), (0, False), (90, True)):
        table = Table(setup={"history_days": days})
        table.framing = FRAMING | {"leans_on_channel": leans}
        assert ("`history_days`" in table.run().shown("card")) == (leans and not days)
