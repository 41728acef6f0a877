"""The one way into the rules. `decide` gives an event to the part that it concerns, then does whatever is due."""

from typing import assert_never

from roundtable.debate import (
    approval,
    brakes,
    commands,
    days,
    edits,
    effects,
    facts,
    follow_through,
    machine,
    options,
    replies,
    results,
    retention,
    sharing,
    speakers,
    stages,
    team,
)
from roundtable.debate.state import Control, Debate
from roundtable.debate.transcript import FollowUp

Event = commands.Command | results.Result


def decide(debate: Debate, event: Event, now: float, cost_usd: float) -> list[facts.Fact]:
    """Apply an event in place. The effects to start and to cancel are the changes to `debate.work`."""
    if debate.erased:
        if isinstance(event, results.Result):
            debate.work.pending.pop(event.effect, None)
        debate.facts = []
        return []
    if not debate.now:
        debate.tell(facts.Started(debate.setup.asker, debate.setup.format.name, debate.setup.urgent))
    brakes.count_time(debate, now)
    debate.cost_usd = cost_usd
    abandoned = isinstance(debate.stage, stages.WaitsForAsker)  # unless someone acts; it has no time limit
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


def _obey(debate: Debate, command: commands.Command) -> None:
    match command:
        case commands.Tick():
            pass
        case commands.Proceed() | commands.Release():
            machine.note(debate, command)
        case commands.Hear():
            replies.hear(debate, command.reply)
        case commands.Unhear():
            edits.unhear(debate, command.reply)
        case commands.Steer():
            brakes.control(debate, Control(at=command.by.at, kind=command.control, user=command.by.user))
        case commands.GoOn() if isinstance(debate.stage, stages.WaitsForAsker):
            machine.note(debate, command)
        case commands.GoOn() | commands.WaitLonger() if not team.is_waited_for(debate):
            debate.refuse(command.by.user, "", "not_waiting")
        case commands.GoOn():
            team.stop_waiting(debate)
        case commands.WaitLonger():
            if debate.inbox.first_time(command.by):
                team.wait_longer(debate, days.DAY if debate.team.awaited else days.HOUR)
        case commands.AskPeople():
            if debate.inbox.first_time(command.by):
                team.invite(debate, command.by.user, command.users, command.question, from_brief=debate.finished)
        case commands.Delivered():
            debate.team.invitations[command.invitation - 1].unsent = False
        case commands.Decline():
            team.decline(debate, command.by.user)
        case commands.Retract():
            approval.retract(debate, command.by.user)
        case commands.Reconsider():
            if debate.inbox.first_time(command.by):
                replies.reopen(debate, command.by.user, command.by.at)
        case commands.Export():
            if debate.inbox.first_time(command.by):
                debate.tell(facts.Requested("word", command.by.user))
        case commands.Supersede():
            if command.superseded or debate.outcome.superseded_by == command.debate:
                debate.outcome.superseded_by = command.debate if command.superseded else ""
        case commands.Withhold():
            retention.withhold(debate, command.names)
        case commands.Found():
            is_new = debate.evidence.history.add(command.excerpts, command.reach, len(debate.transcript.turns))
            if is_new and isinstance(debate.stage, stages.Writing):  # the brief was about to ask, and has not seen this
                debate.inbox.revision += 1
        case commands.TakeOut():
            retention.take_out(debate, command.messages, command.user)
        case commands.OnBrief():
            _decide_on_brief(debate, command)
            if command.by.in_private:
                sharing.answer_in_private(debate)
        case commands.Undelivered():
            sharing.undelivered(debate, command)
        case commands.Forget():
            if retention.may_forget(debate, command.by.user, command.by.admin):
                machine.erase(debate, command.by.user)
            else:
                debate.refuse(command.by.user, "forget", "may_not_forget")
        case commands.Expire():
            if debate.active_at < command.before and retention.expire(debate):
                machine.erase(debate, "")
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
        case _:
            assert_never(command)


def _decide_on_brief(debate: Debate, command: commands.OnBrief) -> None:
    """A decision ends whatever the panel was doing, so nobody can keep a decider waiting."""
    briefs = debate.outcome.briefs
    if isinstance(command, commands.Decide) and approval.may_decide(debate, command.by):
        if not briefs:
            machine.finish_unwritten(debate)
        elif command.version == len(briefs) and not debate.finished and command.by.at >= debate.run.since:
            machine.finish(debate)
    if not briefs or command.version > len(briefs):
        debate.refuse(command.by.user, "approve", "not_a_decider")
        return
    approval.obey(debate, briefs[max(command.version, 1) - 1], command)
    if not debate.finished and any(isinstance(fact, facts.DecisionMade) for fact in debate.facts):
        machine.finish(debate)


