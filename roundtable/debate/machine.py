"""The life of a debate. Nothing outside this file changes its stage.

A debate is checked (entering), takes a slot, shows its card and reads what it was given (reading). If none of that can
be read, it asks before it spends anything (unreadable). Its options are named and its panel seated (framing),
unless it is no decision or too vague (unconvened). The personas open blind and all at once, each on its own subject
(openings). Later they speak one at a time, and only those who could change something (round).

After a round the moderator turns what the personas need to know into questions (gathering). The debate waits for the
answers, and for anyone who was invited, holding no slot (asking). If another round is worth its cost there is a gap for
people to speak, and otherwise a last call. Seats whose vote could have moved then vote in secret (ballot), and the
moderator writes the brief (writing). The debate is then finished: people decide, or reopen it for one more round and
another version of the brief.

A stop, pause or failure is no stage: the machine just does not step. Each stage starts whatever it still lacks, so
resuming only lifts the brake.

`LIFE`, at the end, is the whole of it in one table. A step starts work and returns `None`, or returns the next stage.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from roundtable.debate import (
    approval,
    brakes,
    commands,
    drafts,
    effects,
    facts,
    options,
    replies,
    results,
    retention,
    sharing,
    speakers,
    stages,
    team,
    voting,
)
from roundtable.debate.brief import Brief, Caveat, Summary
from roundtable.debate.setup import COMPANY
from roundtable.debate.state import Control, Debate, Run, Wait
from roundtable.debate.transcript import Unread

Next = stages.AnyStage | None

MAX_RETAKES = 2  # of the ballot, and of the brief, for points that came late


def step(debate: Debate) -> bool:
    """Start the work that the debate lacks, or move it to the next stage. True if it moved."""
    row = LIFE[debate.stage.name]
    if debate.listening or not debate.live or (row.needs_slot and debate.wants_slot and not _has_slot(debate)):
        return False
    interruption = next((each.step for each in row.gives_way_to if debate.wants_slot and each.is_due(debate)), None)
    if following := interruption(debate) if interruption else row.step(debate, debate.stage):
        assert following.name in row.leads_to, (debate.stage.name, following.name)
        debate.stage = following
    return following is not None


def note(debate: Debate, event: commands.Command | results.Result, effect: effects.AnyEffect | None = None) -> None:
    """Keep in the stage what an event tells it. `effect` is the one that a result ends."""
    learnt: dict[str, object] = {}
    match debate.stage, event, effect:
        case stages.Entering(), results.Allowed(), _:
            learnt = {"allowed": True}
        case stages.WaitsForAsker(), commands.GoOn(), _:
            learnt = {"go_on": True}
        case stages.Framing(), results.NotFramed(asks=asks), _:
            learnt = {"instead": "question" if asks else "answer"}
        case stages.Shown(shown_at=None), commands.Proceed(), _:
            learnt = {"shown_at": debate.now}
        case stages.AllAtOnce(), commands.Release(effect=leader), _ if leader in debate.work.pending:
            learnt = {"cache_ready": True}
        case stages.AllAtOnce() as stage, results.Spoke(), effects.Speak(persona=persona, task="opening" | "ballot"):
            learnt = {"waiting": tuple(each for each in stage.waiting if each != persona)}
        case stages.Gathering(), results.Gathered(needs=needs), _:
            learnt = {"needs": needs}
        case stages.Writing(), results.Summarised(summary=None), _:
            debate.run.rewrites, debate.run.cut_short = MAX_RETAKES, "money"  # with no money, nothing is done again
            learnt = {"draft": drafts.without_money(debate)}
        case stages.Writing(), results.Summarised(
            summary=Summary() as summary, needs=needs
        ), effects.WriteBrief() as call:
            learnt = {"draft": drafts.draft(debate, summary, call.revision), "needs": needs}
    if learnt:
        debate.stage = debate.stage.model_copy(update=learnt)


def interrupt(debate: Debate) -> None:
    """Forget what a break makes untrue: people's time to speak starts again, and the cache may have gone cold."""
    if isinstance(debate.stage, stages.Interval):
        debate.stage = debate.stage.model_copy(update={"shown_at": None})
    elif isinstance(debate.stage, stages.AllAtOnce):
        debate.stage = debate.stage.model_copy(update={"cache_ready": False})


