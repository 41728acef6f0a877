"""What people can ask of a debate besides steering it: why, export, forget, reopen, and follow-up questions."""

from roundtable.debate import controls, intents
from roundtable.debate.effects import Answer, Read, Triage
from roundtable.debate.events import Pressed, Replied
from roundtable.debate.state import Debate


def asked(debate: Debate, reply: Replied) -> bool:
    """Carry out the request in a reply. False if it holds none."""
    word = intents.bare(reply.text)
    if word == "why":
        debate.send("why")
    elif word == "export":
        debate.send("export")
    elif word == "forget":
        debate.send("confirm_forget", user=reply.user)
    elif debate.stage != "done":
        return False
    elif word in ("approve", "approved", "reject", "rejected", "lgtm"):
        debate.send("whisper", user=reply.user, text="A reply decides nothing. React on the brief with ✅ or ❌.")
    elif (change := intents.reopening(reply.text)) is not None:
        _reopen(debate, reply, change)
    else:
        return _follow_up(debate, reply)
    return True


def forget(debate: Debate, press: Pressed) -> None:
    if not (press.admin or press.user in (debate.setup.asker, *debate.setup.deciders)):
        debate.refuse(press.user, "forget", "Only the asker, a decider or an admin can erase this debate.")
        return
    controls.halt(debate, "It was erased.", press.user)
    debate.log("forget", user=press.user)
    debate.forgotten, debate.outbox = True, []
    debate.send("forgotten")


def expire_sources(debate: Debate) -> None:
    """Retention has run out for a debate that is kept for its decision."""
    expired = {"source": "", "problems": ("its text was erased after retention_days",)}
    debate.readings = [reading.model_copy(update=expired) if reading.source else reading for reading in debate.readings]
    debate.setup = debate.setup.model_copy(update={"attachments": ()})


def _reopen(debate: Debate, reply: Replied, change: str) -> None:
    if debate.thread_gone:
        debate.refuse(reply.user, "reopen", "This debate's card was deleted. Ask again with /roundtable.")
        return
    if not change and not reply.attachments:
        debate.refuse(reply.user, "reopen", "Say what changed, as in `reopen Vendor B halved its price`.")
        return
    debate.log("reopen", user=reply.user)
    debate.stage, debate.extended_to = "reopening", debate.round + 1
    debate.reballots, debate.rewrites, debate.seconds_run, debate.cut_short = 0, 0, 0, ""
    debate.progress_at = debate.now
    if reply.attachments:
        debate.start(Read(attachments=reply.attachments, reply_ts=reply.ts))
    debate.start(Triage(ts=reply.ts, user=reply.user, text=change or "See the new files.", steers=True))


def _follow_up(debate: Debate, reply: Replied) -> bool:
    moderator = debate.setup.format.moderator
    called = intents.addressed(reply.text, [*debate.panel, moderator])
    if debate.thread_gone or not (called or reply.to_bot) or not intents.bare(reply.text):
        return False
    debate.log("follow_up", user=reply.user)
    debate.start(Answer(user=reply.user, text=reply.text, persona=called[0] if called else moderator.id))
    return True
