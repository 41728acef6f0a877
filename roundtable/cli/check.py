"""`roundtable check`: every setting and file, validated offline."""

from collections.abc import Iterator

import click

from roundtable.config import prices
from roundtable.config.errors import ConfigError
from roundtable.config.schema import Config
from roundtable.config.settings import Settings, load
from roundtable.debate.setup import Format
from roundtable.llm import room

PROMPT_TOKENS = 4_500  # about those of a call with no files


@click.command()
def check() -> None:
    """Validate the config, personas and formats, and print the effective config as JSON."""
    settings = load()
    catalog = settings.catalog()
    if unpriced := settings.unpriced():
        raise ConfigError("\n".join(unpriced))
    click.echo(settings.config.model_dump_json(indent=2))
    companies = [name + " (fictional)" * each.fictional for name, each in catalog.companies.items()]
    for kind, found in (("Personas", catalog.personas), ("Formats", catalog.formats), ("Companies", companies)):
        click.echo(f"{kind}: {', '.join(found)}", err=True)
    for warning in _caps_too_low(settings):
        click.echo(f"Warning: {warning}", err=True)


def _caps_too_low(settings: Settings) -> Iterator[str]:
    config, usual = settings.config, settings.config.debate.format
    caps = [(f"budget.{key}", getattr(config.budget, key), usual) for key in ("debate_usd", "day_usd", "month_usd")]
    caps += [
        (f"channels.{channel}.budget", each.budget, each.format or usual)
        for channel, each in config.channels.items()
        if each.budget is not None
    ]
    for key, usd, name in caps:
        needed = _to_start(config, settings.catalog().formats.find(name).rules)
        if prices.micros(usd) < needed:
            yield (
                f"{key} is ${usd:.2f}, and a debate needs about ${needed / prices.MILLION:.2f} in hand to start. "
                f"Raise it to {prices.enough(needed)} or more, or debates will be refused."
            )
    for key in ("debates_per_person_per_day", "concurrent_debates"):
        if not getattr(config.budget, key):
            yield f"budget.{key} is 0, so debates will be refused."


def _to_start(config: Config, rules: Format) -> int:
    turn = room.turn(config.debate.turn_words) + room.MORE_THINKING[config.models.effort.turn]

    def call(model: str, output: int = turn) -> int:
        return prices.worst_case(config.models, model, PROMPT_TOKENS, output)

    picked = sorted((call(persona.model) for persona in rules.pool), reverse=True)[: rules.picks]
    calls = [*(call(persona.model) for persona in (rules.moderator, *rules.panel)), *picked]
    return prices.to_start(call(rules.moderator.model, room.BRIEF), calls)
