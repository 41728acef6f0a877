"""The local Slack, as the real SDKs meet it."""

import json
import queue
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.error import HTTPError
from wsgiref.simple_server import make_server

import pytest
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.adapter.wsgi import SlackRequestHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient

from roundtable.sandbox.page.routes import Page
from roundtable.sandbox.slack import ADMIN, COLLEAGUE, GENERAL, GUEST, OUTSIDER, YOU, Fault, LocalSlack


@pytest.fixture
def no_proxy(monkeypatch):
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def slack(no_proxy):
    with LocalSlack() as slack:
        slack.channel_limit = False
        yield slack


@pytest.fixture
def client(slack):
    client = WebClient(slack.env["SLACK_BOT_TOKEN"], base_url=slack.env["SLACK_API_URL"], retry_handlers=[])
    client.conversations_join(channel=GENERAL)
    return client


@pytest.fixture
def app(slack, client):
    return App(name="test", client=client, signing_secret=slack.signing_secret, process_before_response=True)


@contextmanager
def over_a_socket(slack, app):
    before = slack.connected
    handler = SocketModeHandler(app, slack.env["SLACK_APP_TOKEN"])
    handler.connect()
    until(lambda: slack.connected > before)
    yield
    threading.Thread(target=handler.close, daemon=True).start()  # the SDK takes a second or two to close


@contextmanager
def over_http(slack, app):
    with make_server("127.0.0.1", 0, SlackRequestHandler(app)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        slack.request_url = f"http://127.0.0.1:{server.server_port}/slack/events"
        yield
        server.shutdown()


@pytest.fixture(params=[over_a_socket, over_http])
def connected(request, slack, app):
    with request.param(slack, app):
        yield app


def until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def hear(app):
    events = []
    for kind in ("message", "app_mention", "reaction_added", "reaction_removed"):
        app.event(kind)(lambda event: events.append(event))
    return events


def refusal(call, **args):
    with pytest.raises(SlackApiError) as refused:
        call(**args)
    return refused.value.response


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **more}}


def button(label, action_id="go", **more):
    return {"type": "button", "text": plain(label), "action_id": action_id, **more}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def test_a_command_is_acknowledged_privately_and_its_response_url_works_five_times(slack, connected):
    urls = []

    @connected.command("/roundtable")
    def _(ack, command):
        urls.append(command["response_url"])
        ack(f"Heard {command['text']}")

    assert slack.command("R&amp;D?", user=COLLEAGUE) == {"text": "Heard R&amp;D?"}
    statuses = [WebhookClient(urls[0]).send(text="More").status_code for _ in range(6)]
    assert statuses == [200] * 5 + [404]
    assert [each.text for each in slack.ephemerals(COLLEAGUE)] == ["Heard R&amp;D?"] + ["More"] * 5
    assert slack.ephemerals(YOU) == slack.messages() == []


def test_with_no_bot_a_command_times_out_and_a_message_is_kept(slack, client):
    slack.ack_seconds = 0.05
    with pytest.raises(TimeoutError):
        slack.command("Anyone?")
    assert [slack.say("Hello")] == slack.messages()


def test_the_life_of_a_reply_reaches_the_bot(slack, connected):
    events = hear(connected)
    root = slack.say("Root", deliveries=0)
    reply = slack.say("40k", thread=root, broadcast=True)
    slack.unfurl(reply)
    slack.edit(reply, "400k")
    slack.react(reply, "+1", user=GUEST)
    slack.unreact(reply, "+1", user=GUEST)
    slack.delete(root)
    slack.delete(reply)

    said, unfurled, edited, added, removed, tombstone, deleted = events
    assert (said["subtype"], said["thread_ts"]) == ("thread_broadcast", root.ts)
    assert "edited" not in unfurled["message"]
    assert (edited["previous_message"]["text"], edited["message"]["text"]) == ("40k", "400k")
    assert (added["user"], added["item"]["ts"], removed["type"]) == (GUEST, reply.ts, "reaction_removed")
    assert tombstone["message"]["subtype"] == "tombstone"
    assert deleted["deleted_ts"] == reply.ts


def test_a_mention_arrives_twice_and_an_unjoined_channel_not_at_all(slack, connected):
    events = hear(connected)
    slack.say("Unheard", channel=slack.add_channel("elsewhere"))
    mention = slack.say(f"<@{slack.bot_user}> hello")
    assert sorted((each["type"], each["ts"]) for each in events) == [
        ("app_mention", mention.ts),
        ("message", mention.ts),
    ]


