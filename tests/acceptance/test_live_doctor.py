"""`roundtable doctor --live`: it passes on the stand-ins, and each check fails on one that breaks its assumption."""

import json

import pytest
from click.testing import CliRunner

from roundtable.cli import main
from roundtable.cli.live import calls, posts, sample, views
from roundtable.cli.live.venue import find_venue
from roundtable.config.errors import ConfigError
from roundtable.config.schema import Budget
from roundtable.config.settings import load
from roundtable.engine import Engine
from roundtable.sandbox.model import Reply, billing
from roundtable.sandbox.model.exchange import Usage
from roundtable.sandbox.slack import ADMIN, GUEST, Fault
from roundtable.sandbox.slack import blocks as block_kit
from roundtable.sandbox.slack.workspace import Workspace
from roundtable.slack.manifest import DIRECT_SCOPES
from tests.world import wordy


class Lab:
    """The parts of the check in this process, beside the running bot, and ways to break the stand-ins."""

    def __init__(self, world, patch):
        self.world, self.slack, self.patch = world, world.slack, patch
        patch.chdir(world.folder)
        self.settings = load(world.env)
        self.debate = sample.debate(self.settings, world.channel, world.slack.bot_user)
        self.model_does(lambda asked: None)

    def posts(self):
        venue = find_venue(self.settings, self.world.channel)
        return posts.check(venue, self.debate, self.world.engine.redis, self.settings)

    def views(self):
        slack = find_venue(self.settings, self.world.channel).slack
        return views.check(slack, self.debate, self.settings, self.world.env["REDIS_URL"])

    def calls(self, **budget):
        return calls.check(self.settings, Engine(self.world.engine.redis, Budget(**budget)), self.debate)

    def left(self):
        channel = self.slack.space.channels[self.world.channel]
        return [*channel.messages.values(), *self.slack.messages(ADMIN), *self.slack.space.files.values()]

    def model_does(self, change):
        def capable(asked):
            if calls.CALCULATE in asked.text and len(asked.request.body["messages"]) == 1:
                return Reply(tool_calls=[("calculate", {"expression": "5 * 12"})], thinking=True)
            return {"text": f"Total | {calls.FIGURE}"} if asked.kind == "transcribe" else None

        self.world.script(lambda asked: change(asked) or capable(asked))

    def set(self, name, value):
        self.patch.setattr(self.slack, name, value)

    def lacks(self, *scopes):
        self.set("scopes", self.slack.scopes - set(scopes))

    def refuses(self, method, fault, when=lambda args: True):
        fault = Fault.error(fault) if isinstance(fault, str) else fault
        self.slack.fault = lambda name, args: fault if name == method and when(args) else None

    def alters(self, method, change):
        def hook(name, args):
            if name == method:
                change(args)

        self.slack.fault = hook

    def withholds(self, unwanted):
        self.patch.setattr(posts, "PATIENCE_SECONDS", 0.5)
        self.slack.delivery = lambda payload: [] if unwanted(payload["event"]) else [0]


@pytest.fixture
def lab(world, monkeypatch):
    return Lab(world, monkeypatch)


def troubles(findings):
    return [f"{verdict} {text}" for verdict, text in findings if verdict != "ok"]


def links_addresses(args):
    args["blocks"] = json.loads(json.dumps(args["blocks"]).replace("www.example.com", "<http://www.example.com>"))


def leaves_no_tombstone(lab):
    lab.patch.setattr(Workspace, "delete", lambda space, message: space.change(message, text=""))


SLACK_BREAKS = {
    "can post in the channel": lambda lab: lab.refuses("chat.postMessage", "restricted_action"),
    "clock agrees": lambda lab: lab.set("clock_offset", -600),
    "hears messages": lambda lab: lab.withholds(lambda event: event.get("channel_type") == "channel"),
    "read many times": lambda lab: lab.refuses("conversations.replies", Fault.rate_limited(60)),
    "name and icon": lambda lab: lab.lacks("chat:write.customize"),
    "none is sent twice": lambda lab: lab.alters("conversations.replies", lambda a: a.pop("include_all_metadata")),
    "brief is taken": lambda lab: lab.refuses("chat.postMessage", "invalid_blocks", lambda a: "raw_text" in str(a)),
    "longest message": lambda lab: lab.patch.setattr(block_kit, "MESSAGE_CHARACTERS", 8_000),
    "stays text": lambda lab: lab.alters("chat.postMessage", links_addresses),
    "card can be edited": lambda lab: lab.alters("chat.update", lambda args: args.pop("blocks")),
    "skin tone": lambda lab: lab.alters("reactions.add", lambda a: a.update(name=a["name"].replace("::", "_"))),
    "hears reactions": lambda lab: lab.withholds(lambda event: event["type"] == "reaction_added"),
    "icons exist": lambda lab: lab.refuses(
        "reactions.add", "invalid_name", lambda args: f":{args['name']}:" == lab.debate.setup.format.moderator.icon
    ),
    "uploaded": lambda lab: lab.lacks("files:write"),
    "downloaded": lambda lab: lab.refuses("download", Fault.http(403)),
    "person's channels": lambda lab: lab.alters("users.conversations", lambda a: a.update(types="private_channel")),
    "time zone": lambda lab: lab.patch.setattr(lab.slack.users[ADMIN], "tz", None),
    "direct message can be sent": lambda lab: lab.set("messages_tab", False),
    "hears direct": lambda lab: lab.withholds(lambda event: event.get("channel_type") == "im"),
    "invitation": lambda lab: lab.alters("conversations.history", lambda args: args.pop("include_all_metadata")),
    "private note": lambda lab: lab.refuses("chat.postEphemeral", "channel_not_found"),
    "leaves a marker": leaves_no_tombstone,
    "post can be deleted": lambda lab: lab.set("deletes_named", False),
}


