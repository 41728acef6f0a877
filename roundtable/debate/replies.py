"""Replies. Each is heard once, in its latest wording, and in the order in which they were written."""

from roundtable.debate import edits, facts, intents, keywords, stages, team
from roundtable.debate.effects import Answer, Triage
from roundtable.debate.setup import MAX_REPLIES, MAX_REPLY_CHARS
from roundtable.debate.state import Addressed, Debate, Handled, Waiting
from roundtable.debate.transcript import STEER, Intent, Meaning, Point, Reply, Unread

VERDICTS = ("approve", "approved", "reject", "rejected", "lgtm")


def hear(debate: Debate, reply: Reply) -> None:
    earlier = debate.inbox.handled.get(reply.id)
    if earlier and (earlier.became == "deleted" or reply.edited <= earlier.edited):
        return
    became = earlier.became if earlier else "nothing"
    debate.inbox.handled[reply.id] = Handled(edited=reply.edited, became=became)
    if len(reply.text) > MAX_REPLY_CHARS:
        debate.refuse_reply(reply, "reply", "too_long")
    elif became == "point":
        edits.reword(debate, reply)
    elif became == "nothing":
        edits.take_out(debate, reply.id)
        _sort_private(debate, reply) if reply.via == "private" else _sort(debate, reply)


def triaged(debate: Debate, reply: Reply, meaning: Meaning) -> None:
    waits = team.is_waited_for(debate) or reply.via == "private"
    if not waits and (meaning.intent == "nobody_knows" or (meaning.intent == "wait" and debate.finished)):
        meaning = meaning.model_copy(update={"intent": "steer"})  # there is no wait for it to be about
    for waiting in [waiting for waiting in debate.inbox.waiting if waiting.reply.id == reply.id]:
        waiting.meaning = meaning
        if reply.via == "private" and not waiting.is_point:
            debate.inbox.waiting.remove(waiting)
            _heed_private(debate, reply, meaning.intent)
        elif meaning.intent != "steer" and not waiting.is_point:
            debate.inbox.waiting.remove(waiting)
            _obey(debate, reply, meaning)


def add_news(debate: Debate, reply: Reply) -> None:
    """A follow-up turned out to bring a fact."""
    if not any(point.reply == reply.id for point in debate.transcript.points):
        _queue(debate, reply, STEER)


def work_through(debate: Debate) -> None:
    """Make points of the replies whose turn it is, and have the rest triaged. A stopped debate calls no model."""
    stopped = debate.status in ("stopped", "failed")
    while True:  # a point can end the last wait, and so unseal answers that make more points
        if debate.team.sealed and not debate.team.awaited:
            _queue(debate, debate.team.sealed.pop(0), STEER if stopped else None, is_point=True)
        elif (ready := _next_in_line(debate, stopped=stopped)) and ready.meaning:
            debate.inbox.waiting.remove(ready)
            handled = debate.inbox.handled.get(ready.reply.id)
            act = edits.read_again if handled and handled.became == "point" else _make_point
            act(debate, ready.reply, ready.meaning)
        else:
            break
    wanted = {
        waiting.reply.id: waiting.reply for waiting in debate.inbox.waiting if not waiting.meaning and not stopped
    }
    for triage in debate.work.of(Triage):
        if wanted.pop(triage.reply.id, None) is None:
            debate.work.cancel(Triage, id=triage.id)
    for reply in wanted.values():
        debate.work.start(Triage(reply=reply))
    for waiting in debate.inbox.waiting if stopped else ():
        if not any(other.told and other.reply.user == waiting.reply.user for other in debate.inbox.waiting):
            waiting.told = True
            debate.refuse_reply(waiting.reply, "", "held")


def _next_in_line(debate: Debate, *, stopped: bool) -> Waiting | None:
    """A stopped debate can be decided, so an objection does not wait there behind a reply that needs a model."""
    waiting = debate.inbox.waiting
    objections = [each for each in waiting if stopped and each.meaning and each.meaning.objects]
    return next(iter(waiting if waiting and waiting[0].meaning else objections), None)


def take_as_points(debate: Debate) -> None:
    """Hear what awaits triage with no model call."""
    for waiting in debate.inbox.waiting:
        waiting.meaning = waiting.meaning or STEER


def _has_files(reply: Reply) -> bool:
    return any(attachment.kind != "link" for attachment in reply.attachments)


def _sort_private(debate: Debate, reply: Reply) -> None:
    """A reply to an invitation may be a question back, or a promise to answer later. Triage tells which."""
    if _has_files(reply) or reply.choice:
        team.seal(debate, reply)
    elif intents.has_nothing(reply.text):
        team.decline(debate, reply.user)
    elif reply.is_answer:
        team.seal(debate, reply)
    elif not intents.is_courtesy(reply.text):
        _queue(debate, reply, None)


def _heed_private(debate: Debate, reply: Reply, intent: Intent) -> None:
    if intent == "steer":
        team.seal(debate, reply)
        return
    if intent == "wait":
        team.wait_longer(debate, team.A_MOMENT, at_least=True)
    elif intent == "nobody_knows":
        team.decline(debate, reply.user)
    debate.refuse_reply(reply, "", "not_an_answer")


