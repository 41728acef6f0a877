"""The one way for a handler to call a model."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pydantic import ValidationError

from roundtable.debate.errors import EffectError
from roundtable.debate.setup import Persona
from roundtable.debate.transcript import Passage
from roundtable.llm.port import Reply, Request, Shape, ToolAnswer, ToolCall
from workers.evidence.tools import Toolbox
from workers.prompts import build
from workers.runtime.services import Job

GROWTH_TOKENS = 2_500  # per seat: what the turns now in flight may add to the brief's prompt
NO_CALLS_LEFT = "You have no tool calls left. Answer now with what you have."
UNUSABLE = {
    "cut_off": "was cut off",
    "refusal": "was a refusal",
    "tools": "was only calls to tools",
    "incomplete": "was incomplete",
}
THOUGHTS = re.compile(r"<think>.*?(</think>|\Z)", re.DOTALL)
ATTEMPTED_JSON = re.compile(r'\A\s*(```\w*\s*)?\[?\s*\{|\{\s*"\w+"\s*:')

T = TypeVar("T")


@dataclass
class Tools:
    """Whose allow-list applies, how many calls are left, and what the calls have found."""

    toolbox: Toolbox
    persona: Persona
    calls: int
    found: list[Passage] = field(default_factory=list)


def ask(
    job: Job,
    request: Request[Shape],
    accept: Callable[[Shape | str], T],
    *,
    tools: Tools | None = None,
    began: Callable[[], object] = lambda: None,
) -> T:
    """Call a model within the caps, leaving enough for the brief.

    `accept` is given the reply's fields or, from a server that ignores schemas, its prose. It returns the result or
    raises `unusable`, and may be called more than once. `began` is called whenever a reply starts to arrive.
    """
    keep = 0 if job.debate.finished or request.purpose in ("brief", "follow_up") else brief_share(job)
    while True:
        reply = job.services.caller.call(job.debate, job.lease, request, keep=keep, began=began)
        if reply.stop != "tools" or not reply.tool_calls or not tools or tools.calls < 0:
            return accept(_read(reply, request.shape))
        answers = [_run(job, tools, call) for call in reply.tool_calls]
        request = replace(request, exchanges=[*request.exchanges, (reply, answers)])


def unusable(why: str) -> EffectError:
    """Reject a reply. `why` ends "The model's reply …", and both people and the model read it: quote no text in it."""
    return EffectError("error", f"The model's reply {why}.")


def brief_share(job: Job) -> int:
    """What every other call must leave unspent, so that a brief can always be written."""
    debate = job.debate
    seats = len(debate.panel) or len(debate.setup.format.panel) + debate.setup.format.picks
    request = build.brief(debate, job.services.dossiers.of(debate))
    return job.services.caller.worst_case(request, count=False, more_tokens=GROWTH_TOKENS * seats)


def _run(job: Job, tools: Tools, call: ToolCall) -> ToolAnswer:
    """Past the cap a call is refused once, and then the turn has failed."""
    tools.calls -= 1
    if tools.calls < 0:
        answer = ToolAnswer(call.id, NO_CALLS_LEFT, is_error=True)
        line = {"action": "refused", "refused": "tool call past the cap"}
    else:
        job.check_wanted()
        result = tools.toolbox.run(call.name, call.arguments, tools.persona.tools)
        tools.found += result.passages
        answer = ToolAnswer(call.id, result.text, result.is_error)
        line = (
            {"action": "refused", "refused": result.tool} if result.refused else {"action": "tool", "tool": result.tool}
        )
    job.engine.debates.log(job.debate.id, {**line, "persona": tools.persona.id})
    return answer


def _read(reply: Reply, shape: type[Shape]) -> Shape | str:
    """The reply's fields or its prose. Anything in between is an error."""
    if reply.stop != "done":
        raise unusable(UNUSABLE[reply.stop])
    text = THOUGHTS.sub("", reply.text).strip()
    if not text:
        raise unusable("was blank")
    if not ATTEMPTED_JSON.search(text):
        return text.encode(errors="replace").decode()
    try:
        return shape.model_validate_json(text[text.index("{") : text.rfind("}") + 1])
    except ValidationError:
        raise unusable("could not be read") from None
