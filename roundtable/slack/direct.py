"""Which invitation a direct message answers. Whatever is taken for an answer ends up in a channel, so doubt says no."""

from collections.abc import Callable, Iterator
from typing import Any

from roundtable.debate import team
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reply
from roundtable.slack.client import Slack, translated
from roundtable.slack.incoming import from_a_person, reply_of

Message = dict[str, Any]

LATE_SECONDS = 3 * 24 * 3600  # how long after the wait a message outside the invitation's thread still answers it
RECENT = 50  # messages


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
    """For a message outside any thread. A question is never an answer: it may be meant for a private debate."""
    invited, at = team.invitation_of(debate, message["user"]), float(message["ts"])
    if invited is None or message.get("text", "").rstrip().endswith(("?", "？")) or at < invited.at - 1:
        return False
    adding = any(reply.user == invited.user for reply in debate.sealed)
    return invited.awaited or adding or (invited.state == "silent" and at < invited.until + LATE_SECONDS)


def answer_of(slack: Slack, channel: str, message: Message) -> Reply:
    return reply_of(slack, message).model_copy(update={"id": f"{channel}/{message['ts']}", "via": "private"})


def missed(
    slack: Slack, debate: Debate, channel: str, ts: str, load: Callable[[str], Debate | None]
) -> Iterator[Reply]:
    """The answers to one invitation: its thread, and whatever the person has written since our last message."""
    found = [message for message in slack.thread(channel, ts) if from_a_person(message)]
    history = recent(slack, channel)
    for message in history:
        if not from_a_person(message):
            break
        if [each.id for each in invitations(slack, history, load) if answers(each, message)] == [debate.id]:
            found.append(message)
    return (answer_of(slack, channel, message) for message in sorted(found, key=lambda each: float(each["ts"])))