def test_every_assumption_about_slack_has_a_stand_in_that_breaks_it():
    assert all(words in each.claim for words, each in zip(SLACK_BREAKS, posts.ASSUMPTIONS, strict=True))


@pytest.mark.parametrize("words", SLACK_BREAKS)
def test_a_slack_that_breaks_an_assumption_is_found_out_and_the_fix_is_named(lab, words):
    [assumption] = [each for each in posts.ASSUMPTIONS if words in each.claim]
    before = lab.left()
    SLACK_BREAKS[words](lab)
    [line] = [line for line in troubles(lab.posts()) if assumption.claim in line]
    assert line.startswith(assumption.otherwise)
    assert line.endswith(assumption.fix)
    if words not in ("leaves a marker", "post can be deleted", "read many times"):
        assert lab.left() == before


def test_it_cleans_up_when_interrupted_or_an_answer_is_lost_and_says_so_when_it_cannot(lab):
    before, findings = lab.left(), lab.posts()
    next(text for _, text in findings if "downloaded" in text)
    assert lab.left() != before
    findings.close()
    assert lab.left() == before

    lab.refuses("chat.postMessage", Fault.lost())
    assert "Run this again" in troubles(lab.posts())[0]
    assert lab.left() == before

    lab.refuses("chat.delete", "ekm_access_denied")
    assert troubles(lab.posts())[-1].startswith("FAIL Some of the test's posts are still there")


def test_an_app_without_the_optional_scopes_passes_with_a_warning(lab):
    lab.lacks(*DIRECT_SCOPES)
    assert [line[:15] for line in troubles(lab.posts())] == ["warn Checks of "]


def test_a_view_that_slack_refuses_is_named(lab):
    lab.alters("blocks.validate", lambda args: args.get("view", {}).pop("submit", None))
    found = troubles(lab.views())
    assert any(line.startswith("FAIL Slack refuses the view “opening form”, at /") for line in found)
    assert not any("“card”" in line or "“details”" in line for line in found)
    lab.refuses("blocks.validate", "invalid_blocks", lambda args: "data_visualization" in str(args))
    assert {line.partition("“")[2].partition("”")[0] for line in troubles(lab.views())} == {"brief", "copy"}
    lab.refuses("blocks.validate", "unknown_method")
    assert troubles(lab.views())[0].startswith("FAIL Slack did not validate")


def bills(lab, usage):
    lab.patch.setattr(billing.Cache, "look_up", lambda cache, body, blocks, now: billing.Lookup(usage(blocks), []))


def answers(kind, reply):
    return lambda lab: lab.model_does(lambda asked: reply if asked.kind == kind else None)


MODEL_BREAKS = {
    "triage, from claude-haiku-5-5, is off its schema": answers("triage", Reply("It is a remark.")),
    "figures, from claude-haiku-5-5, is off its schema": answers("judge", Reply('{"verdicts": 3}')),
    "framing, from claude-sonnet-5-6, is off its schema": answers("frame", {"kind": "turn"}),
    "a turn failed. claude-sonnet-5-6: The model's server rejected": answers("round", Reply(status=400)),
    "miscopies its figure": answers("transcribe", {"text": "Total | 48,718"}),
    "a brief, from claude-sonnet-5-6, ended early (refusal)": answers("brief", Reply(stop_reason="refusal")),
    "Add credit": answers("gather", Reply(status=400, message="Your credit balance is too low")),
    "follow-up, from claude-sonnet-5-6, is off its schema": answers("follow_up", Reply("{}")),
    "a turn with a tool failed": lambda lab: lab.model_does(
        lambda asked: len(asked.request.body["messages"]) > 1 and Reply(status=400)
    ),
    "read the cache, so each turn pays": lambda lab: lab.patch.setattr(billing, "LIFETIME_SECONDS", 0),
    "reports no usage": lambda lab: bills(lab, lambda blocks: Usage()),
    "billed more input": lambda lab: bills(lab, lambda blocks: Usage(4 * blocks[-1].tokens)),
    "wrote more than it was allowed": answers("triage", Reply('{"intent": "steer"}'.ljust(9_000), overruns=True)),
}


