import re

import pytest
from aiohttp import web
from slack_sdk import WebClient

from roundtable.debate.setup import Attachment
from roundtable.evidence.download import may_see_token
from roundtable.evidence.gather import MAX_SOURCES, gather
from roundtable.evidence.links import Web
from roundtable.evidence.readers import limits
from roundtable.sandbox.server import Server
from roundtable.sandbox.slack import COLLEAGUE, OTHER_BOT, Fault, LocalSlack
from roundtable.slack.client import Slack
from tests.files import pdf, workbook


class Room:
    def __init__(self, slack):
        self.slack = slack
        self.channel = slack.add_channel("plans", bot_is_member=True)
        self.client = Slack(slack.env["SLACK_BOT_TOKEN"], slack.env["SLACK_API_URL"])

    def say(self, text, **more):
        return self.slack.say(text, channel=self.channel, **more)

    def thread_of(self, count):
        root = self.say("Point 1")
        for number in range(2, count + 1):
            self.say(f"Point {number}", thread=root)
        return root

    def read(self, kind, ref, name=None):
        return gather([Attachment(kind=kind, name=name or kind, ref=ref)], slack=self.client, channel=self.channel)


@pytest.fixture
def room():
    with LocalSlack() as slack:
        yield Room(slack)


def addresses(source):
    return [passage.address for passage in source.passages]


def limit_page_two(room, seconds):
    faults = [Fault.rate_limited(seconds)]
    room.slack.page_size = 15
    room.slack.fault = lambda method, args: faults.pop() if args.get("cursor") and faults else None


def test_a_paged_thread_is_read_whole_after_a_short_rate_limit(room):
    root = room.thread_of(40)
    limit_page_two(room, 0)
    (thread,) = room.read("thread", root.ts)
    assert addresses(thread) == [f"thread #{number}" for number in range(1, 41)]
    assert thread.passages[39].text.endswith("Point 40")
    assert thread.problems == ()
    others = [call.method for call in room.slack.calls if call.method != "conversations.replies"]
    assert others == ["auth.test", "users.info"]


def test_a_long_rate_limit_says_how_much_was_read(room):
    root = room.thread_of(40)
    limit_page_two(room, 60)
    (thread,) = room.read("thread", root.ts)
    assert len(thread.passages) == 15
    assert thread.problems[0].startswith("read 15 of 40 messages")


def test_a_thread_gives_what_people_said_and_shared_but_not_what_roundtable_said(room):
    root = room.say(f"Ask <@{COLLEAGUE}> about R&amp;D", files={"design.pdf": pdf(["It costs €90."])})
    room.client.web.chat_postMessage(
        channel=room.channel, thread_ts=root.ts, text="Saves $48,000", username="Finance (AI)"
    )
    cells = [[{"type": "raw_text", "text": text} for text in row] for row in (["Item", "Cost"], ["Desk", "1,200"])]
    shared = [{"blocks": [{"type": "table", "rows": cells}]}, {"is_share": True, "text": "80k is spare"}]
    room.say("Figures", thread=root, user=COLLEAGUE, attachments=shared)
    room.say(f"<@{room.slack.bot_user}> Raise it?", thread=root)
    thread, design, table, forwarded = room.read("thread", root.ts)
    assert addresses(thread) == ["thread #1", "thread #3"]
    assert re.fullmatch(r"You, \d{4}-\d\d-\d\d: Ask @Colleague about R&D", thread.passages[0].text)
    assert design.passages[0].text == "It costs €90."
    assert table.tables[0].rows[0].cells == ("Desk", 1200)
    assert forwarded.passages[0].text == "80k is spare"


