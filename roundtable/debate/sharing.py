"""Sending a brief to someone, and finding the deciders who cannot see it. Each version is sent by itself."""

from dataclasses import replace

from roundtable.debate import commands, facts, position
from roundtable.debate.brief import Brief
from roundtable.debate.effects import FindOutside
from roundtable.debate.people import Share
from roundtable.debate.state import Debate

MAX_SHARES = 20  # of one version, with those that were taken back


def in_charge(debate: Debate, by: commands.Actor) -> bool:
    """Whether this is the asker or a decider."""
    return by.user == debate.setup.asker or (by.member and by.user in debate.setup.deciders)


def obey(debate: Debate, brief: Brief, command: commands.ShareBrief | commands.Unshare) -> None:
    by, sent = command.by, brief.sent_to(command.user)
    if not in_charge(debate, by):
        debate.refuse(by.user, "share", "may_not_share")
    elif not debate.inbox.first_time(by):
        return
    elif isinstance(command, commands.Unshare):
        if sent:
            sent.ended = "taken_back"
            debate.tell(facts.Unshared(by.user, brief.version, sent.user))
    elif debate.closed:  # the thread could not say that it was shared
        debate.refuse(by.user, "share", "closed")
    elif sent or len(brief.shares) >= MAX_SHARES:
        debate.refuse(by.user, "", "already_shared" if sent else "shared_enough")
    else:
        share = Share(id=len(brief.shares) + 1, user=command.user, name=command.name, by_name=command.by_name, at=by.at)
        brief.shares.append(share)
        debate.tell(facts.Shared(by.user, brief.version, share.id, share.user))


def undelivered(debate: Debate, command: commands.Undelivered) -> None:
    share = debate.outcome.briefs[command.version - 1].shares[command.share - 1]
    if not share.ended:
        share.ended = "undelivered"
        debate.tell(facts.Unshared("", command.version, share.user))


def look_for_deciders(debate: Debate) -> None:
    """At each brief, since people join and leave while the panel works. The asker is plainly there."""
    if debate.channel and set(debate.setup.deciders) - {debate.setup.asker}:
        debate.work.start(FindOutside(version=len(debate.outcome.briefs)))


def found_outside(debate: Debate, version: int, names: dict[str, str]) -> None:
    debate.outcome.briefs[version - 1].outside = names
    if unreached(debate, version):
        debate.tell(facts.DecidersOutside(version))


def unreached(debate: Debate, version: int) -> dict[str, str]:
    """The deciders for whom a brief waits and who have no way to see it, with their names."""
    brief = debate.outcome.briefs[version - 1]
    waits = brief is debate.outcome.briefs[-1] and position.awaits_decision(debate)
    return {user: name for user, name in brief.outside.items() if waits and not brief.sent_to(user)}


def answer_in_private(debate: Debate) -> None:
    """Someone acted from their direct messages. A refusal goes there, and quotes nothing from the thread."""
    for at, fact in enumerate(debate.facts):
        if isinstance(fact, facts.Refused):
            told = replace(fact, why="has_unseen_news", detail="") if fact.why == "has_news" else fact
            debate.facts[at] = replace(told, in_private=True)
