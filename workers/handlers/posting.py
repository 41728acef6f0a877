"""The jobs that talk to Slack."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from roundtable.debate.brief import Brief
from roundtable.debate.commands import BUTTON, Actor, Hear
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.results import Done, Result
from roundtable.engine.step import Event
from roundtable.slack import direct, erasing, presenter, sender, views
from roundtable.slack.client import translated
from roundtable.slack.incoming import from_a_person, reaction_command, reply_of
from roundtable.slack.thread import Deleted, Edit, React, Reread, Retire, Send, Sent
from roundtable.store import keys
from workers.services import Job

POSTS_PER_EDIT = 2  # a message is edited at most this much less often than a channel is posted to


def send(job: Job, effect: Send) -> Result:
    """Slack has no idempotency key, so a post that may have been sent is looked for before it is sent again."""
    debates, debate, post = job.engine.debates, job.debate, effect.post
    if post.kind == "offer_setup" and not _may_offer_setup(job, post.user):
        return Sent(effect.id, "", "", "")
    if not post.user:
        _pace(job, post.to or debate.channel, posts=1)
    claimed, latest, again = job.engine.claim(job.lease, sending=post.id)
    if again and not post.user and post.kind != "export" and not debate.closed:
        if found := sender.find(job.slack, debate, job.thread, post):
            return Sent(effect.id, *found)
        claimed, latest, _ = job.engine.claim(job.lease)  # looking took a while
    if latest and not claimed:
        raise CancelledError
    if not (latest and latest.thread and presenter.may_send(latest.debate, latest.thread, post)):
        debates.not_sent(debate.id, post.id)
        return Done(effect.id)
    try:
        return Sent(effect.id, *sender.send(job.slack, latest.debate, latest.thread, post))
    except EffectError as error:
        if error.wait:  # a 429, which is certain not to have posted
            debates.not_sent(debate.id, post.id)
        raise


def _may_offer_setup(job: Job, user: str) -> bool:
    return job.slack.person(user).member and job.engine.teams.claim_offer(job.debate.channel, job.debate.id)


def edit(job: Job, effect: Edit) -> Result:
    """An edit shows the state as it is when the edit is sent, so waiting merges several into one."""
    post = next((post for post in job.thread.posted if post.id == effect.post), None)
    if post is None or (not effect.waits and views.of(job.debate, job.thread, post).digest() == post.shown):
        return Done(effect.id)
    if job.debate.live:
        _pace(job, job.debate.id, posts=POSTS_PER_EDIT)
    return Sent(effect.id, *sender.edit(job.slack, job.debate, job.thread, post))


def react(job: Job, effect: React) -> Result:
    channel, _, ts = effect.ts.rpartition("/")
    sender.react(job.slack, channel or job.debate.channel, ts, effect.emoji)
    return Done(effect.id)


def retire(job: Job, effect: Retire) -> Result:
    """A post that Slack will not let go of holds up none of the others. The card is blanked, to say what happened."""
    debate, card = job.debate, (job.debate.channel, job.thread.card_ts)
    if any(job.engine.agenda.is_leased(debate.id, earlier) for earlier in effect.after):
        raise EffectError("busy", "A post is on its way.", wait=0.2)
    refusals: list[EffectError] = []
    places = [card, *effect.elsewhere]
    for user in effect.people:
        with _noting(refusals):
            places += erasing.places_in_direct_messages(job.slack, debate.id, user)
    for channel, root in dict.fromkeys(places):
        with _noting(refusals):
            for post in erasing.posts_of(job.slack, debate.id, channel, root, its_own=(channel, root) == card):
                remove = erasing.blank if (channel, post["ts"]) == card else erasing.delete
                with _noting(refusals):
                    (remove if effect.by else erasing.retire)(job.slack, channel, post)
    for file in job.engine.debates.exports(debate.id) if effect.by else ():
        with _noting(refusals):
            erasing.delete_file(job.slack, file)
    if refusals:
        raise refusals[0]
    return Done(effect.id)


@contextmanager
def _noting(refusals: list[EffectError]) -> Iterator[None]:
    try:
        yield
    except EffectError as error:
        if error.cause == "busy":
            raise
        if error.cause != "gone":
            refusals.append(error)


def reread(job: Job, effect: Reread) -> Result:
    for event in _missed(job):
        job.engine.apply(job.debate.id, event)
    return Done(effect.id)


def _missed(job: Job) -> Iterator[Event]:
    debate, card_ts = job.debate, job.thread.card_ts
    messages = {message["ts"]: message for message in job.slack.thread(debate.channel, card_ts)}
    if messages.get(card_ts, {}).get("subtype") == "tombstone":
        yield Deleted(card_ts)
        return
    for ts, message in messages.items():
        handled = debate.inbox.handled.get(ts)
        if from_a_person(message) and (not handled or handled.edited < float(message.get("edited", {}).get("ts", 0))):
            yield Hear(reply_of(job.slack, message))
    heard = [
        *(point.reply for point in debate.transcript.points),
        *(waiting.reply.id for waiting in debate.inbox.waiting),
    ]
    yield from (Deleted(ts) for ts in heard if ts.replace(".", "").isdecimal() and ts not in messages)
    for post in job.thread.posts("invitation"):
        if post.channel and debate.now < debate.team.invitations[post.ref - 1].until + direct.LATE_SECONDS:
            yield from direct.missed(job.slack, debate, post.channel, post.ts)
    for brief in debate.outcome.briefs:
        if message := messages.get(job.thread.ts_of("brief", brief.version), {}):
            yield from _missed_reactions(job, brief, message)


def _missed_reactions(job: Job, brief: Brief, message: dict[str, Any]) -> Iterator[Event]:
    known = {(mark.user, mark.gesture) for mark in brief.marks if mark.active and mark.gesture != BUTTON}
    if not (known or message.get("reactions")):
        return
    now = time.time()
    with translated():
        found = job.slack.web.reactions_get(channel=job.debate.channel, timestamp=message["ts"], full=True)["message"]
    actual = {(user, reaction["name"]) for reaction in found.get("reactions", []) for user in reaction["users"]}
    for user, emoji in sorted(known ^ actual):
        person = job.slack.person(user)
        command = reaction_command(Actor(user, now, person.member), brief.version, emoji, added=(user, emoji) in actual)
        if command and not person.bot:
            yield command


def _pace(job: Job, name: str, posts: int) -> None:
    """Take a turn that all workers share, or come back when it is free."""
    redis, milliseconds = job.engine.redis, round(job.services.settings.config.workers.post_seconds * posts * 1000)
    if milliseconds and not redis.set(keys.pace(name), 1, nx=True, px=milliseconds):
        raise EffectError("busy", "Slack is being paced.", wait=max(redis.pttl(keys.pace(name)), 1) / 1000)
