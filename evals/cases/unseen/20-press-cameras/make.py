"""A year of runs on 40 presses, all drawn alike, and what a scrapped piece costs."""

from datetime import date, timedelta
from random import Random

COSTS = {"bezel": 3.1, "cover": 7.4, "duct": 9.8, "grip": 1.9, "hub": 12.6, "lens": 14.2, "tray": 4.7, "vent": 2.5}
DAYS = [day for n in range(1, 357) if (day := date(2026, 1, 1) + timedelta(n)).weekday() < 5]


def files() -> dict[str, bytes]:
    dice, rows = Random(20), []
    totals = [95_500, 94_200, 93_000, *(dice.randint(71_000, 82_000) for _ in range(37))]
    dice.shuffle(totals)
    for press, total in enumerate(totals, 1):
        runs: list[tuple[str, int]] = []
        # Draw the whole year again until it comes out near its total, so that no row is planted.
        while abs(sum(COSTS[part] * pieces for part, pieces in runs) - total) > 600:
            runs = [(dice.choice(list(COSTS)), dice.randint(5, 215)) for _ in range(dice.randint(106, 110))]
        for day, (part, pieces) in zip(dice.sample(DAYS, len(runs)), runs, strict=True):
            rows.append((day, dice.random(), f"{day},P{press:02},{part},{pieces}"))
    return {
        "runs-2026.csv": "\n".join(["date,press,part,scrapped", *(row[2] for row in sorted(rows)), ""]).encode(),
        "parts.csv": "\n".join(["part,cost_per_piece", *(f"{p},{c:.2f}" for p, c in COSTS.items()), ""]).encode(),
    }
