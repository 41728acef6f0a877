"""One real call of each kind, with the product's own prompts and schemas, through the ledger and under its caps."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from io import BytesIO
from typing import Any

from PIL import Image as Pillow
from PIL import ImageDraw

from roundtable import root
from roundtable.cli.doctor_models import REPORT, Finding, explain
from roundtable.cli.live import sample
from roundtable.config import prices
from roundtable.config.settings import Settings
from roundtable.debate.days import DAY, HOUR
from roundtable.debate.effects import Answer, Speak
from roundtable.debate.errors import SEE_DOCTOR, EffectError
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reply as Said
from roundtable.engine import Engine
from roundtable.evidence.dossier import Dossier, Dossiers
from roundtable.evidence.figures import Case, Checker
from roundtable.llm.call import Caller
from roundtable.llm.failures import ModelError
from roundtable.llm.port import Image, Reply, Request, Text, ToolAnswer
from roundtable.panel import build
from roundtable.sandbox.model.script import LABEL
from roundtable.store import keys
from roundtable.store.agenda import Lease

ROOM = 700  # output tokens. A debate's calls have more, which five cents could not cover
SECONDS = 60
BRIEFLY = "This is only a test of the connection. Leave empty what you can, and write a few words at most."
TOOL, CALCULATE = "a turn with a tool", "Before you answer, call the calculate tool once, with 5 * 12."
FIGURE = "48,713"
LONG_CACHE = "haiku-4-5"  # it caches only from 4,096 tokens, which the sample is short of

Made = tuple[Request[Any], Reply]


def check(settings: Settings, engine: Engine, debate: Debate) -> Iterator[Finding]:
    caller, made, unaffordable = Caller(settings, engine.ledger), list[Made](), []
    dossier = Dossiers(settings, engine.debates).of(debate)

    def call(request: Request[Any]) -> Reply:
        # A follow-up would otherwise be charged to another cap than the check's own.
        made.append((request, caller.call(debate, lease, replace(request, purpose="doctor"))))
        return made[-1][1]

    with _leased(engine, debate) as lease:
        for name, request in _requests(settings, debate, dossier):
            try:
                yield _uses_tool(call, request, dossier) if name == TOOL else _answer(name, request, call(request))
            except EffectError as error:
                if made and "budget.debate_usd" in error.reason:
                    unaffordable.append(f"{name} on {request.model}")
                    continue
                yield "FAIL", f"The call for {name} failed. {_why(settings, request.model, error)}"
                if error.cause in ("halted", "money"):
                    break
        spent = int(engine.redis.get(keys.spend(f"debate:{debate.id}")) or 0) / prices.MILLION
    if unaffordable:
        yield "warn", f"Not tried, to stay within ${debate.setup.budget_usd:.2f}: {'; '.join(unaffordable)}."
    if made:
        yield _cache(settings, [each for each in made if each[0].among and each[0].model == _main_model(debate)])
        yield _bill(caller, made, spent)


def _main_model(debate: Debate) -> str:
    return debate.setup.format.moderator.model


def _requests(settings: Settings, debate: Debate, dossier: Dossier) -> Iterator[tuple[str, Request[Any]]]:
    """The cheap and the essential come first, in case the money does not stretch to all."""
    later = sample.briefed(debate)
    said, seat = Said(id="2", at=debate.now, user="", text="What about descaling?"), debate.panel.seats[0]
    turn = build.turn(debate, dossier, Speak(persona=seat, task="round"))
    picture = root.load("workers.handlers.transcribing").request_for(_main_model(debate), _picture())
    requests: list[tuple[str, Request[Any]]] = [
        ("triage", build.triage(debate, said)),
        ("judging figures", build.judge(debate.setup.triage_model, sample.QUESTION, _case(dossier))),
        ("framing", build.frame(debate, dossier)),
        ("a turn", turn),
        ("a picture", picture),
        ("a brief", build.brief(debate, dossier)),
        ("asking the team", build.gather(debate, dossier)),
        ("a follow-up", build.follow_up(later, dossier, Answer(reply=said, persona=seat), [])),
    ]
    others = settings.catalog().models() - {request.model for _, request in requests}
    for name, request in [*requests, *(("a turn", replace(turn, model=model)) for model in sorted(others))]:
        yield name, _short(request, *[f"{BRIEFLY} Use no tool."] * bool(request.among))
    if any(tool.name == "calculate" for tool in turn.tools):
        yield TOOL, replace(_short(turn, f"{BRIEFLY} {CALCULATE}"), may_use_tools=True)


def _short(request: Request[Any], *notes: str) -> Request[Any]:
    content = [*request.content, *map(Text, notes)]
    return replace(request, content=content, max_tokens=ROOM, seconds=SECONDS, may_use_tools=False)


def _case(dossier: Dossier) -> Case:
    cases = []

    def keep(case: Case) -> dict[int, bool]:
        cases.append(case)
        return {}

    Checker(dossier.library).texts(["A kettle costs $40 to buy."], keep)
    return cases[0]


def _picture() -> Image:
    page, file = Pillow.new("L", (420, 80), "white"), BytesIO()
    ImageDraw.Draw(page).text((20, 20), f"Total | {FIGURE}", fill="black", font_size=36)
    page.save(file, "PNG")
    return Image(file.getvalue(), "image/png")


@contextmanager
def _leased(engine: Engine, debate: Debate) -> Iterator[Lease]:
    """The ledger pays only for an effect that is on an agenda and held. This one has a lane that no worker serves."""
    lease, redis = Lease(debate.id, f"{debate.id}/calls"), engine.redis
    redis.zadd(keys.agenda(lease.lane), {lease.name: debate.now})
    redis.expire(keys.agenda(lease.lane), HOUR)
    redis.set(keys.lease(lease.name), lease.token, ex=HOUR)
    try:
        yield lease
    finally:
        redis.delete(keys.agenda(lease.lane), keys.lease(lease.name), keys.spend(f"debate:{debate.id}"))
        redis.expire(keys.audit(debate.id), 365 * DAY)


def _why(settings: Settings, model: str, error: EffectError) -> str:
    if isinstance(error.__cause__, ModelError):
        return explain(settings, model, error.__cause__)
    return error.reason.removesuffix(SEE_DOCTOR).partition(" Ask again")[0].strip()


def _uses_tool(call: Callable[[Request[Any]], Reply], request: Request[Any], dossier: Dossier) -> Finding:
    """The model's own call, with its thinking, has to be sent back with the result."""
    reply = call(request)
    if not reply.tool_calls:
        who = "The scripted model" if LABEL in reply.text else request.model
        return "warn", f"{who} called no tool when asked to, so tools were not checked."
    results = [(each.id, dossier.toolbox.run(each.name, each.arguments, ["calculate"])) for each in reply.tool_calls]
    answers = [ToolAnswer(call_id, result.text, result.is_error) for call_id, result in results]
    request = replace(request, exchanges=[(reply, answers)], may_use_tools=False)
    return _answer(TOOL, request, call(request))


