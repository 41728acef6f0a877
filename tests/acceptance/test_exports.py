"""Decisions that leave the channel as documents, and what they cost."""

import io
import re

import docx

from roundtable.sandbox.slack import COLLEAGUE, YOU
from tests.world import ONE_ROUND, until

CONFIG = ONE_ROUND
COSTS = b"Year,Rent\n2027,$12500\n2028,$25500\n2029,$38500\n"
BODY = "| Year | Rent |\n|---|---|\n| 2027 | $12,500 |\n| 2028 | $25,500 |\n| 2029 | {} |"


def decided(world, question, **where):
    thread = world.ask(question, **where)
    world.slack.react(thread.brief(), "+1")
    until(lambda: thread.state.outcome.standing)
    return thread


def words(file):
    return "\n".join(paragraph.text for paragraph in docx.Document(io.BytesIO(file.content)).paragraphs)


def test_the_button_posts_the_decision_as_a_word_document(world):
    thread = decided(world, "Should we move to Timbuktu?")
    world.slack.press(thread.brief(), "Export", user=COLLEAGUE)
    (file,) = until(lambda: [file for post in thread.card.replies for file in post.files])
    assert file.name.endswith(".docx")
    assert f"Decided by {world.slack.users[YOU].name} on" in words(file)


def test_a_period_has_this_channels_decisions_alone_and_goes_when_one_is_forgotten(world):
    slack = world.slack
    first, _ = decided(world, "Should we move to Timbuktu?"), decided(world, "Should we sell Zanzibar?")
    decided(world, "Should we buy Atlantis?", channel=slack.add_channel("other", bot_is_member=True))
    world.ask("Should we rent Lemuria?").brief()

    slack.command("export", channel=world.channel, user=COLLEAGUE)
    form = slack.views[-1]
    slack.submit(form, {"from": "2020-01-01", "to": "2020-12-31"})
    assert "Nothing was decided" in str(form.errors)
    slack.submit(form, {"from": "2020-01-01", "to": "2099-12-31"})
    (file,) = until(lambda: [file for post in slack.messages(COLLEAGUE) for file in post.files])
    assert re.findall("Timbuktu|Zanzibar|Atlantis|Lemuria", words(file)) == ["Timbuktu", "Zanzibar"]

    until(lambda: slack.ephemerals(COLLEAGUE))
    slack.press(world.whisper_after(lambda: first.say("forget")), "Erase it")
    until(lambda: file.id not in slack.space.files)


def test_a_mention_gets_a_button_for_the_form(world):
    offer = world.whisper_after(lambda: world.slack.say(f"<@{world.slack.bot_user}> export", channel=world.channel))
    world.slack.press(offer, "Choose a period…")
    assert "a page for each" in world.slack.views[-1].shown


def test_usage_shows_each_month_and_only_the_persons_channels(world):
    secret = world.slack.add_channel("secret", private=True, members=[YOU], bot_is_member=True)
    cost = world.ask("Should we?", channel=secret).settled().cost_usd
    year, month = map(int, max(world.engine.ledger.months(1)).split("-"))
    world.engine.redis.set(f"roundtable:spend:month:{year - 1}-{month:02}", 7_250_000)
    own, others = (str(world.slack.command("usage", channel=world.channel, user=user)) for user in (YOU, COLLEAGUE))
    assert f"<#{secret}> ${cost:.2f}" in own
    assert (secret in others, f" {year - 1}* $7.25" in others) == (False, True)


def test_a_brief_has_a_chart_only_of_figures_that_passed_the_check(world):
    for last, drawn in (("$38,500", True), ("$91,700", False)):
        figures = [{"figure": f"${n}", "about": "Rent", "source": "rent.csv"} for n in ("12,500", "25,500", "38,500")]
        brief = {"body": BODY.format(last), "figures": figures, "chart": "Line", "chart_title": "Rent so far"}
        world.script(lambda asked, brief=brief: brief if asked.kind == "brief" else None)
        text = f"<@{world.slack.bot_user}> Should we rent?"
        thread = world.opened_by(
            lambda text=text: world.slack.say(text, channel=world.channel, files={"rent.csv": COSTS})
        )
        assert ("Rent so far" in thread.brief().shown) == drawn
