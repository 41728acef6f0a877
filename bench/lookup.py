"""Recall, search, list, Home and retention with 10,000 decisions, in one channel and spread over a hundred."""

import time
from random import Random
from statistics import median, quantiles
from types import SimpleNamespace

from bench.load import timed
from bot import home, lists
from roundtable.config.schema import Budget, Config
from roundtable.debate.state import Outcome
from roundtable.debate.transcript import Recollection
from roundtable.engine import Engine
from roundtable.evidence.recall import recall
from roundtable.store import connect, keys
from roundtable.store.embedded import redis_url
from roundtable.store.entries import words_of
from tests.table import ASKER, Table
from workers.chores import apply_retention

DECISIONS = 10_000
VOCABULARY = [f"word{rank}" for rank in range(1, 3_001)]
WEIGHTS = [1 / rank for rank in range(1, 3_001)]  # as in real text, a few words are in most questions


def run(folder):
    results = {}
    for count in (1, 100):
        with redis_url(None, folder / str(count)) as url:
            found = measure(Engine(connect(url), Budget()), [f"C{number}" for number in range(count)])
        results |= {f"{count} channel(s): {name}": value for name, value in found.items()}
    return results


def measure(engine, channels):
    """One person asked every question, and is in every channel. Slack's own time to say so is not counted."""
    random = Random(1)

    def words(length):
        return " ".join(random.choices(VOCABULARY, WEIGHTS, k=length))

    def recalled():
        related = engine.decisions.related(channels[0], words(12), 3)
        return [recall(engine.debates, Recollection(debate=each, link="", date="")) for each in related]

    started = time.process_time()
    fill(engine, channels, words)
    results = {
        "CPU to store and index one, ms": round(1000 * (time.process_time() - started) / DECISIONS, 1),
        "Redis, MB": round(engine.redis.info("memory")["used_memory"] / 1e6),
    }
    bot = SimpleNamespace(engine=engine, slack=SimpleNamespace(channels_of=lambda user: channels))
    lookups = {
        "recall": recalled,
        "search": lambda: lists.search(bot, ASKER, channels[0], words(random.randint(1, 4))),
        "list": lambda: lists.channel_list(bot, channels[0]),
        "Home": lambda: home.page(bot, ASKER, channels, admin=False),
    }
    for name, find in lookups.items():
        before, times = cpu(engine), [timed(find) for _ in range(100)]
        results[f"{name}, mean CPU ms with Redis's"] = round((cpu(engine) - before) * 1000 / len(times), 1)
        results[f"{name}, median and p95 ms"] = [round(median(times), 1), round(quantiles(times, n=20)[-1], 1)]
    worker = SimpleNamespace(engine=engine, lane=keys.SLACK, settings=SimpleNamespace(config=Config()))
    for due in ("all", "none"):
        before = cpu(engine)
        apply_retention(worker)
        results[f"retention with {due} due, CPU ms with Redis's"] = round((cpu(engine) - before) * 1000, 1)
    return results


def cpu(engine):
    used = engine.redis.info("cpu")
    return time.process_time() + used["used_cpu_sys"] + used["used_cpu_user"]


def fill(engine, channels, words):
    """Each has a question of 12 words and a brief of 150."""
    decided = Table("AAAB").run().react("+1").run().stored
    for number in range(DECISIONS):
        (brief,) = decided.debate.outcome.briefs
        summary = brief.summary.model_copy(update={"body": words(150)})
        changes = {
            "id": str(number),
            "channel": channels[number % len(channels)],
            "created_at": number,
            "setup": decided.debate.setup.model_copy(update={"question": words(12)}),
            "outcome": Outcome(briefs=[brief.model_copy(update={"summary": summary})]),
        }
        debate = decided.debate.model_copy(update=changes)
        pipe = engine.transactions.begin()
        engine.debates.save(pipe, decided.model_copy(update={"id": debate.id, "debate": debate}), set())
        engine.decisions.index(pipe, debate, None, words_of(debate))
        assert engine.transactions.commit(pipe, debate.id, None)