@pytest.mark.parametrize("words", MODEL_BREAKS)
def test_a_model_that_breaks_an_assumption_is_found_out(lab, words):
    lab.patch.setattr(lab.world.model, "cache", billing.Cache())
    MODEL_BREAKS[words](lab)
    assert [line[:4] for line in troubles(lab.calls()) if words in line] == ["FAIL"]


def test_a_wordy_model_that_caches_nothing_cannot_take_it_past_five_cents(lab):
    bills(lab, lambda blocks: Usage(0, blocks[-1].tokens))
    lab.model_does(wordy)
    before = lab.world.model.bill_usd
    assert any(line.startswith("warn Not tried, to stay within $0.05") for line in troubles(lab.calls()))
    assert 0.03 < lab.world.model.bill_usd - before <= 0.05


def test_it_passes_through_the_chat_api_too(lab, tmp_path):
    model, price = "other/claude-sonnet-5-6", {"input": 0.5, "output": 2, "cache_read": 0.05}
    endpoint = {"api": "openai", "base_url": f"{lab.world.model.url}/openai/v1", "api_key_env": "ANTHROPIC_API_KEY"}
    models = dict.fromkeys(("default", "moderator"), model) | {"endpoints": {"other": endpoint}}
    (tmp_path / "config.yaml").write_text(json.dumps({"models": models | {"prices": {model: price}}}))
    lab.patch.chdir(tmp_path)
    lab.settings = load(lab.world.env)
    lab.debate = sample.debate(lab.settings, lab.world.channel, lab.slack.bot_user)
    assert troubles(lab.calls()) == []
    lab.world.model.refused.clear()  # that is how a server's dialect is learnt


def test_it_obeys_the_caps_and_stop_all(lab):
    before = len(lab.world.model.requests)
    assert ["budget.day_usd" in line for line in troubles(lab.calls(day_usd=0))] == [True]
    lab.world.engine.stop_all()
    found = troubles(lab.calls())
    lab.world.engine.resume_all()
    assert ["stopped all debates" in line for line in found] == [True]
    assert len(lab.world.model.requests) == before


def test_a_channel_that_will_not_do_is_refused_with_the_fix(lab):
    slack, archived = lab.slack, lab.slack.add_channel("old")
    slack.archive(archived)
    for channel, fix in {
        "#nowhere": "/invite",
        slack.add_channel("secret", private=True): "/invite",
        archived: "archived",
        slack.add_channel("partners", shared=True): "another organisation",
        slack.add_channel("guests", members=[GUEST]): "Join it",
    }.items():
        with pytest.raises(ConfigError, match=fix):
            find_venue(lab.settings, channel)


def test_the_command_says_what_it_will_do_and_waits_and_then_passes_and_leaves_nothing(lab, tmp_path):
    world, report = lab.world, tmp_path / "report.txt"
    lab.patch.setattr("roundtable.cli.doctor.configure", lambda level: None)  # other tests share this process's logs
    world.channel = world.slack.add_channel("trial")
    channel, before = world.slack.space.channels[world.channel], lab.left()
    day = world.engine.ledger.shared_caps()["day_usd"]
    billed, counted = world.model.bill_usd, world.engine.ledger.settled_usd(day)

    def doctor(*arguments, typed=None):
        return CliRunner().invoke(main, ["doctor", "--live", "#Trial", *map(str, arguments)], typed, env=world.env)

    assert doctor("--yes", "--report", tmp_path / "no" / "folder").exit_code == 2
    declined = doctor(typed="n\n")
    assert declined.exit_code == 1
    assert all(words in declined.output for words in ("join #trial", "send Admin one", "at most $0.05"))
    assert (channel.bot_is_member, world.model.bill_usd) == (False, billed)

    first = len(world.slack.calls)
    passed = doctor("--report", report, typed="y\n")
    assert passed.exit_code == 0, passed.output
    assert {line[:4] for line in report.read_text().splitlines()[1:]} == {"ok  "}
    assert sum(call.method == "blocks.validate" for call in world.slack.calls[first:]) <= 50  # a minute's worth
    assert lab.left() == before
    assert f"<@{ADMIN}>" not in str(world.slack.calls[first:])
    spent = world.model.bill_usd - billed
    assert 0 < spent < 0.05
    assert world.engine.ledger.settled_usd(day) - counted == pytest.approx(spent, abs=1e-5)

    tokens = [world.env[name] for name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "ANTHROPIC_API_KEY")]
    lab.model_does(lambda asked: Reply(status=400, message=f"Bad prompt: {asked.question} {tokens}"))
    failed = doctor("--yes", "--report", report)
    assert (failed.exit_code, "kettle" in failed.output) == (1, True)
    assert "FAIL  The call for a brief failed" in report.read_text()
    assert not any(secret in report.read_text() for secret in ["kettle", *tokens])
