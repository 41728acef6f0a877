"""`roundtable up`: Redis, the bot and the workers, on Slack or in the sandbox."""

import os
import sys
import threading
import webbrowser
from collections.abc import Mapping
from contextlib import ExitStack

import click

from roundtable.config.env import is_loopback
from roundtable.config.settings import Settings, load
from roundtable.runtime.children import Children, caught_signals
from roundtable.runtime.crew import Crew
from roundtable.store import check, connect, explained, keys
from roundtable.store.embedded import redis_url

LOOPBACK = "127.0.0.1,localhost"
STARTING_SECONDS = 30


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="The sandbox's port.  [default: 8765, or the next free]")
@click.option("--no-browser", is_flag=True, help="Do not open the sandbox in a browser.")
def up(port: int | None, no_browser: bool) -> None:
    """Run Roundtable: in Slack, or with no Slack setting, in a local sandbox."""
    settings = load()
    with caught_signals() as signals, ExitStack() as stack:
        if settings.env.has_slack:
            if port is not None:
                raise click.UsageError("--port is for the sandbox. For Slack's HTTP mode, set ROUNDTABLE_HTTP.")
            _in_slack(settings, stack, Children(signals))
        else:
            _in_sandbox(settings, stack, Children(signals), port, browser=not no_browser)


def _in_slack(settings: Settings, stack: ExitStack, children: Children) -> None:
    settings.env.require_slack()
    settings.require_model()
    url = stack.enter_context(redis_url(settings.env.redis_url, settings.env.data))
    with children:
        crew = start_sides(children, {"REDIS_URL": url}, settings.env.slack_api_url, settings.env.metrics)
        click.echo("Roundtable is starting. Press Ctrl-C to stop it.")
        children.watch(meanwhile=crew.grow_if_busy)


def _in_sandbox(settings: Settings, stack: ExitStack, children: Children, port: int | None, browser: bool) -> None:
    from roundtable.sandbox.launch import launch

    sandbox = stack.enter_context(launch(settings, port))
    quiet = {"ROUNDTABLE_LOG_LEVEL": settings.env.variables.get("ROUNDTABLE_LOG_LEVEL", "warning")}
    with children:
        crew = start_sides(children, sandbox.env | quiet, sandbox.url, settings.env.metrics or "127.0.0.1:0")
        if children.watch(until=sandbox.ready):
            click.echo(f"The sandbox is at {sandbox.url}\n{sandbox.notice}")
            click.echo("To use a real workspace, run `roundtable init`. Press Ctrl-C to stop.")
            if browser and _has_desktop():
                threading.Thread(target=webbrowser.open, args=[sandbox.url], daemon=True).start()
            children.watch(meanwhile=crew.grow_if_busy)


def start_sides(children: Children, extra: Mapping[str, str], slack_url: str, metrics: str | None) -> Crew:
    bot, worker = (sparing_loopback({**os.environ, **extra}) for _ in range(2))
    if is_loopback(slack_url):  # Socket Mode ignores NO_PROXY, and the bot talks to nothing but Slack and Redis
        bot = {name: value for name, value in bot.items() if not name.lower().endswith("_proxy")}
    if metrics:  # the worker takes the port after the bot's, as it does by default
        host, _, port = metrics.rpartition(":")
        bot["ROUNDTABLE_METRICS"] = metrics
        worker["ROUNDTABLE_METRICS"] = f"{host}:{int(port) and int(port) + 1}"
    _expect_worker(extra["REDIS_URL"])
    children.start("bot", "bot.main", bot)
    return Crew(children, worker)


def _expect_worker(url: str) -> None:
    """The bot is often up first. A question asked then is only queued for a moment, which is no fault."""
    check(url)
    with explained(), connect(url, patient=False) as redis:
        redis.set(keys.alive(keys.SLACK), 1, ex=STARTING_SECONDS)


def sparing_loopback(env: dict[str, str]) -> dict[str, str]:
    """The environment, with this machine's own addresses exempt from any proxy."""
    exempt = env.get("no_proxy") or env.get("NO_PROXY")
    if exempt != "*":
        exempt = f"{exempt},{LOOPBACK}" if exempt else LOOPBACK
    return env | {"no_proxy": exempt, "NO_PROXY": exempt}


def _has_desktop() -> bool:
    display = sys.platform == "darwin" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(display) and sys.stdout.isatty()
