"""A year of loads on 40 lanes at spot rates, and a fixed rate offered for each lane."""

from datetime import date, timedelta
from random import Random

DAYS = [day for n in range(1, 357) if (day := date(2026, 1, 1) + timedelta(n)).weekday() < 5]


def files() -> dict[str, bytes]:
    dice, rows, offer = Random(22), [], []
    totals = [29_300, 28_800, 28_300, *(dice.randint(17_500, 24_600) for _ in range(37))]
    dice.shuffle(totals)
    for lane, total in enumerate(totals, 1):
        fixed = dice.randint(70, 115)
        offer.append(f"L{lane:02},{fixed}")
        loads: list[tuple[int, int]] = []
        # Draw the whole year again until it comes out near its total, so that no row is planted.
        while abs(sum(tonnes * (spot - fixed) for tonnes, spot in loads) - total) > 150:
            loads = [(dice.randint(8, 28), fixed + dice.randint(-28, 52)) for _ in range(dice.randint(106, 110))]
        for day, (tonnes, spot) in zip(dice.sample(DAYS, len(loads)), loads, strict=True):
            rows.append((day, dice.random(), f"{day},L{lane:02},{tonnes},{spot}"))
    return {
        "loads-2026.csv": "\n".join(["date,lane,tonnes,spot_rate", *(row[2] for row in sorted(rows)), ""]).encode(),
        "offer.csv": "\n".join(["lane,fixed_rate", *offer, ""]).encode(),
    }
