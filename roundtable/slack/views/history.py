"""What a debate used of its channel's earlier messages: a line on the card, and the form that takes some out."""

from roundtable.debate.history import CITED, Excerpt
from roundtable.debate.state import Debate
from roundtable.record import language
from roundtable.slack.blocks import Block, button, context, field, modal, plain, section
from roundtable.slack.text import escape
from roundtable.slack.views.prose import short
from roundtable.text import date_of, one_line

MOST_CITED = 5  # on the card


def line(debate: Debate) -> str:
    _, history = language.of(debate), debate.evidence.history
    unread = ":warning: " + _("Earlier messages were not read. Paste any that matter in the thread.")
    if history.missed and not debate.setup.private:
        return f"{unread} " + _("An admin can turn that on with `history_days`.")
    if not ((reach := history.reach) and reach.back_to):
        return unread * bool(reach or history.missed)
    used = _messages(debate)
    cited = {claim.link for turn in debate.transcript.spoken for claim in turn.claims}
    cited |= {claim.link for brief in debate.outcome.briefs for claim in brief.summary.claims}
    links = ", ".join([_link(each) for each in used if each.link in cited][-MOST_CITED:])
    parts = [
        _("Searched this channel back to {day}", day=_.day(date_of(reach.back_to))),
        _("threads not opened: {count}", count=reach.threads_unread) * bool(reach.threads_unread),
        _("files not read: {count}", count=reach.files_unread) * bool(reach.files_unread),
        _("messages used: {count}", count=len(used)),
        _("cited: {links}", links=links) * bool(links),
    ]
    return " · ".join(filter(None, parts))


def offers(debate: Debate) -> list[Block]:
    _ = language.of(debate)
    return [button(_("Messages used…"), "write_take_out")] * bool(debate.evidence.history.used)


def form(debate: Debate, version: int) -> Block:
    _, used = language.of(debate), _messages(debate)
    if not used:  # the card had yet to lose its button
        return modal(_("Messages used…"), context(_("messages used: {count}", count=0)))
    options = [{"text": plain(f"{n}. {one_line(e.text, 75)}"), "value": e.ts} for n, e in enumerate(used, 1)]
    blocks = [
        field("messages", _("Take out"), {"type": "multi_static_select", "options": options}, optional=False),
        *section(*(f"{n}. {_link(each)}: {short(each.text, 160)}" for n, each in enumerate(used, 1))),
    ]
    return modal(_("Messages used…"), blocks, submit=plain(_("Take out")))


def _messages(debate: Debate) -> list[Excerpt]:
    """One excerpt for each message, the oldest first."""
    ordered = sorted(debate.evidence.history.used, key=lambda each: (each.ts, not each.place))
    return list({each.ts: each for each in ordered}.values())


def _link(excerpt: Excerpt) -> str:
    return f"<{escape(excerpt.link)}|{short(excerpt.address.removeprefix(CITED), 80)}>"
