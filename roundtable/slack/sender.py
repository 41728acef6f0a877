"""Posting, editing and reacting on a debate's behalf."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from slack_sdk import WebhookClient
from slack_sdk.errors import SlackApiError

from roundtable.debate.errors import EffectError
from roundtable.debate.state import Debate
from roundtable.record import record_of, wording
from roundtable.record.madr import madr
from roundtable.slack import erasing, views
from roundtable.slack.blocks import Content
from roundtable.slack.client import Slack, translated
from roundtable.slack.presenter import CARD_DELETED
from roundtable.slack.thread import Place, Post, Thread

T = TypeVar("T")

EVENT_TYPES = {
    "card": "card",
    "turn": "turn",
    "follow_up": "turn",
    "brief": "brief",
    "copy": "brief",
    "invitation": "invitation",
}


def deliver(content: Content, call: Callable[..., T]) -> T:
    """Make a Slack call with the best form of the content that Slack accepts."""
    *richer, plainest = content.forms()
    for arguments in richer:
        try:
            with translated():
                return call(**arguments)
        except EffectError as error:
            if error.cause != "content":
                raise
    with translated():
        return call(**plainest)


def send(slack: Slack, debate: Debate, thread: Thread, post: Post) -> tuple[str, str, str]:
    """Send a post, once. Returns its ts, if it has one, the digest of what it shows, and its DM, if it went to one."""
    place, thread_ts = thread.place, _thread_of(thread, post)
    with translated():
        if post.kind == "export":
            upload(slack, place.channel, thread_ts, *_export(slack, debate, post))
            return "", "", ""
        content = views.of(debate, thread, post)
        if post.user:
            deliver(content, partial(_whisper, slack, place, post.user, thread_ts or place.origin_ts))
            return "", "", ""
        post_message = partial(
            slack.patient.chat_postMessage,
            channel=post.to or place.channel,
            thread_ts=thread_ts or None,
            reply_broadcast=post.kind == "announcement" or None,
            metadata=_metadata(debate, post),
            unfurl_links=False,
            unfurl_media=False,
            username=content.speaker.label if content.speaker else None,
            icon_emoji=content.speaker.icon if content.speaker else None,
        )
        sent = deliver(content, post_message)
        if thread_ts and not sent["message"].get("thread_ts"):  # the thread is gone, so it landed in the channel
            erasing.delete(
                slack, sent["channel"], {"ts": sent["ts"]}, "This was meant for a thread that has been deleted."
            )
            raise EffectError("gone", CARD_DELETED)
    return str(sent["ts"]), content.digest(), str(sent["channel"]) if post.to else ""


def upload(slack: Slack, channel: str, thread_ts: str, name: str, content: bytes) -> str:
    """Returns the file's id."""
    with translated():
        sent = slack.patient.files_upload_v2(channel=channel, thread_ts=thread_ts or None, filename=name, file=content)
    return str(sent["files"][0]["id"])


def find(slack: Slack, debate: Debate, thread: Thread, post: Post) -> tuple[str, str, str] | None:
    """As `send`, for a post that was sent although its answer never came."""
    if post.to and slack.lacks("im:history", "im:write"):
        return None
    channel = slack.direct(post.to) if post.to else thread.place.channel
    if thread_ts := _thread_of(thread, post):
        candidates = slack.thread(channel, thread_ts)
    else:
        with translated():
            since = f"{debate.created_at - 300:.6f}"  # allowing for our clock
            pages = slack.web.conversations_history(channel=channel, oldest=since, limit=500, include_all_metadata=True)
            candidates = [found for page in pages for found in page["messages"]]
    wanted = (slack.identity["bot_id"], _metadata(debate, post))
    ts = next((found["ts"] for found in candidates if (found.get("bot_id"), found.get("metadata")) == wanted), None)
    return (ts, "", channel if post.to else "") if ts else None


def edit(slack: Slack, debate: Debate, thread: Thread, post: Post) -> tuple[str, str]:
    """Make a post match its view. Returns its ts and the digest of what it shows."""
    content = views.of(debate, thread, post)
    deliver(content, partial(slack.update, post.channel or thread.place.channel, post.ts))
    return post.ts, content.digest()


def react(slack: Slack, channel: str, ts: str, emoji: str) -> None:
    with translated():
        try:
            slack.web.reactions_add(channel=channel, timestamp=ts, name=emoji)
        except SlackApiError as error:
            if error.response.get("error") not in ("already_reacted", "message_not_found"):
                raise


def _export(slack: Slack, debate: Debate, post: Post) -> tuple[str, bytes]:
    title = wording.title(debate)
    if post.text == "word":
        from roundtable.record import word  # python-docx is slow to import, and few people export

        return wording.file_name(title, "docx"), word.one_decision(debate, slack.name_of)
    return wording.file_name(title, "md"), madr(record_of(debate), slack.name_of).encode(errors="replace")


def _thread_of(thread: Thread, post: Post) -> str:
    if post.to:
        invitations = [
            sent for sent in thread.posted if (sent.kind, sent.ref, sent.to) == ("invitation", post.ref, post.to)
        ]
        return invitations[0].ts if invitations and post.kind == "nudge" else ""
    return thread.root_of(post)


def _metadata(debate: Debate, post: Post) -> dict[str, Any]:
    return {
        "event_type": f"roundtable_{EVENT_TYPES.get(post.kind, 'notice')}",
        "event_payload": {"debate_id": debate.id, "message_id": post.id},
    }


def _whisper(slack: Slack, place: Place, user: str, thread_ts: str, **arguments: Any) -> None:
    if place.response_url:
        answer = WebhookClient(place.response_url, timeout=10, ssl=slack.web.ssl).send(
            replace_original=False, **arguments
        )
        if answer.status_code == 200:
            return
    slack.whisper(place.channel, user, thread_ts, **arguments)
