"""`roundtable doctor --live`: try on the real services what Roundtable assumes of them, and clean up afterwards."""

from collections.abc import Iterator

import click

from roundtable.cli.doctor_models import Finding
from roundtable.cli.live import calls, posts, sample, views
from roundtable.cli.live.venue import Venue, find_venue
from roundtable.config.settings import Settings
from roundtable.engine import engine_for
from roundtable.store import explained
from roundtable.text import printable

PLAN = """
This takes up to two minutes. It will:
  - {joins}post one thread in #{channel}, with a few messages, reactions and a small file. It pings nobody.
  - send {person} one direct message, and in its thread a private note, which lasts until they reload Slack.
  - delete those messages and the file again.
  - make one short call of each kind to the model, for at most ${usd:.2f} in all, which counts against the caps.
"""


def check_live(settings: Settings, channel: str, *, yes: bool) -> Iterator[Finding]:
    """Nothing is posted, joined or spent before the person has agreed."""
    venue = find_venue(settings, channel)
    click.echo(_plan(venue))
    if not yes:
        click.confirm("Go ahead?", abort=True)
    with engine_for(settings) as (engine, url), explained():
        debate = sample.debate(settings, venue.channel, venue.slack.identity["user_id"])
        yield from posts.check(venue, debate, engine.redis, settings)
        yield from views.check(venue.slack, debate, settings, url)
        yield from calls.check(settings, engine, debate)


def _plan(venue: Venue) -> str:
    name, person = printable(venue.name), printable(venue.slack.name_of(venue.person) or venue.person)
    joins = "" if venue.joined else f"join #{name}, and stay in it.\n  - "
    return PLAN.format(joins=joins, channel=name, person=person, usd=sample.BUDGET_USD)
