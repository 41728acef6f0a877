"""A debate looks in its own channel before it asks anyone, and names who would know."""

import time
from itertools import pairwise

from roundtable.debate.commands import Actor, Expire, Forget
from roundtable.debate.days import DAY
from roundtable.sandbox.slack import BERLIN, COLLEAGUE, YOU
from roundtable.store import keys
from roundtable.text import date_of
from tests.world import ONE_ROUND, until

CONFIG = ONE_ROUND | {"history_days": 90}
QUESTION = "Should we renew the warehouse lease?"


def earlier(world, text, days=10, user=BERLIN, **how):
    return world.slack.say(text, user=user, at=time.time() - days * DAY, **{"channel": world.channel} | how)


def sent(thread):
    return "\n".join(asked.text for asked in thread.asked())


def stored(world):
    redis = world.engine.redis
    values = map(redis.get, redis.scan_iter(_type="string"))  # a lease may end meanwhile
    return b"".join(filter(None, values)).decode(errors="replace")


def test_each_search_adds_to_the_prompt_without_changing_what_was_cached_and_a_citation_links(world):
    lease = earlier(world, "The warehouse lease is €9,100 a month.", 30)
    earlier(world, "Our depot shuts in May.", 20)
    earlier(world, "The forklifts are rented until June.", 15)
    earlier(world, "Cake in the kitchen.", 10)
    address = f"Slack: Berlin {date_of(float(lease.ts))}"
    changes = {
        "frame": {"search": ["depot closing"]},
        "opening": {"say": f"It is €9,100 a month [{address}].", "ask": "Who owns the forklifts?"},
        "gather": {"questions": [], "channel_answered": True},
    }
    world.script(lambda asked: changes.get(asked.kind))
    thread = world.ask(f"rounds:3 {QUESTION}")
    thread.brief()
    calls = [thread.asked(kind)[0] for kind in ("frame", "opening", "gather", "brief")]
    found = [[word in call.text for word in ("lease is €9,100", "depot shuts", "rented until")] for call in calls]
    assert found == [[True, False, False], [True, True, False], [True, True, True], [True, True, True]]
    for before, after in pairwise(calls):
        assert after.request.blocks[: len(before.request.blocks) - 1] == before.request.blocks[:-1]
    assert "Cake" not in sent(thread) + stored(world)
    assert "estimate" not in thread.turns[0].shown
    assert thread.state.inbox.revision == 1  # so the seats voted again
    thread.shows("messages used: 3")
    assert f"p{lease.ts.replace('.', '')}|Berlin {date_of(float(lease.ts))}>" in str(thread.card.blocks)


def test_nothing_comes_from_another_channel_a_direct_message_a_deleted_message_or_too_long_ago(world):
    other = world.slack.add_channel("other", bot_is_member=True)
    elsewhere = earlier(world, "Warehouse lease SECRET elsewhere", channel=other, files={"lease.txt": b"lease SECRET"})
    earlier(world, "Warehouse lease SECRET long ago", 91)
    root = earlier(world, "Warehouse lease SECRET root", 12)
    earlier(world, "The lease has a break clause.", 11, thread=root)
    world.slack.delete(root)
    world.slack.delete(earlier(world, "Warehouse lease SECRET deleted"))
    link = f"{world.slack.url}/archives/{other}/p{elsewhere.ts.replace('.', '')}"
    preview = {"is_share": True, "from_url": link, "text": elsewhere.text}
    earlier(world, f"On the warehouse lease: <{link}>", 5, attachments=[preview])
    with world.slack.space.changing():
        direct = world.slack.space.direct_with(YOU)
        world.slack.space.post(direct, YOU, None, text="Warehouse lease SECRET direct")
    there = world.ask(QUESTION, channel=other)
    assert "SECRET elsewhere" in str(there.brief() and there.state.evidence.history)
    thread = world.ask(QUESTION)
    thread.brief()
    assert "break clause" in sent(thread)
    assert "SECRET" not in sent(thread) + thread.state.model_dump_json()
    private = world.opened_by(lambda: world.slack.command(QUESTION, channel=direct.id), direct.id)
    private.brief()
    assert "SECRET" not in sent(private)


def test_a_reply_a_file_and_a_later_word_in_other_terms_are_found_among_chatter(world):
    earlier(world, "We keep the warehouse lease, since the Rotterdam merger is shelved.", 60)
    earlier(world, "Rotterdam merger is on after all.", 50)
    for number in range(30):
        earlier(world, f"Warehouse door {number} is stuck again.", 40 - number / 10)
    earlier(world, "Our lease ends in March.", 20, thread=earlier(world, "Any news?", 21))
    earlier(world, "Minutes.", files={"minutes.md": b"The landlord would renew at a fifth less."})
    thread = world.ask(QUESTION)
    thread.brief()
    text = thread.asked("frame")[0].text
    wanted = ["is shelved", "on after all", "Any news?", "ends in March", "minutes.md L1] The landlord"]
    assert sorted(wanted, key=text.index) == wanted
    assert text.count("is stuck again") <= 4


