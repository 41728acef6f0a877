"""What is owed to webhooks: its order, its retries and its erasure."""

import json
from base64 import b64encode
from pathlib import Path

import pytest

from roundtable.config.errors import ConfigError
from roundtable.config.settings import load
from roundtable.config.webhooks import secrets_of, webhooks_of
from roundtable.debate.commands import Actor, Approve, Expire, Forget, Reject, Review, Reword, Withdraw
from roundtable.debate.results import Done, Failed
from roundtable.engine.step import step
from roundtable.engine.webhooks import Attempted
from roundtable.store.stored import Deliver, Stored
from tests.table import ASKER, Table

SECRET = "whsec_" + b64encode(b"k" * 32).decode()


class Hooked:
    def __init__(self, *webhooks):
        table = Table("AAAA", question="Timbuktu?").run()
        self.stored, self.now, self.webhooks = table.stored, table.now, webhooks

    def apply(self, event):
        told = step(self.stored, event, self.now, 0, self.webhooks)
        self.stored = Stored.model_validate_json(self.stored.model_dump_json())
        return [fact for fact in told if isinstance(fact, Attempted)]

    def press(self, command, **fields):
        self.now += 1
        self.apply(command(Actor(ASKER, self.now), 1, **fields))

    def sending(self, webhook):
        return self.stored.unsent.work.of(Deliver, webhook=webhook)

    def drain(self, webhook):
        bodies = []
        while self.sending(webhook):
            (effect,) = self.sending(webhook)
            bodies.append(json.loads(self.stored.unsent.next_for(webhook).body))
            self.apply(Done(effect.id))
            assert self.apply(Done(effect.id)) == []
        return bodies


def test_each_webhook_gets_every_message_in_order_with_the_record_as_it_was_then():
    debate = Hooked("A", "B")
    debate.press(Approve)
    debate.press(Review, turned_out="well")
    debate.press(Reject)
    debate.press(Withdraw)
    assert len({message.id for message in debate.stored.unsent.messages}) == 5
    debate.apply(Failed(debate.sending("B")[0].id, "error", "It answered 500."))

    bodies = debate.drain("A")
    assert [(body["type"].removeprefix("decision."), body["data"]["status"]) for body in bodies] == [
        ("approved", "approved"),
        ("reviewed", "approved"),
        ("withdrawn", "rejected"),
        ("rejected", "rejected"),
        ("withdrawn", "recommended"),
    ]
    assert [body["data"]["decision"]["turned_out"] for body in bodies[:2]] == [None, "well"]
    assert not any("transcript" in body["data"] for body in bodies)
    assert debate.drain("B") == bodies
    assert debate.stored.unsent.messages == []


def test_new_wording_is_sent_only_once_there_is_an_approval():
    debate = Hooked("A")
    debate.press(Reword, words="Go in May.")
    debate.press(Approve)
    debate.press(Reword, words="Go in June.")
    sent = [(body["type"], body["data"]["standing"]["statement"]) for body in debate.drain("A")]
    assert sent == [("decision.approved", "Go in May."), ("decision.approved", "Go in June.")]


def test_with_no_webhook_nothing_is_stored():
    debate = Hooked()
    debate.press(Approve)
    assert (debate.stored.unsent.messages, debate.stored.unsent.work.pending) == ([], {})


def test_a_message_is_retried_for_three_days_under_one_id_and_then_the_next_has_its_turn():
    debate = Hooked("A")
    debate.press(Approve)
    debate.press(Withdraw)
    began, attempts = debate.now, []
    while not attempts or attempts[-1].outcome == "retrying":
        (effect,) = debate.sending("A")
        debate.now = max(debate.now, effect.at)
        attempts += debate.apply(Failed(effect.id, "error", "It answered 500."))
    assert 72 < (debate.now - began) / 3600 < 73
    assert (len({attempt.message for attempt in attempts}), attempts[-1].outcome) == (1, "given_up")
    assert [body["type"] for body in debate.drain("A")] == ["decision.withdrawn"]


@pytest.mark.parametrize(("asked", "waited"), [(-9, 5), (120, 120), (10**9, 3600)])
def test_retry_after_is_heeded_within_reason(asked, waited):
    debate = Hooked("A")
    debate.press(Approve)
    debate.apply(Failed(debate.sending("A")[0].id, "error", "It answered 429.", asked))
    assert debate.sending("A")[0].at == debate.now + waited


@pytest.mark.parametrize("event", [Forget(Actor(ASKER, 9e9)), Expire(9e9)], ids=["forget", "retention"])
def test_erasing_leaves_no_payload(event):
    debate = Hooked("A")
    debate.press(Approve)
    assert debate.apply(Expire(0)) == []
    assert "Timbuktu" in debate.stored.unsent.model_dump_json()
    assert [attempt.outcome for attempt in debate.apply(event)] == ["erased"]
    assert "Timbuktu" not in debate.stored.unsent.model_dump_json()
    owed = [(each.type, json.loads(each.body)["data"]) for each in debate.stored.unsent.messages]
    assert owed == [("decision.forgotten", {"id": debate.stored.id})] * isinstance(event, Forget)


@pytest.fixture
def configured(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    urls = ("https://hooks.example/a", "http://127.0.0.1:9/b")
    Path("config.yaml").write_text(json.dumps({"webhooks": [{"url": url, "secret_env": "HOOK"} for url in urls]}))


def test_the_scripted_sandbox_tells_only_this_machine(configured):
    assert list(webhooks_of(load({}))) == ["HOOK", "HOOK#2"]
    assert list(webhooks_of(load({"ROUNDTABLE_SCRIPTED": "1"}))) == ["HOOK#2"]


@pytest.mark.parametrize("secret", ["", "hunter2", "whsec_c2hvcnQ=", "whsec_é" * 9, f"{SECRET} oops"])
def test_a_bad_secret_names_its_variable_and_the_fix_but_not_itself(configured, secret):
    settings = load({"HOOK": secret})
    with pytest.raises(ConfigError, match=r"HOOK.*openssl rand") as error:
        secrets_of(settings, settings.config.webhooks[0])
    assert not secret or secret not in str(error.value)