def _sort(debate: Debate, reply: Reply) -> None:
    tell_of_empty_seats(debate, reply)
    may_answer = bool(debate.open_questions) and not debate.run.brake
    if reply.user in debate.team.awaited and intents.has_nothing(reply.text):
        team.decline(debate, reply.user)
        debate.tell(facts.ReplyHeard(reply.id, reply.user, "nobody_knows"))
    elif action := keywords.action_of(reply.text, may_answer=may_answer):
        action(debate, reply)
    elif intents.is_courtesy(reply.text):
        pass
    elif meaning := intents.meaning_of(reply):
        _queue(debate, reply, meaning) if meaning.intent == "steer" else _obey(debate, reply, meaning)
    elif not (debate.finished and _after_the_brief(debate, reply)):
        _queue(debate, reply, None, is_point=_has_files(reply))
    if _has_files(reply) and not any(waiting.reply.id == reply.id for waiting in debate.inbox.waiting):
        _queue(debate, reply.model_copy(update={"text": ""}), STEER)


def _obey(debate: Debate, reply: Reply, meaning: Meaning) -> None:
    """Act on a reply that is no point."""
    if action := keywords.BY_INTENT.get(meaning.intent):
        action(debate, reply)
    elif meaning.intent == "invite" and not reply.mentions:
        debate.refuse(reply.user, "", "whom")
    elif meaning.intent == "invite":
        team.invite(debate, reply.user, reply.mentions, meaning.question, from_brief=debate.finished)
        debate.inbox.handled[reply.id] = Handled(edited=reply.edited, became="request")
        debate.tell(facts.ReplyHeard(reply.id, reply.user, "invite"))


def _queue(debate: Debate, reply: Reply, meaning: Meaning | None, *, is_point: bool = False) -> None:
    if debate.closed:
        debate.refuse_reply(reply, "reply", "closed")
    elif _is_full(debate):
        debate.refuse_reply(reply, "reply", "too_many")
    else:
        waiting = Waiting(reply=reply, meaning=meaning, is_point=is_point)
        debate.inbox.waiting = sorted([*debate.inbox.waiting, waiting], key=lambda each: each.reply.at)


def _is_full(debate: Debate) -> bool:
    return len(debate.transcript.points) + len(debate.inbox.waiting) >= MAX_REPLIES


def _after_the_brief(debate: Debate, reply: Reply) -> bool:
    """Act on a verdict in words, a reopening or a follow-up question. False if the reply is none of them."""
    moderator = debate.setup.format.moderator
    if (change := intents.reopening(reply.text)) is not None:
        if change or reply.attachments:
            if _is_full(debate):
                debate.refuse_reply(reply, "reply", "no_room_to_reopen")
                return True
            changed = reply.model_copy(update={"text": change})
            _queue(debate, changed, intents.meaning_of(changed) or (None if change else STEER), is_point=True)
        reopen(debate, reply.user, reply.at)
        return True
    called = intents.addressed(reply.text, [*debate.panel.personas, moderator])
    if intents.bare(reply.text) in VERDICTS:
        debate.refuse(reply.user, "", "react_to_decide")
    elif debate.closed or not (called or reply.to_bot):
        return False
    else:
        debate.tell(facts.FollowUpAsked(reply.user))
        debate.work.start(Answer(reply=reply, persona=called[0] if called else moderator.id))
    debate.inbox.handled[reply.id] = Handled(edited=reply.edited, became="request")
    return True


def reopen(debate: Debate, user: str, at: float) -> None:
    """Ask for one more round, which hears all that has been said since the brief."""
    if not debate.finished or debate.outcome.reopen_at:
        return
    if debate.closed:
        debate.refuse(user, "reopen", "closed")
    elif debate.outcome.superseded_by:
        debate.refuse(user, "reopen", "not_standing")
    elif not (debate.inbox.waiting or debate.news):
        debate.refuse(user, "reopen", "say_what_changed")
    else:
        debate.tell(facts.Reopened(user))
        debate.outcome.reopen_at = at


def _make_point(debate: Debate, reply: Reply, meaning: Meaning) -> None:
    asked = [question.number for question in debate.open_questions]
    point = Point(
        number=1 + debate.transcript.points_made,
        reply=reply.id,
        via=reply.via,
        at=reply.at,
        user=reply.user,
        name=reply.name,
        text=reply.words,
        round=debate.panel.round,
        after=len(debate.outcome.briefs),
        answers=tuple(asked if meaning.answers is None and len(asked) == 1 else meaning.answers or ()),
        concerns=meaning.concerns,
        option=meaning.option,
        objects=meaning.objects,
        choice=reply.choice,
    )
    debate.transcript = debate.transcript.with_point(point)
    debate.inbox.handled[reply.id] = Handled(edited=reply.edited, became="point")
    debate.inbox.revision += 1
    debate.tell(facts.PointMade(point))
    if point.objects:
        debate.tell(facts.Objected(reply.user, retracted=False))
    if reply.attachments:
        debate.evidence.unread.append(Unread(attachments=reply.attachments, reply=reply.id))
    elif isinstance(debate.stage, stages.Unreadable):
        debate.refuse_reply(reply, "", "not_started")
    if point.answers:
        debate.team.wait.extended = False
    invitation = team.invitation_of(debate, reply.user)
    if invitation and (reply.via == "private" or invitation.state != "answered") and reply.at >= invitation.at - 1:
        team.answered(debate, reply.user)
        if invitation.from_brief:
            reopen(debate, reply.user, reply.at)
    if not debate.finished:
        _call_on_personas(debate, reply)


def _call_on_personas(debate: Debate, reply: Reply) -> None:
    seated = debate.panel.personas or debate.setup.format.panel
    debate.run.addressed += [Addressed(persona=each, reply=reply.id) for each in intents.addressed(reply.text, seated)]


def tell_of_empty_seats(debate: Debate, *said: Reply | Point) -> None:
    """Whoever speaks to a persona that is not on the panel would otherwise wait for its answer."""
    for each in said:
        if absent := intents.called_by_name(each.text, debate.panel.unseated):
            debate.refuse(each.user, "", "not_seated", ", ".join(absent))
