"""Looking in the channel for what a debate needs to know, before anyone is asked, and for who would know."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from roundtable.debate import team
from roundtable.debate.commands import Found, TakeOut
from roundtable.debate.days import DAY
from roundtable.debate.errors import CancelledError
from roundtable.debate.transcript import Need
from roundtable.evidence.history import WAIT_SECONDS, History, within
from roundtable.text import one_line
from workers.services import Job

MAX_QUERIES = 8
MAX_PEOPLE = 50  # whose titles are looked up
BEFORE_ASKING_SECONDS = 8  # worth more of a wait than the first turn is
LOOK_UP_SECONDS = 3


def searcher(job: Job, seconds: float = WAIT_SECONDS) -> Callable[[Sequence[str]], Job]:
    """A search that adds what it finds to the debate, and gives the job as it then is. The channel is read once."""
    debate = job.debate
    if not debate.searches_channel:
        return lambda _: job
    own = {job.thread.card_ts, job.thread.place.origin_ts, job.thread.place.mention_ts}  # it has these already
    since = debate.now - debate.setup.history_days * DAY
    history = History(job.slack, debate.channel, max(since, 1), own | debate.evidence.history.taken_out, seconds)

    def search(queries: Sequence[str]) -> Job:
        if not queries:
            return job
        found = history.search(queries[:MAX_QUERIES])
        job.engine.apply(debate.id, Found(tuple(found), history.reach))
        if gone := job.engine.debates.deleted(debate.channel, {each.ts for each in found}):  # since Slack sent them
            job.engine.apply(debate.id, TakeOut(gone))
        if (stored := job.engine.debates.load(debate.id)) is None or stored.debate.erased:
            raise CancelledError
        return replace(job, stored=stored)

    return search


def with_who_knows(job: Job, needs: Sequence[Need]) -> tuple[Need, ...]:
    """Each question with the person in the channel who is likeliest to know, if anyone stands out."""
    debate = job.debate
    if not (needs and debate.may_invite and team.may_ask(debate)):
        return tuple(needs)
    members = within(LOOK_UP_SECONDS, job.slack.members, [debate.channel]).get(debate.channel, set())
    authors = [each.user for each in debate.evidence.history.used if each.user in members]
    users = list(dict.fromkeys([*authors, *sorted(members)]))[:MAX_PEOPLE]
    people = within(LOOK_UP_SECONDS, job.slack.person, users)
    titles = {user: each.title for user, each in people.items() if each.name and not (each.bot or each.deactivated)}
    found = ((need, team.likely_to_know(debate, need, titles)) for need in needs)
    return tuple(
        need.model_copy(update={"user": user, "name": one_line(people[user].name, 80)}) if user else need
        for need, user in found
    )
