"""Keeps a debate's thread true, with no I/O.

Facts become posts, which leave one at a time and in order. A post is edited whenever its view differs from what Slack
was last sent, so nothing has to remember which change shows where.
"""

from roundtable.debate import commands, facts, position, rules, sharing
from roundtable.debate.results import Failed, Result
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Intent
from roundtable.record import wording
from roundtable.slack import views
from roundtable.slack.thread import (
    FORM,
    IN_ORIGIN,
    KEPT_TRUE,
    CardOverwritten,
    Deleted,
    Edit,
    Kind,
    Post,
    React,
    Reconnected,
    Reread,
    Retire,
    Send,
    Sent,
    SlackEffect,
    SlackEvent,
    Thread,
)
from roundtable.slack.views import card, whispers

RECEIPTS: dict[Intent, str] = {
    "steer": "eyes",
    "stop": "octagonal_sign",
    "pause": "double_vertical_bar",
    "resume": "arrow_forward",
    "wrap_up": "checkered_flag",
    "wait": "hourglass_flowing_sand",
    "nobody_knows": "ok_hand",
    "invite": "envelope",
    "retract": "ok_hand",
}
# These are posted only while the debate runs. It waits until they can be read, and fails if they cannot be sent.
PANELS_WORDS = ("turn", "question")
CARD_DELETED = "The card was deleted."
BARRED: tuple[Kind, int, str] = ("whisper", 0, "barred")
LONGEST_WAIT = 3600  # between two tries of a place that refuses us


def receive(debate: Debate, thread: Thread, event: rules.Event | SlackEvent, now: float) -> rules.Event:
    """Take Slack's part of an event, and return what the rules need to hear of it."""
    match event:
        case Result() if event.effect in thread.work.pending:
            return _conclude(debate, thread, thread.work.pending.pop(event.effect), event, now)
        case Deleted():
            return _deleted(thread, event.ts)
        case CardOverwritten():
            for post in thread.posts("card"):
                post.shown = ""
                thread.work.cancel(Edit, post=post.id)
        case commands.Expire() if any(post.kind == "expiring" for post in thread.outbox):
            pass  # the decider has yet to be told
        case Reconnected():
            _try_again(thread, now)
            _reread(debate, thread)
        case _:
            if isinstance(event, commands.ByPerson):
                _try_again(thread, now)
            return event
    return commands.Tick()


def follow(debate: Debate, thread: Thread, told: list[facts.Fact]) -> None:
    for fact in told:
        _follow(debate, thread, fact)
    _announce(debate, thread)
    _offer_owners(
        debate, thread, just_made=any(isinstance(fact, facts.DecisionMade) and fact.approved for fact in told)
    )
    in_hand = {send.post.id for send in thread.work.of(Send)}
    for moot in [post for post in thread.outbox if post.id not in in_hand and not _wanted(debate, thread, post)]:
        _drop(thread, moot.id)
        thread.told.discard((moot.kind, moot.ref, moot.text))
    if not in_hand and (post := next((post for post in thread.outbox if may_send(debate, thread, post)), None)):
        thread.work.start(Send(post=post))
    for post in thread.posted:
        if not thread.work.of(Edit, post=post.id) and views.of(debate, thread, post).digest() != post.shown:
            thread.work.start(Edit(post=post.id))


def caught_up(thread: Thread) -> bool:
    return bool(thread.card_ts) and not any(post.kind in PANELS_WORDS for post in thread.outbox)


def may_send(debate: Debate, thread: Thread, post: Post) -> bool:
    """Asked again by the worker at the last moment, so that only a turn already on the wire can follow a stop."""
    if all(waiting.id != post.id for waiting in thread.outbox) or not _wanted(debate, thread, post):
        return False
    if post.kind in PANELS_WORDS:
        return debate.finished or (debate.live and not debate.listening)
    if post.kind == "invitation":
        return not debate.run.brake
    return bool(post.user or thread.card_ts) or post.kind == "card"


