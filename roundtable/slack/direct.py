"""Which invitation a direct message answers. Whatever is taken for an answer ends up in a channel, so doubt says no."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from roundtable.debate import team
from roundtable.debate.commands import Hear, Unhear
from roundtable.debate.days import DAY
from roundtable.debate.people import Invitation
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reply
from roundtable.slack.client import Slack, translated
from roundtable.slack.incoming import from_a_person, reply_of

Message = dict[str, Any]

LATE_SECONDS = 3 * DAY  # how long after the wait a message may still be meant as an answer
RECENT = 50  # messages
QUESTION = re.compile("[?？؟]")
FOR_THE_BOT = re.compile(r"\s*(?:(?:list|help|usage|hello|hi|hey|stop-all|resume-all)\W*$|search:|[a-z]+:[^\s/])", re.I)


def recent(slack: Slack, channel: str) -> list[Message]:
    """Newest first."""
    with translated():
        return list(
            slack.web.conversations_history(channel=channel, limit=RECENT, include_all_metadata=True)["messages"]
        )


def invitations(slack: Slack, messages: list[Message], load: Callable[[str], Debate | None]) -> Iterator[Debate]:
    """The debates whose invitations are among these messages."""
    ours = [each.get("metadata") or {} for each in messages if each.get("bot_id") == slack.identity["bot_id"]]
    ids = [each["event_payload"]["debate_id"] for each in ours if each.get("event_type") == "roundtable_invitation"]
    return (debate for debate_id in dict.fromkeys(ids) if (debate := load(debate_id)) and not debate.erased)


def answers(debate: Debate, message: Message) -> bool:
    """For a message outside any thread. One with a question in it is never an answer: it may be meant to be private."""
    invited = _invited(debate, message)
    still_open = invited and (invited.awaited or any(reply.user == invited.user for reply in debate.team.sealed))
    return bool(still_open) and not QUESTION.search(message.get("text", ""))


def may_answer(debate: Debate, message: Message) -> bool:
    """Whether to ask the person if they meant it as an answer."""
    invited = _invited(debate, message)
    lately = invited and invited.state in ("awaited", "silent") and float(message["ts"]) < invited.until + LATE_SECONDS
    return bool(lately) and not QUESTION.search(message.get("text", "").rstrip()[-1:])


def _invited(debate: Debate, message: Message) -> Invitation | None:
    invited = team.invitation_of(debate, message["user"])
    sent_before = invited and invited.at - 1 <= float(message["ts"])
    return invited if sent_before and not FOR_THE_BOT.match(message.get("text", "")) else None


def answer_of(slack: Slack, channel: str, message: Message) -> Reply:
    return reply_of(slack, message).model_copy(update={"id": f"{channel}/{message['ts']}", "via": "private"})


def missed(
    slack: Slack, debate: Debate, channel: str, ts: str, load: Callable[[str], Debate | None]
) -> Iterator[Hear | Unhear]:
    """The answers to one invitation: its thread, and whatever the person has written since our last message."""
    found = [message for message in slack.thread(channel, ts) if from_a_person(message)]
    history = recent(slack, channel)
    for message in history:
        if not from_a_person(message):
            break
        if [each.id for each in invitations(slack, history, load) if answers(each, message)] == [debate.id]:
            found.append(message)
    yield from (Hear(answer_of(slack, channel, each)) for each in sorted(found, key=lambda each: float(each["ts"])))
    there = {f"{channel}/{message['ts']}" for message in (*found, *history)}
    sealed = (reply.id for reply in debate.team.sealed if reply.id.startswith(f"{channel}/"))
    yield from (Unhear(reply) for reply in sealed if reply not in there and len(history) < RECENT)