def test_another_apps_blocks_and_a_canvas_are_read(room):
    words = [{"type": "text", "text": "9", "style": {"strike": True}}, {"type": "text", "text": " 12 <seats> for "}]
    item = {"type": "rich_text_section", "elements": [*words, {"type": "user", "user_id": COLLEAGUE}]}
    blocks = [
        {"type": "rich_text", "elements": [{"type": "rich_text_list", "style": "ordered", "elements": [item]}]},
        {"type": "context", "elements": [{"type": "mrkdwn", "text": "Renews 1 May"}]},
        {"type": "markdown", "text": "**Cost** < €400"},
        {"type": "actions", "elements": [{"type": "button", "text": {"type": "plain_text", "text": "Open"}}]},
        {"type": "image", "image_url": f"{room.slack.url}/chart.png", "alt_text": "Chart"},
    ]
    root = room.say("See", canvases={"Plan v2.csv": "# Plan\nHire 3, then 4"})
    room.say("", user=OTHER_BOT, blocks=blocks, thread=root)
    thread, canvas = room.read("thread", root.ts)
    assert thread.passages[1].text.endswith(": 1. ~9~ 12 <seats> for @Colleague\nRenews 1 May\n**Cost** < €400")
    assert thread.problems[0].startswith("other apps' pictures or charts skipped")
    assert [passage.text for passage in canvas.passages] == ["# Plan\nHire 3, then 4"]


def test_only_a_link_that_a_person_wrote_is_opened_and_only_with_links_on(room):
    visits = []

    async def page(request):
        visits.append(request.path)
        return web.Response(text=f'<p>Pro is €30. <a href="{site.url}/onward">More</a>', content_type="text/html")

    app = web.Application()
    app.router.add_get("/{path:.*}", page)
    with Server(app, 0) as site:
        root = room.say(f"See <{site.url}/prices>", files={"a.txt": f"{site.url}/in-a-file".encode()})
        room.say(f"<{site.url}/from-an-app>", user=OTHER_BOT, thread=root)
        room.say("", thread=root, attachments=[{"is_share": True, "text": f"<{site.url}/forwarded>"}])
        room.client.web.chat_postMessage(channel=room.channel, thread_ts=root.ts, text=f"{site.url}/from-a-model")
        assert [source.name for source in room.read("thread", root.ts)] == ["thread", "a.txt", "forwarded message"]
        assert "“links: public” in config.yaml" in room.read("link", f"{site.url}/prices")[0].problems[0]
        assert visits == []
        thread = [Attachment(kind="thread", name="thread", ref=root.ts)]
        local = Web("public", may_reach=lambda address: address == "127.0.0.1")
        *_, prices = gather(thread, slack=room.client, channel=room.channel, web=local)
    assert (visits, prices.passages[0].text) == (["/prices"], "Pro is €30. More")


def test_a_passage_links_to_its_message_and_that_link_can_be_read(room):
    passage = room.read("thread", room.thread_of(3).ts)[0].passages[1]
    (linked,) = room.read("link", passage.link)
    assert [(each.text, each.link) for each in linked.passages] == [(passage.text, passage.link)]


@pytest.mark.parametrize(
    ("path", "reason"),
    [("/archives/C0OTHER001/p1800000000000100", "in another channel"), ("/pricing", "a link to something in Slack")],
)
def test_other_links_are_never_followed(room, path, reason):
    (source,) = room.read("link", room.slack.url + path)
    assert source.problems[0].startswith(reason)
    assert room.slack.calls == []


def test_a_sign_in_page_is_never_a_source_though_an_attached_web_page_is(room):
    page, design = room.say("", files={"a.html": b"<html>Prices</html>", "a.pdf": pdf(["x"])}).files
    assert room.read("file", page.id, page.name)[0].passages[0].text == "Prices"
    room.slack.after = lambda method, args: room.slack.scopes.discard("files:read")
    for file in (page, design):
        room.slack.scopes.add("files:read")
        (source,) = room.read("file", file.id, file.name)
        assert source.passages == ()
        assert re.match("could not read.*sign-in page.*files:read", source.problems[0])


