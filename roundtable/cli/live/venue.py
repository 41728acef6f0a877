"""Where the live check posts, and whom it writes to."""

import re
from dataclasses import dataclass
from typing import Any

from slack_sdk.http_retry import HttpRequest, RateLimitErrorRetryHandler

from roundtable.config.errors import ConfigError
from roundtable.config.settings import Settings
from roundtable.debate.errors import EffectError
from roundtable.slack.client import Slack, translated, with_fix

CHANNEL_ID = re.compile(r"(?:.*/archives/)?([CG][A-Z0-9]{8,})(?:[/?].*)?")
NOT_FOUND = "Give a channel's name or id. If it is private, type /invite @Roundtable there first."


@dataclass(frozen=True)
class Venue:
    slack: Slack
    channel: str
    name: str
    joined: bool
    person: str  # a full member who is in the channel


class _Waits(RateLimitErrorRetryHandler):
    """Waits out a rate limit, but for one on reading, which is among the things checked."""

    def _can_retry(self, *, request: HttpRequest, **more: Any) -> bool:
        reads = re.search(r"conversations\.(replies|history)", request.url)
        return not reads and super()._can_retry(request=request, **more)


def find_venue(settings: Settings, channel: str) -> Venue:
    env = settings.env
    env.require_slack(listening=False)
    slack = Slack(env.slack_bot_token or "", env.slack_api_url, settings.config.admins)
    slack.web.retry_handlers = slack.patient.retry_handlers = [_Waits(max_retry_count=3)]
    try:
        info = _describe(slack, channel)
        if info.get("is_archived"):
            raise ConfigError("That channel is archived. Name another.")
        if (info.get("is_ext_shared") or info.get("is_pending_ext_shared")) and not settings.config.shared_channels:
            raise ConfigError("That channel is shared with another organisation. Name one of your own.")
        members = slack.members(info["id"])
        candidates = [user for user in (*slack.admins, info.get("creator")) if user in members] + sorted(members)
        person = next((user for user in candidates if user and slack.person(user).member), None)
    except EffectError as error:
        raise ConfigError(f"Nothing was tried live. {with_fix(error, NOT_FOUND)}") from None
    if person is None:
        raise ConfigError("No full member is in that channel to send a direct message to. Join it, and try again.")
    return Venue(slack, info["id"], info["name"], bool(info.get("is_member")), person)


def _describe(slack: Slack, channel: str) -> dict[str, Any]:
    with translated():
        if given := CHANNEL_ID.fullmatch(channel):
            return dict(slack.web.conversations_info(channel=given[1])["channel"])
        for page in slack.web.conversations_list(types="public_channel,private_channel", limit=999):
            for each in page["channels"]:
                if each["name"] == channel.removeprefix("#").casefold():
                    return dict(each)
    raise ConfigError(f"Roundtable can see no channel of that name. {NOT_FOUND}")
