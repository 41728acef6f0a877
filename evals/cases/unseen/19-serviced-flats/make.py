"""A year of stays in 25 rented flats, the refunds on them, and the leases."""

from random import Random

FLATS = """Abbey Albion Bank Bell Castle Chapel Dock Duke Eagle Friar Gate Hill King Lock Market Mint North Park Queen
Rope Salt Tower Union Well York"""
LOSING = {"Friar": -2300, "Salt": -1900}
QUIET = ("Bell", "Lock")


def files() -> dict[str, bytes]:
    dice, stays, leases = Random(19), [], []
    numbers = iter(dice.sample(range(1000, 10000), 4000))
    refunds = []
    for flat in FLATS.split():
        rate = 105 if flat in QUIET else dice.randint(135, 185)
        earned = 0.0
        for _ in range(dice.randint(108, 114) if flat in QUIET else dice.randint(124, 140)):
            stay, nights = next(numbers), dice.choice((1, 1, 2, 2, 3, 4))
            paid = round(nights * rate * dice.uniform(0.7, 1.3))
            channel = "agency" if dice.random() < 0.55 else "direct"
            refund = 0
            if dice.random() < (0.27 if flat in LOSING else 0.18):
                refund = round(paid * dice.uniform(0.4 if flat in LOSING else 0.15, 1))
                refunds.append(f"{stay},{refund}")
            stays.append(f"{stay},{flat},{channel},{nights},{paid}")
            earned += paid - refund - 45 - (0.15 * paid if channel == "agency" else 0)
        # The rent is set so that the year comes out near this much.
        left = LOSING.get(flat) or (dice.randint(2800, 3600) if flat in QUIET else dice.randint(900, 4200))
        leases.append(f"{flat},{round((earned - left) / 60) * 5}")
    return {
        "stays-2026.csv": "\n".join(["stay,flat,channel,nights,paid", *sorted(stays), ""]).encode(),
        "refunds-2026.csv": "\n".join(["stay,refunded", *sorted(refunds), ""]).encode(),
        "leases.csv": "\n".join(["flat,monthly_rent_2027", *leases, ""]).encode(),
    }
