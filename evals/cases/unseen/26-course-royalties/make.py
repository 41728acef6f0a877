"""A year of course enrolments, in no order, and the learner accounts that were later merged."""

from random import Random

COURSES = ["CRANE", "DIG", "HOIST", "LIFT", "RIG", "SCAF"]


def files() -> dict[str, bytes]:
    dice, rows, merges = Random(26), [], []
    accounts = iter(dice.sample(range(100_000, 1_000_000), 4_000))
    for _ in range(2_394):
        own = [next(accounts)]
        count = dice.choices([1, 2, 3, 4, 5, 6], [54, 24, 11, 6, 3, 2])[0]
        if dice.random() < (0.25 if count > 1 else 0.04):
            own.append(next(accounts))
            merges.append(f"{own[1]},{own[0]}")
        for course in dice.sample(COURSES, count):
            status = dice.choices(["passed", "failed", "withdrew"], [69, 14, 17])[0]
            rows.append(f"2026-{dice.randint(1, 12):02},{dice.choice(own)},{course},{status}")
    dice.shuffle(rows)
    dice.shuffle(merges)
    return {
        "enrolments-2026.csv": "\n".join(["month,account,course,status", *rows, ""]).encode(),
        "merged-accounts.csv": "\n".join(["old_account,kept_account", *merges, ""]).encode(),
    }
