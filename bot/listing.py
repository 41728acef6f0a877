"""Debates as lines of a list, for `list`, `search:` and Home."""

from collections.abc import Callable, Collection

from bot.services import Services
from roundtable.debate import position
from roundtable.record.wording import TURNED_OUT, title
from roundtable.slack.blocks import Block, mentions, section
from roundtable.slack.text import literal
from roundtable.slack.thread import Kind, permalink
from roundtable.store.decisions import Found
from roundtable.store.stored import Stored
from roundtable.text import date_of, one_line

Show = Callable[[Stored], str]

STATES = {"recommended": "waiting for a decision", "needs_person": "waiting for a decision"}


def visible_to(bot: Services, user: str) -> set[str]:
    """The channels that a person is in now. A private debate shows only where it ran, so none is a direct one."""
    return {channel for channel in bot.slack.channels_of(user) if not channel.startswith("D")}


def group(bot: Services, name: str, found: Found, show: Show) -> list[Block]:
    """A heading over its debates, or nothing if there are none."""
    lines = [show(stored) for stored in with_cards(bot, found)]
    return section(heading(name, found), *lines) if lines else []


def heading(name: str, found: Found) -> str:
    return f"*{name}*" + f" ({len(found.ids)} of {found.total:,})" * (found.total > len(found.ids))


def with_cards(bot: Services, found: Found) -> list[Stored]:
    return [stored for stored in bot.engine.debates.readable(found.ids) if _has_a_card(stored)]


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
        "its next version dismissed" if position.dismissed_by(debate) else "",
        objection,
    ]
    wording = literal(one_line(standing.decision.statement, 120))
    return f"• {link(stored, here)} → {wording} ({', '.join(filter(None, notes))})"


def link(stored: Stored, here: str = "", to: Kind = "card") -> str:
    """The title, linked to the latest post of a kind in its thread or, failing that, to the card."""
    debate, thread = stored.debate, stored.thread
    assert thread
    where = "" if debate.channel == here else f" in <#{debate.channel}>"
    replies = [post.ts for post in thread.posts(to) if post.ts not in ("", thread.card_ts) and not post.to]
    url = thread.link(replies[-1], thread.card_ts) if replies else thread.link(thread.card_ts)
    return f"<{url}|{literal(title(debate))}>{where}"


def link_for(user: str, channels: Collection[str], stored: Stored, to: Kind) -> str:
    """As `link`. Someone outside the channel is led to what was sent to them, and is not told where it is from."""
    if stored.debate.channel in channels:
        return link(stored, to=to)
    assert stored.thread
    sent = [post for post in stored.thread.posts("copy", "owners") if post.to == user and post.ts]
    wanted = [post for post in sent if post.kind == ("copy" if to == "brief" else "owners")] or sent
    name = literal(title(stored.debate))
    return f"<{permalink(stored.thread.place.site, wanted[-1].channel, wanted[-1].ts)}|{name}>" if wanted else name


def _has_a_card(stored: Stored) -> bool:
    return bool(stored.thread and stored.thread.card_ts and not stored.debate.erased)
