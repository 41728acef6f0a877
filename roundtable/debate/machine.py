"""How a debate runs. All that changes its stage is in this file.

A debate is checked (entering), takes a slot, shows its card and reads what it was given (reading). If none of that can
be read, it asks before it spends anything (unreadable). Its options are named and its panel seated (framing). The
personas open blind and all at once (openings), then speak one at a time (round).

After a round the moderator turns what the personas need to know into questions (gathering). The debate waits for the
answers, and for anyone who was invited, holding no slot (asking). If another round is worth its cost there is a gap for
people to speak, and otherwise a last call. Then comes a secret ballot, and the moderator writes the brief (writing). A
point made meanwhile has both done again, an option added meanwhile is argued first, and a brief that would send people
to find something out asks them first. The debate is then finished: people decide, or reopen it for one more round and
another version of the brief.

From any stage:
- Wrapping up, or running out of money or time, goes straight to writing.
- A decider may decide with no further model call, which finishes it.
- It can be erased.

A stop, pause or failure is no stage. No new step starts under it. A stop or failure cancels the steps in hand, and a
pause lets them finish. Since each stage starts whatever it still lacks, resuming only lifts the brake.
"""

from typing import assert_never

from roundtable.debate import (
    approval,
    brakes,
    commands,
    days,
    drafts,
    effects,
    facts,
    follow_through,
    options,
    replies,
    results,
    retention,
    speakers,
    stages,
    team,
    voting,
)
from roundtable.debate.brief import Brief, Caveat, Summary
from roundtable.debate.setup import COMPANY
from roundtable.debate.state import Control, Debate, Run
from roundtable.debate.transcript import FollowUp, Task, Unread

Event = commands.Command | results.Result

MAX_RETAKES = 2  # of the ballot, and of the brief, for points that came late

# The diagram in docs/architecture.md is checked against this.
FOLLOWS = {
    "entering": {"reading"},
    "reading": {"framing", "unreadable"},
    "unreadable": {"reading", "framing"},
    "framing": {"openings"},
    "openings": {"round", "openings"},
    "round": {"gathering", "ballot"},
    "gathering": {"asking", "gap", "last_call", "ballot"},
    "asking": {"gap", "last_call", "ballot"},
    "gap": {"round", "asking", "ballot"},
    "last_call": {"round", "asking", "ballot"},
    "ballot": {"ballot", "round", "asking", "writing"},
    "writing": {"ballot", "asking", "finished"},
    "finished": {"reopening"},
    "reopening": {"round", "framing", "ballot"},
}
FROM_ANYWHERE = {"writing", "finished", "erased"}


def decide(debate: Debate, event: Event, now: float, cost_usd: float) -> list[facts.Fact]:
    """Apply an event in place. The effects to start and to cancel are the changes to `debate.work`."""
    if debate.erased:
        debate.facts = []
        return []
    if not debate.now:
        debate.tell(facts.Started())
    brakes.count_time(debate, now)
    debate.cost_usd = cost_usd
    abandoned = isinstance(debate.stage, stages.Unreadable)  # unless someone acts; it has no time limit
    if (debate.live and not abandoned) or isinstance(event, commands.ByPerson):
        debate.active_at = now
    if isinstance(event, results.Result):
        _conclude(debate, event)
    else:
        _obey(debate, event)
    _advance(debate)
    _set_timer(debate)
    told, debate.facts = debate.facts, []
    return told


def waits_to_be_read(debate: Debate) -> bool:
    """Whether to give it `Proceed` as soon as people can read all that has been said."""
    stage = debate.stage
    more_to_say = isinstance(stage, stages.Interval) and debate.run.addressed
    return debate.live and isinstance(stage, stages.Shown) and stage.shown_at is None and not more_to_say


def _enter(debate: Debate, stage: stages.AnyStage) -> None:
    assert stage.name in FOLLOWS[debate.stage.name] | FROM_ANYWHERE, (debate.stage.name, stage.name)
    debate.stage = stage


