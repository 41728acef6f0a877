"""Before a debate may spend anything: the channel, the people and the money."""

from slack_sdk.errors import SlackApiError

from roundtable.config import prices
from roundtable.debate import stages
from roundtable.debate.effects import Admit, Enter, Speak
from roundtable.debate.errors import EffectError
from roundtable.debate.results import Done, Queued, Result
from roundtable.debate.state import Debate
from roundtable.slack.client import translated
from workers.handlers import calls, speaking
from workers.prompts import build
from workers.runtime.services import Job

FRAMING_TOKENS = 600  # what the options add to a prompt
NOT_A_CHANNEL = (
    "Roundtable cannot see this conversation. In a private channel, type /invite @Roundtable and ask again. "
    "It cannot run in direct messages: ask in a channel."
)
DIRECT_MESSAGE = "Roundtable cannot run in direct messages, because it cannot hear replies there. Ask in a channel."


def enter(job: Job, effect: Enter) -> Result:
    setup, channel = job.debate.setup, job.debate.channel
    with translated():
        try:
            info = job.slack.web.conversations_info(channel=channel)["channel"]
        except SlackApiError as error:
            # Without the scopes for them, Slack will not describe direct messages at all.
            if error.response.get("error") not in ("channel_not_found", "missing_scope"):
                raise
            raise EffectError("fatal", DIRECT_MESSAGE if channel.startswith("D") else NOT_A_CHANNEL) from error
    if info.get("is_im") or info.get("is_mpim"):
        raise EffectError("fatal", DIRECT_MESSAGE)
    shared = info.get("is_ext_shared") or info.get("is_pending_ext_shared")
    if shared and not job.services.settings.config.shared_channels:
        raise EffectError(
            "fatal",
            "This channel is shared with another organisation. An admin can allow that with shared_channels: true.",
        )
    if setup.urgent and not job.slack.person(setup.asker).admin:
        raise EffectError("fatal", "Only an admin can use urgent:yes. Ask again without it.")
    for decider in setup.deciders:
        if not (person := job.slack.person(decider)).member:
            raise EffectError(
                "fatal",
                f"{person.name or decider} cannot be the decider, not being a full member of this workspace. "
                "Name one with decider:@someone, or ask an admin to fix this channel's decider in config.yaml.",
            )
    if not info.get("is_member"):
        if info.get("is_private"):
            raise EffectError("fatal", NOT_A_CHANNEL)
        with translated():
            job.slack.web.conversations_join(channel=channel)
    return Done(effect.id)


def admit(job: Job, effect: Admit) -> Result:
    place = job.engine.ledger.admit(job.debate, job.lease, _cannot_do_without(job))
    return Queued(effect.id, wait=min(0.5 + place / 4, 10)) if place else Done(effect.id)


def _cannot_do_without(job: Job) -> int:
    """The worst case of the framing and openings still to come, and of the brief."""
    debate, caller = job.debate, job.services.caller
    dossier = job.services.dossiers.of(debate)
    stage, reopening = debate.stage, isinstance(debate.stage, stages.Reopening)
    amount = calls.brief_share(job)
    if not debate.panel:
        amount += caller.worst_case(build.frame(debate, dossier))
        debate = with_dearest_panel(job)
    elif debate.spoken and not reopening:
        return amount
    tools = speaking.panel_tools(debate, dossier)
    for persona in stage.waiting if isinstance(stage, stages.Openings) else debate.seats:
        call = Speak(persona=persona, task="round" if reopening else "opening")
        amount += caller.worst_case(build.turn(debate, dossier, call, tools), more_tokens=FRAMING_TOKENS)
    return amount


def with_dearest_panel(job: Job) -> Debate:
    """The debate as it would be if framing picked the seats that cost most."""
    rules, models = job.debate.setup.format, job.services.settings.config.models
    pool = sorted(
        rules.pool, key=lambda p: (prices.worst_case(models, p.model, 1_000, 1_000), len(p.prompt)), reverse=True
    )
    return job.debate.model_copy(update={"panel": [*rules.panel, *pool[: rules.picks]], "round": rules.opening_round})
