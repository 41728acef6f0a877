"""What a whole debate costs its worker as the attached table grows."""

import os
from pathlib import Path
from random import Random
from statistics import median

from bench.load import peak_megabytes
from roundtable.sandbox.model import Reply
from tests.world import until, world_in

CONFIG = {"budget": {"debate_usd": 20, "day_usd": 500}}
FILES = {"personas/formats/sized.yaml": '{"participants": ["founder", "people", "finance", "legal"], "min_rounds": 3}'}
RUNS = {10: 3, 10_000: 3, 100_000: 3}  # by rows
TEAMS = ["Sales", "Legal", "Ops", "Design", "Support"]
ITEMS = ["Desk", "Rent", "Travel", "Laptop", "Licence", "Course", "Taxi"]


def ledger(rows, seed=0):
    """Six columns, and a total to check a sum against."""
    chance, lines, total = Random(seed), ["Ref,Date,Team,Item,Units,Cost"], 0
    for row in range(rows):
        total += (cents := chance.randint(100, 999_999))
        day = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        lines.append(f"R{row},{day},{chance.choice(TEAMS)},{chance.choice(ITEMS)},{row % 9 + 1},{cents / 100:.2f}")
    return "\n".join([*lines, f"Total,,,,,{total / 100:.2f}"]).encode()


def script(names):
    """Each opening searches and sums. Every turn cites a row, and gives a figure that has to be looked for."""

    def answer(asked):
        if not asked.speaker or asked.kind == "ballot":
            return None
        seat = asked.members.index(asked.speaker)
        if asked.kind == "opening" and len(asked.request.body["messages"]) == 1:
            calls = [("search", {"query": f"{ITEMS[seat]} cost for {TEAMS[seat]}"})]
            calls += [
                ("table", {"sql": f'SELECT "Team", sum("Cost") FROM "{name}" GROUP BY 1'})
                for name in names[seat :: len(asked.members)][:1] or names[:1]
            ]
            return Reply(tool_calls=calls)
        figure = 1_000 * asked.round + 100 * seat + 7
        return {"say": f"{ITEMS[seat]} costs matter [{names[0]} row {seat + 2}]. {TEAMS[seat]} would pay ${figure:,}."}

    return answer


def debate(world, files):
    """The worker's CPU seconds from the question to the brief, with those of the processes that read for it."""
    world.reset()
    world.script(script(list(files)))
    pid = world.processes["workers"][0].pid
    before = cpu_seconds(pid)
    text = f"<@{world.slack.bot_user}> format:sized Should we cut travel costs?"
    thread = world.opened_by(lambda: world.slack.say(text, channel=world.channel, files=files))
    until(lambda: thread.posts("brief"), 900)
    assert [reading.problems for reading in thread.settled().evidence.readings] == [()] * len(files)
    assert any(passage.grade == "calculated" for turn in thread.state.transcript.turns for passage in turn.findings)
    until(lambda: not any(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")))
    return cpu_seconds(pid) - before


def cpu_seconds(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def run(folder):
    with world_in(folder, CONFIG, files=FILES) as world:
        debate(world, {"costs.csv": ledger(10)})  # so that imports are not counted against the smallest
        seconds = {
            rows: median(debate(world, {"costs.csv": ledger(rows, seed)}) for seed in range(runs))
            for rows, runs in RUNS.items()
        }
        twenty = debate(world, {f"costs-{seed}.csv": ledger(10_000, seed) for seed in range(20)})
        return {
            **{f"{rows:,} rows, CPU s": round(each, 2) for rows, each in seconds.items()},
            "100,000 rows against 10 (target 5)": round(seconds[100_000] / seconds[10], 1),
            "20 sources of 10,000 rows, CPU s": round(twenty, 1),
            "the worker's peak MB (target 400)": round(peak_megabytes(world.processes["workers"][0].pid)),
        }
