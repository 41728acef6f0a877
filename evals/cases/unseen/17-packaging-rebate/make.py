"""A year's purchase ledger for one supplier, with credit notes and some documents keyed twice."""

from datetime import date, timedelta
from random import Random

RANGES = {"cartons": 430, "film": 270, "tape": 120, "labels": 160, "pallets": 330}


def files() -> dict[str, bytes]:
    dice, rows = Random(17), []
    days = [date(2026, 1, 5) + timedelta(weeks=week, days=day) for week in range(50) for day in range(5)]
    for number, day in enumerate(sorted(dice.choices(days, k=3400)), 1001):
        (goods,) = dice.choices(list(RANGES), (38, 22, 14, 14, 12))
        net = round(RANGES[goods] * dice.lognormvariate(0, 0.7))
        kind = "CN" if dice.random() < 0.05 else "INV"
        rows += [f"{number},{kind},{day},{goods},{net}"] * (2 if dice.random() < 0.035 else 1)
    dice.shuffle(rows)
    rows.sort(key=lambda row: row.split(",")[2][:7])
    return {"ledger-2026.csv": "\n".join(["document,type,date,goods,net", *rows, ""]).encode()}
