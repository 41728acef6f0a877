"""The local Slack's direct messages, membership, Home tab, forms and clock, as the real SDKs meet them."""

import threading
import time
from datetime import UTC, datetime

import pytest
from slack_sdk.webhook import WebhookClient

from roundtable.sandbox.slack import ADMIN, COLLEAGUE, GENERAL, MELBOURNE, OTHER_BOT, OUTSIDER, YOU, Fault
from tests.sandbox import test_local_slack as base
from tests.sandbox.test_local_slack import button, hear, plain, refusal, section, until

no_proxy, slack, client, app = base.no_proxy, base.slack, base.client, base.app


@pytest.fixture
def bot(slack, app):
    with base.over_http(slack, app):
        yield app


def cell(text):
    return {"type": "raw_text", "text": text}


def table(*rows):
    return {"type": "table", "rows": [[cell(text) for text in row] for row in rows]}


def rich(*spans):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(spans)}]}


def modal(**elements):
    inputs = [
        {
            "type": "input",
            "block_id": name,
            "label": plain(name),
            "optional": True,
            "element": {"action_id": "it"} | each,
        }
        for name, each in elements.items()
    ]
    return {"type": "modal", "callback_id": "form", "title": plain("Form"), "submit": plain("Save"), "blocks": inputs}


def test_a_direct_message_is_heard_once_and_only_with_its_scope(slack, client, bot):
    events = hear(bot)
    direct = client.conversations_open(users=COLLEAGUE)["channel"]["id"]
    assert direct == slack.dm(COLLEAGUE) == client.chat_postMessage(channel=COLLEAGUE, text="Hello")["channel"]
    slack.say(f"<@{slack.bot_user}> hi", user=COLLEAGUE, channel=direct)
    slack.scopes -= {"im:history", "im:write"}
    slack.say("Unheard", user=COLLEAGUE, channel=direct)

    assert [(each["type"], each["channel_type"]) for each in events] == [("message", "im")]
    assert client.conversations_info(channel=direct)["channel"]["user"] == COLLEAGUE
    assert refusal(client.conversations_open, users=YOU)["needed"] == "im:write"
    with pytest.raises(ValueError, match="not in that conversation"):
        slack.say("Mine too?", user=YOU, channel=direct)


def test_the_messages_tab_and_names_in_it_can_be_off(slack, client):
    slack.names_in_dms = False
    for channel in (YOU, GENERAL):
        client.chat_postMessage(channel=channel, text="x", username="Finance")
    assert [each.username for each in slack.messages(YOU) + slack.messages()] == [None, "Finance"]
    slack.messages_tab = False
    assert refusal(client.chat_postMessage, channel=YOU, text="x")["error"] == "messages_tab_disabled"
    with pytest.raises(ValueError, match="turned off"):
        slack.command("help", channel=slack.dm())


def test_membership_is_listed_from_both_sides(slack, client):
    board = slack.add_channel("board", private=True, bot_is_member=True, members=[YOU])
    slack.add_channel("without-the-bot", private=True)

    def members(channel):
        return {user for page in client.conversations_members(channel=channel, limit=2) for user in page["members"]}

    def channels(user):
        return [
            each["id"]
            for each in client.users_conversations(user=user, types="public_channel,private_channel")["channels"]
        ]

    assert members(GENERAL) == set(slack.users) - {OUTSIDER}
    assert (channels(YOU), channels(ADMIN)) == ([GENERAL, board], [GENERAL])
    slack.join(board, ADMIN)
    slack.leave(board, YOU)
    slack.leave(GENERAL, YOU)
    assert (members(board), channels(YOU)) == ({ADMIN, slack.bot_user}, [])
    assert refusal(client.chat_postEphemeral, channel=board, user=YOU, text="x")["error"] == "user_not_in_channel"


def test_kicking_archiving_and_revoking_can_each_be_undone(slack, client):
    def error():
        return refusal(client.chat_postMessage, channel=GENERAL, text="x")["error"]

    slack.leave(GENERAL, slack.bot_user)
    assert error() == "not_in_channel"
    slack.join(GENERAL, slack.bot_user)
    slack.archive(GENERAL)
    assert error() == "is_archived"
    slack.archive(GENERAL, archived=False)
    slack.token_revoked = True
    assert error() == "token_revoked"
    slack.token_revoked = False
    assert client.chat_postMessage(channel=GENERAL, text="x")["ok"]


def test_the_clock_moves_timestamps_daylight_saving_and_response_urls(slack, client, bot):
    urls = []
    bot.command("/roundtable")(lambda ack, command: (urls.append(command["response_url"]), ack())[1])
    for month, hours in ((1, 11), (7, 10)):
        moment = datetime(2040, month, 15, tzinfo=UTC).timestamp()
        slack.clock_offset = moment - time.time()
        assert float(slack.say("Now", deliveries=0).ts) == pytest.approx(moment, abs=60)
        user = client.users_info(user=MELBOURNE)["user"]
        assert (user["tz"], user["tz_offset"]) == ("Australia/Melbourne", hours * 3600)
        slack.command("help")
    assert [WebhookClient(url).send(text="x").status_code for url in urls] == [404, 200]
    assert "tz" not in client.users_info(user=slack.add_user("Nomad", tz=None))["user"]


