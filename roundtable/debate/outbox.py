"""What Slack is shown: posts leave one at a time and in order, and edits are coalesced."""

from roundtable.debate import drafting
from roundtable.debate.effects import Erase, Message, Post, Read, Refresh, Reread, Triage
from roundtable.debate.state import Debate


def may_post(debate: Debate, message: Message) -> bool:
    """Asked again by the worker at the last moment, so that only a post already on the wire can follow a stop."""
    if message not in debate.outbox:
        return False
    if message.kind not in ("turn", "room_question", "brief"):
        return not _outdated(debate, message)
    heard_everything = not debate.effects(Triage) and not debate.effects(Read)
    return debate.status == "running" and heard_everything and not _outdated(debate, message)


def tidy(debate: Debate) -> None:
    """Drop the posts that events have overtaken, unless a worker has one in hand."""
    in_hand = [post.message for post in debate.effects(Post)]
    debate.outbox = [message for message in debate.outbox if message in in_hand or not _outdated(debate, message)]


def flush(debate: Debate) -> None:
    if not debate.effects(Post):
        if message := next((message for message in debate.outbox if may_post(debate, message)), None):
            debate.start(Post(message=message))
        elif debate.forgotten and not debate.effects(Erase):
            debate.start(Erase())
    if debate.card_ts and not debate.thread_gone:
        for version in [version for version in debate.stale if not debate.effects(Refresh, version=version)]:
            debate.stale.remove(version)
            debate.start(Refresh(version=version))


def posted(debate: Debate, message: Message, ts: str) -> None:
    debate.outbox = [waiting for waiting in debate.outbox if waiting != message]
    if message.kind == "card" and debate.place:
        debate.card_ts = ts
        debate.place = debate.place.model_copy(update={"response_url": ""})
        if debate.place.origin_ts:
            debate.send("origin_link")
    elif message.kind == "brief":
        drafting.publish(debate, ts)
    elif message.kind == "announcement" and not debate.forgotten:
        debate.briefs[message.index - 1].announced = message.text
        announce(debate)  # the decision may have changed while this was on the wire
    if message.kind in ("card", "brief"):
        reread(debate)  # until now, the bot could not tell that replies and reactions to it were ours


def announce(debate: Debate) -> None:
    """Tell the channel of the standing decision, unless it has been told or is about to be."""
    queued = any(message.kind == "announcement" and not _outdated(debate, message) for message in debate.outbox)
    if not queued and (brief := debate.standing) and brief.decision and brief.decision.text != brief.announced:
        debate.send("announcement", index=brief.version, text=brief.decision.text)


def reread(debate: Debate) -> None:
    if debate.card_ts and not debate.thread_gone:
        debate.cancel(Reread)
        debate.start(Reread())


def faces(debate: Debate) -> list[object]:
    """What the card and each brief show that is worth an edit. Spend alone is not, while the debate runs."""
    cost = None if debate.live else debate.cost_usd
    card = (
        debate.status,
        debate.queued,
        debate.shown_stage,
        debate.round,
        debate.brake,
        debate.wrapped_by,
        len(debate.readings),
    )
    return [
        (*card, cost, debate.decision, debate.standing_decision, [(b.review_at, b.turned_out) for b in debate.briefs]),
        *(
            (tuple(brief.marks), brief.review_at, brief.turned_out, debate.stage == "done" and debate.revision)
            if brief is debate.briefs[-1]
            else ("superseded", brief.decision, brief.turned_out)
            for brief in debate.briefs
        ),
    ]


def mark_stale(debate: Debate, before: list[object]) -> None:
    after = faces(debate)
    if len(after) > len(before) and debate.briefs[-1].heard != debate.revision:
        before = [*before, None]  # a point may have come in while the brief was on the wire
    changed = {version for version, (old, new) in enumerate(zip(before, after, strict=False)) if old != new}
    if debate.card_ts or debate.effects(Post):
        debate.stale = sorted({*debate.stale, *changed})


def _outdated(debate: Debate, message: Message) -> bool:
    match message.kind:
        case "stopped" | "failed":
            return debate.status != message.kind
        case "room_question":
            return debate.stage != "asking"
        case "brief":
            return drafting.needs_rewrite(debate)
        case "announcement" if debate.standing_decision and debate.standing_decision.text != message.text:
            return True
        case "announcement" | "reminder":
            return not (debate.standing and debate.standing.version == message.index)
    return False
