"""Ten weeks of sessions by 60 people, listed by person as the licence server does."""

from datetime import date, timedelta
from random import Random

COURSE = date(2026, 11, 11)


def files() -> dict[str, bytes]:
    dice, lines = Random(12), ["user,date,opened,closed"]
    days = [date(2026, 10, 5) + timedelta(weeks=week, days=day) for week in range(10) for day in range(5)]
    busy = {day: dice.uniform(0.75, 1.25) for day in days}
    for user in range(1, 61):
        keen = dice.uniform(0.2, 0.65)
        for day in days:
            spans = []
            for earliest, latest in ((480, 750), (780, 1080)):
                if dice.random() < keen * busy[day]:
                    opened = dice.randint(earliest, latest - 90)
                    spans.append((opened, min(opened + dice.randint(45, 240), latest)))
            if day == COURSE and user % 5:
                spans = [(dice.randint(535, 550), dice.randint(950, 970))]
            lines += [f"u{user:02},{day},{a // 60:02}:{a % 60:02},{b // 60:02}:{b % 60:02}" for a, b in spans]
    return {"sessions.csv": "\n".join([*lines, ""]).encode()}
