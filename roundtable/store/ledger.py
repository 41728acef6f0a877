"""Money and slots. A call is charged its worst case before it starts, and what it did not use is given back."""

import json
import time
from collections import Counter
from dataclasses import asdict, dataclass
from importlib.resources import files
from typing import Any, cast

from redis import Redis
from redis.client import Pipeline

from roundtable.config.prices import MILLION, enough, micros
from roundtable.config.schema import Budget
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.stages import ReadingSources, Reopening
from roundtable.debate.state import Debate
from roundtable.store import keys
from roundtable.store.agenda import Lease
from roundtable.store.debates import strings
from roundtable.text import date_of

HALTED = "An admin has stopped all debates. /roundtable resume-all allows them again."
RESUMED = "Debates are allowed again. Stopped ones wait for their Resume button."
NOT_HALTED = "Nothing was stopped."
KEY_NAMES = json.dumps({"holds": keys.HOLDS, "waiting": keys.WAITING, "attempts": keys.ATTEMPTS, "halted": keys.HALTED})
TITLES = {
    "debate_usd": "this debate's budget",
    "day_usd": "today's budget",
    "month_usd": "this month's budget",
    "follow_ups_day_usd": "today's budget for follow-ups",
    "urgent_month_usd": "this month's urgent reserve",
}


@dataclass(frozen=True)
class Cap:
    name: str  # its key under `budget` in the config
    key: str
    limit: int
    shared: bool = True


