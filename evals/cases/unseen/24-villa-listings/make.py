"""A season of villa bookings from twelve listing sites, and the later changes to them."""

from datetime import date, timedelta
from random import Random

SITES = "Azura Bayhop Casalo Dunely Escapo Fincara Getsun Havena Islio Jaunty Keysea Lidora"
DAYS = [date(2025, 9, 1) + timedelta(n) for n in range(365)]


def files() -> dict[str, bytes]:
    dice, bookings, changes = Random(24), [], []
    refs = iter(dice.sample(range(10_000, 100_000), 4_000))
    # For each site, the margin booked and the margin kept in a quarter.
    plans = [(28_100, 17_750), (27_500, 17_950), (26_300, 20_500), (26_500, 20_800)]
    plans += [(dice.randint(27_100, 28_900), dice.randint(20_300, 21_300)) for _ in range(8)]
    dice.shuffle(plans)
    for site, (booked, kept) in zip(SITES.split(), plans, strict=True):
        for quarter in range(4):
            days = [day for day in DAYS if day.month % 12 // 3 == quarter]
            margins: list[int] = []
            while abs(sum(margins) - booked) > 300:
                margins = dice.choices(range(70, 741), k=dice.randint(66, 72))
            # Draw who cancels again until the quarter comes out near its total, so that no row is planted.
            lost = [True] * len(margins)
            while abs(sum(margin for margin, gone in zip(margins, lost, strict=True) if not gone) - kept) > 250:
                lost = [dice.random() < 0.28 for _ in margins]
            for margin, gone in zip(margins, lost, strict=True):
                ref, day = next(refs), dice.choice(days)
                bookings.append((day, ref, f"{ref},{day},{site},{margin}"))
                events = ["cancelled", "reinstated"] * (dice.random() < 0.075) + ["cancelled"] * gone
                for event in events:
                    day += timedelta(dice.randint(1, 50 // len(events)))
                    changes.append((day, ref, f"{day},{ref},{event}"))
    return {
        "bookings.csv": "\n".join(["ref,booked,site,margin", *(row[2] for row in sorted(bookings)), ""]).encode(),
        "changes.csv": "\n".join(["date,ref,event", *(row[2] for row in sorted(changes)), ""]).encode(),
    }
