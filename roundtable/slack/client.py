"""The Slack client: what its errors mean, and who people are."""

import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from http.client import HTTPException
from secrets import token_hex
from typing import Any
from urllib.error import URLError
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import structlog
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.http_retry import RateLimitErrorRetryHandler

from roundtable.debate.errors import SEE_DOCTOR, EffectError
from roundtable.slack.thread import permalink
from roundtable.web import certificates, seconds_asked

GONE = ("thread_not_found", "message_not_found")
BARRED = (
    "messages_tab_disabled",
    "not_in_channel",
    "channel_not_found",
    "is_archived",
    "cannot_reply_to_message",
    "restricted_action",
    "is_inactive",  # an edit's word for archived
    "ekm_access_denied",
    "edit_window_closed",
)
PASSING = (
    "rate_limited",
    "ratelimited",
    "message_limit_exceeded",
    "update_failed",
    "external_channel_migrating",
    "team_added_to_org",
    "org_login_required",
    "fetch_members_failed",
)
OUTAGES = ("internal_error", "fatal_error", "service_unavailable", "request_timeout")
MISCONFIGURED = ("invalid_auth", "not_authed", "token_revoked", "account_inactive", "missing_scope")
BAD_CONTENT = ("invalid_blocks", "msg_too_long", "msg_blocks_too_long", "no_text")
QUOTED = re.compile(r"""[\"“].*[\"”]|(?<!\w)'.*'|\w+://\S+""", re.DOTALL)
PEOPLE_CACHE_SECONDS = 120
FEW_PEOPLE = 20  # are looked up one by one. For more, the workspace's list takes fewer calls
POST_SECONDS = 90

log = structlog.get_logger()


@dataclass(frozen=True)
class Person:
    name: str
    bot: bool
    member: bool  # neither a bot, a guest nor from another organisation
    admin: bool
    tz: str = "UTC"  # an IANA name
    deactivated: bool = False
    title: str = ""


