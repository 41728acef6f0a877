"""Debates as lines of a list, for `list`, `search:` and Home."""

from collections.abc import Callable

from bot.services import Services
from roundtable.record.wording import TURNED_OUT
from roundtable.slack.blocks import Block, section
from roundtable.slack.text import literal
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
    debate, standing = stored.debate, stored.debate.standing
    if not (standing and standing.decision):
        return f"• {link(stored, here)} ({STATES.get(debate.status, debate.status)})"
    notes = [
        date_of(standing.decision.at),
        TURNED_OUT.get(standing.turned_out, "").lower(),
        "" if debate.status == "approved" else "since reopened",
    ]
    return (
        f"• {link(stored, here)} → {literal(one_line(standing.decision.text, 120))} ({', '.join(filter(None, notes))})"
    )


def link(stored: Stored, here: str = "") -> str:
    debate, thread = stored.debate, stored.thread
    assert thread
    where = "" if debate.channel == here else f" in <#{debate.channel}>"
    return f"<{thread.link(thread.card_ts)}|{literal(one_line(debate.setup.question, 100))}>{where}"


def _has_a_card(stored: Stored) -> bool:
    return bool(stored.thread and stored.thread.card_ts and not stored.debate.erased)
