"""Before a debate may spend anything: the channel and the people, the reading, and the money."""

from uuid import uuid4

from slack_sdk.errors import SlackApiError

from roundtable.debate.effects import Admit, Enter, Read, Speak
from roundtable.debate.events import Done, Queued, Result, WasRead
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reading, Recollection
from roundtable.errors import StepError
from roundtable.llm import prices
from roundtable.slack.client import translated
from roundtable.slack.sender import place_of
from workers import moderating, speaking
from workers.dossier import date_of
from workers.evidence.gather import gather
from workers.evidence.source import Source
from workers.job import Job
from workers.prompts import build

IN_PROMPT_TOKENS = 44_000  # 40,000 and the margin on a count
IN_PROMPT_SHARE = 0.45  # of the budget: the most that the openings may have to reserve for sources
MOST_RECALLED = 3
FRAMING_TOKENS = 600  # what the options add to a prompt
NOT_A_CHANNEL = (
    "Roundtable cannot see this conversation. In a private channel, type /invite @Roundtable and ask again. "
    "It cannot run in direct messages: ask in a channel."
)
DIRECT_MESSAGE = "Roundtable cannot run in direct messages, because it cannot hear replies there. Ask in a channel."


def enter(job: Job, effect: Enter) -> Result:
    setup, channel = job.debate.setup, place_of(job.debate).channel
    with translated():
        try:
            info = job.slack.web.conversations_info(channel=channel)["channel"]
        except SlackApiError as error:
            # Without the scopes for them, Slack will not describe direct messages at all.
            if error.response.get("error") not in ("channel_not_found", "missing_scope"):
                raise
            raise StepError("fatal", DIRECT_MESSAGE if channel.startswith("D") else NOT_A_CHANNEL) from error
    if info.get("is_im") or info.get("is_mpim"):
        raise StepError("fatal", DIRECT_MESSAGE)
    shared = info.get("is_ext_shared") or info.get("is_pending_ext_shared")
    if shared and not job.services.settings.config.shared_channels:
        raise StepError(
            "fatal",
            "This channel is shared with another organisation. An admin can allow that with shared_channels: true.",
        )
    if setup.urgent and not job.slack.person(setup.asker).admin:
        raise StepError("fatal", "Only an admin can use urgent:yes. Ask again without it.")
    if not all(job.slack.person(decider).member for decider in setup.deciders):
        raise StepError(
            "fatal", "Guests, bots and people from outside cannot decide. Name a member with decider:@someone."
        )
    if not info.get("is_member"):
        if info.get("is_private"):
            raise StepError("fatal", NOT_A_CHANNEL)
        with translated():
            job.slack.web.conversations_join(channel=channel)
    return Done(effect.id)


def read(job: Job, effect: Read) -> Result:
    debate, slack = job.debate, job.services.slack
    known = job.services.dossiers.of(debate).sources
    channel = debate.place.channel if debate.place else ""
    sources = gather(effect.attachments, client=slack.web if slack else None, channel=channel, taken=known)
    in_prompt = {reading.name for reading in debate.readings if reading.in_prompt}
    room = _room(job) - sum(_tokens(job, source) for source in known if source.name in in_prompt)
    readings = {}
    for source in sorted(sources, key=lambda source: sum(len(passage.text) for passage in source.passages)):
        key, fits = "", False
        if source.passages:
            key, room = uuid4().hex, room - _tokens(job, source)
            job.engine.debates.add_source(debate.id, key, source.model_dump_json())
            fits = room >= 0
        readings[id(source)] = Reading(
            name=source.name, source=key, problems=source.problems, reply_ts=effect.reply_ts, in_prompt=fits
        )
    recalled = _recall(job) if debate.setup.memory and debate.place and not effect.reply_ts else ()
    return WasRead(effect.id, tuple(readings[id(source)] for source in sources), recalled)


def admit(job: Job, effect: Admit) -> Result:
    place = job.engine.ledger.admit(job.debate, job.lease, _cannot_do_without(job))
    return Queued(effect.id, wait=min(0.5 + place / 4, 10)) if place else Done(effect.id)


def _cannot_do_without(job: Job) -> int:
    """The worst case of the framing and openings still to come, and of the brief."""
    debate, caller = job.debate, job.services.caller
    dossier = job.services.dossiers.of(debate)
    amount = moderating.brief_share(job, dossier)
    if not debate.panel:
        amount += caller.worst_case(build.frame(debate, dossier))
        debate = _with_dearest_panel(job)
    elif debate.spoken and debate.stage != "reopening":
        return amount
    tools = speaking.panel_tools(debate, dossier)
    for persona in debate.to_speak if debate.stage == "opening" else [persona.id for persona in debate.panel]:
        call = Speak(persona=persona, task="round" if debate.stage == "reopening" else "opening")
        amount += caller.worst_case(build.turn(debate, dossier, call, tools), more_tokens=FRAMING_TOKENS)
    return amount


def _with_dearest_panel(job: Job) -> Debate:
    rules, models = job.debate.setup.format, job.services.settings.config.models
    pool = sorted(
        rules.pool, key=lambda p: (prices.worst_case(models, p.model, 1_000, 1_000), len(p.prompt)), reverse=True
    )
    return job.debate.model_copy(update={"panel": [*rules.panel, *pool[: rules.picks]], "round": rules.opening_round})


def _room(job: Job) -> float:
    """How many tokens of sources may sit in the prompt. The rest is reached through search."""
    panel = job.debate.panel or _with_dearest_panel(job).panel
    models = job.services.settings.config.models
    per_thousand = sum(
        prices.worst_case(models, persona.homework_model or persona.model, 1_000, 0) for persona in panel
    )
    affordable = 1_000 * IN_PROMPT_SHARE * prices.micros(job.debate.setup.budget_usd) / (per_thousand or 1)
    return min(IN_PROMPT_TOKENS, affordable) if per_thousand else IN_PROMPT_TOKENS


def _tokens(job: Job, source: Source) -> int:
    rules = job.debate.setup.format
    text = build.whole(source.name, source.passages)
    if len(text) > 8 * IN_PROMPT_TOKENS:  # too long by any count
        return len(text)
    return job.services.caller.tokens((*job.debate.panel, *rules.panel, *rules.pool)[0].model, text)


def _recall(job: Job) -> tuple[Recollection, ...]:
    channel = place_of(job.debate).channel
    related = job.engine.decisions.related(channel, job.debate.setup.question, MOST_RECALLED)
    return tuple(
        Recollection(
            debate=earlier.id, link=job.slack.link(channel, earlier.card_ts), date=date_of(earlier.decision.at)
        )
        for earlier in job.engine.debates.readable(related)
        if earlier.decision
    )
