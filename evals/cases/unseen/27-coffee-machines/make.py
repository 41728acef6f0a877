"""Leased coffee machines, their service visits and the engineers' reports, each in no order."""

from datetime import date, timedelta
from random import Random

START = date(2025, 1, 1)
LAST = (date(2026, 12, 18) - START).days
FAULTS = ["boiler", "grinder", "pump", "control board"]
OTHERS = ["limescale", "misuse", "no fault found"]


def shortest_run(days: list[int]) -> int:
    """The fewest days from the first to the last of any four of these visits."""
    days = sorted(days)
    return min((last - first for first, last in zip(days, days[3:], strict=False)), default=LAST)


def history(dice: Random, qualifies: bool) -> tuple[int, list[tuple[int, str]]]:
    """Every machine has a bad spell. Draw again until it falls clearly on the wanted side of the terms."""
    while True:
        installed = dice.randint(0, 150)
        spell = dice.randint(installed + 10, LAST - 90)
        days = dice.sample(range(spell, spell + 90), 5) + dice.sample(range(installed + 1, LAST), dice.randint(3, 5))
        visits = [(day, dice.choice(FAULTS if dice.random() < 0.65 else OTHERS)) for day in days]
        run = shortest_run([day for day, finding in visits if finding in FAULTS and day - installed <= 540])
        on_an_edge = abs(run - 60) <= 1 or any(abs(day - installed - 540) <= 1 for day in days)
        if len(set(days)) == len(days) and not on_an_edge and (run <= 60) == qualifies:
            return installed, visits


def files() -> dict[str, bytes]:
    dice, machines, visits, reports = Random(27), [], [], []
    jobs = iter(dice.sample(range(100_000, 1_000_000), 4_200))
    for n, serial in enumerate(dice.sample(range(1_000, 10_000), 420)):
        installed, calls = history(dice, qualifies=n < 8)
        machines.append(f"CM{serial},{START + timedelta(installed)},{START + timedelta(installed + 540)}")
        for day, finding in calls:
            job = next(jobs)
            visits.append(f"J{job},CM{serial},{START + timedelta(day)}")
            reports.append(f"J{job},{finding},{dice.randrange(20, 150, 5)},E{dice.randint(10, 24)}")
    tables = {
        "machines.csv": ("serial,installed,warranty_ends", machines),
        "visits.csv": ("job,serial,visited", visits),
        "reports.csv": ("job,finding,minutes,engineer", reports),
    }
    return {
        name: "\n".join([head, *dice.sample(rows, len(rows)), ""]).encode() for name, (head, rows) in tables.items()
    }
