"""The Home tab: what waits for a person, and then what they may want to look back on. It is drawn at each visit."""

import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from math import inf
from operator import itemgetter
from typing import Any

from slack_bolt import Ack

from bot import forms, usage
from bot.listing import Show, group, heading, line, link, link_for, visible_to, with_cards
from bot.services import Services
from roundtable.debate import days, position, team
from roundtable.debate.commands import Actor, Dismiss
from roundtable.debate.people import Task
from roundtable.slack.blocks import Block, button, context, plain, section
from roundtable.slack.client import translated
from roundtable.slack.text import literal
from roundtable.slack.thread import Kind, Place
from roundtable.slack.views.prose import local_time
from roundtable.store import entries
from roundtable.store.decisions import Found
from roundtable.store.stored import Stored
from roundtable.text import one_line

Link = Callable[[Stored, Kind], str]

BLOCK = "home"  # begins the id of every block here that has controls
WAITING, STEPS, PAST = 10, 15, 5  # how many of each kind are shown
MOST_PASSED_OVER = 30
HOW_TO_START = (
    "Give Roundtable a decision. A panel of AI personas debates it, asks your colleagues what they know, and writes "
    "a brief for you to approve.",
    "Press *Ask a question*, or type `/roundtable Should we offer unlimited PTO?` in a channel.",
)
FOOTNOTE = (
    "From the channels that you are in, and the briefs that were sent to you. Find more with "
    "`/roundtable search:words`. To ask in private, or to `list` what you asked there, use the Messages tab."
)


def opened(bot: Services, event: dict[str, Any]) -> None:
    if event.get("tab") == "home":
        _publish(bot, event["user"], visible_to(bot, event["user"]))


def pressed(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    element, user = body["actions"][0], body["user"]["id"]
    action, _, value = element["action_id"].partition(":")
    if action == "dismiss":
        _dismiss(bot, bot.actor(user, float(element["action_ts"])), *value.partition(":")[::2])
    else:
        forms.open_form(bot, body["trigger_id"], Place(channel=""))
    ack()


def _dismiss(bot: Services, by: Actor, debate_id: str, version: str) -> None:
    """Home may have been open for a while. If the brief has moved on since, it is only drawn again."""
    debate, channels = bot.engine.debates.get(debate_id), visible_to(bot, by.user)
    latest = debate.outcome.briefs[-1] if debate and debate.outcome.briefs else None
    if debate and latest and version == str(latest.version) and (debate.channel in channels or latest.sent_to(by.user)):
        bot.apply(debate_id, Dismiss(replace(by, in_private=True), latest.version))
    _publish(bot, by.user, channels)


def _publish(bot: Services, user: str, channels: Collection[str]) -> None:
    view = {"type": "home", "blocks": page(bot, user, channels, admin=bot.slack.person(user).admin)}
    with translated():
        bot.slack.web.views_publish(user_id=user, view=view)


def page(bot: Services, user: str, channels: Collection[str], *, admin: bool) -> list[Block]:
    index, linked = bot.engine.decisions, partial(link_for, user, channels)

    def find(name: str, most: int, due_by: float | None = None) -> Found:
        return index.shelf([*channels, user], name.format(user), most, due_by=due_by)

    def shelf(title: str, name: str, most: int, show: Show = line, due_by: float | None = None) -> list[Block]:
        return group(bot, title, find(name, most, due_by), show)

    own = find(entries.TO_DO, STEPS, inf)
    # A debate may be near the front only for a step of this person's, so that many more are read.
    everyones = find(entries.STEPS, STEPS + min(own.total, MOST_PASSED_OVER), inf)
    waiting = [
        *_decisions(bot, find(entries.TO_DECIDE, WAITING), linked),
        *shelf("Questions to answer", entries.TO_ANSWER, WAITING, partial(_question, user), due_by=inf),
        *_steps(bot, "Your steps", own, user, linked, theirs=True),
        *shelf("Reviews due", entries.TO_REVIEW, WAITING, _review, due_by=time.time()),
    ]
    others = _steps(bot, "Other people's steps", everyones, user, linked, theirs=False)
    past = [
        *shelf("Your debates", entries.ASKED_BY, WAITING),
        *shelf("Recent decisions", entries.STANDING, PAST),
        *shelf("How they turned out", entries.REVIEWED, PAST),
    ]
    if waiting or past:
        debates = [
            *_part("Waiting for you", waiting or section("Nothing.")),
            *_part("Open in your channels", others),
            *_part("Debates and decisions", past),
        ]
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


def _decisions(bot: Services, found: Found, linked: Link) -> list[Block]:
    rows = []
    for stored in with_cards(bot, found):
        dismiss = button("Dismiss", "dismiss", f"{stored.id}:{len(stored.debate.outcome.briefs)}")
        (row,) = section(f"• {linked(stored, 'brief')}")
        rows.append(row | {"block_id": f"{BLOCK}:{stored.id}", "accessory": dismiss})
    return section(heading("Decisions to make", found)) + rows if rows else []


def _steps(bot: Services, title: str, found: Found, user: str, linked: Link, *, theirs: bool) -> list[Block]:
    """A person's own steps, or everyone else's, the most urgent first whichever decision they belong to."""
    steps = []
    for stored in with_cards(bot, found):
        if brief := stored.debate.outcome.standing:
            for task in entries.open_steps(stored.debate):
                if ((holder := position.holder(brief, task)) == user) == theirs:
                    about = [_due(task), "" if theirs else f"<@{holder}>", linked(stored, "checklist")]
                    text = " · ".join(filter(None, [literal(one_line(task.text, 150)), *about]))
                    steps.append((entries.due_at(task), f"• {text}"))
    cut = " (the most urgent)" if len(steps) > STEPS or found.total > len(found.ids) else ""
    lines = [text for _, text in sorted(steps, key=itemgetter(0))[:STEPS]]
    return section(f"*{title}*{cut}", *lines) if lines else []


def _due(task: Task) -> str:
    late = task.due < days.day_of(time.time(), task.zone)
    return task.due and (f"*overdue since {task.due}*" if late else f"by {task.due}")


def _review(stored: Stored) -> str:
    return f"• {link(stored, to='reminder')}"
