"""What a debate still owes to webhooks, with no I/O. It is stored with the debate, and so is erased with it."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from typing import Literal

from roundtable.debate import facts
from roundtable.debate.days import HOUR
from roundtable.debate.results import Failed, Result
from roundtable.debate.state import Debate
from roundtable.record import record_of
from roundtable.store.stored import Deliver, Message, Unsent

WAITS = (5, 60, 300, 1800, *[HOUR] * 72)  # counted, so that our own time away does not use up the three days

Outcome = Literal["delivered", "withheld", "retrying", "given_up", "erased"]


@dataclass(frozen=True)
class Withheld(Result):
    """The conversation is private, and the webhook is not to hear of those."""


@dataclass(frozen=True)
class Attempted(facts.Fact):
    webhook: str
    message: str
    type: str
    outcome: Outcome
    reason: str = ""

    def audit(self) -> facts.Line:
        message = {"webhook": self.webhook, "id": self.message, "type": self.type}
        return {"action": "webhook", **message, "outcome": self.outcome, "reason": self.reason}


def follow(unsent: Unsent, debate: Debate, told: list[facts.Fact], webhooks: tuple[str, ...]) -> None:
    for kind in filter(None, (_type_of(debate, fact) for fact in told)):
        name = sha256(f"{debate.id} {debate.now} {unsent.work.next_id()}".encode()).hexdigest()[:24]
        payload = {
            "type": kind,
            "timestamp": datetime.fromtimestamp(debate.now, UTC).isoformat(),
            "data": {"id": debate.id}
            if debate.erased
            else record_of(debate).model_dump(mode="json", exclude={"transcript"}),
        }
        unsent.messages.append(Message(id=f"msg_{name}", type=kind, body=json.dumps(payload), owed_to=webhooks))
    _send_next(unsent)


def conclude(unsent: Unsent, result: Result, now: float) -> Attempted:
    effect = unsent.work.pending.pop(result.effect)
    webhook, message = effect.webhook, unsent.next_for(effect.webhook)
    if isinstance(result, Failed) and result.cause != "gone" and effect.waits < len(WAITS):
        wait = max(WAITS[effect.waits], min(result.wait, HOUR))
        unsent.work.start(effect, at=now + wait, waits=effect.waits + 1)
        return Attempted(webhook, message.id, message.type, "retrying", result.reason)
    rest = message.model_copy(update={"owed_to": tuple(name for name in message.owed_to if name != webhook)})
    unsent.messages = [kept for each in unsent.messages if (kept := rest if each is message else each).owed_to]
    _send_next(unsent)
    if isinstance(result, Failed):
        return Attempted(webhook, message.id, message.type, "given_up", result.reason)
    return Attempted(webhook, message.id, message.type, "withheld" if isinstance(result, Withheld) else "delivered")


def erase(unsent: Unsent) -> list[Attempted]:
    dropped, unsent.messages = unsent.messages, []
    unsent.work.pending.clear()
    return [Attempted(name, message.id, message.type, "erased") for message in dropped for name in message.owed_to]


def _send_next(unsent: Unsent) -> None:
    """One at a time for each webhook, which keeps the order."""
    for webhook in dict.fromkeys(name for message in unsent.messages for name in message.owed_to):
        if not unsent.work.of(Deliver, webhook=webhook):
            unsent.work.start(Deliver(webhook=webhook))


def _type_of(debate: Debate, fact: facts.Fact) -> str | None:
    match fact:
        case facts.DecisionMade():
            return "decision.approved" if fact.approved else "decision.rejected"
        case facts.Reworded() if debate.outcome.standing and debate.outcome.standing.version == fact.version:
            return "decision.approved"
        case facts.DecisionWithdrawn():
            return "decision.withdrawn"
        case facts.Reviewed():
            return "decision.reviewed"
        case facts.Erased() if fact.user:
            return "decision.forgotten"
    return None
