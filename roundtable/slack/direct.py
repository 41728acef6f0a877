"""Invitations in a person's direct messages. Only a reply in an invitation's own thread is an answer by itself."""

from collections.abc import Callable, Iterator
from typing import Any

from roundtable.debate import team
from roundtable.debate.commands import Hear, Unhear
from roundtable.debate.days import DAY
from roundtable.debate.errors import EffectError
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reply
from roundtable.slack.client import Slack, translated
from roundtable.slack.incoming import from_a_person, reply_of

Message = dict[str, Any]

LATE_SECONDS = 3 * DAY  # how long after the wait a message may still be meant as an answer
RECENT = 200  # messages


def recent(slack: Slack, channel: str) -> list[Message]:
    """Newest first."""
    with translated():
        return list(
            slack.web.conversations_history(channel=channel, limit=RECENT, include_all_metadata=True)["messages"]
        )


def is_ours(slack: Slack, message: Message, kind: str) -> bool:
    event_type = (message.get("metadata") or {}).get("event_type")
    return (message.get("bot_id"), event_type) == (slack.identity["bot_id"], f"roundtable_{kind}")


def invitations(slack: Slack, messages: list[Message], load: Callable[[str], Debate | None]) -> list[Debate]:
    """The debates whose invitations are among these messages."""
    ids = [each["metadata"]["event_payload"]["debate_id"] for each in messages if is_ours(slack, each, "invitation")]
    return [debate for debate_id in dict.fromkeys(ids) if (debate := load(debate_id)) and not debate.erased]


def welcomes(debate: Debate, user: str, now: float) -> bool:
    """Whether a debate awaits this person, or could still use a late answer or an addition."""
    invited = team.invitation_of(debate, user)
    if not invited or debate.closed or debate.status == "stopped":
        return False
    unheard = invited.state in ("awaited", "silent")
    return (unheard or not debate.finished) and now < invited.until + LATE_SECONDS


def answer_of(slack: Slack, channel: str, message: Message, *, by_button: bool = False) -> Reply:
    private = {"id": f"{channel}/{message['ts']}", "via": "private", "is_answer": by_button}
    return reply_of(slack, message).model_copy(update=private)


def missed(slack: Slack, debate: Debate, channel: str, ts: str) -> Iterator[Hear | Unhear]:
    """The replies in an invitation's thread, and the sealed answers whose messages are gone."""
    found = [message for message in slack.thread(channel, ts) if from_a_person(message)]
    yield from (Hear(answer_of(slack, channel, each)) for each in found)
    there = {message["ts"] for message in found}
    for reply in debate.team.sealed:
        place, _, stamp = reply.id.partition("/")
        if place == channel and stamp not in there and not message_at(slack, channel, stamp):
            yield Unhear(reply.id)


def message_at(slack: Slack, channel: str, ts: str) -> Message | None:
    """A person's message as it is now, unless it has been deleted."""
    try:
        return next((each for each in slack.thread(channel, ts) if each["ts"] == ts and from_a_person(each)), None)
    except EffectError as error:
        if error.cause != "gone":
            raise
        return None
