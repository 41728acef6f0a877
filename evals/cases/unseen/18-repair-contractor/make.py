"""A year of repairs by four firms, and the register of the 620 machines that they repaired."""

from datetime import date, timedelta
from random import Random

KINDS = {"chiller": 170, "oven": 300, "coldroom": 520}
# Each firm's price against the usual one, and its share of the calls, for each kind in turn.
FIRMS = {
    "Arden": ((1.02, 1.12, 1.12), (42, 18, 12)),
    "Bexley": ((0.88, 1.05, 1.13), (26, 26, 18)),
    "Colt": ((1.03, 0.95, 0.92), (18, 30, 34)),
    "Dunmore": ((1.15, 1.05, 0.99), (14, 26, 36)),
}


def files() -> dict[str, bytes]:
    dice, jobs = Random(18), []
    machines = {number: dice.choices(range(3), (45, 32, 23))[0] for number in range(101, 721)}
    for _ in range(3400):
        machine = dice.randrange(101, 721)
        kind = machines[machine]
        (firm,) = dice.choices(list(FIRMS), [shares[kind] for _, shares in FIRMS.values()])
        cost = list(KINDS.values())[kind] * FIRMS[firm][0][kind] * dice.lognormvariate(0, 0.36)
        parts = round(cost * dice.uniform(0.05, 0.6))
        day = date(2025, 12, 20) + timedelta(days=dice.randrange(365))
        jobs.append(f"{day},M{machine},{firm},{round(cost) - parts},{parts}")
    register = [f"M{number},{list(KINDS)[kind]}" for number, kind in machines.items()]
    return {
        "repairs.csv": "\n".join(["date,machine,firm,labour,parts", *sorted(jobs), ""]).encode(),
        "machines.csv": "\n".join(["machine,kind", *register, ""]).encode(),
    }
