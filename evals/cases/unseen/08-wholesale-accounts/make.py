"""A year of deliveries to 36 accounts."""

from datetime import date, timedelta
from random import Random

ACCOUNTS = """Acorn Anchor Bay Birch Bridge Cedar Clover Crown Dove Elm Fern Fig Forge Grove Harbor Hazel Heron Ivy Kiln
Lark Lime Maple Mill Oak Olive Otter Pearl Pine Quay Reed Rowan Sage Swan Vine Willow Wren"""
SMALL, LOSING = ("Fig", "Lark", "Wren"), ("Cedar", "Otter", "Reed")


def files() -> dict[str, bytes]:
    dice, rows = Random(8), []
    for account in ACCOUNTS.split():
        size = 110 if account in SMALL else dice.randint(190, 300)
        minutes = 16 if account in SMALL else dice.randint(30, 52)
        made = []
        for _ in range(dice.randint(62, 78)):
            sales = round(size * dice.uniform(0.4, 1.6))
            credit = round(sales * dice.uniform(0.1, 0.6)) if dice.random() < 0.12 else 0
            made.append((sales, credit, round(minutes * dice.uniform(0.5, 1.5))))
        # The margin on goods is set so that the year comes out near this much a delivery.
        earned = dice.uniform(-9, -6) if account in LOSING else dice.uniform(5, 16)
        margin = sum(earned + credit + 0.8 * spent for _, credit, spent in made) / sum(row[0] for row in made)
        for sales, credit, spent in made:
            day = date(2026, 1, 5) + timedelta(weeks=dice.randrange(50), days=dice.randrange(5))
            rows.append(
                f"{day},{account},{sales},{round(sales * (1 - margin + dice.uniform(-0.1, 0.1)))},{credit},{spent}"
            )
    return {"deliveries-2026.csv": "\n".join(["date,account,sales,goods,credit,minutes", *sorted(rows), ""]).encode()}
