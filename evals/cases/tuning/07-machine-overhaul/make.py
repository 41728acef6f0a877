"""A year of stops on twenty machines."""

from datetime import date, timedelta
from random import Random

OFTEN, WORN = (4, 15), (9, 18)


def files() -> dict[str, bytes]:
    dice, rows = Random(7), []
    for machine in range(1, 21):
        faulty = 0.2 if machine in OFTEN else 0.62 if machine in WORN else dice.uniform(0.35, 0.5)
        for _ in range(190 if machine in OFTEN else dice.randint(100, 120)):
            fault = dice.random() < faulty
            cause = dice.choice(["hydraulic", "heater"] if fault else ["material", "tool"])
            minutes = dice.randint(5, 125 if fault and machine in WORN else 100)
            rows.append(f"{date(2026, 1, 2) + timedelta(dice.randrange(355))},M{machine:02},{cause},{minutes}")
    return {"stops-2026.csv": "\n".join(["date,machine,cause,minutes", *sorted(rows), ""]).encode()}