def _conclude(debate: Debate, result: results.Result) -> None:
    effect = debate.work.pending.pop(result.effect, None)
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
    machine.note(debate, result, effect)
    match effect, result:
        case _, results.Failed():
            _give_up(debate, effect, result)
        case effects.Enter(), results.Allowed():
            debate.zone = result.zone
        case effects.Admit(), _:
            debate.run.slot = "queued" if isinstance(result, results.Queued) else "held"
            debate.tell(facts.Admitted())
            if isinstance(result, results.Queued):
                debate.work.start(effects.Admit(at=debate.now + result.wait))
        case effects.Read(), results.WasRead():
            debate.evidence.unread.remove(effect.unread)
            debate.evidence.readings += result.readings
            debate.evidence.recalled += result.recalled
            if isinstance(debate.stage, stages.ReadingSources) and result.texts:  # the money held must cover them too
                debate.work.start(effects.Admit())
        case effects.Frame(), results.Framed():
            speakers.seat(debate, result)
            waiting = (each.reply for each in debate.inbox.waiting)
            replies.tell_of_empty_seats(debate, *debate.transcript.points, *waiting)
        case effects.Frame(), results.NotFramed(say=say):
            debate.panel.language = result.language
            asked = {"user": debate.setup.asker, "question": debate.setup.question}
            debate.outcome.follow_ups.append(FollowUp(**asked, persona=debate.setup.format.moderator.id, answer=say))
        case effects.Gather(), results.Gathered(channel_answered=True):
            debate.inbox.revision += 1  # like a person's answer, it is news to those who have voted
        case effects.Speak(), results.Spoke():
            speakers.record(debate, effect, result)
        case effects.Fold(), results.Spoke():
            debate.panel.folded, debate.panel.digest = effect.upto, result.speech.say
        case effects.Invite(), results.LookedUp():
            team.reached(debate, effect.invitation, result.reached)
        case effects.FindOutside(), results.FoundOutside():
            sharing.found_outside(debate, effect.version, result.names)
        case effects.TellEarlier(), _:
            debate.outcome.replaced = effect.debate if effect.superseded else ""
        case effects.Triage(), results.Triaged():
            replies.triaged(debate, effect.reply, result.meaning)
        case effects.Answer(), results.Answered():
            _answered(debate, effect, result)
        case effects.Timer(), _:
            brakes.check_time(debate)


def _answered(debate: Debate, call: effects.Answer, result: results.Answered) -> None:
    asked, follow_ups = call.reply, debate.outcome.follow_ups
    if result.say:
        asker = {"user": asked.user, "name": asked.name, "reply": asked.id}
        follow_ups.append(FollowUp(**asker, question=asked.text, persona=call.persona, answer=result.say))
        debate.tell(facts.FollowUpAnswered(len(follow_ups)))
    if result.news:
        replies.add_news(debate, asked)


def _give_up(debate: Debate, effect: effects.AnyEffect, failure: results.Failed) -> None:
    if isinstance(effect, effects.Answer):
        debate.refuse(effect.reply.user, "follow_up", "no_answer", failure.reason)
    elif isinstance(effect, effects.Admit) and isinstance(debate.stage, stages.Reopening):
        debate.tell(facts.NotReopened(failure.reason))
        machine.finish(debate)
    elif failure.cause == "halted":
        brakes.halt(debate, failure.reason)
    elif failure.cause == "money" and isinstance(effect, effects.Step) and debate.transcript.spoken:
        debate.run.cut_short = "money"
    else:
        brakes.fail(debate, brakes.failure(failure.reason))


def _advance(debate: Debate) -> None:
    """Do whatever is due. It is safe to call at any time."""
    if debate.run.ending_early and debate.transcript.spoken:
        team.stop_waiting(debate)
    team.keep_time(debate)
    moved = True
    while moved:
        machine.reopen_if_asked(debate)
        replies.work_through(debate)
        machine.reopen_if_asked(debate)  # an answer to a question from the brief reopens it too
        options.follow_points(debate)
        was_finished = debate.finished
        moved = machine.step(debate) or debate.finished != was_finished
    brakes.rest(debate)
    if not debate.live and not debate.wants_slot:
        machine.interrupt(debate)
    follow_through.keep_time(debate)


def _set_timer(debate: Debate) -> None:
    """Keep one timer, for the next time that matters. While the debate runs, one that is too early will do."""
    debate.run.ticking = brakes.should_be_moving(debate)
    until = debate.wait_ends if debate.live else None
    times = [until, brakes.next_check(debate), *team.times(debate), *follow_through.times(debate)]
    at = min((time for time in times if time and (time > debate.now or time != until)), default=None)
    timers = debate.work.of(effects.Timer)
    if at and len(timers) == 1 and (timers[0].at == at or (debate.run.ticking and timers[0].at < at)):
        return
    debate.work.cancel(effects.Timer)
    if at:
        debate.work.start(effects.Timer(at=at))
