"""What changes when someone edits or deletes a reply."""

import re

from roundtable.debate import facts, intents, retention, team
from roundtable.debate.effects import Answer, Read, Speak, Triage
from roundtable.debate.history import CITED
from roundtable.debate.setup import Attachment
from roundtable.debate.state import Debate, Handled, Waiting
from roundtable.debate.transcript import PEOPLE, STEER, Meaning, Point, Reply, Unread

AFTER_A_LINK = ".,;:!?)"


def unhear(debate: Debate, reply: str) -> None:
    """Undo all that a deleted reply did, short of a control."""
    debate.inbox.handled[reply] = Handled(became="deleted")
    take_out(debate, reply)
    for call in debate.work.of(Answer):
        if call.reply.id == reply:
            debate.work.cancel(Answer, id=call.id)
    debate.run.addressed = [each for each in debate.run.addressed if each.reply != reply]
    for answer in debate.work.of(Speak, task="addressed"):
        if answer.persona not in {each.persona for each in debate.run.addressed}:
            debate.work.cancel(Speak, id=answer.id)
    _take_out_files(debate, reply)
    debate.outcome.follow_ups = [
        each.model_copy(update={"question": ""}) if each.reply == reply else each for each in debate.outcome.follow_ups
    ]
    for option in debate.options.all:
        if option.reply == reply:
            option.label, option.name, option.withdrawn = "–", "", True
    for point in debate.transcript.points:
        if point.reply == reply:
            debate.transcript = debate.transcript.with_change(point, text="", option="", choice="")
            retention.unquote(debate, point.address.__eq__)
            debate.inbox.revision += 1
            debate.tell(facts.PointChanged(reply, point.user, deleted=True))


def reword(debate: Debate, reply: Reply) -> None:
    """The new words count at once. Unless they say outright what they are for, triage reads them again."""
    for point in debate.transcript.points:
        if point.reply != reply.id or point.text == reply.words:
            continue
        take_out(debate, reply.id)
        if point.retracted:  # only its author knows whether this is a correction or a new point
            _revise(debate, point, text=reply.words, option=point.option, objects=False)
            debate.refuse_reply(reply, "", "still_withdrawn")
        else:
            was = intents.meaning_of(reply.model_copy(update={"text": point.text}))
            now = intents.meaning_of(reply)
            option = now.option if now else "" if was else point.option
            objects = now.objects if now and now != was else point.objects
            _revise(debate, point, text=reply.words, option=option, objects=objects)
            if reply.text and not (now or debate.closed):
                debate.inbox.waiting.append(Waiting(reply=reply, is_point=True))
            _relink(debate, reply, point.text)


def read_again(debate: Debate, reply: Reply, meaning: Meaning) -> None:
    """Triage cannot bring back an objection that was withdrawn, nor rename an option that is on the ballot."""
    for point in debate.transcript.points:
        option, objects = point.option or meaning.option, meaning.objects and not point.retracted
        if point.reply == reply.id and meaning != STEER and (option, objects) != (point.option, point.objects):
            _revise(debate, point, text=point.text, option=option, objects=objects)


def take_out(debate: Debate, reply: str) -> None:
    """Forget any wording of a reply that is still waiting to be heard."""
    team.unseal(debate, reply)
    debate.inbox.waiting = [waiting for waiting in debate.inbox.waiting if waiting.reply.id != reply]
    for triage in debate.work.of(Triage):
        if triage.reply.id == reply:
            debate.work.cancel(Triage, id=triage.id)


def _revise(debate: Debate, point: Point, *, text: str, option: str, objects: bool) -> None:
    """A change after the brief is news, unless the point still objects."""
    after = point.after if point.objects and objects else len(debate.outcome.briefs)
    debate.transcript = debate.transcript.with_change(point, text=text, option=option, objects=objects, after=after)
    debate.inbox.revision += 1
    debate.tell(facts.PointChanged(point.reply, point.user, deleted=False))


def _relink(debate: Debate, reply: Reply, earlier_words: str) -> None:
    """Read the links that an edit adds, and not those that it takes away before their turn."""
    _leave_unread(debate, reply.id, but_for=reply.attachments)
    known = {url.rstrip(AFTER_A_LINK) for url in re.findall(r"https?://\S+", earlier_words)}
    links = (each for each in reply.attachments if each.kind == "link" and each.ref.rstrip(AFTER_A_LINK) not in known)
    if added := tuple(links):
        debate.evidence.unread.append(Unread(attachments=added, reply=reply.id))


def _leave_unread(debate: Debate, reply: str, but_for: tuple[Attachment, ...] = ()) -> None:
    for unread in [each for each in debate.evidence.unread if each.reply == reply]:
        if set(unread.attachments).isdisjoint(but_for):
            debate.evidence.unread.remove(unread)
            debate.work.cancel(Read, unread=unread)


def _take_out_files(debate: Debate, reply: str) -> None:
    _leave_unread(debate, reply)
    files = {reading.name for reading in debate.evidence.readings if reading.reply == reply}
    debate.evidence.readings = [reading for reading in debate.evidence.readings if reading.reply != reply]
    for turn in debate.transcript.turns if files else ():
        findings = tuple(passage for passage in turn.findings if passage.origin not in files)
        debate.transcript = debate.transcript.with_change(turn, findings=findings)
    if files:  # a sheet's address names no file, so its words go too
        kept = (*PEOPLE, CITED, *(reading.name for reading in debate.evidence.readings))
        retention.unquote(debate, lambda address: not address.startswith(kept))
