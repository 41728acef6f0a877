"""Replies in the thread. Each is heard once, in its latest wording, and in the order in which they were written."""

from roundtable.debate import brakes, facts, intents, stages
from roundtable.debate.effects import Answer, Read, Speak, Triage
from roundtable.debate.setup import MAX_REPLIES, MAX_REPLY_CHARS
from roundtable.debate.state import Addressed, Control, Debate, Handled, Waiting
from roundtable.debate.transcript import Intent, Point, Reply, Unread

VERDICTS = ("approve", "approved", "reject", "rejected", "lgtm")


def hear(debate: Debate, reply: Reply) -> None:
    earlier = debate.replies.get(reply.id)
    if earlier and (earlier.became == "deleted" or reply.edited <= earlier.edited):
        return
    became = earlier.became if earlier else "nothing"
    debate.replies[reply.id] = Handled(edited=reply.edited, became=became)
    if len(reply.text) > MAX_REPLY_CHARS:
        debate.refuse(reply.user, "reply", "too_long")
    elif became == "point":
        _reword(debate, reply.id, _words(reply))
    elif became == "nothing":
        _take_out(debate, reply.id)
        _sort(debate, reply)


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
    _reword(debate, reply, "")


def triaged(debate: Debate, reply: Reply, intent: Intent) -> None:
    for waiting in debate.inbox:
        if waiting.reply.id == reply.id:
            waiting.intent = intent
    if intent != "steer":
        _take_out(debate, reply.id)
        _obey(debate, reply, intent)


def work_through(debate: Debate) -> None:
    """Make points of the replies whose turn it is, and have the rest triaged. A stopped debate calls no model."""
    while debate.inbox and debate.inbox[0].intent:
        _make_point(debate, debate.inbox.pop(0).reply)
    stopped = debate.status in ("stopped", "failed")
    wanted = {waiting.reply.id: waiting.reply for waiting in debate.inbox if not waiting.intent and not stopped}
    for triage in debate.work.of(Triage):
        if wanted.pop(triage.reply.id, None) is None:
            debate.work.cancel(Triage, id=triage.id)
    for reply in wanted.values():
        debate.work.start(Triage(reply=reply))
    for waiting in debate.inbox if stopped else ():
        if not any(other.told and other.reply.user == waiting.reply.user for other in debate.inbox):
            waiting.told = True
            debate.refuse(waiting.reply.user, "", "held")


def _sort(debate: Debate, reply: Reply) -> None:
    may_answer = debate.live and isinstance(debate.stage, stages.Asking)
    intent = intents.intent_of(reply.text, may_answer=may_answer)
    has_files = any(attachment.kind != "link" for attachment in reply.attachments)
    if intent:
        _obey(debate, reply, intent)
    elif not _carry_out_request(debate, reply):
        _queue(debate, reply, "steer" if has_files else None)
        return
    if has_files and not any(waiting.reply.id == reply.id for waiting in debate.inbox):
        _queue(debate, reply.model_copy(update={"text": ""}), "steer")


def _obey(debate: Debate, reply: Reply, intent: Intent) -> None:
    match intent:
        case "stop" | "pause" | "resume" | "wrap_up":
            if brakes.control(debate, Control(at=reply.at, kind=intent, user=reply.user)):
                debate.tell(facts.ReplyHeard(reply.id, reply.user, intent))


def _queue(debate: Debate, reply: Reply, intent: Intent | None) -> None:
    if debate.closed:
        debate.refuse(reply.user, "reply", "closed")
    elif len(debate.points) + len(debate.inbox) >= MAX_REPLIES:
        debate.refuse(reply.user, "reply", "too_many")
    else:
        debate.inbox = sorted([*debate.inbox, Waiting(reply=reply, intent=intent)], key=lambda each: each.reply.at)


def _carry_out_request(debate: Debate, reply: Reply) -> bool:
    """Why, export, forget and, after the brief, reopening and follow-up questions. False if the reply is none."""
    stage, word, moderator = debate.stage, intents.bare(reply.text), debate.setup.format.moderator
    match word:
        case "why" | "export" | "forget":
            debate.tell(facts.Requested(word, reply.user))
        case _ if not isinstance(stage, stages.Finished):
            return False
        case _ if word in VERDICTS:
            debate.refuse(reply.user, "", "react_to_decide")
        case _ if (change := intents.reopening(reply.text)) is not None:
            _reopen(debate, stage, reply.model_copy(update={"text": change}))
            return True
        case _:
            called = intents.addressed(reply.text, [*debate.panel, moderator])
            if debate.closed or not (called or reply.to_bot):
                return False
            debate.tell(facts.FollowUpAsked(reply.user))
            debate.work.start(Answer(reply=reply, persona=called[0] if called else moderator.id))
    debate.replies[reply.id] = Handled(edited=reply.edited, became="request")
    return True


def _reopen(debate: Debate, stage: stages.Finished, reply: Reply) -> None:
    if debate.closed:
        debate.refuse(reply.user, "reopen", "closed")
    elif not reply.text and not reply.attachments:
        debate.refuse(reply.user, "reopen", "say_what_changed")
    else:
        _queue(debate, reply, "steer")
        debate.tell(facts.Reopened(reply.user))
        stage.reopened_at = reply.at


def _make_point(debate: Debate, reply: Reply) -> None:
    point = Point(
        number=1 + sum(entry.type == "point" for entry in debate.transcript),
        reply=reply.id,
        at=reply.at,
        user=reply.user,
        name=reply.name,
        text=_words(reply),
        round=debate.round,
        after=len(debate.briefs),
        answers=tuple(question.number for question in debate.questions),
    )
    later = (i for i, entry in enumerate(debate.transcript) if entry.type == "point" and entry.at > point.at)
    debate.transcript.insert(next(later, len(debate.transcript)), point)
    debate.replies[reply.id] = Handled(edited=reply.edited, became="point")
    debate.revision += 1
    debate.tell(facts.ReplyHeard(reply.id, reply.user, "steer"))
    if reply.attachments:
        debate.unread.append(Unread(attachments=reply.attachments, reply=reply.id))
    if not debate.finished:
        called = intents.addressed(reply.text, debate.panel or debate.setup.format.panel)
        debate.run.addressed += [Addressed(persona=persona, reply=reply.id) for persona in called]


def _words(reply: Reply) -> str:
    return reply.text or ", ".join(attachment.name for attachment in reply.attachments)


def _reword(debate: Debate, reply: str, text: str) -> None:
    for index, entry in enumerate(debate.transcript):
        if entry.type == "point" and entry.reply == reply and entry.text != text:
            debate.transcript[index] = entry.model_copy(update={"text": text})
            debate.revision += 1
            debate.tell(facts.PointChanged(reply, entry.user, deleted=not text))


def _take_out(debate: Debate, reply: str) -> None:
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
