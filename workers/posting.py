"""The jobs that talk to Slack."""

import time
from collections.abc import Iterator
from typing import Any

from roundtable.debate import outbox
from roundtable.debate.approval import BUTTON
from roundtable.debate.brief import Brief
from roundtable.debate.effects import Post, React, Refresh, Reread
from roundtable.debate.events import Deleted, Done, Event, Posted, Reacted, Result
from roundtable.errors import CancelledError, EffectError
from roundtable.slack import sender
from roundtable.slack.client import translated
from roundtable.slack.incoming import from_a_person, reply_of
from roundtable.store import keys
from workers.services import Job

POSTS_PER_EDIT = 2  # a message is edited at most this much less often than a channel is posted to


def post(job: Job, effect: Post) -> Result:
    """Slack has no idempotency key, so a message that may have been sent is looked for before it is sent again."""
    debates, debate, message = job.engine.debates, job.debate, effect.message
    findable = not message.user and message.kind != "export" and not debate.thread_gone
    if findable and debates.may_have_sent(debate.id, message.id) and (ts := sender.find(job.slack, debate, message)):
        return Posted(effect.id, ts)
    if not message.user:
        _pace(job, sender.place_of(debate).channel, posts=1)
    if not job.engine.agenda.claim(job.lease):
        raise CancelledError
    debates.sending(debate.id, message.id)
    latest = debates.get(debate.id)
    if not (latest and outbox.may_post(latest, message)):
        debates.not_sent(debate.id, message.id)
        return Done(effect.id)
    try:
        return Posted(effect.id, sender.post(job.slack, latest, message))
    except EffectError as error:
        if error.wait:  # a 429, which is certain not to have posted
            debates.not_sent(debate.id, message.id)
        raise


def refresh(job: Job, effect: Refresh) -> Result:
    """An edit shows the state as it is when the edit is sent, so waiting merges several into one."""
    if job.debate.live:
        _pace(job, job.debate.id, posts=POSTS_PER_EDIT)
    sender.refresh(job.slack, job.debate, effect.version)
    return Done(effect.id)


def react(job: Job, effect: React) -> Result:
    sender.react(job.slack, job.debate, effect.ts, effect.emoji)
    return Done(effect.id)


def reread(job: Job, effect: Reread) -> Result:
    for event in _missed(job):
        job.engine.apply(job.debate.id, event)
    return Done(effect.id)


def _missed(job: Job) -> Iterator[Event]:
    debate = job.debate
    thread = {message["ts"]: message for message in job.slack.thread(sender.place_of(debate).channel, debate.card_ts)}
    if thread.get(debate.card_ts, {}).get("subtype") == "tombstone":
        yield Deleted(debate.card_ts)
        return
    for ts, message in thread.items():
        seen = debate.replies.get(ts)
        if from_a_person(message) and (not seen or seen.edited != message.get("edited", {}).get("ts", "")):
            yield reply_of(job.slack, message)
    yield from (Deleted(point.ts) for point in debate.points if point.ts not in thread)
    if debate.briefs and (message := thread.get(debate.briefs[-1].ts, {})):
        yield from _missed_reactions(job, debate.briefs[-1], message)


def _missed_reactions(job: Job, brief: Brief, message: dict[str, Any]) -> Iterator[Reacted]:
    known = {(mark.user, mark.key) for mark in brief.marks if mark.standing and mark.key != BUTTON}
    if not (known or message.get("reactions")):
        return
    now, channel = time.time(), sender.place_of(job.debate).channel
    with translated():
        found = job.slack.web.reactions_get(channel=channel, timestamp=brief.ts, full=True)["message"]
    actual = {(user, reaction["name"]) for reaction in found.get("reactions", []) for user in reaction["users"]}
    for user, emoji in sorted(known ^ actual):
        if not (person := job.slack.person(user)).bot:
            yield Reacted(brief.ts, user, emoji, added=(user, emoji) in actual, at=now, member=person.member)


def _pace(job: Job, name: str, posts: int) -> None:
    """Take a turn that all workers share, or come back when it is free."""
    redis, milliseconds = job.engine.redis, round(job.services.settings.config.workers.post_seconds * posts * 1000)
    if milliseconds and not redis.set(keys.pace(name), 1, nx=True, px=milliseconds):
        raise EffectError("busy", "Slack is being paced.", wait=max(redis.pttl(keys.pace(name)), 1) / 1000)
