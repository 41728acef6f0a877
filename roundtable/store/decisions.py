"""The index that finds debates again: by their words, by their state, and by whom they wait for.

It is sorted sets of debates. Each belongs to one channel, so a lookup sees only the channels that it names.
A person's id serves as the channel of the briefs that were sent to them.
"""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import accumulate
from math import log
from typing import NamedTuple, cast

from redis import Redis
from redis.client import Pipeline

from roundtable.debate.state import Debate
from roundtable.stems import terms
from roundtable.store import keys
from roundtable.store.debates import Debates, NewerRecordError, strings
from roundtable.store.entries import DECIDED, EVERY, Entry, words_of
from roundtable.store.transaction import Transactions

MAX_QUERY_WORDS = 40
MAX_SEARCH_WORDS = 8
SAMPLE = 300  # of the decisions that use a word; one that common says little anyway
MAX_UNION = 20_000  # how many matches of single words one search may add up

# Each script takes many channels in one call. This gives the size of each set.
SIZES = """
local sizes = {}
for i, key in ipairs(KEYS) do sizes[i] = redis.call('ZCARD', key) end
return sizes
"""
# How many debates the sets have up to a score, and the first of each set with their scores.
SHELF = """
local most, top, total, found = ARGV[1], ARGV[2], 0, {}
for _, key in ipairs(KEYS) do
  total = total + redis.call('ZCOUNT', key, '-inf', top)
  local range = ARGV[3] == 'newest' and {'ZREVRANGEBYSCORE', key, top, '-inf'} or {'ZRANGEBYSCORE', key, '-inf', top}
  table.insert(found, redis.call(range[1], range[2], range[3], range[4], 'WITHSCORES', 'LIMIT', 0, most))
end
return {total, cjson.encode(found)}
"""
# How many debates some ZINTER or ZUNION commands find, and the best of each with their scores.
BEST = """
local most, total, found = ARGV[1], 0, {}
for _, command in ipairs(cjson.decode(ARGV[2])) do
  local all = redis.call(unpack(command))
  total = total + #all / 2
  table.insert(found, {unpack(all, math.max(#all - 2 * most, 0) + 1, #all)})
end
return {total, cjson.encode(found)}
"""


class Found(NamedTuple):
    ids: list[str]  # the best or the newest first
    total: int
    partial: bool = False  # no debate has all the words, and these have some


