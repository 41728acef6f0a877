"""The limits on time. Waiting for a person or for a slot does not count."""

from roundtable.debate import controls
from roundtable.debate.effects import Timer
from roundtable.debate.state import Debate

STALLED_MINUTES = 10


def tick(debate: Debate, now: float) -> None:
    if debate.effects(Timer, purpose="watchdog"):
        debate.seconds_run += max(now - debate.now, 0)
    debate.now = now


def wind(debate: Debate) -> None:
    """Keep a watchdog set for as long as the debate should be making progress, and only then."""
    waiting = debate.stage == "entering" or debate.queued or debate.effects(Timer, purpose="people")
    if waiting or not debate.live:
        debate.cancel(Timer, purpose="watchdog")
        debate.progress_at = debate.now
    elif not debate.effects(Timer, purpose="watchdog"):
        at = debate.progress_at + STALLED_MINUTES * 60
        debate.start(Timer(purpose="watchdog", at=at if _finishing(debate) else min(at, debate.now + _left(debate))))


def check(debate: Debate) -> None:
    if debate.now >= debate.progress_at + STALLED_MINUTES * 60:
        controls.fail(debate, f"Nothing moved for {STALLED_MINUTES} minutes.")
    elif _left(debate) <= 0 and not _finishing(debate):
        if debate.spoken:
            debate.cut_short = "time"
        else:
            controls.fail(debate, f"Nobody had spoken within the limit of {debate.setup.max_minutes:g} minutes.")


def _left(debate: Debate) -> float:
    return debate.setup.max_minutes * 60 - debate.seconds_run


def _finishing(debate: Debate) -> bool:
    """A brief that is under way may finish, however late."""
    return debate.stage == "brief" or bool(debate.cut_short)
