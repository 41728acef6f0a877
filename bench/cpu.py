"""The CPU time of a debate: python -m bench.cpu [DEBATES [TURNS]], where TURNS is 12 or 120. Needs Linux.

To compare with another version, run this file with that version's Python, and its folder in PYTHONPATH.
"""

import os
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import debates
from roundtable.debate.commands import Tick
from tests.world import until, world_in

LATENCY, WARM_UP, STEPS = 0.2, 2, 200
POLLS = ("zrangebyscore", "zmscore")  # these come by the clock, so a busy machine has more of them
CONFIG = {"budget": {"concurrent_debates": 500, "day_usd": 200}, "workers": {"threads": 64, "post_seconds": 0}}


def cpu_ms(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return 1000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run_debates(world, how_many, turns=12):
    channels = [world.slack.add_channel("cpu", bot_is_member=True) for _ in range(how_many)]
    threads = [world.ask(f"format:turns{turns} {debates.QUESTION} {channel}", channel=channel) for channel in channels]
    for thread in threads:
        until(lambda thread=thread: thread.posts("brief"), 900)
    for thread in threads:
        assert len(thread.settled() and thread.turns) == turns
    return threads


def one_step(engine, debate_id):
    """What it takes to load a finished debate, decide on an event, redraw its posts and save it."""

    def totals():
        info = engine.redis.info("stats")
        moved = info["total_net_input_bytes"] + info["total_net_output_bytes"]
        return Counter({"one step, CPU ms": 1000 * time.thread_time(), "one step, kB to and from Redis": moved / 1000})

    before = totals()
    for _ in range(STEPS):
        engine.apply(debate_id, Tick())
    return {name: round(total / STEPS, 2) for name, total in (totals() - before).items()}


def run(folder, how_many=30, turns=12):
    """Each figure is for one debate, with all of them running at once."""
    with world_in(folder, CONFIG, files=debates.FILES) as world:
        redis, world.model.latency = world.engine.redis, LATENCY
        world.script(debates.script)
        pids = {side: found[0].pid for side, found in world.processes.items()} | {"redis": redis.info()["process_id"]}

        def totals():
            info, jobs = redis.info(), [line["effect"] for line in world.logs("workers") if line["event"] == "job"]
            commands = redis.info("commandstats")
            return Counter(
                {f"{name} CPU ms": cpu_ms(pid) for name, pid in pids.items()}
                | {"Redis commands": info["total_commands_processed"], "round trips": info["total_writes_processed"]}
                | {
                    "of those, the sweeper's polls": sum(
                        commands.get(f"cmdstat_{name}", {}).get("calls", 0) for name in POLLS
                    )
                }
                | {"model calls": len(world.model.requests), "jobs": len(jobs)}
                | {f"jobs: {effect}": count for effect, count in Counter(jobs).items()}
            )

        run_debates(world, WARM_UP)
        before = totals()
        threads = run_debates(world, how_many, turns)
        figures = {name: round(total / how_many, 1) for name, total in (totals() - before).items()}
        return figures | one_step(world.engine, threads[0].id)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        for figure, value in run(Path(temporary), *map(int, sys.argv[1:])).items():
            print(f"{figure}: {value}")