def test_a_missing_file_and_a_failing_slack_are_problems(room):
    assert "deleted" in room.read("file", "F0MISSING1")[0].problems[0]
    room.slack.fault = lambda method, args: Fault.http(503)
    assert "did not answer" in room.read("thread", "1800000000.000100")[0].problems[0]


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://files.slack.com/files-pri/T-F/a.pdf", True),
        ("http://127.0.0.1:9/a.pdf", True),
        ("http://files.slack.com/a.pdf", False),
        ("https://files.slack.com.invalid/a.pdf", False),
        ("https://files.slack.com@a.invalid/a.pdf", False),
        ("http://127.0.0.1:90/a.pdf", False),
    ],
)
def test_the_token_is_for_the_file_host_and_the_api_alone(url, allowed):
    assert may_see_token(url, WebClient("xoxb-test", "http://127.0.0.1:9/api/")) is allowed


@pytest.mark.parametrize(
    ("file", "outcome"),
    [
        ("moved", "The text"),
        ("leaves", "an outside link"),
        ("external", "an outside link"),
        ("elsewhere", "an outside link"),
        ("endless", "too large"),
    ],
)
def test_a_download_stays_on_slack_and_within_the_limit(file, outcome, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:9")  # it goes the way of Slack's own client, which ignores this
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    visits = []

    async def outside(request):
        visits.append(request.path)
        return web.Response(text="Outside")

    async def inside(request):
        if request.path == "/api/files.info":
            url = f"{other.url if file == 'elsewhere' else host.url}/{file}"
            return web.json_response({"ok": True, "file": {"url_private": url, "is_external": file == "external"}})
        if request.path in ("/moved", "/leaves"):
            raise web.HTTPFound("/text" if file == "moved" else f"{other.url}/text")
        response = web.Response(text="x" * 2000 if file == "endless" else "The text")
        response.enable_chunked_encoding()
        return response if request.headers.get("Authorization") == "Bearer xoxb-test" else web.Response(status=403)

    def serve(handler):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", handler)
        return Server(app, 0)

    host, other = serve(inside), serve(outside)
    with host, other:
        client = Slack("xoxb-test", f"{host.url}/api/")
        (source,) = gather([Attachment(kind="file", name="a.txt", ref="F1")], slack=client, channel="C1")
    assert (source.problems or [source.passages[0].text])[0].startswith(outcome)
    assert visits == []


def test_names_and_addresses_stay_distinct(tmp_path):
    path = tmp_path / "q1.xlsx"
    path.write_bytes(workbook({"Budget": [["Item", "Cost"], ["Desk", 5]]}))
    book, notes = Attachment(kind="path", name="q1.xlsx", ref=str(path)), Attachment(kind="text", name="a.md", ref="Hi")
    first = gather([book, notes], slack=None, channel="")
    second, third = gather([book, notes], slack=None, channel="", taken=first)
    assert addresses(first[0]) == ["Budget!1", "Budget!2"]
    assert addresses(second)[1] == second.tables[0].rows[0].address == "Budget (q1 (2).xlsx)!2"
    assert second.tables[0].name == "Budget (q1 (2).xlsx)"
    assert addresses(third) == ["a (2).md L1"]


def test_a_missing_path_is_a_problem(tmp_path):
    (source,) = gather([Attachment(kind="path", name="a.md", ref=str(tmp_path / "a.md"))], slack=None, channel="")
    assert source.problems == ("could not read: No such file or directory; check the path",)


def test_sources_past_the_limit_are_counted_and_not_fetched(room):
    root = room.say("All of it", files={f"{number}.txt": b"x" for number in range(MAX_SOURCES + 2)})
    *read, rest = room.read("thread", root.ts)
    assert len(read) == MAX_SOURCES
    assert (rest.name, rest.passages) == ("3 more in the thread", ())
    assert sum(call.method == "download" for call in room.slack.calls) == MAX_SOURCES - 1


def test_slow_files_keep_what_was_read_and_name_the_rest():
    given = [Attachment(kind="text", name=name, ref="Rent is due in May.") for name in ("a.txt", "b.txt")]
    first, second = gather(given, slack=None, channel="", seconds=0)
    assert (len(first.passages), second.passages) == (1, ())
    assert "attach it again" in second.problems[0]