class Decisions:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis

    def index(self, pipe: Pipeline, debate: Debate, before: Entry | None, after: Entry) -> None:
        if before == after:
            return
        scores = {keys.shelf(name): repr(at) for name, at in after.shelves.items()}
        scores |= {keys.index_of(user) + keys.shelf(name): repr(at) for (user, name), at in after.sent.items()}
        for stem, weight in after.weights().items():
            scores[keys.word(after.language, stem)] = repr(weight + debate.created_at / 1e12)
        prefix = keys.index_of(debate.channel)
        pipe.execute_command("REINDEX", keys.holders(debate.id), debate.id, prefix, keys.INDEX, json.dumps(scores))  # type: ignore[no-untyped-call]
        pipe.sadd(keys.LANGUAGES, after.language)
        (pipe.srem if after.erased else pipe.sadd)(keys.INDEXED, debate.id)

    def catch_up(self) -> int:
        """Index the debates that an earlier release stored, newest first, and leave the debates themselves alone."""
        for pattern in keys.OLD_INDEXES:
            for name in self.redis.scan_iter(pattern, count=1_000):
                self.redis.unlink(name)
        indexed = set(strings(self.redis.smembers(keys.INDEXED)))
        missing = [debate_id for debate_id in Debates(self.redis).last_active()[::-1] if debate_id not in indexed]
        transactions = Transactions(self.redis)
        for debate_id in missing:
            while not self._index_stored(transactions, debate_id):
                pass  # it changed meanwhile
        return len(missing)

    def shelf(self, channels: Collection[str], name: str, most: int, *, due_by: float | None = None) -> Found:
        """The newest debates on a shelf or, given a time, those that are due by then, the most overdue first."""
        sets = [keys.index_of(channel) + keys.shelf(name) for channel in channels]
        order = ("inf", "newest") if due_by is None else (repr(due_by), "oldest")
        return _merged(self.redis.eval(SHELF, len(sets), *sets, str(most), *order), most, highest=due_by is None)

    def between(self, channel: str, name: str, start: float, end: float, most: int) -> list[str]:
        """The debates on a shelf from one time to another. A negative `most` gives them all."""
        return strings(self.redis.zrangebyscore(keys.index_of(channel) + keys.shelf(name), start, end, 0, most))

    def search(self, channels: Collection[str], text: str, most: int) -> Found:
        """The debates that have all the words or, failing that, some. Rare words and prominent places count most."""
        sizes = dict(
            zip(channels, self._sizes([keys.index_of(each) + keys.shelf(EVERY) for each in channels]), strict=True)
        )
        in_use, total = [channel for channel, size in sizes.items() if size], sum(sizes.values())
        whole, some = [], []  # for a channel and a language, the sets of its words and how rare each is
        for language, stems in self._stems(text, MAX_SEARCH_WORDS).items():
            names = [keys.index_of(channel) + keys.word(language, stem) for channel in in_use for stem in stems]
            counts, step = self._sizes(names), len(stems)
            uses = [sum(counts[number::step]) for number in range(step)]
            affordable = _rarest(uses)
            for start in range(0, len(names), step):
                rarity = {n: log(1 + total / uses[n]) for n in range(step) if counts[start + n]}
                if len(rarity) == step:
                    whole.append({names[start + n]: weight for n, weight in rarity.items()})
                some.append({names[start + n]: weight for n, weight in rarity.items() if n in affordable})
        found = self._best("ZINTER", whole, most)
        return found if found.ids else self._best("ZUNION", some, most)._replace(partial=True)

    def related(self, channel: str, text: str, most: int) -> list[str]:
        """The standing decisions whose question and wording share two words with a text (or its only one)."""
        (total,) = self._sizes([keys.index_of(channel) + keys.shelf(EVERY)])
        shared, weight, needed = Counter[str](), dict[str, float](), dict[str, int]()
        for language, stems in self._stems(text, MAX_QUERY_WORDS).items():
            with self.redis.pipeline(transaction=False) as pipe:
                for key in (keys.index_of(channel) + keys.word(language, stem) for stem in stems):
                    pipe.zcount(key, DECIDED, "inf")
                    pipe.zrevrangebyscore(key, "inf", DECIDED, start=0, num=SAMPLE)
                replies = pipe.execute()
            for count, users in zip(replies[::2], replies[1::2], strict=True):
                for debate_id in strings(users):
                    shared[debate_id] += 1
                    weight[debate_id] = weight.get(debate_id, 0) + log(1 + total / max(count, 1))
                    needed[debate_id] = min(2, len(stems))
        enough = [debate_id for debate_id, count in shared.items() if count >= needed[debate_id]]
        return sorted(enough, key=lambda debate_id: -weight[debate_id])[:most]

    def _index_stored(self, transactions: Transactions, debate_id: str) -> bool:
        pipe, raw = transactions.begin(), cast(bytes | None, self.redis.get(keys.debate(debate_id)))
        with suppress(NewerRecordError, ValueError):  # one unreadable record must not hide the rest
            if stored := Debates(self.redis).opened(raw):
                self.index(pipe, stored.debate, None, words_of(stored.debate))
        return transactions.commit(pipe, debate_id, raw)

    def _stems(self, text: str, most: int) -> dict[str, list[str]]:
        """Nothing says which language a few words are in, so they are read in each that is in use."""
        languages = strings(self.redis.smembers(keys.LANGUAGES))
        return {language: stems for language in languages if (stems := terms(text, language)[:most])}

    def _sizes(self, names: Sequence[str]) -> list[int]:
        return cast(list[int], self.redis.eval(SIZES, len(names), *names))

    def _best(self, command: str, queries: list[dict[str, float]], most: int) -> Found:
        commands = [
            [command, str(len(query)), *query, "WEIGHTS", *map(repr, query.values()), "WITHSCORES"]
            for query in filter(None, queries)
        ]
        return _merged(self.redis.eval(BEST, 0, str(most), json.dumps(commands)), most, highest=True)


def _rarest(uses: list[int]) -> set[int]:
    """The places of the words whose matches can all be added up in good time. The rarest one always is."""
    order = sorted((number for number, used in enumerate(uses) if used), key=uses.__getitem__)
    running = accumulate(uses[number] for number in order)
    return {*order[:1], *(number for number, total in zip(order, running, strict=True) if total <= MAX_UNION)}


def _merged(reply: object, most: int, *, highest: bool) -> Found:
    total, lists = cast(tuple[int, bytes], reply)
    scored = [(float(each[n + 1]), each[n]) for each in json.loads(lists) for n in range(0, len(each), 2)]
    ids = list(dict.fromkeys(debate_id for _, debate_id in sorted(scored, reverse=highest)))
    return Found(ids[:most], total - (len(scored) - len(ids)))
