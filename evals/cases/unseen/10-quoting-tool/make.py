"""A quarter's quotes from eight teams, which differ in how often they win and in how much they used the tool."""

from datetime import date, timedelta
from random import Random

# Quotes, the share sent with the tool, and the share won without it and with it.
TEAMS = {
    "Brick": (380, 0.80, 0.58, 0.57),
    "Doors": (340, 0.25, 0.24, 0.23),
    "Glass": (360, 0.50, 0.33, 0.48),
    "Paint": (400, 0.80, 0.62, 0.61),
    "Pipes": (330, 0.20, 0.20, 0.19),
    "Roofs": (350, 0.25, 0.27, 0.25),
    "Tiles": (370, 0.75, 0.53, 0.52),
    "Wood": (350, 0.50, 0.42, 0.41),
}


def files() -> dict[str, bytes]:
    dice, rows = Random(10), []
    for team, (quotes, share, *rates) in TEAMS.items():
        for tool, count in enumerate((quotes - round(quotes * share), round(quotes * share))):
            rows += [f"{team},{tool},{int(n < round(count * rates[tool]))}" for n in range(count)]
    dice.shuffle(rows)
    days = sorted(date(2026, 8, 31) + timedelta(weeks=dice.randrange(13), days=dice.randint(1, 4)) for _ in rows)
    lines = [f"{day},{row}" for day, row in zip(days, rows, strict=True)]
    return {"quotes.csv": "\n".join(["date,team,tool,won", *lines, ""]).encode()}
