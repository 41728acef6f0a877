"""The routing table. A listener commits before Slack is answered, so an event that fails is sent again."""

import re
from threading import Thread

import structlog
from redis import RedisError
from slack_bolt import App, BoltRequest, BoltResponse

from bot import buttons, choices, commands, direct, exporting, forms, home, mentions, messages, offers, setup
from bot.services import Services
from roundtable.debate.errors import EffectError
from roundtable.slack.views.whispers import SETUP_BLOCK
from roundtable.store.debates import NewerRecordError

log = structlog.get_logger()


def build(bot: Services, signing_secret: str | None) -> App:
    app = App(
        name="roundtable",  # or Bolt finds one by searching every loaded module
        client=bot.slack.web,
        signing_secret=signing_secret or "",
        request_verification_enabled=bool(signing_secret),
        process_before_response=True,
        ignoring_self_events_enabled=False,  # Bolt would count the deletion of a card as our own doing
    )
    app.command("/roundtable")(lambda ack, body: commands.command(bot, ack, body))
    app.event("message")(lambda event: messages.message(bot, event))
    app.event("app_mention")(lambda event: mentions.mention(bot, event))
    app.event("app_home_opened")(lambda event: home.opened(bot, event))
    app.event(re.compile("reaction_(added|removed)"))(lambda event: messages.reaction(bot, event))
    app.action({"block_id": re.compile(f"^{home.BLOCK}"), "action_id": re.compile(".*")})(
        lambda ack, body: home.pressed(bot, ack, body)
    )
    app.action({"block_id": re.compile(f"^{choices.BLOCK}"), "action_id": re.compile(".*")})(
        lambda ack, respond, body: commands.chosen(bot, ack, respond, body)
    )
    app.action({"block_id": re.compile(f"^{direct.BLOCK}"), "action_id": re.compile(".*")})(
        lambda ack, respond, body: direct.chosen(bot, ack, respond, body)
    )
    app.action({"block_id": re.compile(f"^{offers.BLOCK}"), "action_id": re.compile(".*")})(
        lambda ack, respond, body: offers.pressed(bot, ack, respond, body)
    )
    app.action(f"{exporting.ACTION}:")(lambda ack, body: exporting.pressed(bot, ack, body))
    app.action({"block_id": re.compile(f"^{SETUP_BLOCK}:"), "action_id": re.compile(".*")})(
        lambda ack, respond, body: commands.setup_pressed(bot, ack, respond, body)
    )
    app.action(re.compile(".*"))(lambda ack, respond, body: buttons.pressed(bot, ack, respond, body))
    app.shortcut("debate_thread")(lambda ack, body: forms.shortcut(bot, ack, body))
    app.view("setup")(lambda ack, body: setup.submitted(bot, ack, body))
    app.view("open")(lambda ack, body: forms.submitted(bot, ack, body))
    app.view(exporting.ACTION)(lambda ack, body: exporting.submitted(bot, ack, body))
    app.view(re.compile("debate:"))(lambda ack, body: buttons.submitted(bot, ack, body))
    app.error(lambda error, request: _failed(bot, error, request))
    Thread(target=bot.index_older_debates, daemon=True).start()
    return app


def _failed(bot: Services, error: Exception, request: BoltRequest) -> BoltResponse:
    reason = {"reason": str(error)} if isinstance(error, NewerRecordError | EffectError) else {}
    log.error("listener_failed", exc_info=(type(error), error, None), **reason)
    if isinstance(error, RedisError):  # the outage may outlast Slack's retries
        bot.missed_events.set()
    elif isinstance(error, NewerRecordError) and request.context.channel_id:  # a form has none, and must stay open
        _explain(bot, request, str(error))
        if "event" not in request.body:  # an event is sent again, and during an upgrade may then reach a newer bot
            return BoltResponse(status=200, body="")
    return BoltResponse(status=500, body="")


def _explain(bot: Services, request: BoltRequest, text: str) -> None:
    """Tell the person who acted, once, however often Slack sends the event."""
    channel, user, body = request.context.channel_id, request.context.user_id, request.body
    if channel and user and bot.first_delivery(channel, body.get("event_id") or body["trigger_id"]):
        bot.background.submit(bot.slack.whisper, channel, user, request.context.thread_ts, text=text)