class Slack:
    def __init__(self, token: str, api_url: str, admins: tuple[str, ...] = (), timeout: int = 10) -> None:
        # The default handlers resend after a dropped connection, which posts twice.
        self.web = WebClient(token, base_url=api_url, timeout=timeout, ssl=certificates(), retry_handlers=[])
        # A post that is given up on may still land, and would then be there twice.
        self.patient = WebClient(token, base_url=api_url, timeout=POST_SECONDS, ssl=certificates(), retry_handlers=[])
        self.admins = admins
        self._person = lru_cache(maxsize=2_000)(self._look_up)
        self._everyone = lru_cache(maxsize=1)(self._list_people)
        self._scopes = lru_cache(maxsize=1)(self._granted)

    @cached_property
    def identity(self) -> dict[str, Any]:
        with translated():
            return dict(self.web.auth_test().data)  # type: ignore[arg-type]

    def lacks(self, *scopes: str) -> list[str]:
        """Those of the scopes that the app has not been granted. A reinstall is noticed without a restart."""
        granted = self._scopes(time.time() // PEOPLE_CACHE_SECONDS)
        return [scope for scope in scopes if granted and scope not in granted]

    def person(self, user: str) -> Person:
        return self._person(user, time.time() // PEOPLE_CACHE_SECONDS)

    def name_of(self, user: str) -> str:
        """A person's name or, since no reply should be lost for the want of one, nothing."""
        try:
            return self.person(user).name
        except EffectError:
            return ""

    def all_admins(self) -> Iterator[str]:
        """The config's come first, since a large workspace takes minutes to list."""
        yield from self.admins
        yield from (user for user, person in self._list_people().items() if person.admin and user not in self.admins)

    def only_members(self, channel: str) -> bool:
        """Whether a channel has no guest and no other organisation in it now."""
        with translated():
            info = self.web.conversations_info(channel=channel)["channel"]
        if info.get("is_ext_shared") or info.get("is_pending_ext_shared"):
            return False
        users = self.members(channel)
        listed = self._everyone(time.time() // PEOPLE_CACHE_SECONDS) if len(users) > FEW_PEOPLE else {}
        people = (listed.get(user) or self.person(user) for user in users)
        return all(person.member or person.bot or person.deactivated for person in people)

    def is_in(self, channel: str, user: str) -> bool:
        """A colleague's own list is asked for, since a large channel's takes many pages."""
        return channel in self.channels_of(user) if self.person(user).member else user in self.members(channel)

    def members(self, channel: str) -> set[str]:
        """Who is in a conversation now."""
        with translated():
            pages = self.web.conversations_members(channel=channel, limit=1000)
            return {user for page in pages for user in page["members"]}

    def channels_of(self, user: str) -> set[str]:
        """The conversations that a person is in now. Of the private ones, Slack names those that we are in too."""
        types = "public_channel,private_channel" + ("" if self.lacks("im:read") else ",im")
        with translated():
            pages = self.web.users_conversations(user=user, types=types, limit=999)
            return {channel["id"] for page in pages for channel in page["channels"]}

    def direct(self, user: str) -> str:
        """The id of our direct messages with a person. It needs im:write."""
        with translated():
            return str(self.web.conversations_open(users=user)["channel"]["id"])

    def link(self, channel: str, ts: str) -> str:
        return permalink(self.identity["url"], channel, ts)

    def thread(self, channel: str, ts: str) -> list[dict[str, Any]]:
        with translated():
            pages = self.web.conversations_replies(channel=channel, ts=ts, limit=500, include_all_metadata=True)
            return [message for page in pages for message in page["messages"]]

    def update(self, channel: str, ts: str, *, text: str, blocks: list[dict[str, Any]]) -> None:
        """A block needs a new id in each edit, or a control may go on showing what someone last picked in it."""
        stamp = token_hex(3)
        renamed = [
            each | {"block_id": f"{each['block_id']}:{stamp}"} if "block_id" in each else each for each in blocks
        ]
        with translated():
            self.web.chat_update(channel=channel, ts=ts, text=text, blocks=renamed)

    def open_view(self, trigger_id: str, view: dict[str, Any]) -> None:
        with translated():
            self.web.views_open(trigger_id=trigger_id, view=view)

    def whisper(self, channel: str, user: str, thread_ts: str | None, **content: Any) -> None:
        with translated():
            self.web.chat_postEphemeral(channel=channel, user=user, thread_ts=thread_ts or None, **content)

    def _list_people(self, _period: float = 0) -> dict[str, Person]:
        """A rate limit is waited out between pages: starting again, a long list would never end."""
        waits = RateLimitErrorRetryHandler(max_retry_count=10)
        web = WebClient(self.web.token, base_url=self.web.base_url, ssl=self.web.ssl, retry_handlers=[waits])
        with translated():
            pages = web.users_list(limit=500)
            return {user["id"]: self._describe(user) for page in pages for user in page["members"]}

    def _granted(self, _period: float) -> set[str]:
        with translated():
            return set(_header(self.web.auth_test().headers, "x-oauth-scopes").replace(",", " ").split())

    def _look_up(self, user: str, _period: float) -> Person:
        with translated():
            try:
                return self._describe(self.web.users_info(user=user)["user"])
            except SlackApiError as error:
                if error.response.get("error") not in ("user_not_found", "user_not_visible"):
                    raise
                return Person("", bot=False, member=False, admin=False)

    def _describe(self, user: dict[str, Any]) -> Person:
        enterprise = self.identity.get("enterprise_id")
        ours = user.get("team_id") == self.identity["team_id"] or (
            enterprise and user.get("enterprise_user", {}).get("enterprise_id") == enterprise
        )
        bot = bool(user.get("is_bot")) or user["id"] == "USLACKBOT"
        member = bool(ours) and not bot and not any(map(user.get, ("is_restricted", "is_ultra_restricted", "deleted")))
        name = user.get("profile", {}).get("display_name") or user.get("real_name") or user.get("name", "")
        admin = user["id"] in self.admins or (member and bool(user.get("is_admin") or user.get("is_owner")))
        title = user.get("profile", {}).get("title") or ""
        return Person(name, bot, member, admin, _known_zone(user.get("tz") or "UTC"), bool(user.get("deleted")), title)


def retry_after(error: SlackApiError) -> float:
    return max(seconds_asked(_header(error.response.headers, "retry-after") or "1"), 0.1)


def with_fix(error: EffectError, if_refused: str) -> str:
    """For an operator, why signing in failed. The token is blamed only if Slack answered and refused it."""
    fix = "Check this machine's connection, and SLACK_API_URL if it is set." if error.cause == "busy" else if_refused
    reason = error.reason.removesuffix(SEE_DOCTOR).rstrip()
    return reason if _bad_certificate(error.__cause__) else f"{reason} {fix}"


@contextmanager
def translated() -> Iterator[None]:
    """Turn whatever a Slack call raises into what the rules need to know."""
    try:
        yield
    except SlackApiError as error:
        response = error.response
        if response.status_code == 429:
            raise EffectError("busy", "Slack is limiting requests.", wait=retry_after(error)) from error
        code = str(response.get("error", ""))
        code = code if code.isidentifier() else "an unreadable answer"
        log.warning("slack_refused", method=response.api_url.rpartition("/")[2], error=code, **_details(error))
        if response.status_code >= 500 or code in OUTAGES:
            raise EffectError("busy", "Slack is not answering.") from error
        if code in PASSING:
            raise EffectError("busy", f"Slack cannot do that just now ({code}).") from error
        if code in GONE or code.startswith(BARRED):
            raise EffectError(
                "gone" if code in GONE else "barred", f"Roundtable cannot post there ({code})."
            ) from error
        if code in MISCONFIGURED:
            raise EffectError("barred", f"Slack refused Roundtable ({code}). {SEE_DOCTOR}") from error
        if code.startswith(BAD_CONTENT):
            raise EffectError("content", f"Slack refused a message ({code}).") from error
        raise EffectError("error", f"Slack refused the request ({code}).") from error
    except (OSError, HTTPException, SlackRequestError) as error:
        why = _bad_certificate(error)
        log.warning("slack_unreachable", error=type(getattr(error, "reason", error)).__name__, certificate=why or None)
        untrusted = (
            f"Slack's certificate is not trusted here ({why}). Install the system's certificates, or if a proxy "
            "inspects traffic, add the proxy's to them or name it in SSL_CERT_FILE."
        )
        raise EffectError("busy", untrusted if why else "Slack is not answering.") from error


def _bad_certificate(error: BaseException | None) -> str:
    cause = error.reason if isinstance(error, URLError) else error
    if not isinstance(cause, ssl.SSLCertVerificationError):
        return ""
    return getattr(cause, "verify_message", "") or "it could not be verified"


def _details(error: SlackApiError) -> dict[str, object]:
    """What Slack says was wrong, and where, without whatever it quotes."""
    response = error.response
    said = (response.get("response_metadata") or {}).get("messages") or []
    details = {
        "status": response.status_code,
        "needed": response.get("needed"),
        "details": [QUOTED.sub("…", str(line))[:300] for line in said[:5]],
        "request": _header(response.headers, "x-slack-req-id"),
    }
    return {name: value for name, value in details.items() if value}


def _header(headers: dict[str, Any], wanted: str) -> str:
    return next((str(value) for name, value in headers.items() if name.lower() == wanted), "")


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return "UTC"