def _obey(debate: Debate, command: commands.Command) -> None:
    stage = debate.stage
    match command:
        case commands.Tick():
            pass
        case commands.Hear():
            replies.hear(debate, command.reply)
        case commands.Unhear():
            replies.unhear(debate, command.reply)
        case commands.Steer():
            brakes.control(debate, Control(at=command.by.at, kind=command.control, user=command.by.user))
        case commands.GoOn() if isinstance(stage, stages.Unreadable):
            stage.go_on = True
        case commands.GoOn() | commands.WaitLonger() if not (isinstance(stage, stages.Asking) or debate.awaited):
            debate.refuse(command.by.user, "", "not_waiting")
        case commands.GoOn():
            team.stop_waiting(debate)
        case commands.WaitLonger():
            if debate.first_time(command.by):
                team.wait_longer(debate, days.DAY if debate.awaited else days.HOUR)
        case commands.AskPeople():
            if debate.first_time(command.by):
                team.invite(debate, command.by.user, command.users, command.question, from_brief=debate.finished)
        case commands.Decline():
            team.decline(debate, command.by.user)
        case commands.Retract():
            replies.retract(debate, command.by.user)
        case commands.Reconsider():
            if debate.first_time(command.by):
                replies.reopen(debate, command.by.user, command.by.at)
        case commands.Supersede():
            if command.superseded or debate.superseded_by == command.debate:
                debate.superseded_by = command.debate if command.superseded else ""
        case commands.OnBrief():
            _decide_on_brief(debate, command)
        case commands.Forget():
            if retention.may_forget(debate, command.by.user, command.by.admin):
                _erase(debate, command.by.user)
            else:
                debate.refuse(command.by.user, "forget", "may_not_forget")
        case commands.Expire():
            if debate.active_at < command.before and debate.last_approved:
                retention.expire_sources(debate)
            elif debate.active_at < command.before:
                _erase(debate, "")
        case commands.Halt():
            brakes.halt(debate, command.reason, command.user)
            if debate.finished:
                replies.take_as_points(debate)
        case commands.Close():
            brakes.halt(debate, command.reason)
            team.stop_waiting(debate)
            debate.closed = True
        case commands.Fail():
            brakes.fail(debate, brakes.failure(command.reason))
        case commands.Proceed():
            if isinstance(stage, stages.Shown) and stage.shown_at is None:
                stage.shown_at = debate.now
        case commands.Release():
            if isinstance(stage, stages.AllAtOnce) and command.effect in debate.work.pending:
                stage.warm = True
        case _:
            assert_never(command)


def _decide_on_brief(debate: Debate, command: commands.OnBrief) -> None:
    """A decision ends whatever the panel was doing, so nobody can keep a decider waiting."""
    if isinstance(command, commands.Decide) and approval.may_decide(debate, command.by):
        if not debate.briefs:
            team.stop_waiting(debate)
            _publish(debate, drafts.draft(debate, Summary(), debate.revision, Caveat(kind="decided_early")))
        elif command.version == len(debate.briefs) and not debate.finished and command.by.at >= debate.run.since:
            _finish(debate)
    if not debate.briefs or command.version > len(debate.briefs):
        debate.refuse(command.by.user, "approve", "not_a_decider")
        return
    approval.obey(debate, debate.briefs[max(command.version, 1) - 1], command)
    if not debate.finished and any(isinstance(fact, facts.DecisionMade) for fact in debate.facts):
        _finish(debate)


def _erase(debate: Debate, user: str) -> None:
    _enter(debate, stages.Erased())
    retention.wipe(debate)
    debate.tell(facts.Erased(user))


def _conclude(debate: Debate, result: results.Result) -> None:
    effect, stage = debate.work.pending.pop(result.effect, None), debate.stage
    if effect is None:
        return
    if isinstance(result, results.Failed):
        if result.cause != "busy":
            debate.tell(facts.EffectFailed(effect.type, result.cause, result.reason))
        if debate.work.retry(effect, result, debate.now):
            return
        result = effect.give_up(result)
    if isinstance(effect, effects.Step):
        debate.run.progress_at = debate.now
    match effect, result:
        case _, results.Failed():
            _give_up(debate, effect, result)
        case effects.Enter(), results.Allowed() if isinstance(stage, stages.Entering):
            stage.allowed, debate.zone = True, result.zone
        case effects.Admit(), _:
            debate.run.slot = "queued" if isinstance(result, results.Queued) else "held"
            debate.tell(facts.Admitted())
            if isinstance(result, results.Queued):
                debate.work.start(effects.Admit(at=debate.now + result.wait))
        case effects.Read(), results.WasRead():
            debate.unread.remove(effect.unread)
            debate.readings += result.readings
            debate.recalled += result.recalled
            if isinstance(stage, stages.Reading) and result.texts:  # the money held must cover the sources too
                debate.work.start(effects.Admit())
        case effects.Frame(), results.Framed():
            speakers.seat(debate, result)
        case effects.Speak(), results.Spoke():
            speakers.record(debate, effect, result)
        case effects.Fold(), results.Spoke():
            debate.folded, debate.digest = effect.upto, result.speech.say
        case effects.WriteBrief(), results.Summarised() if isinstance(stage, stages.Writing):
            _take_summary(debate, stage, effect, result)
        case effects.Gather(), results.Gathered() if isinstance(stage, stages.Gathering):
            stage.needs = result.needs
        case effects.Invite(), results.LookedUp():
            team.reached(debate, effect.invitation, result.reached)
        case effects.TellEarlier(), _:
            debate.replaced = effect.debate if effect.superseded else ""
        case effects.Triage(), results.Triaged():
            replies.triaged(debate, effect.reply, result.meaning)
        case effects.Answer(), results.Answered():
            asked = effect.reply
            if result.say:
                follow_up = FollowUp(user=asked.user, question=asked.text, persona=effect.persona, answer=result.say)
                debate.follow_ups.append(follow_up)
                debate.tell(facts.FollowUpAnswered(len(debate.follow_ups)))
            if result.news:
                replies.add_news(debate, asked)
        case effects.Timer(), _:
            brakes.check_time(debate)