def _follow(debate: Debate, thread: Thread, fact: facts.Fact) -> None:
    """Queue the new posts that a fact calls for. Most facts need no case, since `follow` redraws what is posted."""
    place = thread.place
    match fact:
        case facts.Entered() if place.mention_ts:
            _receipt(thread, place.mention_ts, "steer")
        case facts.Admitted() if not thread.card_ts and not thread.posts("card"):
            thread.queue("card")
        case facts.TurnTaken() if fact.turn.spoken:
            thread.queue("turn", fact.turn.id)
        case facts.TeamAsked():
            thread.queue("question", fact.asking)
        case facts.NotConvened():
            thread.queue("unconvened")
        case facts.NothingReadable():
            thread.queue("unreadable")
        case facts.Invited() if fact.left_out:
            together = {debate.team.invitations[post.ref - 1].at for post in thread.posts("left_out")}
            if debate.team.invitations[fact.invitation - 1].at not in together:
                thread.queue("left_out", fact.invitation)
        case facts.Invited():
            thread.queue("invitation", fact.invitation, to=fact.user)
        case facts.NudgeDue():
            thread.queue("nudge", fact.invitation, to=debate.team.invitations[fact.invitation - 1].user)
        case facts.AnswerSealed():
            _receipt(thread, fact.reply, "steer")
        case facts.PointMade(point) if point.via == "thread":
            _receipt(thread, point.reply, "steer")
        case facts.PointMade(point):
            thread.queue("point", point.number)
        case facts.DeadlineNear():
            thread.queue("deadline", fact.version)
            brief = debate.outcome.briefs[fact.version - 1]
            for decider in filter(brief.sent_to, brief.outside):
                thread.queue("deadline", fact.version, to=decider)
        case facts.Shared():
            thread.queue("copy", fact.version, item=fact.share, to=fact.user)
        case facts.DecidersOutside():
            thread.queue("outside", fact.version)
        case facts.TaskAssigned() if fact.owner != fact.by:
            _about_task(debate, thread, "assigned", fact.task)
        case facts.TaskDue():
            _about_task(debate, thread, "overdue" if fact.overdue else "due", fact.task)
        case facts.TaskReported(state="declined"):
            _about_task(debate, thread, "declined", fact.task)
        case facts.ReplyHeard():
            _receipt(thread, fact.reply, fact.intent)
        case facts.Braked() if thread.posts("card"):
            thread.queue("failed" if debate.status == "failed" else "stopped")
        case facts.Braked() if not thread.card_ts:
            thread.queue("refusal", text=wording.reason(debate), user=debate.setup.asker)
        case facts.Briefed():
            thread.queue("brief", fact.version)
            if fact.version == 1:
                thread.queue("origin_outcome")
            if fact.version == 1 and debate.setup.offers_setup:
                thread.queue("offer_setup", user=debate.setup.asker)
        case facts.NotReopened():
            thread.queue("notice", text=f"Not reopened. {fact.reason}")
        case facts.FollowUpAnswered():
            thread.queue("follow_up", fact.number)
        case facts.ReviewDue():
            thread.queue("reminder", fact.version)
        case facts.Requested(what="forget"):
            thread.queue("confirm_forget", user=fact.user)
        case facts.Requested(what="why"):
            thread.queue("why")
        case facts.Requested(what="export" | "word"):
            thread.queue("export", text=fact.what)
        case facts.Refused(in_private=True):
            thread.queue("whisper", text=whispers.text(debate, fact.why, fact.detail), to=fact.user)
        case facts.Refused(why="give_a_reason"):
            thread.queue("give_a_reason", user=fact.user)
        case facts.Refused():
            thread.queue("whisper", text=whispers.text(debate, fact.why, fact.detail), user=fact.user)
        case facts.ErasureNear():
            unreached = sharing.unreached(debate, len(debate.outcome.briefs))
            for user in dict.fromkeys(
                debate.setup.asker if each in unreached else each for each in debate.setup.deciders
            ):
                thread.queue("expiring", int(debate.outcome.warned_at), to=user)
        case facts.Erased():
            elsewhere = [(post.channel, post.ts) for post in thread.posted if post.channel]
            elsewhere += [(place.channel, place.origin_ts)] if place.origin_ts else []
            people = tuple(send.post.to for send in thread.work.of(Send) if send.post.to)
            retire = Retire(by=fact.user, elsewhere=tuple(elsewhere), people=people, after=tuple(thread.work.pending))
            thread.outbox, thread.posted, thread.told = [], [], set()
            thread.work.pending.clear()
            thread.place = place.model_copy(update={"response_url": ""})
            if thread.card_ts:
                thread.work.start(retire)


