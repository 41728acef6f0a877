"""`roundtable doctor`: try each thing that the settings name, spend nothing, and say how to fix what fails."""

import sys
from collections.abc import Iterator
from typing import cast

import click
from redis import Redis, ResponseError

from roundtable.cli.doctor_models import Finding, check_models, check_tools
from roundtable.config.errors import ConfigError
from roundtable.config.settings import Settings, load
from roundtable.debate.errors import SEE_DOCTOR, EffectError
from roundtable.engine import engine_for
from roundtable.runtime.logs import configure
from roundtable.slack.client import Slack, translated
from roundtable.slack.manifest import SCOPES
from roundtable.store import keys
from roundtable.text import printable


@click.command()
def doctor() -> None:
    """Check the tokens, scopes, models, Redis and workers, and name each fix."""
    settings, failed = load(), False
    configure("critical")
    for check in (_slack, check_models, check_tools, _store):
        for verdict, text in _findings(check(settings)):
            click.echo(f"{verdict:<4}  {printable(text)}")
            failed |= verdict == "FAIL"
    sys.exit(failed)


def _findings(check: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from check
    except ConfigError as error:
        yield "FAIL", str(error)


def _slack(settings: Settings) -> Iterator[Finding]:
    env = settings.env
    if not env.has_slack:
        yield "warn", "No Slack token is set, so only the sandbox and `ask` work. `roundtable init` shows the steps."
        return
    env.require_slack()
    web = Slack(env.slack_bot_token or "", env.slack_api_url).web
    try:
        with translated():
            signed_in = web.auth_test()
    except EffectError as error:
        yield "FAIL", f"SLACK_BOT_TOKEN: {_plain(error)} Copy the Bot User OAuth Token from the app's Install App page."
    else:
        yield "ok", f"Slack accepts the bot token, in {signed_in.get('team')}."
        headers = {name.lower(): value for name, value in signed_in.headers.items()}
        granted = headers.get("x-oauth-scopes", "").replace(" ", "").split(",")
        missing = [scope for scope in SCOPES if scope not in granted]
        for scope in missing:
            yield "FAIL", f"The scope {scope} is missing. Add it under OAuth & Permissions, then reinstall the app."
        if not missing:
            yield "ok", "The app has every scope that it needs."
    if env.slack_app_token:
        try:
            with translated():
                web.apps_connections_open(app_token=env.slack_app_token)
            yield "ok", "Slack accepts the app token."
        except EffectError as error:
            yield "FAIL", f"SLACK_APP_TOKEN: {_plain(error)} Make one with connections:write under Basic Information."


def _plain(error: EffectError) -> str:
    return error.reason.removesuffix(SEE_DOCTOR).rstrip()


def _store(settings: Settings) -> Iterator[Finding]:
    with engine_for(settings) as (engine, _):
        yield "ok", "Redis answers." if settings.env.redis_url else f"The embedded Redis runs in {settings.env.data}."
        yield from _durability(engine.redis)
        if engine.ledger.halted():
            yield "warn", "stop-all is in force. `roundtable resume-all` lifts it."
        if engine.agenda.has_workers(keys.SLACK):
            yield "ok", "A worker is running."
        elif settings.env.has_slack:
            yield "FAIL", "No worker is running. Start `roundtable up`, or `roundtable-worker` with the same REDIS_URL."


def _durability(redis: Redis) -> Iterator[Finding]:
    try:
        info = cast(dict[str, object], redis.info())
    except ResponseError:
        info = {}
    if info.get("aof_enabled"):
        yield "ok", "Redis keeps an append-only file."
    else:
        yield (
            "warn",
            "Redis does not persist every write, so a restart can lose debates and spend. Set `appendonly yes`.",
        )
    if info.get("maxmemory_policy") != "noeviction":
        yield "warn", "Redis may evict keys, which would reset the caps. Set `maxmemory-policy noeviction`."
