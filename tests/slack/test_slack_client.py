"""Our Slack client against the local Slack: certificates, refusals, and the forms that a message falls back to."""

import json
import logging
import ssl
import threading
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import structlog
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from structlog.testing import capture_logs

from roundtable.debate.errors import EffectError
from roundtable.runtime import logs
from roundtable.sandbox.slack import ADMIN, GENERAL, GUEST, YOU, Fault, LocalSlack
from roundtable.slack.blocks import CUT, NO_BUTTONS, Content, actions, button, section, state, table
from roundtable.slack.client import Slack, translated, with_fix
from roundtable.slack.manifest import OPTIONAL_SCOPES, SCOPES, manifest
from roundtable.slack.sender import deliver, edit, send
from roundtable.slack.thread import Place
from roundtable.web import certificates
from tests.table import Table

ROWS = [["", "Cost"], ["<!here> *A*", "€90"], ["B"]]
CONTROLS = [*state("Waiting for you."), *actions("d", button("Approve", "approve"))]


@pytest.fixture
def local():
    with LocalSlack() as local:
        local.channel_limit = False
        yield local


@pytest.fixture
def slack(local):
    slack = Slack(local.env["SLACK_BOT_TOKEN"], local.env["SLACK_API_URL"])
    slack.web.conversations_join(channel=GENERAL)
    return slack


def post(slack, content):
    return deliver(content, partial(slack.web.chat_postMessage, channel=GENERAL))["message"]


def refuse(local, kind):
    def fault(method, args):
        return Fault.error("invalid_blocks") if any(b["type"] == kind for b in args.get("blocks", ())) else None

    local.fault = fault


@pytest.fixture
def self_signed(tmp_path):
    """The address of an HTTPS server on this machine, and the file that holds its certificate."""

    class Ok(BaseHTTPRequestHandler):
        def do_POST(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"ok": true, "team_id": "T1"}')

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    now, day, pem = datetime.now(UTC), timedelta(days=1), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
    file = tmp_path / "localhost.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    with HTTPServer(("127.0.0.1", 0), Ok) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"https://localhost:{server.server_port}/api/", file
        server.shutdown()
    certificates.cache_clear()


def test_an_untrusted_certificate_is_named_in_place_of_the_token_and_the_fix_works(self_signed, monkeypatch):
    url, file = self_signed
    with pytest.raises(EffectError) as refused:
        Slack("xoxb-test", url).lacks()
    said = with_fix(refused.value, "Check SLACK_BOT_TOKEN.")
    assert "certificate is not trusted here (self" in said
    assert "SSL_CERT_FILE" in said
    assert "SLACK_BOT_TOKEN" not in said

    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    certificates.cache_clear()
    assert Slack("xoxb-test", url).identity["team_id"] == "T1"


def test_the_token_is_blamed_only_when_slack_refuses_it(local, slack):
    def said(client):
        with pytest.raises(EffectError) as refused:
            client.lacks()
        return with_fix(refused.value, "Check the token.")

    assert said(Slack("xoxb-wrong", slack.web.base_url)) == "Slack refused Roundtable (invalid_auth). Check the token."
    local.fault = lambda *_: Fault.http(503)
    assert said(slack).startswith("Slack is not answering. Check this machine's connection")


def test_the_log_says_where_a_message_was_wrong_and_which_scope_is_missing_but_not_what_was_said(local, slack):
    twice = actions("d", button("One", "secret"), button("Two", "secret"))
    local.scopes.remove("users:read")
    with capture_logs() as lines:
        for blocks in ([{"type": "section", "text": {"type": "mrkdwn", "text": "secret " * 500}}], twice):
            with pytest.raises(EffectError), translated():
                slack.web.chat_postMessage(channel=GENERAL, text="secret", blocks=blocks)
        assert slack.name_of("U1") == ""
    assert [line["error"] for line in lines] == ["invalid_blocks", "invalid_blocks", "missing_scope"]
    assert "3000 characters" in lines[0]["details"][0]
    assert lines[2]["needed"] == "users:read"
    assert "secret" not in json.dumps(lines)


