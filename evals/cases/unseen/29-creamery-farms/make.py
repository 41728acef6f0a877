"""A year of milk collections from forty farms, in no order."""

from datetime import date, timedelta
from math import cos, tau
from random import Random

START = date(2025, 12, 1)


def files() -> dict[str, bytes]:
    dice, rows = Random(29), []
    # Each farm's butterfat for the year. Farms breed and feed to the contract, so all lie near its 4.00%.
    levels = [dice.uniform(3.972, 3.990) for _ in range(6)] + [dice.uniform(4.010, 4.065) for _ in range(34)]
    dice.shuffle(levels)
    for farm, level in enumerate(levels, 101):
        size, flush, swing = dice.randint(3_800, 6_200), dice.randrange(365), dice.uniform(0.05, 0.35)
        days = range(farm % 2, 365, 2)
        # Milk is most plentiful, and thinnest, at the farm's own flush.
        seasons = [cos(tau * (day - flush) / 365) for day in days]
        litres = [round(size * (1 + swing * season) * dice.uniform(0.88, 1.12)) for season in seasons]
        fats = [dice.uniform(-0.3, 0.3) - swing * season for season in seasons]
        shift = level - sum(load * fat for load, fat in zip(litres, fats, strict=True)) / sum(litres)
        for day, load, fat in zip(days, litres, fats, strict=True):
            rows.append(f"{START + timedelta(day)},F{farm},{load},{fat + shift:.2f}")
    dice.shuffle(rows)
    lines = [f"{ref},{row}" for ref, row in zip(dice.sample(range(10_000, 100_000), len(rows)), rows, strict=True)]
    return {"collections.csv": "\n".join(["ticket,date,farm,litres,butterfat_pct", *lines, ""]).encode()}