def _give_up(debate: Debate, effect: effects.AnyEffect, failure: results.Failed) -> None:
    if isinstance(effect, effects.Answer):
        debate.refuse(effect.reply.user, "follow_up", "no_answer", failure.reason)
    elif isinstance(effect, effects.Admit) and isinstance(debate.stage, stages.Reopening):
        debate.tell(facts.NotReopened(failure.reason))
        _finish(debate)
    elif failure.cause == "halted":
        brakes.halt(debate, failure.reason)
    elif failure.cause == "money" and isinstance(effect, effects.Step) and debate.spoken:
        debate.run.cut_short = "money"
    else:
        brakes.fail(debate, brakes.failure(failure.reason))


def _take_summary(debate: Debate, stage: stages.Writing, call: effects.WriteBrief, result: results.Summarised) -> None:
    run = debate.run
    if result.summary is None:  # no money: use the draft that a late point overtook, or else the count alone
        run.rewrites, run.cut_short = MAX_RETAKES, "money"
        fits = run.spare and not run.spare.summary.overtaken and not options.unvoted(debate)
        stage.draft = run.spare if fits else drafts.draft(debate, Summary(), debate.revision)
    else:
        stage.draft, stage.needs = drafts.draft(debate, result.summary, call.heard), result.needs


def _advance(debate: Debate) -> None:
    """Do whatever is due. It is safe to call at any time."""
    if debate.hurried and debate.spoken:
        team.stop_waiting(debate)
    team.keep_time(debate)
    while True:
        _start_again(debate)
        replies.work_through(debate)
        _start_again(debate)  # an answer to a question from the brief reopens it too
        options.follow_points(debate)
        if not (debate.live and not debate.listening and (following := _step(debate))):
            break
        _enter(debate, following)
    brakes.rest(debate)
    follow_through.keep_time(debate)


def _start_again(debate: Debate) -> None:
    stage = debate.stage
    if isinstance(stage, stages.Finished) and stage.reopened_at is not None:
        last_round = debate.round + 1 if debate.spoken else 0
        debate.run = Run(since=stage.reopened_at, last_round=last_round, progress_at=debate.now)
        _enter(debate, stages.Reopening())


def _step(debate: Debate) -> stages.AnyStage | None:
    """Start the work that the debate lacks, or name the stage that follows."""
    stage, work, run = debate.stage, debate.work, debate.run
    if isinstance(stage, stages.Entering):
        return _check_in(debate, stage)
    if not debate.wants_slot:
        return _step_within(debate, stage)
    if work.of(effects.Admit):
        return None
    if run.slot != "held":
        work.start(effects.Admit())
        return None
    # One opening is no basis for a brief, and a ballot that has begun is worth finishing.
    may_skip = run.cut_short or not isinstance(stage, stages.Openings | stages.Ballot)
    if debate.hurried and debate.spoken and may_skip and not isinstance(stage, stages.Writing):
        work.cancel(effects.Step)
        return _ballot(debate) if options.unvoted(debate) and not run.cut_short else stages.Writing()
    if work.of(effects.Step):
        if isinstance(stage, stages.AllAtOnce) and not debate.unread and not work.of(effects.Speak, task="addressed"):
            _call_everyone(debate, stage)
        return None
    if debate.unread and not run.cut_short and not (isinstance(stage, stages.Reading) and stage.shown_at is None):
        work.start(effects.Read(unread=debate.unread[0]))
        return None
    if run.addressed and isinstance(stage, stages.Round | stages.Interval | stages.Ballot):
        stage.interrupt()
        work.start(speakers.call(debate, run.addressed[0].persona, "addressed"))
        return None
    if debate.awaited and isinstance(stage, stages.Gap | stages.LastCall | stages.Ballot | stages.Writing):
        return _wait_for_team(debate)
    return _step_within(debate, stage)