def test_an_unacknowledged_event_is_retried(slack, connected):
    attempts = queue.Queue()
    slack.ack_seconds, slack.retry_delays = 0.3, [0, 0, 0]

    @connected.event("message")
    def _(body, request):
        attempt = int(request.headers.get("x-slack-retry-num", ["0"])[0])
        attempts.put((body["event_id"], attempt))
        if not attempt:
            raise RuntimeError("The store is down")

    slack.say("Once")
    (first_id, first), (second_id, second) = attempts.get(timeout=10), attempts.get(timeout=10)
    assert (first_id, first, second) == (second_id, 0, 1)
    slack.say("Late", only_as_retry=True)
    until(lambda: any(event_id != first_id and attempt == 1 for event_id, attempt in list(attempts.queue)))


def test_each_payload_goes_to_one_socket_and_copies_can_be_reordered(slack, app):
    events = hear(app)
    with over_a_socket(slack, app), over_a_socket(slack, app):
        slack.say("Thrice", deliveries=3)
        slack.delivery = lambda payload: [0.5] if payload["event"]["text"] == "First" else [0]
        slack.say("First")
        slack.say("Second")
        until(lambda: len(events) == 5)
    assert [each["text"] for each in events] == ["Thrice"] * 3 + ["Second", "First"]


def test_the_bot_reconnects_after_a_refresh(slack, app):
    events = hear(app)
    with over_a_socket(slack, app):
        slack.disconnect()
        until(lambda: slack.connected == 1)
        slack.say("Still there?")
    assert [each["text"] for each in events] == ["Still there?"]
    assert [call.method for call in slack.calls].count("apps.connections.open") == 2


def test_buttons_dates_and_shortcuts(slack, client, connected):
    seen = []

    @connected.action("go")
    def _(ack, body, action, respond):
        seen.append((action.get("value") or action["selected_date"], "message" in body))
        if body["container"]["is_ephemeral"]:
            respond(delete_original=True)
        ack()

    @connected.shortcut("debate_thread")
    def _(ack, shortcut):
        seen.append(shortcut["message"]["text"])
        ack()

    blocks = [actions(button("Stop", value="d1")), actions({"type": "datepicker", "action_id": "go"})]
    client.chat_postMessage(channel=GENERAL, text="Card", blocks=blocks)
    client.chat_postEphemeral(channel=GENERAL, user=YOU, text="Sure?", blocks=blocks)
    [card] = slack.messages()
    slack.press(card, "Stop")
    slack.pick_date(card, "2027-01-31")
    slack.press(slack.ephemerals()[0], "Stop")
    slack.shortcut(card, "debate_thread")

    assert seen == [("d1", True), ("2027-01-31", True), ("d1", False), "Card"]
    assert slack.ephemerals() == []
    with pytest.raises(ValueError, match="it has \\['Stop'\\]"):
        slack.press(card, "Resume")


def test_a_form_opens_once_and_stays_open_on_errors(slack, client, connected):
    select = {"type": "static_select", "action_id": "it", "options": [{"text": plain("Board"), "value": "board"}]}
    form = {"type": "modal", "callback_id": "ask", "title": plain("Ask"), "submit": plain("Start")}
    form["blocks"] = [
        {"type": "input", "block_id": "q", "label": plain("Question"), "element": {"type": "plain_text_input"}},
        {"type": "input", "block_id": "format", "label": plain("Format"), "element": select, "optional": True},
    ]
    triggers = []

    @connected.command("/roundtable")
    def _(ack, command):
        triggers.append(command["trigger_id"])
        ack()

    @connected.view("ask")
    def _(ack, view):
        chosen = view["state"]["values"]["format"]["it"]["selected_option"]
        ack() if chosen else ack(response_action="errors", errors={"format": "Pick one"})

    slack.command("")
    client.views_open(trigger_id=triggers[0], view=form)
    assert refusal(client.views_open, trigger_id=triggers[0], view=form)["error"] == "exchanged_trigger_id"
    [view] = slack.views
    with pytest.raises(ValueError, match="required"):
        slack.submit(view, {})
    assert slack.submit(view, {"q": "Why?"})["errors"] == {"format": "Pick one"}
    assert slack.submit(view, {"q": "Why?", "format": "Board"}) == {}
    assert not view.is_open

    slack.trigger_seconds = 0
    slack.command("")
    assert refusal(client.views_open, trigger_id=triggers[1], view=form)["error"] == "expired_trigger_id"
    long_title = form | {"title": plain("x" * 25)}
    assert refusal(client.views_open, trigger_id=triggers[1], view=long_title)["error"] == "invalid_arguments"


