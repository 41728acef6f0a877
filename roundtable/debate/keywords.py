"""Replies that tell the debate what to do, such as `stop` or `export`. Each function has its words above it.

A reply counts if it is just those words, in any case or punctuation, with or without "please".
"""

from collections.abc import Callable
from typing import Literal

from roundtable.debate import approval, brakes, facts, stages, team
from roundtable.debate.intents import bare
from roundtable.debate.state import Control, Debate, Handled
from roundtable.debate.transcript import Intent, Reply

Action = Callable[[Debate, Reply], None]

KEYWORDS: dict[str, Action] = {}
# While the panel waits for an answer, these may be one: "Renew or cancel?" "Cancel."
MAY_BE_ANSWERS = ("halt", "cancel", "abort", "wait", "hold on", "continue", "summarise", "summarize")


def keyword(*spellings: str) -> Callable[[Action], Action]:
    def register(action: Action) -> Action:
        KEYWORDS.update(dict.fromkeys(spellings, action))
        return action

    return register


def action_of(text: str, *, may_answer: bool = False) -> Action | None:
    words = bare(text)
    return None if may_answer and words in MAY_BE_ANSWERS else KEYWORDS.get(words)


@keyword("stop", "halt", "cancel", "abort")
def stop(debate: Debate, reply: Reply) -> None:
    _control(debate, reply, "stop")


@keyword("pause", "wait", "hold on")
def pause(debate: Debate, reply: Reply) -> None:
    _control(debate, reply, "pause")


@keyword("resume", "continue")
def resume(debate: Debate, reply: Reply) -> None:
    _control(debate, reply, "resume")


@keyword("wrap up", "wrap it up", "summarise", "summarize")
def wrap_up(debate: Debate, reply: Reply) -> None:
    _control(debate, reply, "wrap_up")


@keyword("checking", "one sec", "checking one sec", "let me check", "one moment")
def wait(debate: Debate, reply: Reply) -> None:
    if team.is_waited_for(debate) or isinstance(debate.stage, stages.WaitsForAsker):
        team.wait_longer(debate, team.A_MOMENT, at_least=True)
        debate.tell(facts.ReplyHeard(reply.id, reply.user, "wait"))
    elif debate.live:
        pause(debate, reply)


@keyword("nobody knows", "no one knows")
def nobody_knows(debate: Debate, reply: Reply) -> None:
    team.decline(debate, reply.user)
    debate.team.wait.seconds, debate.team.wait.extended = 0, False
    debate.tell(facts.ReplyHeard(reply.id, reply.user, "nobody_knows"))


@keyword("withdraw my objection", "i withdraw my objection")
def retract(debate: Debate, reply: Reply) -> None:
    approval.retract(debate, reply.user)
    debate.tell(facts.ReplyHeard(reply.id, reply.user, "retract"))


@keyword("why")
def why(debate: Debate, reply: Reply) -> None:
    _request(debate, reply, "why")


@keyword("export")
def export(debate: Debate, reply: Reply) -> None:
    _request(debate, reply, "export")


@keyword(*(f"export {to}{kind}" for to in ("", "to ", "as ") for kind in ("word", "doc", "docx", "pdf")))
def export_word(debate: Debate, reply: Reply) -> None:
    _request(debate, reply, "word")


@keyword("forget")
def forget(debate: Debate, reply: Reply) -> None:
    _request(debate, reply, "forget")


# Triage finds these in other words too.
BY_INTENT: dict[Intent, Action] = {
    "stop": stop,
    "pause": pause,
    "resume": resume,
    "wrap_up": wrap_up,
    "wait": wait,
    "nobody_knows": nobody_knows,
    "retract": retract,
}


def _control(debate: Debate, reply: Reply, kind: Literal["stop", "pause", "resume", "wrap_up"]) -> None:
    if brakes.control(debate, Control(at=reply.at, kind=kind, user=reply.user)):
        debate.tell(facts.ReplyHeard(reply.id, reply.user, kind))


def _request(debate: Debate, reply: Reply, what: str) -> None:
    """Editing the reply afterwards does not ask again."""
    debate.inbox.handled[reply.id] = Handled(edited=reply.edited, became="request")
    if debate.closed and what != "forget":
        debate.refuse(reply.user, "", "closed")
    elif what == "word" and not debate.outcome.briefs:
        debate.refuse(reply.user, "", "no_brief")
    else:
        debate.tell(facts.Requested(what, reply.user))
