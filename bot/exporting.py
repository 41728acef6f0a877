"""`/roundtable export`: a channel's decisions for a period, as one Word document."""

import time
from datetime import UTC, datetime
from typing import Any

import structlog
from slack_bolt import Ack

from bot.services import Services
from roundtable.debate.days import DAY
from roundtable.debate.errors import EffectError
from roundtable.debate.state import Debate
from roundtable.record import language
from roundtable.slack import erasing, sender
from roundtable.slack.blocks import Block, Content, actions, button, context, field, modal, note, plain
from roundtable.slack.text import literal
from roundtable.store import entries
from roundtable.text import date_of

ACTION = "export_period"
USUAL_DAYS, MAX_DECISIONS = 90, 200

log = structlog.get_logger()


def offer(channel: str) -> Content:
    """Only a press or a slash command can open a form."""
    asking = note("Which period? For one decision, reply `export word` in its thread.")
    return Content(asking.gist, asking.blocks + actions(channel, button("Choose a period…", ACTION)))


def pressed(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    open_form(bot, body["trigger_id"], body["channel"]["id"])
    ack()


def open_form(bot: Services, trigger_id: str, channel: str) -> None:
    bot.slack.open_view(trigger_id, form(channel))


def form(channel: str) -> Block:
    today = time.time()
    blocks = [
        *context("This channel's decisions, a page for each. For just one, reply `export word` in its thread."),
        *(
            field(name, name.title(), {"type": "datepicker", "initial_date": date_of(day)}, optional=False)
            for name, day in (("from", today - USUAL_DAYS * DAY), ("to", today))
        ),
    ]
    return modal("Export decisions", blocks, callback_id=ACTION, submit=plain("Export"), private_metadata=channel)


def submitted(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    view = body["view"]
    first, last = (view["state"]["values"][name][name]["selected_date"] for name in ("from", "to"))
    debates = _decided(bot, view["private_metadata"], first, last)
    if first > last:
        problem = "The period ends before it begins. Swap the two dates."
    elif not debates:
        problem = "Nothing was decided in this channel in that period. Pick a longer one."
    elif len(debates) > MAX_DECISIONS:
        problem = f"That period has over {MAX_DECISIONS} decisions. Pick a shorter one."
    else:
        bot.background.submit(_send, bot, body["user"]["id"], debates, first, last)
        ack()
        return
    ack(response_action="errors", errors={"from": problem})


def _decided(bot: Services, channel: str, first: str, last: str) -> list[Debate]:
    """Oldest first. One that was later superseded was still a decision of its time."""
    start, last_start = (datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() for day in (first, last))
    end = last_start + DAY
    decisions = bot.engine.decisions
    ids = decisions.between(channel, entries.STANDING, start, end, MAX_DECISIONS + 1)
    ids += decisions.between(channel, entries.SET_ASIDE, 0, end, -1)
    found = {
        (brief.decision.at, stored.id): stored.debate
        for stored in bot.engine.debates.readable(ids)
        if (brief := stored.debate.outcome.last_approved) and brief.decision and start <= brief.decision.at < end
    }
    return [found[key] for key in sorted(found)]


def _send(bot: Services, user: str, debates: list[Debate], first: str, last: str) -> None:
    """To the person's direct messages, where the app may write there."""
    from roundtable.record import word  # python-docx is slow to import, and few people export

    _, channel, slack = language.of(debates[0]), debates[0].channel, bot.slack
    title = _("Decisions from {first} to {last}", first=_.day(first), last=_.day(last))
    try:
        to = channel if slack.lacks("im:write") else slack.direct(user)
        document = word.many_decisions(debates, slack.name_of, title)
        file = sender.upload(slack, to, "", f"decisions-{first}-{last}.docx", document)
        if not bot.engine.debates.note_export([debate.id for debate in debates], file):
            erasing.delete_file(slack, file)
            raise EffectError("error", "One of its decisions was erased meanwhile.")
        text = "The export is in your direct messages with Roundtable." * (to != channel)
    except EffectError as error:
        log.warning("export_failed", reason=error.reason)
        text = f"The export was not made. {literal(error.reason)} Type `/roundtable export` to try again."
    if text:
        slack.whisper(channel, user, None, text=text)
