"""The one way for a handler to call a model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from pydantic_core import from_json

from roundtable.debate import stages
from roundtable.debate.errors import EffectError
from roundtable.debate.setup import Persona
from roundtable.debate.transcript import Passage
from roundtable.evidence.tools import Toolbox
from roundtable.llm import room
from roundtable.llm.call import Keep
from roundtable.llm.port import Reply, Request, Shape, Text, ToolAnswer, ToolCall
from workers import audience
from workers.handlers import admission
from workers.services import Job

REJECTED = "The model's reply "
NO_CALLS_LEFT = "You have no tool calls left. Answer now with what you have."
UNREADABLE = "could not be read"
UNUSABLE = {
    "cut_off": "was cut off",
    "refusal": "was a refusal",
    "tools": "was only calls to tools",
    "off_schema": "did not keep to its schema",
    "incomplete": "was incomplete",
}
THOUGHTS = re.compile(r"<think>.*?(</think>|\Z)", re.DOTALL)
ATTEMPTED_JSON = re.compile(r'\A\s*(```\w*\s*)?\[?\s*\{|\{\s*"\w+"\s*:')

T = TypeVar("T")
Terms = list[tuple[Request[Any], Keep]]  # a call, with what it must leave unspent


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
    errors: Sequence[str] = (),
) -> T:
    """Call a model within the caps, leaving enough for the brief.

    `accept` is given the reply's fields or, from a server that ignores schemas, its prose. It returns the result or
    raises `unusable`, and may be called more than once. `began` is called whenever a reply starts to arrive.
    A failed effect is tried again by the rules. A handler that does so itself gives the reasons as `errors`.
    """
    whys = [error.removeprefix(REJECTED) for error in (*job.effect.errors, *errors) if error.startswith(REJECTED)]
    was_cut_off = any(why.startswith(UNUSABLE["cut_off"]) for why in whys)
    request = _for_this_attempt(job, request, whys)
    request = replace(request, may_use_tools=bool(tools and tools.calls > 0))
    while True:
        reply = _call(job, _terms(job, request, may_shrink=not was_cut_off), began)
        if reply.stop == "tools" and reply.tool_calls and tools and tools.calls >= 0:
            answers = [_run(job, tools, call) for call in reply.tool_calls]
            request = replace(request, exchanges=[*request.exchanges, (reply, answers)], may_use_tools=tools.calls > 0)
        elif reply.shaped or reply.stop != "done" or _has_shape(reply, request.shape):
            return accept(read_reply(reply, request.shape))
        else:
            request = replace(request, may_use_tools=False)


def no_tools(job: Job) -> Tools:
    """For the moderator, who is shown the tools only to share the panel's cache. A call is refused once."""
    return Tools(job.services.dossiers.of(job.debate).toolbox, job.debate.setup.format.moderator, 0)


def unusable(why: str) -> EffectError:
    """Reject a reply. `why` ends "The model's reply …", and both people and the model read it: quote no text in it."""
    return EffectError("error", f"{REJECTED}{why}.")


def _for_this_attempt(job: Job, request: Request[Shape], whys: list[str]) -> Request[Shape]:
    """A rejected reply is never asked for again in the same way: the model is told why, and given room or relieved."""
    request = room.as_configured(request, job.services.settings.config.models.effort)
    if not whys:
        return request
    # Only models that this debate's text goes to anyway.
    setup = job.debate.setup
    own = [persona.model for persona in (setup.format.moderator, *job.debate.panel.personas)]
    models = list(dict.fromkeys([request.model, *own, setup.triage_model]))
    note = " ".join(f"Your attempt {number} {why}" for number, why in enumerate(whys, 1)) + " Put that right."
    *content, last = request.content
    content += [Text(f"{last.text}\n\n{note}")] if isinstance(last, Text) and not last.cached else [last, Text(note)]
    return replace(
        request,
        content=content,
        among=() if any(why.startswith(UNREADABLE) for why in whys) else request.among,  # it may have been another kind
        model=models[sum(why.startswith(UNUSABLE["refusal"]) for why in whys) % len(models)],
        max_tokens=request.max_tokens * 2 ** sum(why.startswith(UNUSABLE["cut_off"]) for why in whys),
    )


def _call(job: Job, terms: Terms, began: Callable[[], object]) -> Reply:
    """Try the terms in turn, until there is money for one."""
    *preferred, (last, keep) = terms
    call = partial(job.services.caller.call, job.debate, job.lease, began=began)
    for each, share in preferred:
        try:
            return call(each, keep=share)
        except EffectError as error:
            if error.cause != "money":
                raise
    return call(last, keep=keep)


def _terms(job: Job, request: Request[Any], *, may_shrink: bool) -> Terms:
    """From the best to the worst. Only a call that the debate cannot do without settles for less."""
    debate = job.debate
    if debate.finished or request.purpose == "follow_up":
        return [(request, 0)]
    if isinstance(debate.stage, stages.ReadingSources) and request.purpose != "triage":
        return [(request, partial(admission.to_go_on, job))]
    plain = room.at_effort(request, "low")
    smaller = [plain, replace(plain, max_tokens=plain.max_tokens // 2)] if may_shrink else []
    with_less: Terms = [(request, 0), *((each, 0) for each in smaller if each != request)]
    if request.purpose == "brief":
        # One that was cut off while thinking hard may fit in the money kept for it, if it thinks less.
        return with_less if may_shrink or plain == request else [*with_less, (replace(plain, max_tokens=room.BRIEF), 0)]
    # Once someone has spoken a debate can end in a brief that costs nothing. Until then it could only fail.
    vital = not debate.transcript.spoken and request.purpose in ("frame", "opening")
    return [(request, partial(admission.brief_share, job)), *(with_less if vital else [])]


def _run(job: Job, tools: Tools, call: ToolCall) -> ToolAnswer:
    """Past the cap a call is refused once, and then the turn has failed."""
    tools.calls -= 1
    if tools.calls < 0:
        answer = ToolAnswer(call.id, NO_CALLS_LEFT, is_error=True)
        line = {"action": "refused", "refused": "tool call past the cap"}
    else:
        job.check_wanted()
        audience.check_again(job)
        result = tools.toolbox.run(call.name, call.arguments, tools.persona.tools)
        tools.found += result.passages
        answer = ToolAnswer(call.id, result.text, result.is_error)
        line = (
            {"action": "refused", "refused": result.tool} if result.refused else {"action": "tool", "tool": result.tool}
        )
    job.engine.debates.log(job.debate.id, {**line, "persona": tools.persona.id})
    return answer


def _has_shape(reply: Reply, shape: type[Shape]) -> bool:
    try:
        return not isinstance(read_reply(reply, shape), str)
    except EffectError:
        return False


def read_reply(reply: Reply, shape: type[Shape]) -> Shape | str:
    """The reply's fields or its prose. Anything in between is an error."""
    if reply.stop != "done":
        category = reply.refusal.replace("_", " ") if re.fullmatch(r"[a-z_]{1,40}", reply.refusal) else ""
        raise unusable(UNUSABLE[reply.stop] + (category and f" ({category})"))
    text = THOUGHTS.sub("", reply.text).strip()
    if not text:
        raise unusable("was blank")
    if not ATTEMPTED_JSON.search(text):
        return text.encode(errors="replace").decode()
    try:
        fields = from_json(text[text.index("{") : text.rfind("}") + 1])
        return shape.model_validate(fields["answer"] if isinstance(fields.get("answer"), dict) else fields)
    except (ValueError, TypeError):
        raise unusable(UNREADABLE) from None
