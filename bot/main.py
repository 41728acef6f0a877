"""`roundtable-bot`: listens to Slack over Socket Mode or, given only a signing secret, over HTTP."""

import time
from collections.abc import Callable
from threading import Event
from typing import Any

import click
import structlog
from redis import RedisError
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.adapter.wsgi import SlackRequestHandler

from bot.app import build
from bot.catch_up import CatchUp
from bot.missed import Missed
from bot.services import Services
from roundtable.config.errors import ConfigError
from roundtable.config.settings import Settings
from roundtable.config.webhooks import webhooks_of
from roundtable.debate.errors import EffectError
from roundtable.runtime import metrics
from roundtable.runtime.process import serve
from roundtable.slack.client import translated, with_fix

LISTENERS = 32
AWAY_SECONDS = 120  # Slack's last retry comes after about five minutes

log = structlog.get_logger()


@click.command()
def main() -> None:
    """Listen to Slack for Roundtable. Run any number against one Redis."""
    serve(lambda settings: settings.env.require_slack(), listen)


def listen(settings: Settings, redis_url: str, stopping: Event) -> None:
    env, bot = settings.env, Services(settings, redis_url)
    bot.engine.webhooks = tuple(webhooks_of(settings))
    try:
        log.info("signed_in", team=bot.slack.identity["team_id"])
    except EffectError as error:
        raise ConfigError(with_fix(error, "Check SLACK_BOT_TOKEN, and SLACK_API_URL if it is set.")) from None
    missed = Missed(bot)
    if env.slack_app_token:
        socket = _connect(bot, build(bot, None), env.slack_app_token)
        metrics.serve(env.metrics, 9464, bot.engine, socket.client.is_connected)
        log.info("ready", transport="socket")
        _keep_up(bot, missed, socket.client.is_connected, stopping)
        socket.close()  # type: ignore[no-untyped-call]
    else:
        port = metrics.listen(
            SlackRequestHandler(build(bot, env.slack_signing_secret)), env.http, "ROUNDTABLE_HTTP", LISTENERS
        )
        metrics.serve(env.metrics, 9464, bot.engine, lambda: True)
        log.info("ready", transport="http", port=port)
        _keep_up(bot, missed, lambda: True, stopping)
    bot.background.shutdown()


def _keep_up(bot: Services, missed: Missed, listening: Callable[[], bool], stopping: Event) -> None:
    """Catch up after any time away: a start, a lost connection, an outage of Redis, or a machine that slept."""
    catch_up, listened_at = CatchUp(bot.engine, bot.settings.config.workers.post_seconds), 0.0
    while not stopping.wait(0.25):
        if not listening():
            continue
        try:
            now = time.time()
            if (away := now - listened_at > AWAY_SECONDS) or bot.missed_events.is_set():
                bot.missed_events.clear()
                missed.begin()
                catch_up.begin(everything=away)
            missed.go_on()
            catch_up.go_on()
            listened_at = now
        except RedisError:
            bot.missed_events.set()


def _connect(bot: Services, app: App, app_token: str) -> SocketModeHandler:
    def on_hello(_client: object, message: dict[str, Any], _raw: str | None) -> None:
        if message.get("type") == "hello":
            bot.missed_events.set()

    socket = SocketModeHandler(app, app_token, concurrency=LISTENERS)
    # The SDK passes "hello" to these, and so every connection starts with a catch-up.
    socket.client.message_listeners.append(on_hello)
    try:
        with translated():
            socket.connect()  # type: ignore[no-untyped-call]
    except EffectError as error:
        raise ConfigError(with_fix(error, "Check SLACK_APP_TOKEN, and that Socket Mode is on.")) from None
    return socket


if __name__ == "__main__":
    main()
