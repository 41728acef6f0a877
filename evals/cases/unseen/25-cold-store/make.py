"""A year of lots in a cold store for ten product lines, in no order."""

from datetime import date, timedelta
from random import Random

LINES = "beans berry chips corn dough fish leeks peas pies soup"
START = date(2025, 12, 1)
MONTHS = [[n for n in range(365) if (START + timedelta(n)).month % 12 == month] for month in range(12)]


def files() -> dict[str, bytes]:
    dice, rows = Random(25), []
    # For each line, the pallets received and the peak held in a month.
    plans = [(462, 138), (452, 136), (500, 119), (494, 116)]
    plans += [(dice.randint(445, 480), dice.randint(112, 123)) for _ in range(6)]
    dice.shuffle(plans)
    for line, (received, peak) in zip(LINES.split(), plans, strict=True):
        held = [0] * 365
        for month in MONTHS:
            sizes: list[int] = []
            while abs(sum(sizes) - received) > 20:
                sizes = dice.choices(range(2, 27), k=dice.randint(32, 35))
            # Draw the month's dates again until it comes out near its peak, so that no row is planted.
            while True:
                lots = [(n := dice.choice(month), min(364, n + dice.randint(1, 5)), size) for size in sizes]
                trial = held.copy()
                for first, last, size in lots:
                    for n in range(first, last + 1):
                        trial[n] += size
                if abs(max(trial[n] for n in month) - peak) <= 7 and max(trial[month[-1] + 1 :], default=0) < 90:
                    break
            held = trial
            rows += [f"{line},{START + timedelta(a)},{START + timedelta(b)},{size}" for a, b, size in lots]
    dice.shuffle(rows)
    lines = [f"{lot},{row}" for lot, row in zip(dice.sample(range(1_000, 10_000), len(rows)), rows, strict=True)]
    return {"lots.csv": "\n".join(["lot,line,first_day,last_day,pallets", *lines, ""]).encode()}