def test_what_the_brief_would_ask_is_looked_for_first_and_the_brief_is_written_again(world):
    earlier(world, "The forklifts are rented until June.")
    asks = {"ask_first": [{"question": "Who owns the forklifts?", "who": ""}]}
    world.script(lambda asked: asks if asked.kind == "brief" and "rented until" not in asked.text else None)
    thread = world.ask(QUESTION)
    thread.brief()
    assert ["rented until" in asked.text for asked in thread.asked("brief")] == [False, True]
    assert not thread.state.team.questions


def test_the_latest_of_many_like_messages_is_found(world):
    for days, price in enumerate(["€12,250 plus VAT", "€9", "€8", "€7"], 1):
        earlier(world, f"The landlord's offer for the warehouse lease is now {price}.", days)
    thread = world.ask(QUESTION)
    thread.brief()
    assert "€12,250" in thread.asked("frame")[0].text


def test_a_message_that_is_taken_out_or_deleted_is_neither_kept_nor_sent_again(world):
    earlier(world, "The lease is a bargain, says Quentin.", 12)
    wrong = earlier(world, "The warehouse floods, says Xavier.", 11)
    earlier(world, "The warehouse is too small, says Yolanda.")
    thread = world.ask(QUESTION)
    thread.brief()
    bargain = thread.state.evidence.history.used[0]
    assert "Quentin" in thread.fill(thread.card, "Messages used…", {"messages": [bargain.ts]}, COLLEAGUE).shown
    world.slack.delete(wrong)
    thread.shows("messages used: 1")
    assert [each.text for each in thread.state.evidence.history.excerpts if "Yolanda" not in each.text] == ["", ""]
    assert [line["user"] for line in thread.audit("take_out")] == [COLLEAGUE, ""]
    thread.say("Finance, are you sure?")
    text = until(lambda: thread.asked("follow_up"))[0].text
    assert [name in text for name in ("Quentin", "Xavier", "Yolanda")] == [False, False, True]


def test_a_message_that_is_deleted_after_slack_sent_it_to_a_search_is_not_used(world):
    earlier(world, "The warehouse lease is a bargain, says Quentin.", 12)
    wrong = earlier(world, "Xavier saw our depot flood.", 13)

    def script(asked):
        if asked.kind != "frame":
            return None
        world.slack.delete(wrong)  # the channel has been read, and is about to be searched again
        until(lambda: world.engine.debates.deleted(world.channel, [wrong.ts]))
        return {"search": ["depot"]}

    world.script(script)
    thread = world.ask(QUESTION)
    thread.brief()
    assert "Quentin" in sent(thread)
    assert "Xavier" not in sent(thread) + stored(world)


def test_forgetting_and_retention_reach_what_was_used(world):
    signed = earlier(world, "The lease was signed by Zebedee.")
    cited = {"claim": "It is signed.", "source": f"Slack: Berlin {date_of(float(signed.ts))}", "quote": "by Zebedee"}
    world.script(lambda asked: {"evidence": [cited]} if asked.kind == "opening" else None)
    forgotten, kept = world.ask(QUESTION), world.ask(QUESTION)
    forgotten.brief()
    world.slack.react(kept.brief(), "+1")
    until(lambda: kept.state.status == "approved")
    assert "Zebedee" in stored(world)
    world.engine.apply(forgotten.id, Forget(Actor(YOU, time.time())))
    world.engine.apply(kept.id, Expire(time.time() + DAY))
    assert not kept.state.evidence.history.excerpts
    assert world.channel not in str(world.engine.redis.zrange(keys.USED, 0, -1))
    assert "Zebedee" not in stored(world)


def test_a_debate_goes_on_and_says_so_when_slack_will_not_show_the_channel(world):
    world.slack.fault = lambda method, arguments: "missing_scope" if method == "conversations.history" else None
    thread = world.ask(QUESTION)
    thread.brief()
    thread.shows("Earlier messages were not read")


def test_who_wrote_about_it_or_has_the_title_is_named_and_hears_nothing_until_the_button_is_pressed(world):
    earlier(world, "I am getting quotes for the roof repair.")
    seller = world.slack.add_user("Lima")
    world.slack.space.users[seller].title = "Head of Sales"
    questions = [
        {"question": "What would the roof repair cost?", "who": "facilities"},
        {"question": "Will orders grow?", "who": "the sales lead"},
        {"question": "Is it insured?", "who": "the legal lead"},
    ]
    changes = {"opening": {"ask": "What would the roof repair cost?"}, "gather": {"questions": questions}}
    world.script(lambda asked: changes.get(asked.kind))
    thread = world.ask(f"rounds:3 {QUESTION}")
    (post,) = until(lambda: [post for post in thread.posts("notice") if "roof repair" in post.shown])
    assert [f"Likely to know: {who}" in post.shown for who in ("Berlin", "Lima", "the legal lead")] == [True] * 3
    assert not thread.state.team.invitations
    assert f"<@{BERLIN}>" not in str(post.blocks)
    world.slack.press(post, "Ask Berlin, Lima")
    until(lambda: world.slack.messages(BERLIN) and world.slack.messages(seller))
    until(lambda: "Ask Berlin, Lima" not in post.buttons)
