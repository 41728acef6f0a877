"""Recall, search and list with 10,000 decisions in one channel."""

from random import Random
from statistics import median

from bench.load import timed
from roundtable.config.schema import Budget
from roundtable.engine import Engine
from roundtable.store import connect
from roundtable.store.decisions import words_of
from roundtable.store.embedded import redis_url
from tests.table import Table

DECISIONS = 10_000
VOCABULARY = [f"word{rank}" for rank in range(1, 3_001)]
WEIGHTS = [1 / rank for rank in range(1, 3_001)]  # as in real text, a few words are in most questions


def run(folder):
    random, decided = Random(1), Table("AAAB").run().react("+1").run().stored

    def question(length=12):
        return " ".join(random.choices(VOCABULARY, WEIGHTS, k=length))

    with redis_url(None, folder) as url:
        engine = Engine(connect(url), Budget())
        with engine.redis.pipeline(transaction=False) as pipe:
            for number in range(DECISIONS):
                setup = decided.debate.setup.model_copy(update={"question": question()})
                debate = decided.debate.model_copy(update={"id": str(number), "setup": setup})
                engine.debates.save(pipe, decided.model_copy(update={"id": debate.id, "debate": debate}), set())
                engine.decisions.index(pipe, debate, frozenset(), words_of(debate))
            pipe.execute()
        lookups = {
            "recall": lambda: engine.decisions.related("C", question(), 3),
            "search": lambda: engine.decisions.search("C", question(2), 10),
            "list": lambda: engine.decisions.recent("C", 10),
        }
        return {
            f"{name}, median ms": round(
                median(timed(lambda f=find: list(engine.debates.readable(f()))) for _ in range(50)), 1
            )
            for name, find in lookups.items()
        }
