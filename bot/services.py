"""What every listener has to work with."""

import time
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from threading import Event as Flag
from zoneinfo import ZoneInfo

import structlog
from redis import RedisError
from slack_bolt import Respond

from roundtable.config.asking import BadRequest, Request, setup_for
from roundtable.config.catalog import Catalog
from roundtable.config.settings import Settings
from roundtable.config.slips import request_of
from roundtable.config.team import Team
from roundtable.debate.commands import Actor
from roundtable.debate.days import DAY
from roundtable.debate.errors import EffectError
from roundtable.debate.setup import Attachment
from roundtable.debate.state import Debate
from roundtable.engine import Engine
from roundtable.engine.step import Event
from roundtable.slack import sender
from roundtable.slack.attachments import attachments_of
from roundtable.slack.blocks import Content
from roundtable.slack.client import Slack
from roundtable.slack.manifest import DIRECT_SCOPES
from roundtable.slack.presenter import RECEIPTS
from roundtable.slack.text import readable
from roundtable.slack.thread import CardOverwritten, Place
from roundtable.store import connect, keys

ERASED = "This debate has been erased."
NO_REDIS = "Roundtable cannot reach its Redis, so it cannot count spend and will start nothing. Try again shortly."
NO_THREAD = (
    "A private debate cannot read a thread in a channel. Forward the messages that matter to Roundtable, "
    "with your question."
)
STARTING_SECONDS = 60  # in which a worker that was started with the bot may still be on its way
MISSED_DAYS = 30  # an older question is not offered back

log = structlog.get_logger()


def reason_for(error: Exception) -> str:
    """Why a person's request was refused, in words for them."""
    return NO_REDIS if isinstance(error, RedisError) else str(error)


def debate_id_for(channel: str, asked_in: str) -> str:
    return sha256(f"{channel} {asked_in}".encode()).hexdigest()[:16]


class Services:
    def __init__(self, settings: Settings, redis_url: str) -> None:
        self.settings = settings
        self.engine = Engine(connect(redis_url, patient=False), settings.config.budget)
        self.slack = Slack(
            settings.env.slack_bot_token or "", settings.env.slack_api_url, settings.config.admins, timeout=2
        )
        self.missed_events = Flag()  # the threads need rereading
        self.background = ThreadPoolExecutor(8)
        self._started = time.monotonic()

    @property
    def starting(self) -> bool:
        return time.monotonic() - self._started < STARTING_SECONDS

    def catalog(self, channel: str) -> Catalog:
        return self.settings.catalog().with_personas(self.engine.teams.of(channel).personas)

    def team_to_show(self, channel: str) -> Team:
        """Help and menus work without Redis."""
        try:
            return self.engine.teams.of(channel)
        except RedisError:
            return Team()

    def request(self, reading: str) -> Request:
        """Options are read from Slack's markup, which has the deciders' ids, and the question as a reader sees it."""
        request = request_of(reading)
        return request.model_copy(update={"question": readable(request.question, self.slack.name_of)})

    def open(
        self, asked_in: str, request: Request, asker: str, place: Place, attachments: tuple[Attachment, ...] = ()
    ) -> Debate:
        """Start a debate. Its id comes from the payload, so a second delivery starts no other."""
        if self.is_direct(place.channel, asker):
            request = request.model_copy(update={"private": True})
        origin = [Attachment(kind="thread", name="thread", ref=place.origin_ts)] if place.origin_ts else []
        links = attachments_of({"text": request.question})
        # A thread brings the files of all its messages, the one that asked among them.
        attachments = tuple(dict.fromkeys([*(origin or attachments), *links]))
        zone = ZoneInfo(self.slack.person(asker).tz if request.until else "UTC")
        team = self.engine.teams.of(place.channel)
        setup = setup_for(
            self.settings, request, asker=asker, channel=place.channel, attachments=attachments, zone=zone, team=team
        )
        debate_id = debate_id_for(place.channel, asked_in)
        if setup.invited:
            self._require_direct_messages("invite people", "with")
        if setup.private:
            place = self._in_private(asker, place)
        debate = Debate(id=debate_id, setup=setup, channel=place.channel, created_at=time.time())
        self.engine.open(debate, place.model_copy(update={"site": self.slack.identity["url"]}))
        log.info("opened", debate=debate_id)
        return debate

    def is_direct(self, channel: str, user: str) -> bool:
        """Whether this is a person's conversation with Roundtable. If Slack will not say, any direct one may be."""
        return channel.startswith("D") and (bool(self.slack.lacks("im:write")) or self.slack.direct(user) == channel)

    def _in_private(self, asker: str, place: Place) -> Place:
        """Of the place where it was typed, a private debate keeps only the means to tell the asker that it failed."""
        self._require_direct_messages("run a debate in private", "private")
        if (channel := self.slack.direct(asker)) == place.channel:
            return place
        if place.origin_ts:
            raise BadRequest(NO_THREAD, "private")
        return Place(channel=channel, response_url=place.response_url)

    def _require_direct_messages(self, purpose: str, option: str) -> None:
        if missing := self.slack.lacks(*DIRECT_SCOPES):
            raise BadRequest(
                f"Roundtable cannot {purpose} yet, so nothing was started. An admin must add {', '.join(missing)} to "
                "the Slack app's scopes and reinstall it; `roundtable doctor` says how.",
                option,
            )

    def apply(self, debate_id: str, event: Event) -> Debate | None:
        debate = self.engine.apply(debate_id, event)
        log.info("event", debate=debate_id, kind=type(event).__name__)
        return debate

    def index_older_debates(self) -> None:
        """Once at each start, and again until Redis allows it."""
        while True:
            try:
                log.info("indexed", debates=self.engine.decisions.catch_up())
                return
            except RedisError:
                time.sleep(5)

    def replace(self, respond: Respond, answer: Content | None) -> None:
        """Put an answer in the place of the private message whose button was pressed, or with none, remove it."""
        how = {**answer.arguments(), "replace_original": True} if answer else {"delete_original": True}
        self.background.submit(respond, **how)

    def first_delivery(self, channel: str, payload_id: str) -> bool:
        return bool(self.engine.redis.set(keys.lease(f"delivery:{channel}/{payload_id}"), 1, nx=True, ex=2 * DAY))

    def takes(self, channel: str, ts: str) -> bool:
        """Note that a message to Roundtable has arrived. False if it is so late that it has been offered back."""
        key, redis = keys.taken(channel, ts), self.engine.redis
        return bool(redis.set(key, "heard", nx=True, ex=(MISSED_DAYS + 1) * DAY)) or redis.get(key) == b"heard"

    def actor(self, user: str, at: float) -> Actor:
        person = self.slack.person(user)
        return Actor(user, at, person.member, person.admin)

    def acknowledge_stop(self, debate_id: str, reply_ts: str = "") -> None:
        """Show a stop from here, since every worker may be dead. A live one will do the same, to no harm."""
        self.background.submit(self._show_stop, debate_id, reply_ts)

    def _show_stop(self, debate_id: str, reply_ts: str) -> None:
        stored = self.engine.debates.load(debate_id)
        if not (stored and stored.thread and stored.debate.status == "stopped"):
            return
        try:
            for card in [post for post in stored.thread.posted if post.kind == "card"]:
                if reply_ts:
                    sender.react(self.slack, stored.debate.channel, reply_ts, RECEIPTS["stop"])
                sender.edit(self.slack, stored.debate, stored.thread, card)
        except EffectError as error:
            log.warning("stop_not_shown", debate=debate_id, reason=error.reason)
        self.engine.apply(debate_id, CardOverwritten())