def _receipt(thread: Thread, reply: str, intent: Intent) -> None:
    if not reply.startswith(FORM):
        thread.work.start(React(ts=reply, emoji=RECEIPTS[intent]))


def _about_task(debate: Debate, thread: Thread, kind: Kind, task_id: int) -> None:
    if (brief := debate.outcome.standing) and brief.decision:
        task = next(task for task in brief.tasks if task.id == task_id)
        to = position.holder(brief, task) if kind in ("assigned", "due") else position.decider(brief)
        due = task.due if kind in ("due", "overdue") else ""
        thread.queue(
            kind,
            brief.version,
            item=task_id,
            text=brief.decision.text,
            owner=task.owner,
            due=due,
            edition=task.edition,
            to=to,
        )


def _announce(debate: Debate, thread: Thread) -> None:
    """Each decision is told to the channel once, and has one checklist. If it comes to stand again, so do they."""
    if not ((brief := debate.outcome.standing) and (decision := brief.decision)) or debate.closed:
        return
    kinds: tuple[Kind, ...] = ("announcement", "checklist") if brief.tasks else ("announcement",)
    for kind in kinds:
        if (kind, brief.version, decision.text) not in thread.told:
            thread.told.add((kind, brief.version, decision.text))
            thread.queue(kind, brief.version, text=decision.text)
    for post in thread.posts("announcement"):
        if views.is_current(debate, thread, post):
            post.words = decision.statement


def _offer_owners(debate: Debate, thread: Thread, *, just_made: bool) -> None:
    """In the thread, on approval. A decider who was sent the brief has the steps once, in their direct messages."""
    if not ((brief := debate.outcome.standing) and brief.tasks and debate.may_invite):
        return
    decider = position.decider(brief)
    said: tuple[Kind, int, str] = ("owners", brief.version, brief.tasks_for)
    if not brief.sent_to(decider):
        if just_made and position.ungiven(brief):
            thread.queue("owners", brief.version, text=brief.tasks_for, user=decider)
    elif just_made or said not in thread.told:
        thread.told.add(said)
        if not any(post.to == decider and views.is_current(debate, thread, post) for post in thread.posts("owners")):
            thread.queue("owners", brief.version, text=brief.tasks_for, to=decider)


def _wanted(debate: Debate, thread: Thread, post: Post) -> bool:
    """False once events have overtaken a post that has yet to be sent."""
    if post.kind in IN_ORIGIN:
        return bool(thread.place.origin_ts)
    if (
        debate.closed and not post.user and post.kind != "whisper"
    ):  # a post to a missing thread would land in the channel
        return False
    return views.is_current(debate, thread, post)


def _conclude(debate: Debate, thread: Thread, effect: SlackEffect, result: Result, now: float) -> rules.Event:
    match effect, result:
        case _, Failed():
            if not thread.work.retry(effect, result, now):
                return _give_up(debate, thread, effect, result, now)
        case Send(), Sent():
            post = next((post for post in thread.outbox if post.id == effect.post.id), effect.post)
            post.ts, post.shown, post.channel = result.ts, result.shown, result.channel
            _sent(debate, thread, post)
            if post.kind == "invitation":
                return commands.Delivered(post.ref)
        case Retire(), _ if effect.by:
            thread.queue("erased", user=effect.by)
        case Edit(), Sent():
            for post in thread.posted:
                if post.id == effect.post:
                    post.ts, post.shown = result.ts, result.shown
    return commands.Tick()


def _sent(debate: Debate, thread: Thread, post: Post) -> None:
    _drop(thread, post.id)
    if post.ts and not post.to:
        thread.told.discard(BARRED)
    if post.kind in KEPT_TRUE and not post.user:
        thread.posted.append(post)
    if post.kind == "copy":
        thread.queue("shared", post.ref, item=post.item)
    if post.kind == "card":
        thread.card_ts = post.ts
        thread.place = thread.place.model_copy(update={"response_url": ""})
        if len(debate.setup.question) > card.QUESTION_CHARS:
            thread.queue("whole_question")
        thread.queue("origin_link")
    if post.kind in ("card", "brief"):
        _reread(debate, thread)  # until now, the bot could not tell that replies and reactions to it were ours


