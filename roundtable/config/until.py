"""The value of `until:`, as a moment."""

import re
from datetime import date, datetime, time, timedelta, tzinfo

from roundtable.debate.setup import MAX_WAIT_DAYS

END_OF_DAY = time(17)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SPAN = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)")
SECONDS = {"m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
WAYS = "4h, 2d, tomorrow, a weekday, or a date as YYYY-MM-DD"


def moment(text: str, now: float, zone: tzinfo) -> float:
    """A span counts from now, and a day ends at 17:00 in the zone. The ValueError is written for the asker."""
    today, text = datetime.fromtimestamp(now, zone).date(), text.lower()

    def end_of(day: date) -> float:
        return datetime.combine(day, END_OF_DAY, zone).timestamp()

    if span := SPAN.fullmatch(text):
        end = now + float(span[1]) * SECONDS[span[2][0]]
    elif text in ("today", "tomorrow"):
        end = end_of(today + timedelta(text == "tomorrow"))
    elif named := [number for number, name in enumerate(WEEKDAYS) if len(text) >= 3 and name.startswith(text)]:
        day = today + timedelta((named[0] - today.weekday()) % 7)
        end = end_of(day if end_of(day) > now else day + timedelta(7))
    else:
        try:
            end = end_of(date.fromisoformat(text))
        except ValueError:
            raise ValueError(f"until takes {WAYS}.") from None
    if end <= now:
        raise ValueError(f"That time has passed: a day ends at {END_OF_DAY:%H:%M} in your time zone. Give a later one.")
    if end > now + MAX_WAIT_DAYS * SECONDS["d"]:
        raise ValueError(f"A debate waits {MAX_WAIT_DAYS} days at most. Give an earlier time.")
    return end
