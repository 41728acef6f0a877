"""A year of interpreted appointments in twelve languages, in no order."""

from collections import Counter
from datetime import date, timedelta
from random import Random

LANGUAGES = "Arabic Bengali Dari Farsi Kurdish Pashto Polish Punjabi Romanian Somali Tamil Urdu"
DAYS = [day for n in range(365) if (day := date(2025, 12, 1) + timedelta(n)).weekday() < 5]
SHUT = {"2025-12-25", "2025-12-26", "2026-01-01", "2026-04-03", "2026-04-06", "2026-05-04", "2026-05-25", "2026-08-31"}


def billed(days: list[date], minutes: list[int]) -> int:
    used: Counter[date] = Counter()
    for day, length in zip(days, minutes, strict=True):
        used[day] += length
    return sum(max(180, total) for total in used.values())


def files() -> dict[str, bytes]:
    dice, rows = Random(23), []
    # For each language, the minutes used and the minutes billed in a quarter.
    plans = [(6_720, 10_480), (6_480, 10_380), (7_200, 9_250), (7_120, 9_050)]
    plans += [(dice.randint(6_400, 6_950), dice.randint(8_850, 9_400)) for _ in range(8)]
    dice.shuffle(plans)
    for language, (used, bill) in zip(LANGUAGES.split(), plans, strict=True):
        for quarter in range(4):
            open_days = [day for day in DAYS if day.month % 12 // 3 == quarter and str(day) not in SHUT]
            minutes: list[int] = []
            while abs(sum(minutes) - used) > 120:
                minutes = dice.choices(range(15, 126), k=dice.randint(91, 99))
            # Draw the quarter's dates again until it comes out near its bill, so that no row is planted.
            days = [open_days[0]] * len(minutes)
            while abs(billed(days, minutes) - bill) > 130:
                days = dice.choices(dice.sample(open_days, dice.randint(45, len(open_days))), k=len(minutes))
            rows += [f"{day},{language},{length}" for day, length in zip(days, minutes, strict=True)]
    dice.shuffle(rows)
    lines = [f"{ref},{row}" for ref, row in zip(dice.sample(range(10_000, 100_000), len(rows)), rows, strict=True)]
    return {"appointments.csv": "\n".join(["ref,date,language,minutes", *lines, ""]).encode()}
