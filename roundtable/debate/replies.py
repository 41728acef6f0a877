"""Replies. Each is heard once, in its latest wording, and in the order in which they were written."""

from roundtable.debate import brakes, facts, intents, stages, team
from roundtable.debate.effects import Answer, Read, Speak, Triage
from roundtable.debate.setup import MAX_REPLIES, MAX_REPLY_CHARS
from roundtable.debate.state import Addressed, Control, Debate, Handled, Waiting
from roundtable.debate.transcript import Meaning, Point, Reply, Unread

VERDICTS = ("approve", "approved", "reject", "rejected", "lgtm")
STEER = Meaning(intent="steer")


def hear(debate: Debate, reply: Reply) -> None:
    earlier = debate.replies.get(reply.id)
    if earlier and (earlier.became == "deleted" or reply.edited <= earlier.edited):
        return
    became = earlier.became if earlier else "nothing"
    debate.replies[reply.id] = Handled(edited=reply.edited, became=became)
    if len(reply.text) > MAX_REPLY_CHARS:
        _refuse(debate, reply, "too_long")
    elif became == "point":
        _reword(debate, reply)
    elif became == "nothing":
        _take_out(debate, reply.id)
        _sort_private(debate, reply) if reply.via == "private" else _sort(debate, reply)


def unhear(debate: Debate, reply: str) -> None:
    """Undo all that a deleted reply did, short of a control."""
    debate.replies[reply] = Handled(became="deleted")
    _take_out(debate, reply)
    for call in debate.work.of(Answer):
        if call.reply.id == reply:
            debate.work.cancel(Answer, id=call.id)
    debate.run.addressed = [each for each in debate.run.addressed if each.reply != reply]
    for answer in debate.work.of(Speak, task="addressed"):
        if answer.persona not in {each.persona for each in debate.run.addressed}:
            debate.work.cancel(Speak, id=answer.id)
    _take_out_files(debate, reply)
    for option in debate.all_options:
        if option.reply == reply:
            option.label, option.name, option.withdrawn = "–", "", True
    for point in debate.points:
        if point.reply == reply:
            point.text = point.option = point.choice = ""
            debate.revision += 1
            debate.tell(facts.PointChanged(reply, point.user, deleted=True))


def triaged(debate: Debate, reply: Reply, meaning: Meaning) -> None:
    waits = isinstance(debate.stage, stages.Asking) or debate.awaited
    if not waits and (meaning.intent == "nobody_knows" or (meaning.intent == "wait" and debate.finished)):
        meaning = meaning.model_copy(update={"intent": "steer"})  # there is no wait for it to be about
    for waiting in [waiting for waiting in debate.inbox if waiting.reply.id == reply.id]:
        waiting.meaning = meaning
        if meaning.intent != "steer" and not waiting.sure:
            debate.inbox.remove(waiting)
            _obey(debate, reply, meaning)


def add_news(debate: Debate, reply: Reply) -> None:
    """A follow-up turned out to bring a fact."""
    if not any(point.reply == reply.id for point in debate.points):
        _queue(debate, reply, STEER)


def retract(debate: Debate, user: str) -> None:
    if not any(point.user == user for point in debate.objections):
        debate.refuse(user, "", "no_objection")
    for point in debate.objections:
        if point.user == user:
            point.objects, point.retracted = False, True
            debate.tell(facts.Objected(user, retracted=True))


def work_through(debate: Debate) -> None:
    """Make points of the replies whose turn it is, and have the rest triaged. A stopped debate calls no model."""
    stopped = debate.status in ("stopped", "failed")
    while debate.sealed and not debate.awaited:
        _queue(debate, debate.sealed.pop(0), STEER if stopped else None, sure=True)
    while debate.inbox and (meaning := debate.inbox[0].meaning):
        _make_point(debate, debate.inbox.pop(0).reply, meaning)
    wanted = {waiting.reply.id: waiting.reply for waiting in debate.inbox if not waiting.meaning and not stopped}
    for triage in debate.work.of(Triage):
        if wanted.pop(triage.reply.id, None) is None:
            debate.work.cancel(Triage, id=triage.id)
    for reply in wanted.values():
        debate.work.start(Triage(reply=reply))
    for waiting in debate.inbox if stopped else ():
        if not any(other.told and other.reply.user == waiting.reply.user for other in debate.inbox):
            waiting.told = True
            debate.refuse(waiting.reply.user, "", "held")


def take_as_points(debate: Debate) -> None:
    """Hear what awaits triage with no model call."""
    for waiting in debate.inbox:
        waiting.meaning = waiting.meaning or STEER