@pytest.mark.parametrize(
    ("blocks", "error"),
    [
        ([table(["a", ""])], "invalid_blocks"),
        ([table(["a"] * 21)], "invalid_blocks"),
        ([table(*[["a"]] * 101)], "invalid_blocks"),
        ([table(["a" * 5001, "b" * 5000])], "invalid_blocks"),
        ([table(["a"]), table(["b"])], "invalid_blocks"),
        ([section("x" * 2601)] * 5, "msg_blocks_too_long"),
    ],
)
def test_tables_and_whole_messages_have_limits(client, blocks, error):
    assert refusal(client.chat_postMessage, channel=GENERAL, text="x", blocks=blocks)["error"] == error


def test_a_table_is_read_by_rows_and_pings_only_through_rich_text(slack, client):
    block = table(["Option", "Cost"], ["<!here>"])
    block["rows"][1].append(rich({"type": "text", "text": "Ask "}, {"type": "user", "user_id": ADMIN}))
    client.chat_postMessage(channel=GENERAL, text="x", blocks=[block, section("More") | {"expand": True}])
    [message] = slack.messages()
    assert (message.shown, message.pings) == (f"Option | Cost\n<!here> | Ask <@{ADMIN}>\nMore", [ADMIN])


def test_home_is_published_and_its_buttons_open_modals(slack, client, bot):
    rows = [section(name) | {"accessory": button("Open", value=name)} for name in ("First", "Second")]
    home, seen = {"type": "home", "blocks": rows}, []

    @bot.event("app_home_opened")
    def _(event):
        client.views_publish(user_id=event["user"], view=home)

    @bot.action("go")
    def _(ack, body, action):
        seen.append((body["user"]["id"], action["value"], body["view"]["type"], "response_url" in body))
        client.views_open(trigger_id=body["trigger_id"], view=modal(words={"type": "plain_text_input"}))
        ack()

    slack.open_home(ADMIN)
    slack.press(slack.home(ADMIN), "Open", near="Second")
    assert (seen, slack.home(YOU)) == ([(ADMIN, "Second", "home", False)], None)

    assert [view.user for view in slack.views] == [ADMIN]
    slack.home_tab = False
    assert refusal(client.views_publish, user_id=YOU, view=home)["error"] == "not_enabled"


def test_each_input_is_reported_in_its_own_field(slack, client, bot):
    options, states = [{"text": plain(name), "value": name.lower()} for name in ("Yes", "No")], []
    form = modal(
        radio={"type": "radio_buttons", "options": options, "initial_option": options[1]},
        ticks={"type": "checkboxes", "options": options},
        owner={"type": "users_select"},
        people={"type": "multi_users_select"},
        day={"type": "datepicker"},
        rounds={"type": "number_input", "is_decimal_allowed": False, "max_value": "5"},
        where={"type": "conversations_select", "filter": {"include": ["public"]}},
        files={"type": "file_input"},
    )
    bot.command("/roundtable")(
        lambda ack, body: (client.views_open(trigger_id=body["trigger_id"], view=form), ack())[1]
    )
    bot.view("form")(lambda ack, view: (states.append(view["state"]["values"]), ack())[1])
    slack.command("")
    [view] = slack.views
    for wrong in ({"rounds": "6"}, {"rounds": "1.5"}, {"where": ADMIN}, {"owner": "U0NOBODY"}, {"day": "soon"}):
        with pytest.raises(ValueError, match=next(iter(wrong))):
            slack.submit(view, wrong)
    slack.submit(view, {"ticks": ["Yes"], "owner": ADMIN, "rounds": "2", "where": GENERAL, "files": {"a.txt": b"A"}})

    state = {name: each["it"] for name, each in states[0].items()}
    assert (state["radio"]["selected_option"], state["ticks"]["selected_options"]) == (options[1], options[:1])
    assert (state["owner"]["selected_user"], state["people"]["selected_users"]) == (ADMIN, [])
    assert (state["day"]["selected_date"], state["rounds"]["value"]) == (None, "2")
    assert (state["where"]["selected_conversation"], state["files"]["files"][0]["name"]) == (GENERAL, "a.txt")


def test_canvases_images_and_other_apps_blocks(slack, client):
    blocks = [rich({"type": "text", "text": "Build 7"}), {"type": "markdown", "text": "**failed**"}]
    message = slack.say("", user=OTHER_BOT, blocks=blocks, files={"a.png": b"PNG"}, canvases={"Plan": "# Plan"})
    [sent] = client.conversations_history(channel=GENERAL)["messages"]
    assert (sent["blocks"], message.shown) == (blocks, "Build 7\n**failed**")
    assert [file["mimetype"] for file in sent["files"]] == ["image/png", "application/vnd.slack-docs"]
    assert client.canvases_getContent(canvas_id=message.files[1].id)["content"] == "# Plan"
    slack.leave(GENERAL, slack.bot_user)
    assert refusal(client.canvases_getContent, canvas_id=message.files[1].id)["error"] == "canvas_not_found"


def test_a_post_can_land_after_its_call_has_failed(slack, client):
    lands = threading.Event()
    slack.fault = lambda method, args: Fault.late(lands)
    assert refusal(client.chat_postMessage, channel=GENERAL, text="Late")["error"] == "internal_error"
    assert slack.messages() == []
    lands.set()
    until(slack.messages)
