"""The Home tab: what waits for a person, and then what they may want to look back on. It is drawn at each visit."""

import time
from collections.abc import Collection
from functools import partial
from math import inf
from typing import Any

from slack_bolt import Ack

from bot import forms, usage
from bot.listing import Show, group, line, link, visible_to
from bot.services import Services
from roundtable.debate import days, team
from roundtable.debate.people import Task
from roundtable.slack.blocks import Block, button, context, plain, section
from roundtable.slack.client import translated
from roundtable.slack.text import literal
from roundtable.slack.thread import Place
from roundtable.slack.views.prose import local_time
from roundtable.store import entries
from roundtable.store.stored import Stored
from roundtable.text import one_line

BLOCK = "home"  # begins the id of every block here that has controls
WAITING, PAST = 10, 5  # how many of each kind are shown
HOW_TO_START = (
    "Give Roundtable a decision. A panel of AI personas debates it, asks your colleagues what they know, and writes "
    "a brief for you to approve.",
    "Press *Ask a question*, or type `/roundtable Should we offer unlimited PTO?` in a channel.",
)
FOOTNOTE = (
    "From the channels that you are in. Find more with `/roundtable search:words`. "
    "To ask in private, or to `list` what you asked there, use the Messages tab."
)


def opened(bot: Services, event: dict[str, Any]) -> None:
    if event.get("tab") != "home":
        return
    user = event["user"]
    view = {"type": "home", "blocks": page(bot, user, visible_to(bot, user), admin=bot.slack.person(user).admin)}
    with translated():
        bot.slack.web.views_publish(user_id=user, view=view)


def pressed(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    forms.open_form(bot, body["trigger_id"], Place(channel=""))
    ack()


def page(bot: Services, user: str, channels: Collection[str], *, admin: bool) -> list[Block]:
    index = bot.engine.decisions

    def shelf(title: str, name: str, most: int, show: Show = line, due_by: float | None = None) -> list[Block]:
        return group(bot, title, index.shelf(channels, name.format(user), most, due_by=due_by), show)

    waiting = [
        *shelf("Decisions to make", entries.TO_DECIDE, WAITING, lambda stored: f"• {link(stored, to='brief')}"),
        *shelf("Questions to answer", entries.TO_ANSWER, WAITING, partial(_question, user), due_by=inf),
        *shelf("Your steps", entries.TO_DO, WAITING, partial(_steps, user), due_by=inf),
        *shelf("Reviews due", entries.TO_REVIEW, WAITING, _review, due_by=time.time()),
    ]
    past = [
        *shelf("Your debates", entries.ASKED_BY, WAITING),
        *shelf("Recent decisions", entries.STANDING, PAST),
        *shelf("How they turned out", entries.REVIEWED, PAST),
    ]
    if waiting or past:
        debates = [*_part("Waiting for you", waiting or section("Nothing.")), *_part("Debates and decisions", past)]
    else:
        debates = section(*HOW_TO_START)
    return [
        {"type": "actions", "block_id": BLOCK, "elements": [button("Ask a question", "ask", style="primary")]},
        *debates,
        *_part("Spend", usage.against_caps(bot) if admin else []),
        *context(FOOTNOTE),
    ]


def _part(title: str, blocks: list[Block]) -> list[Block]:
    return [{"type": "header", "text": plain(title)}, *blocks] if blocks else []


def _question(user: str, stored: Stored) -> str:
    invitation = team.invitation_of(stored.debate, user)
    assert invitation
    until = local_time(invitation.until, days.day_of(invitation.until, invitation.reached.zone))
    return f"• {link(stored)}: <@{invitation.by}> waits until {until}. Answer in the Messages tab."


def _steps(user: str, stored: Stored) -> str:
    def due(task: Task) -> str:
        late = task.due < days.day_of(time.time(), task.zone)
        return task.due and f" ({'overdue since' if late else 'by'} {task.due})"

    own = [task for task in entries.open_steps(stored.debate) if task.owner == user]
    lines = [f"    ◦ {literal(one_line(task.text, 150))}{due(task)}" for task in own]
    return "\n".join([f"• {link(stored, to='checklist')}", *lines])


def _review(stored: Stored) -> str:
    return f"• {link(stored, to='reminder')}"
