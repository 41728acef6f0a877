"""Approved decisions, indexed by word. Every key belongs to one channel, so no lookup can cross into another."""

from collections import Counter
from math import log
from typing import cast

from redis import Redis
from redis.client import Pipeline

from roundtable.debate.keywords import keywords
from roundtable.debate.state import Debate
from roundtable.store import keys
from roundtable.store.debates import strings

MAX_QUERY_WORDS = 40
SAMPLE = 500  # of the decisions that use a word; one that common says little anyway


def words_of(debate: Debate) -> frozenset[str]:
    """The words that find a debate: none, unless people approved a decision."""
    decision = debate.standing_decision
    if not (debate.channel and decision):
        return frozenset()
    return frozenset(keywords(f"{debate.setup.question} {decision.text}") or ["-"])


class Decisions:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis

    def index(self, pipe: Pipeline, debate: Debate, before: frozenset[str], after: frozenset[str]) -> None:
        if not debate.channel or before == after:
            return
        channel = debate.channel
        for stem in before - after:
            pipe.srem(keys.word(channel, stem), debate.id)
        for stem in after - before:
            pipe.sadd(keys.word(channel, stem), debate.id)
        if after and debate.standing_decision:
            pipe.zadd(keys.decided(channel), {debate.id: debate.standing_decision.at})
        else:
            pipe.zrem(keys.decided(channel), debate.id)

    def recent(self, channel: str, most: int) -> list[str]:
        return strings(self.redis.zrevrange(keys.decided(channel), 0, most - 1))

    def search(self, channel: str, text: str, most: int) -> list[str]:
        """The decisions that use every word, newest first."""
        stems = [keys.word(channel, stem) for stem in _stems(text)]
        if not stems:
            return []
        weights = {keys.decided(channel): 1, **dict.fromkeys(stems, 0)}
        return strings(self.redis.zinter(weights))[: -most - 1 : -1]

    def related(self, channel: str, text: str, most: int) -> list[str]:
        """The decisions that share at least two words with a text (or its only one), the rarer the better."""
        stems = _stems(text)
        with self.redis.pipeline(transaction=False) as pipe:
            pipe.zcard(keys.decided(channel))
            for stem in stems:
                pipe.scard(keys.word(channel, stem))
                pipe.srandmember(keys.word(channel, stem), SAMPLE)
            total, *replies = pipe.execute()
        shared, weight = Counter[str](), dict[str, float]()
        for count, users in zip(replies[::2], replies[1::2], strict=True):
            for debate_id in strings(users):
                shared[debate_id] += 1
                weight[debate_id] = weight.get(debate_id, 0) + log(1 + cast(int, total) / count)
        enough = [debate_id for debate_id, count in shared.items() if count >= min(2, len(stems))]
        return sorted(enough, key=lambda debate_id: (-weight[debate_id], debate_id))[:most]


def _stems(text: str) -> list[str]:
    return list(dict.fromkeys(keywords(text)))[:MAX_QUERY_WORDS]