def _step_within(debate: Debate, stage: stages.AnyStage) -> stages.AnyStage | None:
    match stage:
        case stages.Reading():
            return None if stage.shown_at is None else _after_reading(debate)
        case stages.Unreadable() if debate.unread:
            return stages.Reading()
        case stages.Unreadable():
            return stages.Framing() if stage.go_on or debate.points_made > stage.heard else None
        case stages.Framing():
            return _frame(debate)
        case stages.Openings():
            return _open(debate, stage)
        case stages.Round():
            return _hold_round(debate, stage)
        case stages.Gathering():
            return _gather(debate, stage)
        case stages.Asking():
            return _await_team(debate, stage)
        case stages.Gap():
            return _next_round(debate) if _is_over(debate, stage) else None
        case stages.LastCall():
            if voting.another_round(debate):
                return _next_round(debate)
            if options.unweighed(debate):
                return stages.Round(waiting=[])
            return _ballot(debate) if _is_over(debate, stage) else None
        case stages.Ballot():
            return _vote(debate, stage)
        case stages.Writing():
            return _write(debate, stage)
        case stages.Reopening():
            return _next_round(debate) if debate.spoken else stages.Framing()
        case stages.Entering() | stages.Finished() | stages.Erased():
            return None
        case _:
            assert_never(stage)


def _check_in(debate: Debate, stage: stages.Entering) -> stages.AnyStage | None:
    if stage.allowed or not debate.channel:
        debate.tell(facts.Entered())
        debate.unread.insert(0, Unread(attachments=debate.setup.attachments))
        return stages.Reading()
    if not debate.work.of(effects.Enter):
        debate.work.start(effects.Enter())
    return None


def _after_reading(debate: Debate) -> stages.AnyStage:
    given = [reading for reading in debate.readings if reading.name != COMPANY]
    if not debate.channel or not given or any(reading.source for reading in given):
        return stages.Framing()
    debate.tell(facts.NothingReadable())
    return stages.Unreadable(heard=debate.points_made)


def _frame(debate: Debate) -> stages.AnyStage | None:
    if not debate.panel:
        debate.work.start(effects.Frame())
        return None
    debate.round = debate.setup.format.opening_round
    return stages.Openings(waiting=debate.seats)


def _open(debate: Debate, stage: stages.Openings) -> stages.AnyStage | None:
    if stage.waiting:
        _call_everyone(debate, stage)
        return None
    if debate.spoken:
        return stages.Round(waiting=[])
    reason = debate.turns[-1].failure
    debate.transcript = [entry for entry in debate.transcript if entry.type == "point"]
    brakes.fail(debate, Control(at=0, kind="fail", cause="nobody_opened", reason=reason))
    return stages.Openings(waiting=debate.seats)


def _hold_round(debate: Debate, stage: stages.Round) -> stages.AnyStage | None:
    if speaker := speakers.next_speaker(debate, stage.waiting):
        debate.work.start(speakers.fold(debate) or speaker)
        return None
    return stages.Gathering()


def _gather(debate: Debate, stage: stages.Gathering) -> stages.AnyStage | None:
    if stage.needs is None and team.needs(debate) and team.may_ask(debate) and debate.gathered < debate.round:
        debate.work.start(effects.Gather())
        return None
    debate.gathered = debate.round
    return _wait_for_team(debate) if team.ask(debate, stage.needs or ()) else _interval(debate)


def _wait_for_team(debate: Debate, summary: Summary | None = None) -> stages.AnyStage:
    return stages.Asking(seconds=debate.setup.room_wait_minutes * 60, heard=debate.revision, summary=summary)


