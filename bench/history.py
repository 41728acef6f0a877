"""What searching a channel of 10,000 messages adds before the first turn."""

import time
from random import Random
from statistics import median

from bench.lookup import VOCABULARY, WEIGHTS
from roundtable.debate.days import DAY
from roundtable.sandbox.slack import YOU
from tests.world import until, world_in

MESSAGES, RUNS = 10_000, 3
DELAYS = (0, 0.5, 3)  # that Slack takes over each page and each thread


def run(folder):
    """Each message has 25 words, and every tenth has a reply. Framing names eight phrases, and takes no time."""
    random, figures = Random(1), {}

    def words(length):
        return " ".join(random.choices(VOCABULARY, WEIGHTS, k=length))

    with world_in(folder, {"history_days": 90}) as world:
        world.script(lambda asked: {"search": [words(6) for _ in range(8)]} if asked.kind == "frame" else None)
        empty = median(to_first_turn(world, words(15))[0] for _ in range(RUNS))
        space, start = world.slack.space, time.time() - 80 * DAY
        space.settings.page_size = 999  # the most that Slack sends, and so the most to index
        with space.changing():
            for number in range(MESSAGES):
                at, channel = start + number * 600, space.channels[world.channel]
                root = space.post(channel, YOU, None, at=at, text=words(25))
                if number % 10 == 0:
                    space.post(channel, YOU, root.ts, at=at + 1, text=words(25))
        for delay in DELAYS:
            world.slack.after = lambda method, arguments, delay=delay: time.sleep(delay * is_search(method, arguments))
            runs = [to_first_turn(world, words(15)) for _ in range(RUNS)]
            figures[f"{delay} s a call: most seconds added"] = round(max(seconds for seconds, _ in runs) - empty, 1)
            figures[f"{delay} s a call: fewest days reached"] = round(min(days for _, days in runs))
    return figures


def is_search(method, arguments):
    return method in ("conversations.history", "conversations.replies") and "include_all_metadata" not in arguments


def to_first_turn(world, question):
    started = time.monotonic()
    thread = world.ask(question)
    until(lambda: thread.turns)
    seconds = time.monotonic() - started
    back_to = thread.settled().evidence.history.reach.back_to
    return seconds, back_to and (time.time() - back_to) / DAY
