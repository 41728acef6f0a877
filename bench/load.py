"""200 debates at once, with one bot and one worker."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles

from bench import debates
from tests.world import Thread, until, world_in

DEBATES, STOPS, ARRIVALS_A_SECOND, LATENCY = 200, 100, 20, 2
CONFIG = {"budget": {"concurrent_debates": DEBATES, "day_usd": 200}, "workers": {"threads": 64, "post_seconds": 1}}


def timed(act):
    started = time.perf_counter()
    act()
    return 1000 * (time.perf_counter() - started)


def paced(act, items, a_second):
    """Start each on schedule, however long the earlier ones take."""
    with ThreadPoolExecutor(32) as pool:
        futures = []
        for item in items:
            futures.append(pool.submit(act, item))
            time.sleep(1 / a_second)
        return [future.result() for future in futures]


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def run(folder):
    with world_in(folder, CONFIG, files=debates.FILES) as world:
        slack, redis = world.slack, world.engine.redis
        slack.channel_limit, world.model.latency = True, LATENCY
        world.script(debates.script)
        channels = [slack.add_channel(f"load-{n}", bot_is_member=True) for n in range(DEBATES)]
        started = time.monotonic()

        def ask(channel):
            return timed(lambda: slack.command(f"format:turns12 {debates.QUESTION} {channel}", channel=channel))

        acks = paced(ask, channels, ARRIVALS_A_SECOND)
        threads = [Thread(world, until(lambda c=c: slack.messages(c))[0], 0) for c in channels]
        until(lambda: all(thread.turns for thread in threads), 300)
        at_once = world.engine.ledger.slots()[0]

        def stop(thread):
            """The listener commits before it acknowledges, so the acknowledgement bounds the commit."""
            milliseconds = timed(lambda: thread.say("stop"))
            assert thread.state.status == "stopped"
            thread.say("resume")
            return milliseconds

        stops = paced(stop, threads[-STOPS:], 10)
        until(lambda: not world.engine.debates.unfinished(), 900)
        until(lambda: all(thread.posts("brief") or not thread.state.finished for thread in threads), 120)
        pids = {side: processes[0].pid for side, processes in world.processes.items()} | {
            "redis": redis.info()["process_id"]
        }
        return {
            "at once": at_once,
            "finished": sum(len(thread.turns) == 12 and len(thread.posts("brief")) == 1 for thread in threads),
            "seconds": round(time.monotonic() - started),
            "ack p50, p99, ms": [round(quantiles(acks, n=100, method="inclusive")[n]) for n in (49, 98)],
            "stop p50, p99, ms": [round(quantiles(stops, n=100, method="inclusive")[n]) for n in (49, 98)],
            "peak resident MB": {name: round(peak_megabytes(pid)) for name, pid in pids.items()},
        }
