"""`roundtable doctor`: try each thing that the settings name, and say how to fix what fails. Only --live spends."""

import os
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import TextIO, cast
from urllib.parse import urlsplit

import click
from redis import Redis, ResponseError

from roundtable.cli.doctor_models import QUOTING, Finding, check_models, check_tools
from roundtable.cli.up import sparing_loopback
from roundtable.config.env import is_loopback
from roundtable.config.errors import ConfigError
from roundtable.config.settings import Settings, load
from roundtable.config.webhooks import secrets_of, webhooks_of
from roundtable.debate.errors import EffectError
from roundtable.engine import engine_for
from roundtable.engine.deliveries import Deliveries
from roundtable.runtime.logs import configure
from roundtable.slack.client import Slack, translated, with_fix
from roundtable.slack.manifest import OPTIONAL_SCOPES, SCOPES
from roundtable.store import explained, keys, try_writing
from roundtable.text import date_of, printable

SANDBOX = "No Slack token is set, so this checks the sandbox that is running, and nothing about a real workspace."
NO_SLACK = "--live needs Slack. Set its tokens in .env, or to try it on the sandbox, start `roundtable up` first."
SECRET_CHARS = 12  # no shorter value of a variable is taken for one


@click.command()
@click.option("--live", metavar="CHANNEL", help="Also post there and call the model, for under five cents.")
@click.option("--yes", is_flag=True, help="With --live, do not ask first.")
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Save the findings, with no secret.")
def doctor(live: str | None, yes: bool, report: Path | None) -> None:
    """Check the tokens, scopes, models, Redis and workers, and name each fix."""
    settings, failed = load(), False
    configure("critical")
    checks = [_slack, check_models, check_tools, _store]
    if live is not None:
        from roundtable.cli.live import check_live

        settings = settings if settings.env.has_slack else _in_sandbox(settings)
        checks.append(partial(check_live, channel=live, yes=yes))
    with _writing(report) as file:
        for check in checks:
            with closing(_findings(check(settings))) as findings:  # so that Ctrl-C has the live check clean up
                for verdict, text in findings:
                    click.echo(f"{verdict:<4}  {printable(text)}")
                    file.write(f"{verdict:<4}  {_discreet(settings, text)}\n")
                    failed |= verdict == "FAIL"
    sys.exit(failed)


def _in_sandbox(settings: Settings) -> Settings:
    from roundtable.sandbox.launch import running

    if not (env := running(settings)):
        raise ConfigError(NO_SLACK)
    click.echo(SANDBOX)
    os.environ.update(sparing_loopback({**os.environ, **env}))
    return load()


def _writing(report: Path | None) -> TextIO:
    """It is opened first, so that a bad path costs nothing."""
    try:
        file = (report or Path(os.devnull)).open("w", encoding="utf-8")
    except OSError as error:
        raise ConfigError(f"{report} cannot be written: {error.strerror}. Give --report another path.") from None
    file.write(f"Roundtable {version('slack-roundtable')}, Python {python_version()}, {date_of(time.time())}\n")
    return file


def _discreet(settings: Settings, text: str) -> str:
    """Without what a server said, which may quote a prompt, and without the value of any variable."""
    text = text.partition(QUOTING)[0].strip()
    for value in sorted(settings.env.variables.values(), key=len, reverse=True):
        text = text.replace(value, "…") if len(value) >= SECRET_CHARS else text
    return printable(text)


def _findings(check: Iterator[Finding]) -> Generator[Finding, None, None]:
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
    slack = Slack(env.slack_bot_token or "", env.slack_api_url)
    try:
        team, missing = slack.identity.get("team"), slack.lacks(*SCOPES, *OPTIONAL_SCOPES)
    except EffectError as error:
        yield _refused("SLACK_BOT_TOKEN", error, "Copy the Bot User OAuth Token from the app's Install App page.")
        if error.cause == "busy":
            return
    else:
        yield "ok", f"Slack accepts the bot token, in {team}."
        yield from _scopes(missing)
    if env.slack_app_token:
        try:
            with translated():
                slack.web.apps_connections_open(app_token=env.slack_app_token)
            yield "ok", "Slack accepts the app token."
        except EffectError as error:
            yield _refused("SLACK_APP_TOKEN", error, "Make one with connections:write under Basic Information.")


def _refused(token: str, error: EffectError, fix: str) -> Finding:
    return "FAIL", with_fix(error, fix) if error.cause == "busy" else f"{token}: {with_fix(error, fix)}"


def _scopes(missing: list[str]) -> Iterator[Finding]:
    for scope in missing:
        if scope in OPTIONAL_SCOPES:
            purpose, without = OPTIONAL_SCOPES[scope]
            yield "warn", f"The optional scope {scope} is missing ({purpose.lower()}). Without it, {without}."
        else:
            yield "FAIL", f"The scope {scope} is missing. Add it under OAuth & Permissions, then reinstall the app."
    if not missing:
        yield "ok", "The app has every scope that it needs."
    elif OPTIONAL_SCOPES.keys() & missing:
        yield (
            "warn",
            "To add them, with their events and the Home and Messages tabs, run `roundtable init` in an empty folder, "
            "paste the manifest that it writes under App Manifest, and reinstall the app.",
        )


def _store(settings: Settings) -> Iterator[Finding]:
    with engine_for(settings) as (engine, _), explained("Until then no debate can start or go on."):
        try_writing(engine.redis)
        yield "ok", "Redis answers." if settings.env.redis_url else f"The embedded Redis runs in {settings.env.data}."
        yield from _durability(engine.redis)
        if engine.ledger.halted():
            yield "warn", "stop-all is in force. `roundtable resume-all` lifts it."
        if engine.agenda.has_workers(keys.SLACK):
            yield "ok", "A worker is running."
        elif settings.env.has_slack:
            yield "FAIL", "No worker is running. Start `roundtable up`, or `roundtable-worker` with the same REDIS_URL."
        for name in webhooks_of(settings):
            yield from _findings(_webhook(settings, name, engine.deliveries))


def _webhook(settings: Settings, name: str, deliveries: Deliveries) -> Iterator[Finding]:
    """Nothing is sent, since a receiver acts on whatever it gets."""
    webhook = webhooks_of(settings)[name]
    address = urlsplit(webhook.url)
    which = f"The webhook to {address.hostname} ({name})"
    secrets_of(settings, webhook)
    if reasons := deliveries.retrying(name):
        yield "FAIL", f"{which} is failing, for {len(reasons)} debate(s). {reasons[0]} It is retried for 3 days."
    else:
        yield "ok", f"{which} has its secret. Messages delivered: {deliveries.counts().get((name, 'delivered'), 0)}."
    if reason := deliveries.given_up(name):
        yield "warn", f"{which} lost a message in the last week. {reason} `roundtable audit` shows which, as given_up."
    if address.scheme == "http" and not is_loopback(webhook.url):
        yield "warn", f"{which} is sent decisions unencrypted. Use https."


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