def test_a_socket_that_cannot_reconnect_leaves_slacks_error_code_in_the_log(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    logs.configure("info")
    logging.getLogger("slack_bolt.App").error("Failed: {'ok': False, 'error': 'invalid_auth', 'text': 'secret'}")
    structlog.reset_defaults()
    line = capsys.readouterr().err
    assert json.loads(line)["cause"] == "invalid_auth"
    assert "secret" not in line


@pytest.mark.parametrize("text", ["word " * 9_000, "&amp;" * 9_000, '"\n' * 20_000, "語" * 40_000], ids=len)
def test_a_message_of_any_length_is_accepted_at_once_with_its_start_its_buttons_and_a_sign_of_the_cut(
    local, slack, text
):
    blocks = post(slack, Content("Long", section("Start") + section(text) + CONTROLS))["blocks"]
    assert [call.error for call in local.calls if call.method == "chat.postMessage"] == [None]
    assert len(json.dumps(blocks, ensure_ascii=False)) < 13_000
    assert (blocks[0]["text"]["text"], blocks[0]["expand"], blocks[-1]["type"]) == ("Start", True, "actions")
    assert CUT in json.dumps(blocks, ensure_ascii=False)


def test_a_refused_table_falls_back_to_its_text_form_and_then_to_plain_text(local, slack):
    content = Content("Gist", section("*Raise it.*") + table(ROWS) + CONTROLS)
    as_text = "– | Cost\n&lt;!here&gt; ∗A∗ | €90\nB | –"
    refuse(local, "table")
    message = post(slack, content)
    assert [block["text"]["text"] for block in message["blocks"][:-1]] == ["*Raise it.*", as_text, "Waiting for you."]
    own = post(slack, Content("Gist", table(ROWS), reserve=section("A costs €90.")))
    assert [block["text"]["text"] for block in own["blocks"]] == ["A costs €90."]

    refuse(local, "section")
    plain = f"*Raise it.*\n{as_text}\nWaiting for you.\n{NO_BUTTONS}"
    assert post(slack, content)["text"] == plain
    edited = deliver(content, partial(slack.web.chat_update, channel=GENERAL, ts=message["ts"]))["message"]
    assert (edited["text"], edited.get("blocks") or []) == (plain, [])


def test_a_long_message_that_falls_back_to_text_can_still_be_edited(local, slack):
    ts = post(slack, Content("Gist", section("Short")))["ts"]
    refuse(local, "section")
    long = Content("Gist", section("```\n" + "&amp; " * 3_000 + "```") + CONTROLS)
    text = deliver(long, partial(slack.web.chat_update, channel=GENERAL, ts=ts))["message"]["text"]
    assert (text.count("```") % 2, text.count("&")) == (0, text.count("&amp;"))
    assert CUT in text


def test_only_a_refusal_of_the_content_brings_another_form(local, slack):
    local.fault = lambda *_: Fault.lost()
    with pytest.raises(EffectError):
        post(slack, Content("Gist", section("Said once")))
    assert len([call for call in local.calls if call.method == "chat.postMessage"]) == 1


@pytest.mark.parametrize("rows", [[["a"]] * 101, [["a"] * 21], [["a" * 5_001] * 2]], ids=["rows", "columns", "text"])
def test_a_table_that_slack_would_refuse_is_text_from_the_start(rows):
    assert {block["type"] for block in table(rows)} == {"section"}


def test_the_manifest_lets_people_and_the_app_write_to_each_other():
    app = manifest()
    home = app["features"]["app_home"]
    assert (home["messages_tab_enabled"], home["messages_tab_read_only_enabled"]) == (True, False)
    assert {"message.im", "app_home_opened"} <= set(app["settings"]["event_subscriptions"]["bot_events"])
    assert set(app["oauth_config"]["scopes"]["bot"]) - set(SCOPES) == set(OPTIONAL_SCOPES)


def test_missing_scopes_are_named(local, slack):
    local.scopes -= {"im:write", "files:read"}
    assert slack.lacks("chat:write", "im:write", "files:read") == ["im:write", "files:read"]
    assert slack.lacks("chat:write") == []


def test_membership_is_read_afresh_over_every_page(local, slack):
    local.page_size = 1
    board = local.add_channel("board", private=True, bot_is_member=True, members=[YOU, ADMIN])
    assert slack.members(board) == {YOU, ADMIN, local.bot_user}
    direct = slack.direct(YOU)
    assert direct == local.dm(YOU)
    assert {GENERAL, board, direct} <= slack.channels_of(YOU)
    local.leave(board, ADMIN)
    assert not {board, direct} & slack.channels_of(ADMIN)


@pytest.mark.parametrize(
    ("cause", "codes"),
    [
        ("busy", "rate_limited ratelimited message_limit_exceeded update_failed external_channel_migrating"),
        ("busy", "team_added_to_org org_login_required fetch_members_failed"),
        ("barred", "is_inactive ekm_access_denied edit_window_closed"),
    ],
)
def test_a_refusal_that_may_pass_is_waited_out(local, slack, cause, codes):
    for code in codes.split():
        local.fault = lambda *_, code=code: Fault.error(code)
        with pytest.raises(EffectError) as refused:
            post(slack, Content("Gist", section("Said")))
        assert refused.value.cause == cause, code


def test_an_edit_in_an_archived_channel_is_barred(local, slack):
    ts = post(slack, Content("Gist", section("Said")))["ts"]
    local.archive(GENERAL)
    with pytest.raises(EffectError, match="is_inactive") as refused, translated():
        slack.web.chat_update(channel=GENERAL, ts=ts, text="Changed")
    assert refused.value.cause == "barred"


def test_the_list_of_admins_starts_with_the_configs_and_goes_on_from_where_it_was_limited(local, slack):
    local.page_size, slack.admins = 3, (YOU,)
    limits = iter([None, Fault.rate_limited(0)])
    local.fault = lambda method, _: next(limits, None) if method == "users.list" else None
    assert list(slack.all_admins()) == [YOU, ADMIN]
    first, limited, again, *rest = [call.args.get("cursor") for call in local.calls if call.method == "users.list"]
    assert (first, again, all(rest)) == (None, limited, True)


def test_a_colleague_is_found_in_a_channel_without_listing_it(local, slack):
    board = local.add_channel("board", private=True, bot_is_member=True, members=[YOU, GUEST])
    assert (slack.is_in(board, YOU), slack.is_in(board, ADMIN)) == (True, False)
    assert "conversations.members" not in [call.method for call in local.calls]
    assert slack.is_in(board, GUEST)


def decided(slack):
    table = Table()
    table.debate.channel, table.thread.place = GENERAL, Place(channel=GENERAL)
    table.run()
    table.thread.card_ts = post(slack, Content("Card", section("Card")))["ts"]
    return table


def test_each_edit_gives_the_blocks_new_ids(local, slack):
    table = decided(slack)
    brief = table.posted("brief")[0]
    brief.ts, *_ = send(slack, table.debate, table.thread, brief)
    seen = []
    for _ in range(3):
        seen += [block["block_id"] for block in slack.thread(GENERAL, table.thread.card_ts)[1]["blocks"]]
        edit(slack, table.debate, table.thread, brief)
    assert len(set(seen)) == len(seen) > 3


@pytest.mark.parametrize("deletes", [True, False])
def test_a_turn_that_lands_outside_its_deleted_thread_is_deleted_or_else_emptied(local, slack, deletes):
    table, local.deletes_named = decided(slack), deletes
    slack.web.chat_delete(channel=GENERAL, ts=table.thread.card_ts)
    with pytest.raises(EffectError) as refused:
        send(slack, table.debate, table.thread, table.posted("turn")[0])
    left = [message.shown for message in local.messages(GENERAL) if message.username]
    assert (refused.value.cause, left) == (
        "gone",
        ["This was meant for a thread that has been deleted."] * (not deletes),
    )


def test_a_persons_channels_are_found_without_the_optional_scopes(local, slack):
    local.scopes -= OPTIONAL_SCOPES.keys()
    assert GENERAL in slack.channels_of(YOU)


@pytest.mark.parametrize(("given", "zone"), [("Asia/Tokyo", "Asia/Tokyo"), (None, "UTC")])
def test_a_person_has_a_time_zone(local, slack, given, zone):
    assert slack.person(local.add_user("Payroll", tz=given)).tz == zone


def test_a_table_with_gaps_is_accepted_as_a_table(local, slack):
    assert [block["type"] for block in post(slack, Content("Gist", table(ROWS)))["blocks"]] == ["table"]
