"""How a debate runs. All that changes its stage is in this file.

A debate is checked (entering), takes a slot and shows its card, reads what it was given (reading), and has its options
named and its panel seated (framing). The personas open blind and all at once (openings), then speak one at a time
(round). After a round the panel may put a question to the team (asking). If another round is worth its cost there is a
gap for people to speak, and otherwise a last call. Then comes a secret ballot, and the moderator writes the brief
(writing). A point made meanwhile has both done again. The debate is then finished: people decide, or reopen it for one
more round and another version of the brief.

From any stage:
- Wrapping up, or running out of money or time, goes straight to writing.
- A decider may decide with no further model call, which finishes it.
- It can be erased.

A stop, pause or failure is no stage. It cancels the work in hand, and since each stage starts whatever it still lacks,
resuming only lifts the brake.
"""

from typing import assert_never

from roundtable.debate import (
    approval,
    brakes,
    commands,
    drafts,
    effects,
    facts,
    replies,
    results,
    retention,
    speakers,
    stages,
    voting,
)
from roundtable.debate.brief import Brief, Caveat, Summary
from roundtable.debate.state import Control, Debate, Run
from roundtable.debate.transcript import FollowUp, Question, Task, Unread

Event = commands.Command | results.Result

MAX_RETAKES = 2  # of the ballot, and of the brief, for points that came late