def _refuse(debate: Debate, reply: Reply, why: facts.Why) -> None:
    debate.tell(facts.Refused(reply.user, "reply", why, in_private=reply.via == "private"))


def _has_files(reply: Reply) -> bool:
    return any(attachment.kind != "link" for attachment in reply.attachments)


def _sort_private(debate: Debate, reply: Reply) -> None:
    if _has_files(reply) or reply.choice:
        team.seal(debate, reply)
    elif intents.has_nothing(reply.text):
        team.decline(debate, reply.user)
    elif intents.intent_of(reply.text, may_answer=True) == "wait":
        team.wait_longer(debate, team.A_MOMENT, at_least=True)
        debate.tell(facts.ReplyHeard(reply.id, reply.user, "wait"))
    elif not intents.is_courtesy(reply.text):
        team.seal(debate, reply)


def _sort(debate: Debate, reply: Reply) -> None:
    may_answer = bool(debate.open_questions) and not debate.brake
    if reply.user in debate.awaited and intents.has_nothing(reply.text):
        team.decline(debate, reply.user)
        debate.tell(facts.ReplyHeard(reply.id, reply.user, "nobody_knows"))
    elif intent := intents.intent_of(reply.text, may_answer=may_answer):
        _obey(debate, reply, Meaning(intent=intent))
    elif meaning := intents.meaning_of(reply):
        _queue(debate, reply, meaning) if meaning.intent == "steer" else _obey(debate, reply, meaning)
    elif not _carry_out_request(debate, reply):
        _queue(debate, reply, None, sure=_has_files(reply))
    if _has_files(reply) and not any(waiting.reply.id == reply.id for waiting in debate.inbox):
        _queue(debate, reply.model_copy(update={"text": ""}), STEER)


def _obey(debate: Debate, reply: Reply, meaning: Meaning) -> None:
    """A reply that is no point: a control, or a word about waiting."""
    intent, stage = meaning.intent, debate.stage
    match intent:
        case "wait" if isinstance(stage, stages.Asking) or debate.awaited:
            team.wait_longer(debate, team.A_MOMENT, at_least=True)
        case "wait" if debate.live:
            return _obey(debate, reply, Meaning(intent="pause"))
        case "nobody_knows":
            team.decline(debate, reply.user)
            if isinstance(stage, stages.Asking):
                stage.seconds, stage.asked_for_time = 0, False
        case "invite" if reply.mentions:
            team.invite(debate, reply.user, reply.mentions, meaning.question, from_brief=debate.finished)
            debate.replies[reply.id] = Handled(edited=reply.edited, became="request")
        case "invite":
            return debate.refuse(reply.user, "", "whom")
        case "retract":
            retract(debate, reply.user)
        case "stop" | "pause" | "resume" | "wrap_up":
            if not brakes.control(debate, Control(at=reply.at, kind=intent, user=reply.user)):
                return None
        case _:
            return None
    return debate.tell(facts.ReplyHeard(reply.id, reply.user, intent))


def _queue(debate: Debate, reply: Reply, meaning: Meaning | None, *, sure: bool = False) -> None:
    if debate.closed:
        _refuse(debate, reply, "closed")
    elif len(debate.points) + len(debate.inbox) >= MAX_REPLIES:
        _refuse(debate, reply, "too_many")
    else:
        waiting = Waiting(reply=reply, meaning=meaning, sure=sure)
        debate.inbox = sorted([*debate.inbox, waiting], key=lambda each: each.reply.at)


def _carry_out_request(debate: Debate, reply: Reply) -> bool:
    """Why, export, forget and, after the brief, reopening and follow-up questions. False if the reply is none."""
    word, moderator = intents.bare(reply.text), debate.setup.format.moderator
    match word:
        case "why" | "export" if debate.closed:
            debate.refuse(reply.user, "", "closed")
        case "why" | "export" | "forget":
            debate.tell(facts.Requested(word, reply.user))
        case _ if not debate.finished:
            return False
        case _ if word in VERDICTS:
            debate.refuse(reply.user, "", "react_to_decide")
        case _ if (change := intents.reopening(reply.text)) is not None:
            if change or reply.attachments:
                changed = reply.model_copy(update={"text": change})
                _queue(debate, changed, intents.meaning_of(changed) or (None if change else STEER), sure=True)
            reopen(debate, reply.user, reply.at)
            return True
        case _:
            called = intents.addressed(reply.text, [*debate.panel, moderator])
            if debate.closed or not (called or reply.to_bot):
                return False
            debate.tell(facts.FollowUpAsked(reply.user))
            debate.work.start(Answer(reply=reply, persona=called[0] if called else moderator.id))
    debate.replies[reply.id] = Handled(edited=reply.edited, became="request")
    return True


