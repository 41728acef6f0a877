"""What tokens cost. Amounts are whole millionths of a dollar, which is tokens times the price per million."""

from math import ceil

from roundtable.config.schema import Models, Price

MILLION = 1_000_000

LIST_PRICES = {
    "claude-sonnet-5-6": Price(input=2, output=10, cache_read=0.10),
    "claude-sonnet-5-5": Price(input=2, output=10, cache_read=0.10),
    "claude-opus-5-6": Price(input=4, output=20, cache_read=0.20),
    "claude-opus-5-5": Price(input=4, output=20, cache_read=0.20),
    "claude-fable-5-2": Price(input=8, output=40, cache_read=0.20),
    "claude-haiku-5-5": Price(input=0.10, output=0.50),
    "claude-haiku-4-5": Price(input=1, output=5),
}
# Models that cost more once a prompt passes a length: (tokens, factor).
LONG_PROMPTS = {"claude-haiku-5-5": (100_000, 5)}


def price_of(models: Models, model: str) -> Price | None:
    """The price of a model, named as in the config: with its endpoint in front, if it has one."""
    price, endpoint = models.prices.get(model) or LIST_PRICES.get(model), models.endpoint_of(model)
    if price and price.cache_read is None and endpoint and endpoint.api == "openai":
        return price.model_copy(update={"cache_read": price.input})
    return price


def cost(models: Models, model: str, *, fresh: int = 0, written: int = 0, read: int = 0, output: int = 0) -> int:
    price = price_of(models, model)
    if price is None:
        raise LookupError(f"{model} has no price. Add it under models.prices in config.yaml.")
    write_price = price.input * 1.25 if price.cache_write is None else price.cache_write
    read_price = price.input * 0.1 if price.cache_read is None else price.cache_read
    length, factor = next((rate for name, rate in LONG_PROMPTS.items() if name in model), (0, 1))
    amount = fresh * price.input + written * write_price + read * read_price + output * price.output
    return ceil(round(amount * (factor if fresh + written + read > length else 1), 6))


def worst_case(models: Models, model: str, prompt: int, output: int) -> int:
    """The most that a call can cost, however its prompt is split between the cache and fresh input."""
    return max(cost(models, model, output=output, **{kind: prompt}) for kind in ("fresh", "written", "read"))


def to_start(brief: int, calls: list[int]) -> int:
    """What a debate needs in hand, given the worst cases of its brief and of the calls that it cannot do without.

    Those calls can take turns, and each gives back what it does not use. So only the dearest counts in full.
    """
    dearest = max(calls, default=0)
    return brief + dearest + (sum(calls) - dearest) // 4


def enough(amount: int) -> str:
    """An amount to suggest as a cap, in dollars, with some to spare."""
    return f"{ceil(amount * 1.2 / 50_000) * 0.05:.2f}"


def micros(usd: float) -> int:
    return round(usd * MILLION)
