"""Twelve years of brake valves fitted to a fleet of wagons, and the wagons since sold, in no order."""

from datetime import date, timedelta
from random import Random

START = date(2015, 1, 1)
LAST = (date(2026, 12, 18) - START).days
VALVES = ["KD4", "KD6", "SR2", "TX9"]
DEPOTS = ["Aldwick", "Brayford", "Colne", "Denby", "Eastmoor"]


def files() -> dict[str, bytes]:
    dice, fittings, disposals = Random(28), [], []
    for wagon in dice.sample(range(10_000, 100_000), 2_137):
        days = sorted(dice.sample(range(LAST), dice.randint(2, 5)))
        for day in days:
            # The older valves give way to the newer ones as the years pass.
            late = day / LAST
            (valve,) = dice.choices(VALVES, [5 - 3 * late, 3, 1 + 2 * late, 3 * late])
            fittings.append(f"W{wagon},{START + timedelta(day)},{valve},{dice.choice(DEPOTS)}")
        if dice.random() < 0.16:
            left = START + timedelta(dice.randint(days[-1] + 1, LAST))
            disposals.append(f"W{wagon},{left},{dice.choice(['sold', 'scrapped'])}")
    tables = {
        "fittings.csv": ("wagon,fitted,valve,depot", fittings),
        "disposals.csv": ("wagon,left_fleet,reason", disposals),
    }
    return {
        name: "\n".join([head, *dice.sample(rows, len(rows)), ""]).encode() for name, (head, rows) in tables.items()
    }