# What people can do from any stage.


def finish(debate: Debate) -> None:
    """End the run. The latest brief can be decided again, by the marks that it already has too."""
    debate.stage, debate.run = stages.Finished(), Run()
    debate.work.cancel(effects.Enter)
    replies.take_as_points(debate)
    approval.settle(debate, debate.outcome.briefs[-1])


def finish_unwritten(debate: Debate) -> None:
    """A decider does not wait for the panel, so the brief is the count alone."""
    team.stop_waiting(debate)
    _publish(debate, drafts.draft(debate, Summary(), debate.inbox.revision, Caveat(kind="decided_early")))


def reopen_if_asked(debate: Debate) -> None:
    if debate.finished and (since := debate.outcome.reopen_at) is not None:
        last_round = debate.panel.round + 1 if debate.transcript.spoken else 0
        debate.stage, debate.outcome.reopen_at = stages.Reopening(), None
        debate.run = Run(since=since, last_round=last_round, progress_at=debate.now)


def erase(debate: Debate, user: str) -> None:
    debate.stage = stages.Erased()
    retention.wipe(debate)
    debate.tell(facts.Erased(user))


# One step for each stage.


def _entering(debate: Debate, stage: stages.Entering) -> Next:
    if stage.allowed or not debate.channel:
        debate.tell(facts.Entered())
        debate.evidence.unread.insert(0, Unread(attachments=debate.setup.attachments))
        return stages.ReadingSources()
    if not debate.work.of(effects.Enter):
        debate.work.start(effects.Enter())
    return None


def _reading(debate: Debate, stage: stages.ReadingSources) -> Next:
    if stage.shown_at is None:
        return None
    if debate.evidence.unread and not debate.run.cut_short:
        return _read_next(debate)
    given = [reading for reading in debate.evidence.readings if reading.name != COMPANY]
    if not debate.channel or not given or any(reading.source for reading in given):
        return stages.Framing()
    debate.tell(facts.NothingReadable())
    return stages.Unreadable()


def _unreadable(debate: Debate, stage: stages.Unreadable) -> Next:
    if debate.evidence.unread:
        return stages.ReadingSources()
    return stages.Framing() if stage.go_on else None


def _framing(debate: Debate, stage: stages.Framing) -> Next:
    if stage.instead:
        debate.tell(facts.NotConvened())
        if stage.instead == "answer":
            brakes.answered(debate)
        return stages.Unconvened(revision=debate.inbox.revision, go_on=stage.instead == "answer")
    if not debate.panel.personas:
        debate.work.start(effects.Frame())
        return None
    debate.panel.round = debate.setup.format.opening_round
    return stages.Openings(waiting=tuple(debate.panel.seats))


def _unconvened(debate: Debate, stage: stages.Unconvened) -> Next:
    """After an answer the debate is stopped, so this runs only once someone has resumed it."""
    return stages.Framing() if stage.go_on or stage.revision != debate.inbox.revision else None


def _openings(debate: Debate, stage: stages.Openings) -> Next:
    if stage.waiting:
        speakers.call_all(debate, stage)
        return None
    if debate.transcript.spoken:
        return stages.Round()
    brakes.fail(debate, Control(at=0, kind="fail", cause="nobody_opened", reason=debate.transcript.turns[-1].failure))
    debate.transcript = debate.transcript.without_turns()
    return stages.Openings(waiting=tuple(debate.panel.seats))


def _round(debate: Debate, _: stages.Round) -> Next:
    if speaker := speakers.next_speaker(debate):
        debate.work.start(speakers.fold(debate) or speaker)
        return None
    return stages.Gathering()


def _gathering(debate: Debate, stage: stages.Gathering) -> Next:
    if (
        stage.needs is None
        and team.needs(debate)
        and team.may_ask(debate)
        and debate.team.gathered < debate.panel.round
    ):
        debate.work.start(effects.Gather())
        return None
    debate.team.gathered = debate.panel.round
    return _wait_for_team(debate) if team.ask(debate, stage.needs or ()) else _interval(debate)


