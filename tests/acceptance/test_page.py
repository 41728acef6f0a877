"""The sandbox's page in a browser, with a small app in Roundtable's place."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import personas
from roundtable.sandbox.page.examples import Example
from roundtable.sandbox.page.routes import Page
from roundtable.sandbox.page.state import glyphs
from roundtable.sandbox.slack import COLLEAGUE, GENERAL, MELBOURNE, YOU, LocalSlack
from roundtable.sandbox.slack.model import User
from tests.browsing import page_at, picture, send
from tests.sandbox import test_local_slack as base
from tests.sandbox import test_local_slack_people as more
from tests.sandbox.test_local_slack import actions, button, plain, section, until
from tests.sandbox.test_local_slack_people import modal, table

no_proxy, client, app, bot = base.no_proxy, base.client, base.app, more.bot
EXAMPLE = Example("Stipend", "Raise it to <90> & when?", {"budget.csv": b"a,b"}, User(MELBOURNE, "Melbourne"))


@pytest.fixture
def slack(no_proxy):
    slack = LocalSlack()
    slack.channel_limit = False
    slack.add_routes(Page(slack, "A test", [EXAMPLE], slack.space.clear, asker_of=lambda debate_id: debate_id).routes())
    with slack:
        yield slack


@pytest.fixture
def page(browser, slack, bot):
    bot.event(re.compile("message|app_mention"))(lambda: None)
    size = {"width": 1280, "height": 860}
    with page_at(browser, slack.url, viewport=size, locale="en-GB", timezone_id="Europe/Paris") as page:
        until(lambda: page.title() and slack.users[YOU].tz == "Europe/Paris")
        yield page


def post(client, *blocks, channel=GENERAL, **more):
    return client.chat_postMessage(channel=channel, text="x", blocks=list(blocks), **more)["ts"]


def region(page, name):
    return page.get_by_role("region", name=name)


def test_every_shipped_persona_has_its_icon():
    files = [*Path(personas.__path__[0]).rglob("*.md"), *Path(personas.__path__[0]).rglob("*.yaml")]
    icons = {name for file in files for name in re.findall(r"icon: (\w+)", file.read_text())}
    assert len(icons) > 10
    assert glyphs(" ".join(f":{name}:" for name in [*icons, "no_such_emoji"])).keys() == icons


def test_only_ones_own_debate_opens_by_itself_and_a_reload_keeps_the_place(page, slack, client, bot):
    def card(text, asker):
        post(client, section(text), metadata={"event_type": "roundtable_card", "event_payload": {"debate_id": asker}})

    bot.command("/roundtable")(lambda ack: ack())
    page.get_by_role("combobox", name="Acting as").select_option("Colleague")
    expect(page.get_by_role("button", name="Colleague")).to_have_attribute("aria-current", "true")
    send(page, "Message #general", "/roundtable Mine")
    card("Sooner", YOU)
    expect(region(page, "Channel")).to_contain_text("Sooner")
    card("Mine", COLLEAGUE)
    expect(region(page, "Thread")).to_contain_text("Mine")
    page.get_by_role("textbox", name="Reply").focus()
    card("Theirs", YOU)
    expect(region(page, "Channel")).to_contain_text("Theirs")
    page.keyboard.type("stop\n")
    expect(region(page, "Thread")).to_contain_text("stop")
    assert [[(each.user, each.text) for each in card.replies] for card in slack.messages()] == [
        [],
        [(COLLEAGUE, "stop")],
        [],
    ]

    page.reload()
    expect(region(page, "Thread")).to_contain_text("Mine")
    expect(page.get_by_role("combobox", name="Acting as")).to_have_value(COLLEAGUE)


def test_a_double_click_acts_once_and_a_typed_date_is_sent_whole(page, slack, client, bot):
    seen = []

    @bot.action(re.compile("go|day"))
    def _(ack, action, body):
        seen.append(action.get("value") or action["selected_date"])
        picker = {"type": "datepicker", "action_id": "day", "initial_date": "2027-01-15"}
        client.chat_update(channel=GENERAL, ts=ts, text="x", blocks=[actions(button("Resume", value="resume"), picker)])
        ack()

    ts = post(client, actions(button("Pause", value="pause")))
    page.get_by_role("button", name="Pause").dblclick(delay=100)
    page.get_by_role("button", name="15 Jan 2027").click()
    page.get_by_label("Date", exact=True).press_sequentially("11112028\n")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert seen == ["pause", "2028-11-11"]
    expect(page.locator("#problem")).to_be_hidden()


def test_an_example_is_asked_as_you_and_two_files_may_share_a_name(page, slack):
    page.get_by_role("button", name="Guest").click()
    page.get_by_role("button", name="Stipend").dblclick(delay=100)
    expect(region(page, "Channel").get_by_role("article", name="You")).to_contain_text(EXAMPLE.question)
    twins = [{"name": "a.csv", "mimeType": "text/csv", "buffer": data} for data in (b"1", b"2")]
    region(page, "Channel").get_by_label("Attach files").set_input_files(twins)
    send(page, "Message #general", "Both")
    expect(page.get_by_role("link", name="a.csv")).to_have_count(2)

    asked, both = slack.messages()
    assert asked.text == f"<@{slack.bot_user}> with:<@{MELBOURNE}> Raise it to &lt;90&gt; &amp; when?"
    assert [file.content for file in asked.files + both.files] == [b"a,b", b"1", b"2"]
    page.get_by_role("button", name="Start afresh").click()
    page.get_by_role("button", name="Erase everything").click()
    expect(page.get_by_role("article")).to_have_count(0)


def test_each_person_sees_their_own_conversations_in_their_own_time(page, slack, client, bot):
    bot.event("app_home_opened")(lambda: None)
    slack.say("A secret", channel=slack.add_channel("board", private=True, members=[YOU]))
    when = "<!date^1799420400^{date_short} at {time}|15:00 UTC> <!date^1799420400^{nonsense}|soon>"
    post(client, section(when))
    post(client, section(f"Answer by {when}"), channel=MELBOURNE)
    expect(region(page, "Channel")).to_contain_text("8 Jan 2027 at 16:00 soon")
    page.get_by_role("button", name="board").click()
    expect(region(page, "Channel")).to_contain_text("A secret")

    page.get_by_role("button", name="Melbourne 1 unread").click()
    expect(region(page, "Channel")).to_contain_text(re.compile("Answer by 9 Jan 2027 at 0?2:00"))
    expect(page.get_by_role("navigation")).not_to_contain_text("board")
    send(page, "Message Roundtable", "Noted")
    expect(page.get_by_role("article", name="Melbourne")).to_contain_text("Noted")
    assert slack.messages(MELBOURNE)[-1].text == "Noted"
    expect(page.locator(".badge")).to_have_count(0)


def test_a_form_from_home_shows_its_errors_and_sends_each_input(page, slack, client, bot):
    options, states = [{"text": plain(name), "value": name.lower()} for name in ("Yes", "No")], []
    form = modal(
        question={"type": "plain_text_input", "multiline": True, "max_length": 10},
        radio={"type": "radio_buttons", "options": options},
        ticks={"type": "checkboxes", "options": options, "initial_options": options[1:]},
        people={"type": "multi_users_select"},
        owner={"type": "users_select"},
        where={"type": "conversations_select"},
        day={"type": "datepicker"},
        files={"type": "file_input"},
    )
    home = {"type": "home", "blocks": [section("Nothing waits") | {"accessory": button("Ask")}]}
    bot.event("app_home_opened")(lambda event: client.views_publish(user_id=event["user"], view=home) and None)
    bot.action("go")(lambda ack, body: (client.views_open(trigger_id=body["trigger_id"], view=form), ack())[1])

    @bot.view("form")
    def _(ack, view):
        states.append({name: list(each["it"].values())[1] for name, each in view["state"]["values"].items()})
        ack() if len(states) > 1 else ack(response_action="errors", errors={"question": "Say more"})

    page.set_viewport_size({"width": 320, "height": 568})
    page.get_by_role("button", name="Channels and people").click()
    page.get_by_role("button", name="Home").click()
    region(page, "Home").get_by_role("button", name="Ask").click()
    page.get_by_role("radio", name="Yes").check()
    page.get_by_role("checkbox", name="Melbourne").check()
    page.get_by_label("owner").select_option("Colleague")
    page.get_by_label("where").select_option("#general")
    page.get_by_label("day").fill("2027-01-31")
    page.get_by_role("dialog").get_by_label("files").set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": b"A"}
    )
    for typed, error in (("Far too many words", "at most 10 characters"), ("Why?", "Say more")):
        page.get_by_label("question").fill(typed)
        page.get_by_label("day").focus()
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text(error)).to_be_in_viewport()
    picture(page, "form")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()

    assert states[1].pop("files")[0]["name"] == "a.txt"
    chosen = {"radio": options[0], "ticks": options[1:], "people": [MELBOURNE], "owner": COLLEAGUE}
    assert states[1] == {"question": "Why?", **chosen, "where": GENERAL, "day": "2027-01-31"}


def test_on_the_narrowest_screen_a_long_section_folds_and_nothing_covers_the_time(page, client):
    page.set_viewport_size({"width": 320, "height": 700})
    rows = table(["Option", "Extra a year", "The catch"], ["<b>€90</b>", "€67,200", "Untested on retention"])
    long = "Words that go on. " * 16
    post(client, section(long), section(long) | {"expand": True}, rows, username="Chief Financial Officer (AI)")
    message = page.get_by_role("article")
    expect(message.get_by_role("cell").first).to_have_text("<b>€90</b>")
    expect(message.get_by_role("button", name="Show more")).to_have_count(1)
    message.hover()
    picture(page, "folded")
    time, tools = message.locator("time").bounding_box(), message.locator(".tools").bounding_box()
    assert time["x"] + time["width"] <= tools["x"]

    folded, expanded = message.locator(".text").all()
    assert folded.bounding_box()["height"] < expanded.bounding_box()["height"]
    message.get_by_role("button", name="Show more").click()
    assert folded.bounding_box()["height"] == expanded.bounding_box()["height"]