def _await_team(debate: Debate, stage: stages.Asking) -> stages.AnyStage | None:
    stage.for_invited |= any(invitation.state == "awaited" for invitation in debate.invitations)
    if debate.awaited or not (team.has_heard_enough(debate, stage) or _is_over(debate, stage)):
        return None
    if stage.summary and stage.heard == debate.revision:
        return stages.Writing(draft=drafts.draft(debate, stage.summary, stage.heard))
    return _interval(debate)


def _interval(debate: Debate) -> stages.AnyStage:
    if voting.another_round(debate):
        return stages.Gap(seconds=debate.setup.round_gap_seconds)
    return stages.LastCall(seconds=debate.setup.last_call_seconds)


def _is_over(debate: Debate, stage: stages.Interval) -> bool:
    return not stage.seconds or not debate.channel or (stage.until is not None and stage.until <= debate.now)


def _next_round(debate: Debate) -> stages.AnyStage:
    debate.round += 1
    return stages.Round(waiting=debate.seats)


def _ballot(debate: Debate) -> stages.AnyStage:
    return stages.Ballot(
        waiting=debate.seats if debate.options else [], heard=debate.revision, knew=len(debate.all_options)
    )


def _vote(debate: Debate, stage: stages.Ballot) -> stages.AnyStage | None:
    if stage.waiting:
        _call_everyone(debate, stage)
        return None
    if not debate.hurried and options.unweighed(debate):
        return _next_round(debate) if debate.round < debate.last_round else stages.Round(waiting=[])
    if len(voting.final_votes(debate)) < len(debate.panel) and stage.knew < len(debate.all_options):
        return _ballot(debate)
    if stage.heard != debate.revision and debate.run.reballots < MAX_RETAKES:
        debate.run.reballots += 1
        return _ballot(debate)
    return stages.Writing()


def _write(debate: Debate, stage: stages.Writing) -> stages.AnyStage | None:
    draft, run = stage.draft, debate.run
    if draft is None:
        debate.work.start(effects.WriteBrief(heard=debate.revision))
    elif options.unvoted(debate) and not run.cut_short:
        return _ballot(debate)
    elif (
        draft.summary.overtaken and draft.tally.option and not draft.tally.needs_person
    ):  # first a new ballot, and after that a person's choice
        run.overtaken += (draft.summary.overtaken,)
        return stages.Writing() if len(run.overtaken) > 1 or debate.hurried else _ballot(debate)
    elif draft.heard != debate.revision and run.rewrites < MAX_RETAKES:
        run.rewrites, run.spare = run.rewrites + 1, draft
        return _ballot(debate)  # a late point may change votes as well as words
    elif stage.needs and team.may_ask(debate) and team.ask(debate, stage.needs):
        return _wait_for_team(debate, draft.summary)
    elif stage.shown_at is not None:
        _publish(debate, draft)
    return None


def _call_everyone(debate: Debate, stage: stages.AllAtOnce) -> None:
    """Call on everyone in parallel, once the first call has warmed the cache."""
    task: Task = "ballot" if isinstance(stage, stages.Ballot) else "opening"
    called = {call.persona for call in debate.work.of(effects.Speak)}
    idle = [persona for persona in stage.waiting if persona not in called]
    for persona in idle if stage.warm else [] if called else idle[:1]:
        debate.work.start(speakers.call(debate, persona, task, leads=not stage.warm))


def _publish(debate: Debate, brief: Brief) -> None:
    brief.at = debate.now
    debate.briefs.append(brief)
    debate.tell(facts.Briefed(brief.version))
    _finish(debate)


def _finish(debate: Debate) -> None:
    """End the run. The latest brief can be decided again, by the marks that it already has too."""
    _enter(debate, stages.Finished())
    debate.run = Run()
    debate.work.cancel(effects.Enter)
    replies.take_as_points(debate)
    approval.settle(debate, debate.briefs[-1])


def _set_timer(debate: Debate) -> None:
    """Keep one timer, for the next time that matters. While the debate runs, one that is too early will do."""
    stage = debate.stage
    debate.run.ticking = brakes.should_be_moving(debate)
    until = stage.until if isinstance(stage, stages.Interval) and debate.live else None
    times = [until, brakes.next_check(debate), *team.times(debate), *follow_through.times(debate)]
    at = min((time for time in times if time and (time > debate.now or time != until)), default=None)
    timers = debate.work.of(effects.Timer)
    if at and len(timers) == 1 and (timers[0].at == at or (debate.run.ticking and timers[0].at < at)):
        return
    debate.work.cancel(effects.Timer)
    if at:
        debate.work.start(effects.Timer(at=at))