def _asking(debate: Debate, stage: stages.Asking) -> Next:
    debate.team.wait.for_invited |= any(invitation.state == "awaited" for invitation in debate.team.invitations)
    if debate.team.awaited or not (team.has_heard_enough(debate) or _time_is_up(debate)):
        return None
    if stage.summary and stage.revision == debate.inbox.revision:
        return stages.Writing(draft=drafts.draft(debate, stage.summary, stage.revision))
    return _interval(debate)


def _gap(debate: Debate, _: stages.Gap) -> Next:
    return _next_round(debate) if _time_is_up(debate) else None


def _last_call(debate: Debate, _: stages.LastCall) -> Next:
    return _more_to_say(debate) or (_open_ballot(debate) if _time_is_up(debate) else None)


def _ballot(debate: Debate, stage: stages.Ballot) -> Next:
    if stage.waiting:
        speakers.call_all(debate, stage)
        return None
    if not debate.run.ending_early and (following := _more_to_say(debate)):
        return following
    if options.await_ballot(debate):
        return _open_ballot(debate)
    if voting.to_vote(debate) and debate.run.reballots < MAX_RETAKES:
        debate.run.reballots += 1
        return _open_ballot(debate)
    return stages.Writing()


def _writing(debate: Debate, stage: stages.Writing) -> Next:
    draft, run = stage.draft, debate.run
    if draft is None:
        debate.work.start(effects.WriteBrief(revision=debate.inbox.revision))
    elif options.await_ballot(debate) and not run.cut_short:
        return _open_ballot(debate)
    elif draft.summary.overtaken and draft.tally.option and not draft.tally.needs_person:
        run.overtaken += (draft.summary.overtaken,)  # the first time there is a new ballot, and then a person chooses
        return stages.Writing() if len(run.overtaken) > 1 or run.ending_early else _ask_everyone(debate)
    elif draft.revision != debate.inbox.revision and run.rewrites < MAX_RETAKES:
        run.rewrites, run.last_draft = run.rewrites + 1, draft
        return _open_ballot(debate)  # a late point may change votes as well as words
    elif stage.needs and team.may_ask(debate) and team.ask(debate, stage.needs):
        return _wait_for_team(debate, draft.summary)
    elif stage.shown_at is not None:
        _publish(debate, draft)
    return None


def _reopening(debate: Debate, _: stages.Reopening) -> Next:
    return _next_round(debate) if debate.transcript.spoken else stages.Framing()


def _at_rest(debate: Debate, _: stages.Finished | stages.Erased) -> Next:
    return None


# What the steps share.


def _has_slot(debate: Debate) -> bool:
    if debate.run.slot != "held" and not debate.work.of(effects.Admit):
        debate.work.start(effects.Admit())
    return not debate.work.of(effects.Admit)


def _time_is_up(debate: Debate) -> bool:
    return not debate.wait_seconds or not debate.channel or (debate.wait_ends or float("inf")) <= debate.now


def _interval(debate: Debate) -> Next:
    return stages.Gap() if speakers.another_round(debate) else _more_to_say(debate) or stages.LastCall()


def _more_to_say(debate: Debate) -> Next:
    if speakers.another_round(debate):
        return _next_round(debate)
    return stages.Round() if speakers.next_speaker(debate) else None


def _next_round(debate: Debate) -> Next:
    debate.panel.round += 1
    return stages.Round()


def _open_ballot(debate: Debate) -> Next:
    return stages.Ballot(waiting=voting.to_vote(debate))


def _ask_everyone(debate: Debate) -> Next:
    return stages.Ballot(waiting=tuple(debate.panel.seats))


def _wait_for_team(debate: Debate, summary: Summary | None = None) -> Next:
    debate.team.wait = Wait(seconds=debate.setup.room_wait_minutes * 60)
    return stages.Asking(revision=debate.inbox.revision, summary=summary)


