"""A year of shifts on 42 collection rounds, all drawn alike."""

from datetime import date, timedelta
from random import Random


def files() -> dict[str, bytes]:
    dice, rows = Random(21), []
    totals = [13_900, 13_700, 13_500, *(dice.randint(9_800, 11_750) for _ in range(39))]
    dice.shuffle(totals)
    for number, total in enumerate(totals, 1):
        days = [date(2026, 1, 5) + timedelta(7 * week + number % 3 + later) for week in range(51) for later in (0, 2)]
        days = [day for day in days if day < date(2026, 12, 25)]
        shifts: list[tuple[int, int]] = []
        # Draw the whole year again until it comes out near its total, so that no row is planted.
        while abs(sum(0.6 * crew * max(0, minutes - 480) for crew, minutes in shifts) - total) > 80:
            shifts = [(dice.randint(2, 6), dice.randint(340, 655)) for _ in days]
        for day, (crew, minutes) in zip(days, shifts, strict=True):
            rows.append((day, dice.random(), f"{day},R{number:02},{crew},{minutes}"))
    return {"shifts-2026.csv": "\n".join(["date,round,crew,minutes", *(row[2] for row in sorted(rows)), ""]).encode()}