def _answer(name: str, request: Request[Any], reply: Reply) -> Finding:
    which = f"The answer for {name}, from {request.model},"
    if reply.stop in ("cut_off", "tools"):
        return "warn", f"{which} needed more than this check allows ({reply.stop}), so its schema was not checked."
    if reply.stop != "done":
        return "FAIL", f"{which} ended early ({reply.stop}). Run this again, and if it repeats, use another model."
    try:
        fields = json.loads(reply.text)
        request.shape.model_validate(fields["answer"] if request.among else fields)
    except (ValueError, TypeError, KeyError):
        return "FAIL", f"{which} is off its schema. Use a server that enforces schemas, or votes may go uncounted."
    if request.purpose != "transcribe":
        return "ok", f"{which} keeps to its schema."
    if LABEL in reply.text:
        return "warn", f"{which} keeps to its schema, but the scripted model cannot read."
    if FIGURE not in reply.text:
        return "FAIL", f"{which} miscopies its figure. Make models.moderator a model that reads pictures."
    return "ok", f"{which} keeps to its schema and copies its figure exactly."


def _cache(settings: Settings, at_the_table: list[Made]) -> Finding:
    """These calls are of different kinds, and begin with the same prompt."""
    if len(at_the_table) < 2:
        return "warn", "The cache was not checked, since that takes two answers from the moderator's model."
    model, models = at_the_table[0][0].model, settings.config.models
    if any(reply.usage and reply.usage.read for _, reply in at_the_table[1:]):
        return "ok", "Later calls read the cache that the first one wrote."
    if LONG_CACHE in model or prices.cost(models, model, read=1_000) >= prices.cost(models, model, fresh=1_000):
        return "warn", f"No call to {model} read a cache. Its prices, or the shortest prompt that it caches, say why."
    return "FAIL", f"No call to {model} read the cache, so each turn pays for all the evidence. Check any proxy to it."


def _bill(caller: Caller, made: list[Made], spent: float) -> Finding:
    """The caps hold only if no call can cost more than is reserved for it, even when that is counted closely."""
    for request, reply in made:
        model, usage = request.model, reply.usage
        if usage is None and prices.worst_case(caller.models, model, 1_000, ROOM):
            return "FAIL", f"{model} reports no usage, so each call is charged its worst case. Use a server that does."
        if usage and usage.output > ROOM:
            return "FAIL", f"{model} wrote more than it was allowed, so the caps would not hold. Use another server."
        with suppress(EffectError):  # the server cannot count just now
            at_length = usage and prices.cost(caller.models, model, **asdict(replace(usage, output=ROOM)))
            if at_length and at_length > caller.worst_case(request, exact=True):
                return "FAIL", f"{model} billed more input than was counted, so the caps would not hold. {REPORT}"
    return "ok", f"No call billed more than was reserved. They cost ${spent:.4f}, which your provider should also show."
