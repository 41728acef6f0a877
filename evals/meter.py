"""The evaluation's own model calls, which count against the same caps as the debates."""

from threading import Event
from typing import Self
from uuid import uuid4

from pydantic import BaseModel

from roundtable.config import asking
from roundtable.config.settings import Settings
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.state import Debate
from roundtable.engine import Engine
from roundtable.llm.call import Caller
from roundtable.llm.port import Reply, Request, Shape
from roundtable.store import keys
from roundtable.store.agenda import Lease
from workers.handlers.calls import read_reply, unusable

LANE = "eval"  # no worker serves it
ATTEMPTS = {"error": 3, "busy": 20}
BUSY_SECONDS = 5


class Bill(BaseModel):
    usd: float = 0
    calls: int = 0

    @classmethod
    def of(cls, audit: list[dict[str, object]]) -> Self:
        charges = [float(str(line["usd"])) for line in audit if line["action"] == "charge"]
        return cls(usd=sum(charges), calls=len(charges))

    def __add__(self, other: "Bill") -> "Bill":
        return Bill(usd=self.usd + other.usd, calls=self.calls + other.calls)


class Meter:
    def __init__(self, settings: Settings, engine: Engine, stopping: Event) -> None:
        self._engine, self._stopping = engine, stopping
        self._caller = Caller(settings, engine.ledger)
        self._setup = asking.setup_for(settings, asking.Request(question="An evaluation's call"))

    def ask(self, request: Request[Shape]) -> tuple[Shape, Bill]:
        fields, bill = self.ask_or_call(request)
        assert not isinstance(fields, Reply)  # it was offered no tools
        return fields, bill

    def ask_or_call(self, request: Request[Shape]) -> tuple[Shape | Reply, Bill]:
        """The answer's fields, or the reply that calls tools."""
        # The ledger knows only debates and their leases, so each request stands in it as a debate of its own.
        account = Debate(id=uuid4().hex, setup=self._setup, created_at=0)
        lease, redis = Lease(LANE, f"{account.id}/call", lost=self._stopping), self._engine.redis
        redis.zadd(keys.agenda(LANE), {lease.name: 0})
        redis.set(keys.lease(lease.name), lease.token)
        try:
            return self._insist(account, lease, request), Bill.of(self._engine.debates.audit(account.id))
        finally:
            redis.zrem(keys.agenda(LANE), lease.name)
            self._engine.agenda.release(lease)

    def _insist(self, account: Debate, lease: Lease, request: Request[Shape]) -> Shape | Reply:
        left = dict(ATTEMPTS)
        while not self._stopping.is_set():
            try:
                reply = self._caller.call(account, lease, request, keep=0)
                if request.tools and reply.stop == "tools" and reply.tool_calls:
                    return reply
                fields = read_reply(reply, request.shape)
                if isinstance(fields, str):
                    raise unusable("was prose, and not the fields asked for")
                return fields
            except EffectError as error:
                left[error.cause] = left.get(error.cause, 1) - 1
                if not left[error.cause]:
                    raise EffectError(error.cause, f"{request.model}: {error.reason}") from error
                self._stopping.wait(max(error.wait, BUSY_SECONDS if error.cause == "busy" else 0))
        raise CancelledError
