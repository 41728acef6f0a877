"""Debates as lines of a list, for `list`, `search:` and Home."""

from collections.abc import Callable

from bot.services import Services
from roundtable.debate import position
from roundtable.record.wording import TURNED_OUT
from roundtable.slack.blocks import Block, mentions, section
from roundtable.slack.text import literal
from roundtable.slack.thread import Kind
from roundtable.store.decisions import Found
from roundtable.store.stored import Stored
from roundtable.text import date_of, one_line

Show = Callable[[Stored], str]

STATES = {"recommended": "waiting for a decision", "needs_person": "waiting for a decision"}


def visible_to(bot: Services, user: str) -> set[str]:
    """The channels that a person is in now. A private debate shows only where it ran, so none is a direct one."""
    return {channel for channel in bot.slack.channels_of(user) if not channel.startswith("D")}


def group(bot: Services, title: str, found: Found, show: Show) -> list[Block]:
    """A heading over its debates, or nothing if there are none."""
    lines = [show(stored) for stored in bot.engine.debates.readable(found.ids) if _has_a_card(stored)]
    cut = f" ({len(found.ids)} of {found.total:,})" if found.total > len(found.ids) else ""
    return section(f"*{title}*{cut}", *lines) if lines else []


def line(stored: Stored, here: str = "") -> str:
    """A debate and where it stands. It names the channel unless that is `here`."""
    debate, standing = stored.debate, stored.debate.outcome.standing
    objectors = position.objectors(debate, standing)
    objection = f"objection from {mentions(objectors)}" * bool(objectors)
    if not (standing and standing.decision):
        verdict = position.verdict(debate)
        state = STATES.get(debate.status, debate.status) if verdict == "undecided" else verdict
        return f"• {link(stored, here)} ({', '.join(filter(None, [state, objection]))})"
    notes = [
        date_of(standing.decision.at),
        TURNED_OUT.get(standing.turned_out, "").lower(),
        "since reopened" if position.stands_from_before(debate) else "",
        objection,
    ]
    wording = literal(one_line(standing.decision.statement, 120))
    return f"• {link(stored, here)} → {wording} ({', '.join(filter(None, notes))})"


def link(stored: Stored, here: str = "", to: Kind = "card") -> str:
    """The question, linked to the latest post of a kind in its thread or, failing that, to the card."""
    debate, thread = stored.debate, stored.thread
    assert thread
    where = "" if debate.channel == here else f" in <#{debate.channel}>"
    replies = [post.ts for post in thread.posts(to) if post.ts not in ("", thread.card_ts)]
    url = thread.link(replies[-1], thread.card_ts) if replies else thread.link(thread.card_ts)
    return f"<{url}|{literal(one_line(debate.setup.question, 100))}>{where}"


def _has_a_card(stored: Stored) -> bool:
    return bool(stored.thread and stored.thread.card_ts and not stored.debate.erased)