def reopen(debate: Debate, user: str, at: float) -> None:
    """Ask for one more round, which hears all that has been said since the brief."""
    if not isinstance(debate.stage, stages.Finished) or debate.stage.reopened_at:
        return
    if debate.closed:
        debate.refuse(user, "reopen", "closed")
    elif debate.superseded_by:
        debate.refuse(user, "reopen", "not_standing")
    elif not (debate.inbox or any(point.after == len(debate.briefs) for point in debate.points)):
        debate.refuse(user, "reopen", "say_what_changed")
    else:
        debate.tell(facts.Reopened(user))
        debate.stage.reopened_at = at


def _make_point(debate: Debate, reply: Reply, meaning: Meaning) -> None:
    asked = [question.number for question in debate.open_questions]
    point = Point(
        number=1 + debate.points_made,
        reply=reply.id,
        via=reply.via,
        at=reply.at,
        user=reply.user,
        name=reply.name,
        text=_words(reply),
        round=debate.round,
        after=len(debate.briefs),
        answers=tuple(asked if meaning.answers is None and len(asked) == 1 else meaning.answers or ()),
        option=meaning.option,
        objects=meaning.objects,
        choice=reply.choice,
    )
    later = (i for i, entry in enumerate(debate.transcript) if entry.type == "point" and entry.at > point.at)
    debate.transcript.insert(next(later, len(debate.transcript)), point)
    debate.replies[reply.id] = Handled(edited=reply.edited, became="point")
    debate.revision += 1
    debate.tell(facts.PointMade(point))
    if point.objects:
        debate.tell(facts.Objected(reply.user, retracted=False))
    if reply.attachments:
        debate.unread.append(Unread(attachments=reply.attachments, reply=reply.id))
    if isinstance(debate.stage, stages.Asking) and point.answers:
        debate.stage.asked_for_time = False
    invitation = team.invitation_of(debate, reply.user)
    if invitation and (reply.via == "private" or invitation.state != "answered") and reply.at >= invitation.at - 1:
        team.answered(debate, reply.user)
        if invitation.from_brief:
            reopen(debate, reply.user, reply.at)
    if not debate.finished:
        _call_on_personas(debate, reply)


def _call_on_personas(debate: Debate, reply: Reply) -> None:
    seated = debate.panel or debate.setup.format.panel
    debate.run.addressed += [Addressed(persona=each, reply=reply.id) for each in intents.addressed(reply.text, seated)]
    if debate.panel and (absent := intents.called_by_name(reply.text, debate.unseated)):
        debate.refuse(reply.user, "", "not_seated", ", ".join(absent))


def _words(reply: Reply) -> str:
    return reply.text or ", ".join(attachment.name for attachment in reply.attachments)


def _reword(debate: Debate, reply: Reply) -> None:
    """An option that was named outright is named anew. A change after the brief is news."""
    for point in debate.points:
        if point.reply == reply.id and point.text != _words(reply):
            was = intents.meaning_of(reply.model_copy(update={"text": point.text}))
            if (now := intents.meaning_of(reply)) or was:
                point.option, point.objects = (now or STEER).option, (now or STEER).objects
            point.text, point.after = _words(reply), len(debate.briefs)
            debate.revision += 1
            debate.tell(facts.PointChanged(reply.id, point.user, deleted=False))


def _take_out(debate: Debate, reply: str) -> None:
    team.unseal(debate, reply)
    debate.inbox = [waiting for waiting in debate.inbox if waiting.reply.id != reply]
    for triage in debate.work.of(Triage):
        if triage.reply.id == reply:
            debate.work.cancel(Triage, id=triage.id)


def _take_out_files(debate: Debate, reply: str) -> None:
    for unread in [unread for unread in debate.unread if unread.reply == reply]:
        debate.unread.remove(unread)
        debate.work.cancel(Read, unread=unread)
    files = {reading.name for reading in debate.readings if reading.reply == reply}
    debate.readings = [reading for reading in debate.readings if reading.reply != reply]
    for index, entry in enumerate(debate.transcript):
        if files and entry.type == "turn":
            findings = tuple(passage for passage in entry.findings if passage.origin not in files)
            debate.transcript[index] = entry.model_copy(update={"findings": findings})