def test_a_persona_post_is_live_and_keeps_its_metadata(slack, client):
    root = slack.say("Root")
    metadata = {"event_type": "roundtable_turn", "event_payload": {"id": "1"}}
    client.chat_postMessage(channel=GENERAL, thread_ts=root.ts, text="One", username="Finance (AI)", metadata=metadata)
    [turn] = slack.thread(root)
    client.chat_update(channel=GENERAL, ts=turn.ts, text="Two", blocks=[section("*Two*"), actions(button("Why"))])
    assert (turn.user, turn.username, turn.kind) == (None, "Finance (AI)", "turn")
    assert (turn.shown, turn.buttons) == ("*Two*", ["Why"])

    def read(**more):
        return client.conversations_replies(channel=GENERAL, ts=root.ts, **more)["messages"][1]["metadata"]

    assert read() == {"event_type": "roundtable_turn"}
    assert read(include_all_metadata=True) == metadata
    assert refusal(client.chat_update, channel=GENERAL, ts=turn.ts, text="x" * 4001)["error"] == "msg_too_long"
    assert refusal(client.chat_update, channel=GENERAL, ts=root.ts, text="Mine")["error"] == "cant_update_message"


def test_a_post_to_a_deleted_thread_lands_in_the_channel_and_one_to_a_person_in_a_dm(slack, client):
    root = slack.say("Root")
    slack.delete(root)
    client.chat_postMessage(channel=GENERAL, thread_ts=root.ts, text="Stray")
    client.chat_postMessage(channel=ADMIN, text="80% spent")
    assert [each.text for each in slack.messages() + slack.messages(ADMIN)] == ["Stray", "80% spent"]


@pytest.mark.parametrize(
    "blocks",
    [
        [section("x")] * 51,
        [section("x" * 3001)],
        [section("")],
        [{"type": "section"}],
        [{"type": "section", "fields": [plain("x")] * 11}],
        [{"type": "header", "text": plain("x" * 151)}],
        [{"type": "context", "elements": [plain("x")] * 11}],
        [{"type": "carousel"}],
        [{"type": "divider", "block_id": "same"}] * 2,
        [actions()],
        [actions(button("A"), button("B"))],
        [actions(button("x" * 76))],
        [actions(button("A", value="x" * 2001))],
        [actions(button("A", style="default"))],
        [section("x", emoji=True)],
    ],
)
def test_bad_blocks_fail_the_whole_post(slack, client, blocks):
    assert refusal(client.chat_postMessage, channel=GENERAL, text="x", blocks=blocks)["error"] == "invalid_blocks"
    assert slack.messages() == []


@pytest.mark.parametrize(
    ("text", "block", "pinged"),
    [
        (f"<@{YOU}>", section("x"), [YOU]),
        ("@here &lt;!channel&gt;", section("x"), []),
        ("x", section("@here"), ["here"]),
        ("x", section("@here", verbatim=True), []),
        ("x", section("<!channel>", verbatim=True), ["channel"]),
        ("x", {"type": "section", "text": plain("<!channel> @here")}, []),
    ],
)
def test_who_a_post_pings(slack, client, text, block, pinged):
    client.chat_postMessage(channel=GENERAL, text=text, blocks=[block])
    assert slack.messages()[0].pings == pinged


def test_tokens_scopes_and_membership(slack, client):
    assert refusal(WebClient("xoxb-wrong", base_url=client.base_url).auth_test)["error"] == "invalid_auth"
    public, private = slack.add_channel("public"), slack.add_channel("private", private=True)
    assert refusal(client.chat_postMessage, channel=public, text="x")["error"] == "not_in_channel"
    assert refusal(client.conversations_join, channel=private)["error"] == "channel_not_found"
    assert client.users_info(user=OUTSIDER)["user"]["team_id"] != client.auth_test()["team_id"]
    assert [each["id"] for each in client.users_list()["members"] if each["is_admin"]] == [ADMIN]

    receipt = {"channel": GENERAL, "timestamp": slack.say("Hello").ts, "name": "eyes"}
    client.reactions_add(**receipt)
    assert refusal(client.reactions_add, **receipt)["error"] == "already_reacted"
    slack.scopes.remove("reactions:write")
    assert refusal(client.reactions_add, **receipt)["needed"] == "reactions:write"
    assert "reactions:write" not in client.auth_test().headers["x-oauth-scopes"]
    with pytest.raises(ValueError, match="on this machine"):
        slack.request_url = "https://bot.invalid/slack/events"


def test_a_burst_of_posts_is_rate_limited(slack, client):
    slack.channel_limit = True

    def burst():
        for _ in range(20):
            client.chat_postMessage(channel=GENERAL, text="x")

    limited = refusal(burst)
    assert (limited.status_code, limited.headers["Retry-After"]) == (429, "1")
    assert len(slack.messages()) >= 3


