"""What becomes of an erased debate's posts, whose words are known only to Slack by then."""

from typing import Any

from slack_sdk.errors import SlackApiError

from roundtable.debate.errors import EffectError
from roundtable.slack import direct
from roundtable.slack.blocks import STATE, context
from roundtable.slack.client import Slack, translated

Message = dict[str, Any]

ERASED = "Erased from Roundtable."


def posts_of(slack: Slack, debate_id: str, channel: str, ts: str, *, its_own: bool) -> list[Message]:
    """A debate's posts in a thread, last first. An export has no metadata, and is known by being in its own thread."""
    try:
        messages = slack.thread(channel, ts)
    except EffectError as error:
        if error.cause != "gone":
            raise
        return []
    us, unmarked = slack.identity, {"debate_id": debate_id * its_own}
    return [
        message
        for message in reversed(messages)
        if message.get("bot_id") == us["bot_id"] or message.get("user") == us["user_id"]
        if message.get("metadata", {}).get("event_payload", unmarked).get("debate_id") == debate_id
    ]


def places_in_direct_messages(slack: Slack, debate_id: str, user: str) -> list[tuple[str, str]]:
    """The channel and ts of a debate's recent posts to a person."""
    if slack.lacks("im:history", "im:write"):
        return []
    channel = slack.direct(user)
    return [
        (channel, message["ts"])
        for message in direct.recent(slack, channel)
        if message.get("metadata", {}).get("event_payload", {}).get("debate_id") == debate_id
    ]


def retire(slack: Slack, channel: str, post: Message) -> None:
    """Take off its controls, and the lines about what happens next."""
    blocks = post.get("blocks") or []
    kept = [b for b in blocks if b["type"] != "actions" and not b.get("block_id", "").startswith(STATE)]
    if kept != blocks:
        slack.update(channel, post["ts"], text=post["text"], blocks=[*kept, *context(ERASED)])


def blank(slack: Slack, channel: str, post: Message, text: str = ERASED) -> None:
    slack.update(channel, post["ts"], text=text, blocks=[])


def delete(slack: Slack, channel: str, post: Message, otherwise: str = ERASED) -> None:
    """Its files go too. Slack may not let a post under a persona's name be deleted, and that one is blanked."""
    for file in post.get("files", []):
        delete_file(slack, file["id"])
    with translated():
        try:
            slack.web.chat_delete(channel=channel, ts=post["ts"])
        except SlackApiError as error:
            if error.response.get("error") not in ("cant_delete_message", "compliance_exports_prevent_deletion"):
                raise
            blank(slack, channel, post, otherwise)


def delete_file(slack: Slack, file: str) -> None:
    with translated():
        try:
            slack.web.files_delete(file=file)
        except SlackApiError as error:
            if error.response.get("error") not in ("file_deleted", "file_not_found"):
                raise
