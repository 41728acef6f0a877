import json
from collections import Counter
from pathlib import Path

import pytest

from roundtable.debate.intents import addressed, is_courtesy, reopening
from roundtable.debate.keywords import action_of
from roundtable.slack.text import readable
from tests.table import persona

REPLIES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "data/replies.jsonl").read_text("utf-8").splitlines()
]


def recognised(text):
    words = readable(text.replace("<@U0BOTUSER1>", ""))
    return action.__name__ if (action := action_of(words)) else "aside" if is_courtesy(words) else None


def test_code_never_takes_a_reply_for_anything_but_what_it_is():
    assert len(REPLIES) == 60
    assert [reply for reply in REPLIES if recognised(reply["text"]) not in (None, reply["intent"])] == []


def test_code_recognises_every_reply_that_is_only_a_command_so_that_it_needs_no_model():
    certain = Counter(reply["intent"] for reply in REPLIES if recognised(reply["text"]))
    assert certain == {"stop": 4, "pause": 1, "wrap_up": 1, "aside": 1}


@pytest.mark.parametrize(
    ("intent", "words"),
    [
        ("stop", "stop|halt|cancel|abort"),
        ("pause", "pause|wait|hold on"),
        ("resume", "resume|continue"),
        ("wrap_up", "wrap up|wrap it up|summarise|summarize"),
    ],
)
def test_each_word_in_the_manual_is_a_command(intent, words):
    assert {recognised(word) for word in words.split("|")} == {intent}


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("STOP!!!", "stop"),
        ("<@U0BOTUSER1> stop", "stop"),
        ("please stop :pray:", "stop"),
        ("_halt_ 🛑", "stop"),
        ("ｓｔｏｐ", "stop"),
        ("Wrap-up, please.", "wrap_up"),
        ("`summarize`", "wrap_up"),
        ("hold on…", "pause"),
        ("Continue :+1::skin-tone-3:", "resume"),
        (":popcorn::eyes:", "aside"),
        ("stop 2", None),
        ("10:30:00", None),
        ("<@U0HUMAN002> stop", None),
    ],
)
def test_a_command_is_the_whole_reply_whatever_its_dress(text, intent):
    assert recognised(text) == intent


@pytest.mark.parametrize(
    ("text", "called"),
    [
        ("@Finance what then?", ["finance"]),
        ("Finance, what then?", ["finance"]),
        ("finance: what then?", ["finance"]),
        ("Good. *Legal*, and @finance too", ["legal", "finance"]),
        ("Ask finance, they know", []),
        ("mail me@finance.example", []),
        ("@Financers", []),
    ],
)
def test_who_is_addressed(text, called):
    assert addressed(text, [persona("finance"), persona("legal")]) == called


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("reopen B is cheaper", "B is cheaper"),
        ("Please *reopen*: B left", "B left"),
        ("Reopen", ""),
        ("reopening soon", None),
        ("Reopen? No need", None),
    ],
)
def test_reopen_takes_what_changed(text, change):
    assert reopening(text) == change