def _publish(debate: Debate, brief: Brief) -> None:
    debate.outcome.briefs.append(brief.model_copy(update={"at": debate.now}))
    debate.tell(facts.Briefed(brief.version, brief.tally.basis))
    finish(debate)
    sharing.look_for_deciders(debate)


# What a stage may give way to.


def _end_early(debate: Debate) -> Next:
    debate.work.cancel(effects.Step)
    return _open_ballot(debate) if options.await_ballot(debate) and not debate.run.cut_short else stages.Writing()


def _let_calls_end(debate: Debate) -> Next:
    """Nothing new starts beside a call, except the rest of those that are made all at once."""
    undisturbed = not debate.evidence.unread and not debate.work.of(effects.Speak, task="addressed")
    if isinstance(debate.stage, stages.AllAtOnce) and undisturbed:
        speakers.call_all(debate, debate.stage)
    return None


def _read_next(debate: Debate) -> Next:
    debate.work.start(effects.Read(unread=debate.evidence.unread[0]))
    return None


def _answer_person(debate: Debate) -> Next:
    interrupt(debate)
    debate.work.start(speakers.call(debate, debate.run.addressed[0].persona, "addressed"))
    return None


class Interruption(NamedTuple):
    is_due: Callable[[Debate], object]
    step: Callable[[Debate], Next]


WRAP_UP = Interruption(lambda debate: debate.run.ending_early and debate.transcript.spoken, _end_early)
# One opening is no basis for a brief, and a ballot that has begun is worth finishing, so those stop only for a limit.
LIMIT = Interruption(lambda debate: debate.run.cut_short and debate.transcript.spoken, _end_early)
CALLS = Interruption(lambda debate: debate.work.of(effects.Step), _let_calls_end)
FILES = Interruption(lambda debate: debate.evidence.unread and not debate.run.cut_short, _read_next)
ADDRESSED = Interruption(lambda debate: debate.run.addressed, _answer_person)
INVITED = Interruption(lambda debate: debate.team.awaited, _wait_for_team)


class Row(NamedTuple):
    step: Callable[[Debate, Any], Next]
    gives_way_to: tuple[Interruption, ...] = ()  # the first that is due is done in place of the step
    leads_to: tuple[str, ...] = ()
    needs_slot: bool = True


BETWEEN_TURNS = (WRAP_UP, CALLS, FILES, ADDRESSED)

# fmt: off
LIFE = {
    "entering":   Row(_entering, leads_to=("reading",), needs_slot=False),
    "reading":    Row(_reading, (CALLS,), ("framing", "unreadable")),
    "unreadable": Row(_unreadable, (), ("reading", "framing")),
    "framing":    Row(_framing, (CALLS, FILES), ("openings", "unconvened")),
    "unconvened": Row(_unconvened, (), ("framing",)),
    "openings":   Row(_openings, (LIMIT, CALLS, FILES), ("round", "openings", "writing")),
    "round":      Row(_round, BETWEEN_TURNS, ("gathering", "ballot", "writing")),
    "gathering":  Row(_gathering, (WRAP_UP, CALLS, FILES), ("asking", "gap", "round", "last_call", "ballot", "writing")),  # noqa: E501
    "asking":     Row(_asking, BETWEEN_TURNS, ("gap", "round", "last_call", "ballot", "writing")),
    "gap":        Row(_gap, (*BETWEEN_TURNS, INVITED), ("round", "asking", "ballot", "writing")),
    "last_call":  Row(_last_call, (*BETWEEN_TURNS, INVITED), ("round", "asking", "ballot", "writing")),
    "ballot":     Row(_ballot, (LIMIT, CALLS, FILES, ADDRESSED, INVITED), ("ballot", "round", "asking", "writing")),
    "writing":    Row(_writing, (CALLS, FILES, INVITED), ("ballot", "asking", "writing")),
    "finished":   Row(_at_rest),
    "reopening":  Row(_reopening, (WRAP_UP, CALLS, FILES), ("round", "framing", "ballot", "writing")),
    "erased":     Row(_at_rest),
}
# fmt: on
