"""Posting, editing and reacting on a debate's behalf."""

from typing import Any

from slack_sdk import WebhookClient
from slack_sdk.errors import SlackApiError

from roundtable.debate.effects import Message
from roundtable.debate.setup import Place
from roundtable.debate.state import Debate
from roundtable.errors import EffectError
from roundtable.madr import madr
from roundtable.record import record_of
from roundtable.slack.brief import brief
from roundtable.slack.card import card
from roundtable.slack.client import Slack, translated
from roundtable.slack.messages import render

EVENT_TYPES = {"card": "card", "turn": "turn", "follow_up": "turn", "brief": "brief"}


def post(slack: Slack, debate: Debate, message: Message) -> str:
    """Send a message, once, and return its ts if it has one."""
    place, thread_ts = place_of(debate), _thread_of(debate, message)
    with translated():
        if message.kind == "export":
            name = f"decision-{debate.id}.md"
            slack.web.files_upload_v2(
                channel=place.channel,
                thread_ts=thread_ts,
                filename=name,
                content=madr(record_of(debate), slack.name_of),
            )
            return ""
        content = render(debate, message, lambda: slack.link(place.channel, debate.card_ts))
        arguments = content.arguments()
        if message.user:
            _whisper(slack, place, message.user, thread_ts or place.origin_ts, arguments)
            return ""
        if content.speaker:
            arguments |= {"username": content.speaker.label, "icon_emoji": content.speaker.icon}
        sent = slack.web.chat_postMessage(
            channel=place.channel,
            thread_ts=thread_ts or None,
            reply_broadcast=message.kind == "announcement" or None,
            metadata=_metadata(debate, message),
            unfurl_links=False,
            unfurl_media=False,
            **arguments,
        )
    if thread_ts and thread_ts == debate.card_ts and not sent["message"].get("thread_ts"):
        raise EffectError("gone", "The card was deleted.")
    return str(sent["ts"])


def find(slack: Slack, debate: Debate, message: Message) -> str | None:
    """The ts of a message that was posted although its answer never came."""
    channel = place_of(debate).channel
    if thread_ts := _thread_of(debate, message):
        candidates = slack.thread(channel, thread_ts)
    else:
        with translated():
            since = f"{debate.created_at - 300:.6f}"  # allowing for our clock
            pages = slack.web.conversations_history(channel=channel, oldest=since, limit=500, include_all_metadata=True)
            candidates = [found for page in pages for found in page["messages"]]
    wanted = (slack.identity["bot_id"], _metadata(debate, message))
    return next((found["ts"] for found in candidates if (found.get("bot_id"), found.get("metadata")) == wanted), None)


def refresh(slack: Slack, debate: Debate, version: int) -> None:
    """Edit a version of the brief or, for version 0, the card."""
    ts = debate.briefs[version - 1].ts if version else debate.card_ts
    content = brief(debate, debate.briefs[version - 1]) if version else card(debate)
    with translated():
        slack.web.chat_update(channel=place_of(debate).channel, ts=ts, **content.arguments())


def react(slack: Slack, debate: Debate, ts: str, emoji: str) -> None:
    with translated():
        try:
            slack.web.reactions_add(channel=place_of(debate).channel, timestamp=ts, name=emoji)
        except SlackApiError as error:
            if error.response.get("error") not in ("already_reacted", "message_not_found"):
                raise


def place_of(debate: Debate) -> Place:
    assert debate.place, "only a debate in Slack has effects there"
    return debate.place


def _thread_of(debate: Debate, message: Message) -> str:
    return place_of(debate).origin_ts if message.kind in ("origin_link", "origin_outcome") else debate.card_ts


def _metadata(debate: Debate, message: Message) -> dict[str, Any]:
    return {
        "event_type": f"roundtable_{EVENT_TYPES.get(message.kind, 'notice')}",
        "event_payload": {"debate_id": debate.id, "message_id": message.id},
    }


def _whisper(slack: Slack, place: Place, user: str, thread_ts: str, arguments: dict[str, Any]) -> None:
    if place.response_url and WebhookClient(place.response_url, timeout=10).send(**arguments).status_code == 200:
        return
    slack.whisper(place.channel, user, thread_ts, **arguments)
