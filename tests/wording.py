"""How a real model reads people's wording. This records its answers, and debate/test_wording.py replays them.

python -m tests.wording URL MODEL    # any Messages endpoint; ANTHROPIC_API_KEY is sent if it is set
"""

import asyncio
import json
import os
import sys
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from roundtable.config.servers import Server
from roundtable.debate.brief import Summary
from roundtable.debate.effects import Triage
from roundtable.debate.results import Framed, WasRead
from roundtable.debate.setup import Attachment
from roundtable.debate.transcript import Option, Speech
from roundtable.llm.providers import connect
from roundtable.panel import build
from tests.table import Table, in_stage

RECORDING = Path(__file__).with_name("data") / "wording.json"
PERSON = "UPERSON"
OPTIONS = ("Renew for three years", "Renew for one year", "Move to the riverside building")

# Invented and model-labelled: for each situation, what a person writes and what should come of it.
CASES = {
    "running": {
        "stop talking about the rent, it's the commute that people mind": "point",
        "don't stop yet, I want to hear Legal": "point",
        "The landlord rang: he'd drop 8% for a five-year term.": "point",
        "what about going fully remote instead?": "option",
        "For the record, I'm against any renewal.": "objection",
        "never mind, I asked in the wrong channel. kill it": "stopped",
        "Das reicht mir, bitte jetzt die Empfehlung.": "wrapped up",
        "hold everything until I'm back from lunch": "paused",
        "lol these bots argue like my in-laws": "nothing",
    },
    "after the brief": {
        "Just heard that the building has been sold and comes down in 2028": "point",
        "Notre plus gros client vient de résilier, on perd un tiers du chiffre.": "point",
        "the headcount there is wrong, we're 65 and not 40": "point",
        "I still think three years is a mistake": "objection",
        "great, I'll ring the landlord on Monday": "nothing",
        "that was quicker than our usual meetings": "nothing",
        "who's up for lunch?": "nothing",
    },
    "invited": {
        "ok, will look tomorrow": "still awaited",
        "On holiday until the 12th, I'll get back to you then": "still awaited",
        "確認して、明日お返事します。": "still awaited",
        "Which office do you mean, Leeds or York?": "still awaited",
        "¿Quién va a ver mi respuesta?": "still awaited",
        "got it": "still awaited",
        "No": "answered",
        "Yes, after 18 months, with six months' notice.": "answered",
        "There isn't one. Why, are we thinking of leaving?": "answered",
        "Pretty sure there's one at month 24, will confirm tomorrow": "answered",
        "Isn't three years madness when half the desks are empty?": "answered",
        "Sorry, not my area, I never saw the contract": "nothing to add",
    },
    "with no readable file": {
        "one sec, I will find the PDF": "not started",
        "ugh, the scanner again. bear with me": "not started",
        "forget it, we've already signed. cancel this": "stopped",
    },
}


class Office(Table):
    """A debate on a lease, with options and a brief that a reader can make sense of."""

    def __init__(self, asks="", **setup):
        def speech(call, _):
            return Speech(say=call.id * 9, vote="A", ask=asks * (call.task == "opening"))

        super().__init__("AAAA", speech, question="Should we renew the office lease?", setup=setup)
        self.summary = lambda debate: Summary(headline="Renew for three years: 40 people fit, and the rent is fixed.")

    def result(self, effect):
        result = super().result(effect)
        if isinstance(result, Framed):
            options = tuple(Option(letter=letter, label=label) for letter, label in zip("ABC", OPTIONS, strict=True))
            return replace(result, options=options)
        if isinstance(result, WasRead):
            return replace(result, readings=tuple(each.model_copy(update={"source": ""}) for each in result.readings))
        return result


def heard(situation, text):
    """A debate that has just heard this, the triage that it waits for, and that call's request."""
    table = {
        "running": lambda: Office().run(in_stage("round")),
        "after the brief": lambda: Office().run(),
        "invited": lambda: Office("Does the lease have a break clause?", invited=(PERSON,), room_questions=1).run(),
        "with no readable file": lambda: Office(attachments=(Attachment(kind="file", name="lease.pdf", ref=""),)).run(),
    }[situation]()
    (call,) = table.say(text, PERSON, via="private" if situation == "invited" else "thread").pending(Triage)
    return table, call, build.triage(table.debate, call.reply)


def digest(request):
    asked = [[block.text for block in (*request.system, *request.content)], request.schema]
    return sha256(json.dumps(asked).encode()).hexdigest()[:16]


async def record(url, model):
    provider = connect(Server("anthropic", url, os.environ.get("ANTHROPIC_API_KEY")))
    requests = {text: heard(situation, text)[2] for situation, cases in CASES.items() for text in cases}
    order = sorted(requests, key=lambda text: digest(requests[text]))  # which gives no label away
    replies = await asyncio.gather(*(provider.stream(model, requests[text], lambda _: None) for text in order))
    exchanges = {
        text: {"prompt": digest(requests[text]), "reply": reply.text}
        for text, reply in zip(order, replies, strict=True)
    }
    RECORDING.write_text(
        json.dumps({"model": model, "exchanges": exchanges}, ensure_ascii=False, indent=1) + "\n", "utf-8"
    )
    print(f"Recorded {len(exchanges)} exchanges in {RECORDING}.")


if __name__ == "__main__":
    asyncio.run(record(*sys.argv[1:]))