def _give_up(debate: Debate, thread: Thread, effect: SlackEffect, failure: Failed, now: float) -> rules.Event:
    debate.tell(facts.EffectFailed(effect.type, failure.cause, failure.reason))
    away = failure.cause in ("barred", "busy")
    later = {"at": now + min(2**effect.waits, LONGEST_WAIT), "waits": effect.waits + 1}
    if failure.cause == "barred" and isinstance(effect, Send) and not effect.post.to:
        _tell_of_bar(debate, thread, failure.reason)
    match effect:
        case Retire() if effect.by:
            text = whispers.posts_remain(thread.link(thread.card_ts), failure.reason)
            thread.queue("whisper", text=text, to=effect.by)
        case Reread() if failure.cause == "gone":
            return _deleted(thread, thread.card_ts)
        case Edit() if post := next((post for post in thread.posted if post.id == effect.post), None):
            if failure.cause == "gone":
                _drop(thread, post.id)
                return _deleted(thread, post.ts) if post.kind == "card" else commands.Tick()
            if away and (not post.to or failure.cause == "busy"):
                thread.work.start(effect, **later)
            else:
                post.shown = views.of(debate, thread, post).digest()  # until the view next changes
        case Send(post=post) if post.kind == "copy":
            _drop(thread, post.id)
            thread.queue("shared", post.ref, item=post.item)
            return commands.Undelivered(post.ref, post.item)
        case Send(post=post) if post.to and post.kind in ("deadline", "owners"):  # the thread has these already
            _drop(thread, post.id)
        case Send(post=post) if (
            post.to and post.kind != "whisper"
        ):  # their direct messages are closed to us, so the thread must do
            for waiting in thread.outbox:
                waiting.to = "" if waiting.id == post.id else waiting.to
        case Send(post=post) if failure.cause == "gone" and not (post.user or post.to) and post.kind != "card":
            _drop(thread, post.id)
            return _deleted(thread, thread.root_of(post))
        case Send(post=post):
            if post.user or post.kind in ("card", "erased", "whisper") or failure.cause == "content":
                _drop(thread, post.id)
            elif post.kind in PANELS_WORDS and not debate.finished:
                pass  # it is paid for, so it is sent when the debate is retried
            elif away or post.kind == "brief":
                thread.work.start(effect, **later)
            else:
                _drop(thread, post.id)
            if post.kind in ("card", *PANELS_WORDS):
                return commands.Fail(failure.reason)
    return commands.Tick()


def _tell_of_bar(debate: Debate, thread: Thread, reason: str) -> None:
    """The thread cannot say that it is out of reach, so the asker hears it directly, once until it is back."""
    if thread.card_ts and not debate.erased and BARRED not in thread.told:
        thread.told.add(BARRED)
        thread.queue(
            "whisper", text=whispers.barred(debate, thread.link(thread.card_ts), reason), to=debate.setup.asker
        )
        thread.work.start(Send(post=thread.outbox[-1]))  # ahead of the posts that wait for the channel


def _deleted(thread: Thread, ts: str) -> rules.Event:
    if ts == thread.place.origin_ts:
        thread.place = thread.place.model_copy(update={"origin_ts": ""})
        return commands.Tick()
    thread.posted = [post for post in thread.posted if post.ts != ts]
    return commands.Close(CARD_DELETED) if ts == thread.card_ts else commands.Unhear(ts)


def _drop(thread: Thread, post_id: str) -> None:
    thread.outbox = [post for post in thread.outbox if post.id != post_id]
    thread.posted = [post for post in thread.posted if post.id != post_id]


def _try_again(thread: Thread, now: float) -> None:
    """Slack has just been heard from, so what has long waited for it need wait no longer."""
    for effect in list(thread.work.pending.values()):
        if effect.waits and effect.at > now + 5:
            del thread.work.pending[effect.id]
            thread.work.start(effect, at=0)


def _reread(debate: Debate, thread: Thread) -> None:
    if thread.card_ts and not debate.closed and not debate.erased:
        thread.work.cancel(Reread)
        thread.work.start(Reread())
