"""Days in a person's own time zone."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

HOUR, DAY = 3600, 24 * 3600
LAST_YEAR = 2200  # a later date is a slip
WORK_STARTS, WORK_ENDS = 9, 17


def morning(day: str, zone: str, *, days_later: int = 0) -> float:
    when = date.fromisoformat(day) + timedelta(days=days_later)
    return datetime.combine(when, time(WORK_STARTS), ZoneInfo(zone)).timestamp()


def day_of(seconds: float, zone: str) -> str:
    return datetime.fromtimestamp(seconds, ZoneInfo(zone)).date().isoformat()


def nudge_time(start: float, until: float, zone: str) -> float | None:
    """The working hour that is nearest the middle of a wait, two hours or more into it and an hour before its end."""
    hours = (start + 3600 * n for n in range(2, int((until - start) / 3600)))
    local = ((at, datetime.fromtimestamp(at, ZoneInfo(zone))) for at in hours)
    working = [at for at, there in local if there.weekday() < 5 and WORK_STARTS <= there.hour < WORK_ENDS - 1]
    return min(working, key=lambda at: abs(at - (start + until) / 2), default=None)
