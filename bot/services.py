"""What every listener has to work with."""

import time
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from threading import Event as Flag

import structlog
from redis import RedisError

from roundtable.config.asking import Request, parse, setup_for
from roundtable.config.settings import Settings
from roundtable.debate.commands import Actor
from roundtable.debate.errors import EffectError
from roundtable.debate.setup import Attachment
from roundtable.debate.state import Debate
from roundtable.engine import Engine
from roundtable.slack import sender
from roundtable.slack.attachments import attachments_of
from roundtable.slack.client import Slack
from roundtable.slack.presenter import RECEIPTS
from roundtable.slack.text import readable
from roundtable.slack.thread import CardOverwritten, Place
from roundtable.store import connect, keys
from roundtable.store.stored import Event

ERASED = "This debate has been erased."
NO_REDIS = "Roundtable cannot reach its Redis, so it cannot count spend and will start nothing. Try again shortly."

log = structlog.get_logger()


def reason_for(error: Exception) -> str:
    """Why a person's request was refused, in words for them."""
    return NO_REDIS if isinstance(error, RedisError) else str(error)


class Services:
    def __init__(self, settings: Settings, redis_url: str) -> None:
        self.settings = settings
        self.engine = Engine(connect(redis_url, patient=False), settings.config.budget)
        self.slack = Slack(
            settings.env.slack_bot_token or "", settings.env.slack_api_url, settings.config.admins, timeout=2
        )
        self.missed_events = Flag()  # the threads need rereading
        self.background = ThreadPoolExecutor(8)

    def request(self, text: str) -> Request:
        """Options are read from Slack's markup, which has the deciders' ids, and the question as a reader sees it."""
        request = parse(text)
        return request.model_copy(update={"question": readable(request.question, self.slack.name_of)})

    def open(
        self, asked_in: str, request: Request, asker: str, place: Place, attachments: tuple[Attachment, ...] = ()
    ) -> None:
        """Start a debate. Its id comes from the payload that asked, so a second delivery starts no second one."""
        origin = [Attachment(kind="thread", name="thread", ref=place.origin_ts)] if place.origin_ts else []
        links = attachments_of({"text": request.question})
        # A thread brings the files of all its messages, the one that asked among them.
        attachments = tuple(dict.fromkeys([*(origin or attachments), *links]))
        setup = setup_for(self.settings, request, asker=asker, channel=place.channel, attachments=attachments)
        debate_id = sha256(f"{place.channel} {asked_in}".encode()).hexdigest()[:16]
        debate = Debate(id=debate_id, setup=setup, channel=place.channel, created_at=time.time())
        self.engine.open(debate, place.model_copy(update={"site": self.slack.identity["url"]}))
        log.info("opened", debate=debate_id)

    def apply(self, debate_id: str, event: Event) -> Debate | None:
        debate = self.engine.apply(debate_id, event)
        log.info("event", debate=debate_id, kind=type(event).__name__)
        return debate

    def first_delivery(self, channel: str, payload_id: str) -> bool:
        return bool(self.engine.redis.set(keys.lease(f"delivery:{channel}/{payload_id}"), 1, nx=True, ex=2 * 24 * 3600))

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
