"""A made-up debate, for the live check to draw views and build prompts from. It is never stored."""

import time
from secrets import token_hex

from roundtable.config.asking import Request, setup_for
from roundtable.config.settings import Settings
from roundtable.debate import days, drafts, stages
from roundtable.debate.brief import Chart, Decision, NextStep, Summary
from roundtable.debate.history import Excerpt
from roundtable.debate.people import Invitation, Share, Task
from roundtable.debate.setup import DOCUMENTS
from roundtable.debate.state import Debate, Evidence, Options, Panel, Team
from roundtable.debate.transcript import FollowUp, Option, Point, Question, Transcript, Turn
from roundtable.slack.thread import Place, Thread

BUDGET_USD = 0.05
QUESTION = "A test: should the office buy a kettle for $40, or rent one for $5 a month?"
OPTIONS = {"A": "Buy a kettle", "B": "Rent a kettle"}
BODY = "Renting costs more after eight months.\n\n| Option | First year |\n|---|---|\n| Buy | $40 |\n| Rent | $60 |"
CHART = Chart(is_line=False, title="First year", labels=("Buy", "Rent"), series={"Cost": (40, 60)}, unit="$")
STEP = "Order the kettle"


def debate(settings: Settings, channel: str, user: str) -> Debate:
    """One that is under way. Every part in it is played by `user`, so that with the bot's id it pings nobody."""
    now = time.time()
    setup = setup_for(settings, Request(question=QUESTION, budget=min(BUDGET_USD, settings.config.budget.debate_usd)))
    personas = [*setup.format.panel, *setup.format.pool][:2]
    turns = [
        Turn(id=number, persona=persona.id, round=1, task="opening", options_seen=2, say="Buy it.", vote="A")
        for number, persona in enumerate(personas, 1)
    ]
    point = Point(number=1, reply="1", at=now, user=user, name="A tester", text="We stay for years.", round=1)
    return Debate(
        id=f"doctor-{token_hex(4)}",
        setup=setup.model_copy(update={"asker": user, "deciders": (user,), "attachments": ()}),
        channel=channel,
        created_at=now,
        now=now,
        active_at=now,
        stage=stages.Round(),
        panel=Panel(personas=personas, round=1, language="English"),
        options=Options(all=[Option(letter=letter, label=label) for letter, label in OPTIONS.items()]),
        evidence=Evidence(withheld=(DOCUMENTS,)),
        transcript=Transcript((*turns, point)),
        team=Team(
            questions=[Question(text="How long do we stay?", number=1, asking=1)],
            invitations=[Invitation(id=1, user=user, by=user, at=now, until=now + days.DAY, state="awaited")],
        ),
    )


def briefed(under_way: Debate) -> Debate:
    later = under_way.model_copy(deep=True, update={"stage": stages.Finished()})
    summary = Summary(
        headline="Buy the kettle.", body=BODY, chart=CHART, steps=(NextStep(text=STEP),), deadline="Order by Friday."
    )
    later.outcome.briefs.append(drafts.draft(later, summary, 0))
    user, persona = later.setup.asker, later.panel.seats[0]
    later.outcome.briefs[0].shares.append(Share(id=1, user=user, name="A tester", by_name="A tester"))
    later.outcome.follow_ups.append(FollowUp(user=user, question="Why?", persona=persona, answer="It is cheaper."))
    return later


def decided(under_way: Debate) -> Debate:
    later = briefed(under_way)
    brief, user, words = later.outcome.briefs[0], later.setup.asker, OPTIONS["A"]
    brief.decision = Decision(approved=True, option="A", text=words, statement=words, by=(user,), at=later.now)
    brief.tasks = [
        Task(id=1, text=STEP, owner=user, due=days.day_of(later.now + days.DAY, "UTC")),
        Task(id=2, text=STEP),
    ]
    later.evidence.history.excerpts.append(Excerpt(ts="1.1", author="A tester", link="https://slack.com/", text=STEP))
    brief.tasks_for, brief.last_task, brief.review_at = words, 2, later.now + days.DAY
    return later


def thread(of: Debate) -> Thread:
    stamp = f"{of.created_at:.6f}"
    return Thread(place=Place(channel=of.channel, origin_ts=stamp), card_ts=stamp)