class Ledger:
    def __init__(self, redis: Redis, budget: Budget) -> None:
        self.redis, self.budget = redis, budget
        self._script = redis.register_script(files(__package__).joinpath("ledger.lua").read_text("utf-8"))

    def shared_caps(self) -> dict[str, Cap]:
        """The caps that debates share. Days and months are those of UTC."""
        day, month, budget = _today(), _today()[:7], self.budget
        limits = {
            "day_usd": (f"day:{day}", budget.day_usd),
            "month_usd": (f"month:{month}", budget.month_usd),
            "follow_ups_day_usd": (f"follow-ups:{day}", budget.follow_ups_day_usd),
            # Never more than the month's own cap, so that `month_usd: 0` means no spending at all.
            "urgent_month_usd": (f"urgent:{month}", min(budget.urgent_month_usd, budget.month_usd)),
        }
        return {name: Cap(name, keys.spend(scope), micros(usd)) for name, (scope, usd) in limits.items()}

    def settled_usd(self, cap: Cap) -> float:
        """What has been spent against a cap, leaving out the reservations of calls in flight."""
        return self._settled_usd([cap.key])[cap.key]

    def months(self, count: int) -> dict[str, tuple[float, dict[str, float]]]:
        """Of the latest months, newest first, those with any spend: its total, and its parts by channel."""
        year, month = map(int, _today().split("-")[:2])
        names = [f"{n // 12}-{n % 12 + 1:02}" for n in range(12 * year + month - 1, 0, -1)[:count]]
        totals = {name: (keys.spend(f"month:{name}"), keys.spend(f"urgent:{name}")) for name in names}
        settled, found = self._settled_usd([key for both in totals.values() for key in both]), {}
        for name, (routine, urgent) in totals.items():
            if total := settled[routine] + settled[urgent]:
                parts = cast(dict[bytes, bytes], self.redis.hgetall(keys.by_channel(name)))
                found[name] = total, {channel.decode(): int(spent) / MILLION for channel, spent in parts.items()}
        return found

    def admit(self, debate: Debate, lease: Lease, amount: int) -> int:
        """Take a slot and hold `amount`. Returns 0, or the debate's place in the queue for a slot."""
        setup, budget = debate.setup, self.budget
        if not budget.concurrent_debates:
            raise EffectError("money", "No debates may run: budget.concurrent_debates is 0.")
        counts = isinstance(debate.stage, ReadingSources) and setup.asker and not setup.urgent
        person = {"asked": keys.asked(_today(), setup.asker), "per_person": budget.debates_per_person_per_day}
        # A debate under way is let back in even at its own cap, and goes as far as it can with what it has left.
        starting = isinstance(debate.stage, ReadingSources | Reopening)
        caps = [cap for cap in self._caps(debate) if cap.shared or starting]
        answer, detail = self._ask(
            "admit",
            debate,
            lease,
            amount,
            caps,
            slots=budget.concurrent_debates,
            **(person if counts else {}),
        )
        if answer == "person":
            raise EffectError(
                "money",
                f"You have started {budget.debates_per_person_per_day} debates today, which is the limit "
                "(budget.debates_per_person_per_day). It resets at midnight UTC.",
            )
        return int(detail or 0)

    def reserve(
        self, debate: Debate, lease: Lease, attempt: str, *, amount: int, keep: int, purpose: str, model: str
    ) -> bool:
        """Charge `amount` while leaving `keep` for the brief. False if that may fit once other calls settle."""
        follow_up = purpose == "follow_up" or debate.finished
        caps = self._caps(debate, follow_up=follow_up)
        answer, _ = self._ask(
            "reserve", debate, lease, amount, caps, attempt=attempt, keep=keep, purpose=purpose, model=model,
            token=lease.token, record=keys.debate(debate.id), billed=keys.billed(debate.id),
            unmetered=keys.unmetered(debate.id), audit=keys.audit(debate.id),
            urgent=debate.setup.urgent and not follow_up, channel=debate.channel,
            by_channel=keys.by_channel(_today()[:7]),
        )  # fmt: skip
        return answer == "ok"

    def send(self, attempt: str) -> None:
        """Call just before the request leaves. Until then an attempt that ends, however it ends, costs nothing."""
        if self._run("send", {"attempt": attempt})[0] == "cancelled":
            raise CancelledError

    def revise(self, attempt: str, amount: int) -> None:
        """Lower a reservation. What it is lowered to stands if the call breaks off or its worker dies."""
        self._run("revise", {"attempt": attempt, "amount": amount})

    def settle(self, attempt: str, cost: int | None) -> None:
        """Replace a reservation with the cost or, given none, let it stand if the request was sent."""
        request = {"attempt": attempt, "now": round(time.time(), 3)}
        self._run("settle", request if cost is None else {**request, "cost": cost})

    def abandoned(self) -> dict[str, str]:
        """The attempts whose worker no longer has the lease, each with its debate."""
        attempts = self._attempts()
        holders = self.redis.mget([keys.lease(attempt["effect"]) for attempt in attempts]) if attempts else []
        pairs = zip(attempts, holders, strict=True)
        return {each["attempt"]: each["debate"] for each, holder in pairs if holder != each["token"].encode()}

    def debates_in_a_call(self) -> set[str]:
        return {attempt["debate"] for attempt in self._attempts()}

    def release(self, pipe: Pipeline, debate_id: str) -> None:
        """Give up the debate's slot, or its place in the queue, and the money held for it."""
        pipe.hdel(keys.HOLDS, debate_id)
        pipe.zrem(keys.WAITING, debate_id)

    def halted(self) -> bool:
        return bool(self.redis.exists(keys.HALTED))

    def slots(self) -> tuple[int, int]:
        """How many debates have a slot, and how many wait for one."""
        return self.redis.hlen(keys.HOLDS), self.redis.zcard(keys.WAITING)

    def _settled_usd(self, totals: list[str]) -> dict[str, float]:
        with self.redis.pipeline() as pipe:
            pipe.mget(totals)
            pipe.hvals(keys.ATTEMPTS)
            charged, attempts = pipe.execute()
        settled = Counter({key: int(amount or 0) for key, amount in zip(totals, charged, strict=True)})
        for attempt in map(json.loads, attempts):
            settled.subtract({cap["key"]: attempt["amount"] for cap in attempt["caps"]})
        return {key: settled[key] / MILLION for key in totals}

    def _attempts(self) -> list[dict[str, Any]]:
        return [json.loads(raw) for raw in strings(self.redis.hvals(keys.ATTEMPTS))]

    def _caps(self, debate: Debate, *, follow_up: bool = False) -> list[Cap]:
        shared = self.shared_caps()
        routine = [shared["month_usd"], shared["day_usd"]]
        if follow_up:
            return [*routine, shared["follow_ups_day_usd"]]
        limit = micros(min(debate.setup.budget_usd, self.budget.debate_usd))
        own = Cap("debate_usd", keys.spend(f"debate:{debate.id}"), limit, shared=False)
        return [*([shared["urgent_month_usd"]] if debate.setup.urgent else routine), own]

    def _ask(
        self, operation: str, debate: Debate, lease: Lease, amount: int, caps: list[Cap], **more: object
    ) -> tuple[str, str]:
        request = {
            "debate": debate.id,
            "agenda": keys.agenda(lease.lane),
            "effect": lease.name,
            "amount": amount,
            "caps": [asdict(cap) for cap in caps],
            "urgent": debate.setup.urgent,
            "now": time.time(),
        }
        answer, detail = self._run(operation, request | more)
        if answer == "cancelled":
            raise CancelledError
        if answer == "halted":
            raise EffectError("halted", HALTED)
        if answer == "money":
            cap = next(cap for cap in caps if cap.name == detail)
            raise EffectError("money", self._refusal(cap, amount + cast(int, more.get("keep", 0))))
        return answer, detail

    def _refusal(self, cap: Cap, needed: int) -> str:
        problem = (
            f"This needs up to ${needed / MILLION + 0.005:.2f} set aside, and {TITLES[cap.name]} "
            f"of ${cap.limit / MILLION:.2f} has too little left (budget.{cap.name})."
        )
        if cap.shared:
            return problem
        total = needed + micros(self.settled_usd(cap))
        if total > micros(self.budget.debate_usd):
            return f"{problem} An admin can raise it to {enough(total)}."
        return f"{problem} Ask again with budget:{min(float(enough(total)), self.budget.debate_usd):.2f}"

    def _run(self, operation: str, request: dict[str, object]) -> tuple[str, str]:
        answer, *detail = strings(self._script([], [operation, KEY_NAMES, json.dumps(request)]))
        return answer, "".join(detail)


def _today() -> str:
    return date_of(time.time())
