"""The prompt cache and the bill. These prices are kept apart from the product's, so that each checks the other."""

from dataclasses import dataclass

from roundtable.sandbox.model.exchange import Json, Usage
from roundtable.sandbox.model.prompt import Block, compact, schema_of

# USD per million tokens: input, cache write, cache read, output.
PRICES = {
    "claude-sonnet-5-6": (2, 2.5, 0.10, 10),
    "claude-sonnet-5-5": (2, 2.5, 0.10, 10),
    "claude-opus-5-6": (4, 5, 0.20, 20),
    "claude-opus-5-5": (4, 5, 0.20, 20),
    "claude-fable-5-2": (8, 10, 0.20, 40),
    "claude-haiku-5-5": (0.10, 0.125, 0.01, 0.50),
    "claude-haiku-4-5": (1, 1.25, 0.10, 5),
}
LIFETIME_SECONDS = 300
LOOK_BACK_BLOCKS = 20
BREAKPOINT, BREAKPOINTS_READ = "prompt_cache_breakpoint", 80  # OpenAI's, which looks nowhere else

Key = tuple[str, str, str]  # model, settings, digest


def cost_usd(model: str, usage: Usage) -> float:
    fresh, write, read, output = PRICES.get(model, (0, 0, 0, 0))
    amount = (
        usage.input_tokens * fresh
        + usage.cache_creation_input_tokens * write
        + usage.cache_read_input_tokens * read
        + usage.output_tokens * output
    )
    long_prompt = model == "claude-haiku-5-5" and usage.prompt_tokens > 100_000
    return amount * (5 if long_prompt else 1) / 1e6


@dataclass(frozen=True)
class Lookup:
    usage: Usage
    entries: list[Key]  # to write or renew once the response starts


class Cache:
    def __init__(self) -> None:
        self._expiry: dict[Key, float] = {}  # soonest first

    def look_up(self, body: Json, blocks: list[Block], now: float) -> Lookup:
        """Split a prompt into what is read from the cache, what is written to it, and the rest."""
        keys = _keys(body, blocks)
        shortest = 4096 if body["model"] == "claude-haiku-4-5" else 512
        marks = [index for index, block in enumerate(blocks) if block.marked and block.tokens >= shortest]
        reach = {index for mark in marks for index in range(max(0, mark - LOOK_BACK_BLOCKS + 1), mark + 1)}
        if explicit := [index for index, block in enumerate(blocks) if BREAKPOINT in block.content]:
            reach = {*explicit[-BREAKPOINTS_READ:], *marks}
        hit = sorted(index for index in reach if self._expiry.get(keys[index], 0) > now)[-1:]
        read = blocks[hit[0]].tokens if hit else 0
        cached = blocks[marks[-1]].tokens if marks else 0
        return Lookup(Usage(blocks[-1].tokens - cached, cached - read, read), [keys[index] for index in hit + marks])

    def keep(self, lookup: Lookup, now: float) -> None:
        for key in lookup.entries:
            self._expiry.pop(key, None)
            self._expiry[key] = now + LIFETIME_SECONDS
        while self._expiry and self._expiry[oldest := next(iter(self._expiry))] <= now:
            del self._expiry[oldest]


def _keys(body: Json, blocks: list[Block]) -> list[Key]:
    """A new schema loses all but the tools; a new effort, tool choice or thinking setting loses the messages."""
    schema = compact(schema_of(body))
    effort = (body.get("output_config") or {}).get("effort")
    everything = schema + compact([effort, body.get("tool_choice") or {"type": "auto"}, body.get("thinking")])
    settings = {"tools": "", "schema": schema, "system": schema}
    return [(body["model"], settings.get(block.role, everything), block.digest) for block in blocks]
