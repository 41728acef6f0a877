"""What every listener has to work with."""

import time
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from threading import Event as Flag

import structlog
from redis import RedisError

from roundtable.config.asking import Request, parse, setup_for
from roundtable.config.settings import Settings
from roundtable.debate.events import Event
from roundtable.debate.hearing import RECEIPTS
from roundtable.debate.setup import Attachment, Place
from roundtable.debate.state import Debate
from roundtable.engine import Engine
from roundtable.errors import EffectError
from roundtable.slack import sender
from roundtable.slack.attachments import attachments_of
from roundtable.slack.client import Slack
from roundtable.slack.text import readable
from roundtable.store import connect, keys

NO_REDIS = "Roundtable cannot reach its Redis, so it cannot count spend and will start nothing. Try again shortly."

log = structlog.get_logger()


def reason_for(error: Exception) -> str:
    """Why a person's request was refused, in words for them."""
    return NO_REDIS if isinstance(error, RedisError) else str(error)


class Desk:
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
        self.engine.open(Debate(id=debate_id, setup=setup, place=place, created_at=time.time()))
        log.info("opened", debate=debate_id)

    def apply(self, debate_id: str, event: Event) -> Debate | None:
        debate = self.engine.apply(debate_id, event)
        log.info("event", debate=debate_id, kind=type(event).__name__)
        return debate

    def first_delivery(self, channel: str, payload_id: str) -> bool:
        return bool(self.engine.redis.set(keys.lease(f"delivery:{channel}/{payload_id}"), 1, nx=True, ex=2 * 24 * 3600))

    def acknowledge_stop(self, debate: Debate | None, reply_ts: str = "") -> None:
        """Show a stop from here, since every worker may be dead. A live one will do the same, to no harm."""
        if debate and debate.status == "stopped" and debate.card_ts and not debate.thread_gone:
            self.background.submit(self._show_stop, debate, reply_ts)

    def _show_stop(self, debate: Debate, reply_ts: str) -> None:
        try:
            if reply_ts:
                sender.react(self.slack, debate, reply_ts, RECEIPTS["stop"])
            sender.refresh(self.slack, self.engine.debates.get(debate.id) or debate, version=0)
        except EffectError as error:
            log.warning("stop_not_shown", debate=debate.id, reason=error.reason)
