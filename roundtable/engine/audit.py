"""The audit trail's line for each fact. A line holds ids, and never anything that was said."""

from roundtable.debate import facts
from roundtable.debate.state import Debate
from roundtable.engine.webhooks import Attempted


def line(debate: Debate, fact: facts.Fact) -> dict[str, object] | None:
    setup = debate.setup
    match fact:
        case Attempted():
            message = {"webhook": fact.webhook, "id": fact.message, "type": fact.type}
            return {"action": "webhook", **message, "outcome": fact.outcome, "reason": fact.reason}
        case facts.Started():
            return {"action": "start", "user": setup.asker, "format": setup.format.name, "urgent": setup.urgent}
        case facts.TurnTaken(turn):
            scores = {score.persona: round(score.total, 3) for score in turn.scores}
            taken = {"persona": turn.persona, "round": turn.round, "task": turn.task}
            return {"action": "floor", **taken, "scores": scores, "failure": turn.failure}
        case facts.PointMade(point):
            return {"action": "steer", "user": point.user, "ts": point.reply}
        case facts.OptionAdded():
            return {"action": "option", "user": fact.by, "option": fact.letter}
        case facts.Objected():
            return {"action": "retract" if fact.retracted else "object", "user": fact.user}
        case facts.Invited():
            return {"action": "invite", "user": fact.by, "invited": fact.user, "left_out": fact.left_out}
        case facts.Reworded():
            return {"action": "reword", "user": fact.user, "version": fact.version}
        case facts.TaskAssigned():
            return {"action": "assign", "user": fact.by, "step": fact.task, "owner": fact.owner}
        case facts.TaskReported():
            return {"action": "step", "user": fact.user, "step": fact.task, "state": fact.state}
        case facts.PointChanged():
            return {"action": "delete" if fact.deleted else "edit", "user": fact.user, "ts": fact.reply}
        case facts.Controlled():
            return {"action": fact.control, "user": fact.user, "reason": fact.reason}
        case facts.EffectFailed():
            return {"action": "failure", "effect": fact.effect, "cause": fact.cause, "reason": fact.reason}
        case facts.Briefed():
            return {
                "action": "brief",
                "version": fact.version,
                "basis": debate.outcome.briefs[fact.version - 1].tally.basis,
            }
        case facts.Marked():
            return {"action": fact.action, "user": fact.user, "version": fact.version, "choice": fact.choice}
        case facts.ReviewSet():
            return {"action": "review", "user": fact.user, "review_at": fact.at}
        case facts.Reviewed():
            return {"action": "turned_out", "user": fact.user, "value": fact.turned_out}
        case facts.Reopened():
            return {"action": "reopen", "user": fact.user}
        case facts.FollowUpAsked():
            return {"action": "follow_up", "user": fact.user}
        case facts.Refused() if fact.action:
            return {"action": "refused", "user": fact.user, "refused": fact.action}
        case facts.Erased() if fact.user:
            return {"action": "forget", "user": fact.user}
    return None
