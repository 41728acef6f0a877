"""What a job has to work with."""

from dataclasses import dataclass

from roundtable.config.settings import Settings
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.state import Debate
from roundtable.engine import Engine
from roundtable.evidence.dossier import Dossiers
from roundtable.llm.call import Caller
from roundtable.slack.client import Slack
from roundtable.slack.thread import Thread
from roundtable.store import connect, keys
from roundtable.store.agenda import Lease
from roundtable.store.ledger import HALTED
from roundtable.store.stored import Pending, Stored
from workers.contact import Contact
from workers.pool import Pool


class Services:
    """One worker process's connections. Only the Slack lane has Slack."""

    def __init__(self, settings: Settings, redis_url: str, lane: str) -> None:
        env, config = settings.env, settings.config
        self.settings, self.lane = settings, lane
        self.engine = Engine(connect(redis_url), config.budget)
        self.caller = Caller(settings, self.engine.ledger)
        self.dossiers = Dossiers(settings, self.engine.debates)
        self.slack = Slack(env.slack_bot_token or "", env.slack_api_url, config.admins) if lane == keys.SLACK else None
        self.leases: set[Lease] = set()
        self.contact = Contact()
        self.pools: dict[str, Pool] = {}


@dataclass(frozen=True)
class Job:
    services: Services
    stored: Stored
    lease: Lease

    @property
    def effect(self) -> Pending:
        return self.stored.pending[self.lease.effect_id]

    @property
    def debate(self) -> Debate:
        return self.stored.debate

    @property
    def thread(self) -> Thread:
        assert self.stored.thread, "only a debate in Slack has effects there"
        return self.stored.thread

    @property
    def engine(self) -> Engine:
        return self.services.engine

    @property
    def slack(self) -> Slack:
        assert self.services.slack, "only a debate in Slack has effects there"
        return self.services.slack

    def check_wanted(self) -> None:
        """Call before each tool call and each file. The ledger does the same before each model call."""
        if not self.engine.agenda.claim(self.lease):
            raise CancelledError
        if self.engine.ledger.halted():
            raise EffectError("halted", HALTED)
