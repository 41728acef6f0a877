"""Asking the team: the panel's questions, the people invited, and their answers.

An answer given in private is sealed until nobody is awaited, so that nobody anchors on another's.
"""

from collections.abc import Iterable, Mapping, Sequence

from roundtable.debate import facts, stages
from roundtable.debate.days import DAY, HOUR
from roundtable.debate.effects import Invite
from roundtable.debate.people import Invitation, Reached
from roundtable.debate.setup import MAX_INVITED, MAX_WAIT_DAYS, WAIT_HOURS
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Need, Question, Reply
from roundtable.stems import keywords

MAX_POINTED = 3
A_MOMENT = 15 * 60  # what "checking, one sec" adds to the wait
RANKS = set(keywords("lead head manager director chief officer senior junior team owner staff"))  # of no one trade
SHARED = 2  # keywords, from which a message is about a question. A fitting title counts as much


def may_ask(debate: Debate) -> bool:
    asked = len({question.asking for question in debate.team.questions})
    return bool(debate.channel) and asked < debate.setup.room_questions and not debate.run.ending_early


def is_waited_for(debate: Debate) -> bool:
    return isinstance(debate.stage, stages.Asking) or bool(debate.team.awaited)


def needs(debate: Debate) -> list[str]:
    """What the personas said, this round, that they would need to know."""
    return [
        turn.ask
        for turn in debate.transcript.turns
        if turn.ask and turn.round == debate.panel.round and turn.task != "ballot"
    ]


def likely_to_know(debate: Debate, need: Need, titles: Mapping[str, str]) -> str:
    """Of the people in `titles`, the one who wrote most to the point and whose title fits the role, if any does."""
    about, role = set(keywords(need.text)), set(keywords(need.who)) - RANKS

    def claim(user: str) -> int:
        wrote = (len(about.intersection(keywords(e.text))) for e in debate.evidence.history.used if e.user == user)
        fits = len(role.intersection(keywords(titles[user])))
        return max((shared for shared in wrote if shared >= SHARED), default=0) + SHARED * fits

    return max(filter(claim, titles), key=claim, default="")


def suggested(debate: Debate, questions: Iterable[Question]) -> dict[str, str]:
    """The names of those who are likely to know an open question, and who have not been asked."""
    asked = {debate.setup.asker, *(invitation.user for invitation in debate.team.invitations)}
    return {q.user: q.name for q in questions if q.user and q.user not in asked and q in debate.open_questions}


def still_to_invite(debate: Debate) -> list[str]:
    """The people named with the question. They hear from us once there are options and questions to show them."""
    known = {invitation.user for invitation in debate.team.invitations}
    return [user for user in debate.setup.invited if user not in known]


def ask(debate: Debate, wanted: Iterable[Need]) -> bool:
    """Put the panel's questions to the team. False if there is nothing to ask and nobody to wait for."""
    asking = 1 + max((question.asking for question in debate.team.questions), default=0)
    already = {question.text for question in debate.team.questions}
    for need in [need for need in wanted if need.text not in already][:MAX_POINTED]:
        debate.team.questions.append(Question(number=len(debate.team.questions) + 1, asking=asking, **dict(need)))
    if users := still_to_invite(debate):
        invite(debate, debate.setup.asker, users)
    if asked := any(question.asking == asking for question in debate.team.questions):
        debate.tell(facts.TeamAsked(asking))
    return asked or bool(debate.team.awaited)


def invite(debate: Debate, by: str, users: Sequence[str], question: str = "", *, from_brief: bool = False) -> None:
    if not debate.may_invite:
        debate.refuse(by, "invite", "closed" if debate.closed else "private")
        return
    until = _deadline(debate, users)
    for user in dict.fromkeys(users):
        everyone = {each.user for each in debate.team.invitations if each.state != "left_out"} | {user}
        if user in debate.team.awaited:
            debate.refuse(by, "", "already_invited")
            continue
        invitation = Invitation(
            id=len(debate.team.invitations) + 1, user=user, by=by, question=question, from_brief=from_brief,
            at=debate.now, until=until,
        )  # fmt: skip
        debate.team.invitations.append(invitation)
        if len(everyone) > MAX_INVITED:
            reached(debate, invitation.id, Reached(left_out="too_many"))
        else:
            debate.work.start(Invite(invitation=invitation.id))


