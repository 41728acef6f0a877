"""Who may take part: the channel and the deciders before a debate starts, and each person who is invited."""

from slack_sdk.errors import SlackApiError

from roundtable.debate import days
from roundtable.debate.commands import Supersede
from roundtable.debate.days import DAY
from roundtable.debate.effects import Enter, FindOutside, Invite, TellEarlier
from roundtable.debate.errors import EffectError
from roundtable.debate.people import LeftOut, Reached
from roundtable.debate.results import Allowed, Done, FoundOutside, LookedUp, Result
from roundtable.slack.client import translated
from roundtable.slack.manifest import DIRECT_SCOPES
from roundtable.store import keys
from roundtable.text import date_of, one_line
from workers.services import Job

INVITATIONS_A_DAY = 5  # for one person, from all debates
NOT_A_CHANNEL = "Roundtable cannot see this conversation. In a private channel, type /invite @Roundtable and ask again."
DIRECT_MESSAGE = "Roundtable cannot hear replies in this conversation. Ask in a channel, or write to Roundtable itself."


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
    if (info.get("is_im") and not setup.private) or info.get("is_mpim"):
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
    if not (info.get("is_member") or setup.private):
        if info.get("is_private"):
            raise EffectError("fatal", NOT_A_CHANNEL)
        with translated():
            job.slack.web.conversations_join(channel=channel)
    return Allowed(effect.id, job.slack.person(setup.deciders[0]).tz if setup.deciders else "UTC")


def invite(job: Job, effect: Invite) -> Result:
    invitation = job.debate.team.invitations[effect.invitation - 1]
    person = job.slack.person(invitation.user)
    left_out = "bot" if person.bot else _left_out(job, invitation.user, f"{job.debate.id}/{invitation.id}")
    nudge_at = days.nudge_time(invitation.at, invitation.until, person.tz)
    name = one_line(person.name, 80)
    return LookedUp(effect.id, Reached(left_out=left_out, name=name, zone=person.tz, nudge_at=nudge_at))


def _left_out(job: Job, user: str, invitation: str) -> LeftOut:
    if job.slack.lacks(*DIRECT_SCOPES):
        return "no_scopes"
    if user not in job.slack.members(job.debate.channel):
        return "not_in_channel"
    today = keys.invited(date_of(job.debate.now), user)
    with job.engine.redis.pipeline() as pipe:
        pipe.zadd(today, {invitation: job.debate.now}, nx=True)
        pipe.expire(today, 2 * DAY)
        pipe.zrank(today, invitation)
        return "pinged_enough" if pipe.execute()[-1] >= INVITATIONS_A_DAY else ""


def find_outside(job: Job, effect: FindOutside) -> Result:
    setup, slack = job.debate.setup, job.slack
    outside = [user for user in setup.deciders if user != setup.asker and not slack.is_in(job.debate.channel, user)]
    return FoundOutside(effect.id, {user: one_line(slack.name_of(user) or user, 80) for user in outside})


def tell_earlier(job: Job, effect: TellEarlier) -> Result:
    job.engine.apply(effect.debate, Supersede(job.debate.id, effect.superseded))
    return Done(effect.id)