# The diagram in docs/architecture.md is checked against this.
FOLLOWS = {
    "entering": {"reading"},
    "reading": {"framing"},
    "framing": {"openings"},
    "openings": {"round", "openings"},
    "round": {"asking", "gap", "last_call"},
    "asking": {"gap", "last_call"},
    "gap": {"round"},
    "last_call": {"round", "ballot"},
    "ballot": {"ballot", "writing"},
    "writing": {"ballot", "finished"},
    "finished": {"reopening"},
    "reopening": {"round", "framing"},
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
    if debate.live or isinstance(event, commands.ByPerson):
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
        case commands.GoOn():
            if isinstance(stage, stages.Asking):
                stage.seconds = 0
            else:
                debate.refuse(command.by.user, "", "not_waiting")
        case commands.OnBrief():
            _decide_on_brief(debate, command)
        case commands.Forget():
            if retention.may_forget(debate, command.by.user, command.by.admin):
                _erase(debate, command.by.user)
            else:
                debate.refuse(command.by.user, "forget", "may_not_forget")
        case commands.Expire():
            if debate.active_at < command.before and debate.standing:
                retention.expire_sources(debate)
            elif debate.active_at < command.before:
                _erase(debate, "")
        case commands.Halt():
            brakes.halt(debate, command.reason, command.user)
        case commands.Close():
            brakes.halt(debate, command.reason)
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
        case effects.Enter(), _ if isinstance(stage, stages.Entering):
            stage.allowed = True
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
            speakers.seat(debate, result.framing)
        case effects.Speak(), results.Spoke():
            speakers.record(debate, effect, result)
        case effects.Fold(), results.Spoke():
            debate.folded, debate.digest = effect.upto, result.speech.say
        case effects.WriteBrief(), results.Summarised() if isinstance(stage, stages.Writing):
            stage.draft = drafts.draft(debate, result.summary, effect.heard) if result.summary else _free_draft(debate)
        case effects.Triage(), results.Triaged():
            replies.triaged(debate, effect.reply, result.intent)
        case effects.Answer(), results.Answered() if result.say:
            asked = effect.reply
            debate.follow_ups.append(
                FollowUp(user=asked.user, question=asked.text, persona=effect.persona, answer=result.say)
            )
            debate.tell(facts.FollowUpAnswered(len(debate.follow_ups)))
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


def _free_draft(debate: Debate) -> Brief:
    """With no money for the moderator, use the draft that a late point overtook, or else the count alone."""
    debate.run.rewrites, debate.run.cut_short = MAX_RETAKES, "money"
    return debate.run.spare or drafts.draft(debate, Summary(), debate.revision)


def _advance(debate: Debate) -> None:
    """Do whatever is due. It is safe to call at any time."""
    stage = debate.stage
    if isinstance(stage, stages.Finished) and stage.reopened_at is not None:
        debate.run = Run(since=stage.reopened_at, last_round=debate.round + 1 if debate.spoken else 0)
        debate.run.progress_at = debate.now
        _enter(debate, stages.Reopening())
    replies.work_through(debate)
    while debate.live and not debate.listening and (following := _step(debate)):
        _enter(debate, following)
    if not debate.live:
        brakes.rest(debate)
    approval.remind(debate)


def _step(debate: Debate) -> stages.AnyStage | None:
    """Start the work that the debate lacks, or name the stage that follows."""
    stage, work, run = debate.stage, debate.work, debate.run
    if isinstance(stage, stages.Entering):
        return _check_in(debate, stage)
    if work.of(effects.Admit):
        return None
    if run.slot != "held":
        work.start(effects.Admit())
        return None
    wrapping = debate.wrapped_by is not None and not isinstance(stage, stages.Openings)  # one opening is no basis
    hurried = bool(run.cut_short or wrapping) and bool(debate.spoken)
    if hurried and not isinstance(stage, stages.Writing):
        work.cancel(effects.Step)
        return stages.Writing()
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
    return _step_within(debate, stage)


def _step_within(debate: Debate, stage: stages.AnyStage) -> stages.AnyStage | None:
    match stage:
        case stages.Reading():
            return None if stage.shown_at is None else stages.Framing()
        case stages.Framing():
            return _frame(debate)
        case stages.Openings():
            return _open(debate, stage)
        case stages.Round():
            return _hold_round(debate, stage)
        case stages.Asking():
            return _interval(debate) if not debate.open_questions or _is_over(debate, stage) else None
        case stages.Gap():
            return _next_round(debate) if _is_over(debate, stage) else None
        case stages.LastCall():
            if voting.another_round(debate):
                return _next_round(debate)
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
    asks = [turn.ask for turn in debate.turns if turn.ask and turn.round == debate.round]
    if not asks or len(debate.questions) >= debate.setup.room_questions or voting.agreed(debate):
        return _interval(debate)
    debate.questions.append(Question(number=len(debate.questions) + 1, text=asks[0]))
    debate.tell(facts.TeamAsked(len(debate.questions)))
    return stages.Asking(seconds=debate.setup.room_wait_minutes * 60)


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
    return stages.Ballot(waiting=debate.seats if debate.options else [], heard=debate.revision)


def _vote(debate: Debate, stage: stages.Ballot) -> stages.AnyStage | None:
    if stage.waiting:
        _call_everyone(debate, stage)
        return None
    if stage.heard != debate.revision and debate.run.reballots < MAX_RETAKES:
        debate.run.reballots += 1
        return _ballot(debate)
    return stages.Writing()


def _write(debate: Debate, stage: stages.Writing) -> stages.AnyStage | None:
    if stage.draft is None:
        debate.work.start(effects.WriteBrief(heard=debate.revision))
    elif stage.draft.heard != debate.revision and debate.run.rewrites < MAX_RETAKES:
        debate.run.rewrites += 1
        debate.run.spare = stage.draft
        return _ballot(debate)  # a late point may change votes as well as words
    elif stage.shown_at is not None:
        _publish(debate, stage.draft)
    return None


def _call_everyone(debate: Debate, stage: stages.AllAtOnce) -> None:
    """Call on everyone in parallel, once the first call has warmed the cache."""
    task: Task = "ballot" if isinstance(stage, stages.Ballot) else "opening"
    called = {call.persona for call in debate.work.of(effects.Speak)}
    idle = [persona for persona in stage.waiting if persona not in called]
    for persona in idle if stage.warm else [] if called else idle[:1]:
        debate.work.start(speakers.call(debate, persona, task, leads=not stage.warm))


def _publish(debate: Debate, brief: Brief) -> None:
    debate.briefs.append(brief)
    debate.tell(facts.Briefed(brief.version))
    _finish(debate)


def _finish(debate: Debate) -> None:
    """End the run. The latest brief can be decided again, by the marks that it already has too."""
    _enter(debate, stages.Finished())
    debate.run = Run()
    debate.work.cancel(effects.Enter)
    for waiting in debate.inbox:
        waiting.intent = waiting.intent or "steer"
    approval.settle(debate, debate.briefs[-1])


def _set_timer(debate: Debate) -> None:
    """Keep one timer, for the next time that matters. While the debate runs, one that is too early will do."""
    stage = debate.stage
    debate.run.ticking = brakes.should_be_moving(debate)
    until = stage.until if isinstance(stage, stages.Interval) and debate.live else None
    times = (until if until and until > debate.now else None, brakes.next_check(debate), approval.next_review(debate))
    at = min(filter(None, times), default=None)
    timers = debate.work.of(effects.Timer)
    if at and len(timers) == 1 and (timers[0].at == at or (debate.run.ticking and timers[0].at < at)):
        return
    debate.work.cancel(effects.Timer)
    if at:
        debate.work.start(effects.Timer(at=at))
