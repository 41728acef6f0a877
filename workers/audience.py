"""Whether the company's documents and MCP tools may serve a debate, which depends on who can read its thread now."""

from dataclasses import replace
from functools import cache

from roundtable.debate.commands import Withhold
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.setup import DOCUMENTS
from roundtable.debate.work import Effect
from workers.services import Job


def checked(job: Job, effect: Effect) -> Job:
    """The job, with its debate knowing what is withheld from it."""
    if (names := _withheld(job)) == job.debate.evidence.withheld:
        return job
    job.engine.apply(job.debate.id, Withhold(names))
    if (stored := job.engine.debates.load(job.debate.id)) is None or effect.id not in stored.pending:
        raise CancelledError
    return replace(job, stored=stored)


def check_again(job: Job) -> None:
    """Before a tool runs. If an outsider has just come in, the turn starts afresh without what they may not see."""
    if set(_withheld(job)) - set(job.debate.evidence.withheld):
        raise EffectError("busy", "Someone has joined the channel.")


def _withheld(job: Job) -> tuple[str, ...]:
    if not (channel := job.debate.channel):  # whoever runs the terminal can read the config, and so all of these
        return ()
    config, only_members = job.services.settings.config, cache(lambda: _only_members(job))
    open_in = {DOCUMENTS: config.documents_channels} if config.documents else {}
    open_in |= {name: server.channels for name, server in config.mcp.items()}
    return tuple(name for name, named in open_in.items() if not (only_members() if named is None else channel in named))


def _only_members(job: Job) -> bool:
    """False if Slack refuses to say. While it is only busy, the job waits."""
    setup = job.debate.setup
    try:
        return job.slack.person(setup.asker).member if setup.private else job.slack.only_members(job.debate.channel)
    except EffectError as error:
        if error.cause == "busy":
            raise
        return False