def _deadline(debate: Debate, users: Sequence[str]) -> float:
    now, asked_for = debate.now, debate.setup.until
    if asked_for and set(users) <= set(still_to_invite(debate)):  # the openings must not use up a short wait
        return max(asked_for, now + min(asked_for - debate.created_at, A_MOMENT))
    if latest := max((each.until for each in debate.team.invitations if each.awaited), default=0):
        return max(latest, now + HOUR)
    return max(asked_for, now + A_MOMENT) if asked_for > now else now + WAIT_HOURS * HOUR


def reached(debate: Debate, invitation_id: int, found: Reached) -> None:
    invitation = debate.team.invitations[invitation_id - 1]
    if invitation.state == "checking":
        invitation.reached, invitation.state = found, "left_out" if found.left_out else "awaited"
        invitation.unsent = True
        debate.tell(facts.Invited(invitation.id, invitation.user, invitation.by, found.left_out))


def invitation_of(debate: Debate, user: str) -> Invitation | None:
    sent = (each for each in reversed(debate.team.invitations) if each.state not in ("checking", "left_out"))
    return next((each for each in sent if each.user == user), None)


def seal(debate: Debate, reply: Reply) -> None:
    unseal(debate, reply.id)
    debate.team.sealed.append(reply)
    answered(debate, reply.user)
    debate.tell(facts.AnswerSealed(reply.id, reply.user))


def unseal(debate: Debate, reply_id: str) -> None:
    """A private answer was changed or deleted before anyone had seen it."""
    for reply in [reply for reply in debate.team.sealed if reply.id == reply_id]:
        debate.team.sealed.remove(reply)
        invitation = invitation_of(debate, reply.user)
        if invitation and invitation.state == "answered" and not any(r.user == reply.user for r in debate.team.sealed):
            invitation.state = "awaited"


def answered(debate: Debate, user: str) -> None:
    if invitation := invitation_of(debate, user):
        invitation.state = "answered"


def decline(debate: Debate, user: str) -> None:
    if (invitation := invitation_of(debate, user)) and invitation.state != "answered":
        invitation.state = "nothing"


def stop_waiting(debate: Debate) -> None:
    debate.work.cancel(Invite)
    for invitation in debate.team.invitations:
        if invitation.state == "checking":
            reached(debate, invitation.id, Reached(left_out="went_on"))
        elif invitation.state == "awaited":
            invitation.state = "silent"
    debate.team.wait.seconds = 0


def wait_longer(debate: Debate, seconds: float, *, at_least: bool = False) -> None:
    """Add to the wait or, with `at_least`, make sure that so much of it is left."""
    for invitation in debate.team.invitations:
        if invitation.awaited:
            later = max(invitation.until, debate.now + seconds) if at_least else invitation.until + seconds
            invitation.until = min(later, max(invitation.at + MAX_WAIT_DAYS * DAY, invitation.until))
    stage, wait = debate.stage, debate.team.wait
    if isinstance(stage, stages.Asking):
        passed = debate.now - (stage.shown_at or debate.now)
        later = max(wait.seconds, passed + seconds) if at_least else wait.seconds + seconds * (not debate.team.awaited)
        wait.seconds = min(later, MAX_WAIT_DAYS * DAY)
        wait.extended |= not debate.team.awaited


def keep_time(debate: Debate) -> None:
    for invitation in debate.team.invitations:
        if invitation.state != "awaited":
            continue
        if invitation.until <= debate.now:
            invitation.state = "silent"
        elif (at := invitation.next_nudge) and at <= debate.now:
            invitation.nudged = True
            if debate.now < at + HOUR and not debate.run.brake:  # any later, and their working day may be over
                debate.tell(facts.NudgeDue(invitation.id))


def times(debate: Debate) -> list[float | None]:
    awaited = [invitation for invitation in debate.team.invitations if invitation.state == "awaited"]
    return [time for invitation in awaited for time in (invitation.until, invitation.next_nudge)]


def has_heard_enough(debate: Debate) -> bool:
    if debate.team.awaited:
        return False
    latest = max((question.asking for question in debate.team.questions), default=0)
    settled = not any(question.asking == latest for question in debate.open_questions)
    return (settled or debate.team.wait.for_invited) and not debate.team.wait.extended