def test_a_thread_is_read_in_pages_that_each_start_with_its_root(slack, client):
    slack.page_size = 15
    root = slack.say("Root")
    replies = [slack.say(str(number), thread=root).ts for number in range(39)]
    pages = [
        [each["ts"] for each in page["messages"]] for page in client.conversations_replies(channel=GENERAL, ts=root.ts)
    ]
    assert pages == [[root.ts, *replies[start : start + 14]] for start in (0, 14, 28)]
    newer = client.conversations_replies(channel=GENERAL, ts=root.ts, oldest=replies[-2])["messages"]
    assert [each["ts"] for each in newer] == [root.ts, replies[-1]]
    assert [each["reply_count"] for each in client.conversations_history(channel=GENERAL)["messages"]] == [39]


def test_files_go_both_ways_and_need_the_token(slack, client):
    root = slack.say("See", files={"plan b.txt": b"Plan"})
    url = client.files_info(file=root.files[0].id)["file"]["url_private"]

    def download(token):
        with urllib.request.urlopen(
            urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
        ) as answer:
            return answer.read()

    assert download(client.token) == b"Plan"
    assert b"Sign in" in download("wrong")
    client.files_upload_v2(channel=GENERAL, thread_ts=root.ts, filename="record.md", content="# Record")
    assert [(file.name, file.content) for file in slack.thread(root)[0].files] == [("record.md", b"# Record")]


@pytest.mark.parametrize(
    ("fault", "posts"),
    [
        (Fault.rate_limited(7), 0),
        (Fault.http(503), 0),
        (Fault.error("is_archived"), 0),
        (Fault.lost(), 1),
        (Fault.dropped(), 1),
    ],
)
def test_a_fault_fails_the_call_whether_or_not_it_took_effect(slack, client, fault, posts):
    slack.fault = lambda method, args: fault
    with pytest.raises(OSError if fault.hangs_up else SlackApiError):
        client.chat_postMessage(channel=GENERAL, text="x")
    assert (len(slack.messages()), slack.calls[-1].error) == (posts, fault.code)


@pytest.mark.parametrize(("hook", "posts_while_held"), [("fault", 0), ("after", 1)])
def test_a_call_can_be_held_while_slack_carries_on(slack, client, hook, posts_while_held):
    held, release = threading.Event(), threading.Event()

    def hold(method, args):
        if method == "chat.postMessage":
            held.set()
            release.wait(10)

    setattr(slack, hook, hold)
    with ThreadPoolExecutor() as pool:
        post = pool.submit(client.chat_postMessage, channel=GENERAL, text="x")
        assert held.wait(10)
        assert len(client.conversations_history(channel=GENERAL)["messages"]) == posts_while_held
        release.set()
        assert post.result()["ok"]


@pytest.fixture
def page(no_proxy):
    slack = LocalSlack()
    slack.add_routes(Page(slack, "Scripted model", [], slack.space.clear, str).routes())
    with slack:
        yield slack


def on_page(page, headers=None, **action):
    body = json.dumps({"user": YOU, "do": "send", **action}).encode()
    request = urllib.request.Request(f"{page.url}/page/act", body, {"Origin": page.url} if headers is None else headers)
    try:
        with urllib.request.urlopen(request) as answer:
            return answer.status, answer.read().decode()
    except HTTPError as refused:
        return refused.code, refused.read().decode()


def test_the_page_writes_text_as_slack_would_deliver_it(page):
    on_page(page, text="@roundtable R&D <!here> https://example.com/?a=1&b=2, me@guest.example @Colleague")
    assert page.messages()[0].text == (
        f"<@{page.bot_user}> R&amp;D &lt;!here&gt; <https://example.com/?a=1&amp;b=2>, me@guest.example <@{COLLEAGUE}>"
    )


def test_the_page_refuses_what_slack_would(page):
    root = page.say("Mine", user=COLLEAGUE)
    assert "not supported in threads" in on_page(page, text="/roundtable Why?", thread=root.ts)[1]
    assert "only your own" in on_page(page, do="delete", ts=root.ts)[1]
    assert on_page(page, do="nonsense")[0] == 400
    assert (page.messages(), page.thread(root)) == ([root], [])


@pytest.mark.parametrize(
    "headers", [{}, {"Origin": "https://site.invalid"}, {"Host": "site.invalid", "Origin": "http://site.invalid"}]
)
def test_the_page_answers_only_to_itself(page, headers):
    assert on_page(page, headers, text="Spend")[0] == 403
    assert page.messages() == []
    with urllib.request.urlopen(page.url) as answer:
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
