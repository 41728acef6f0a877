"""One case from end to end. Each step is saved as it ends, and is taken again only if what went into it has changed."""

import json
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel

from evals import roles
from evals.agent import Agent
from evals.case import Case
from evals.debate import Conversation
from evals.meter import Bill, Meter
from evals.product import Product
from evals.sides import SIDES, Answered, Debated, Side, Team
from roundtable.debate.errors import EffectError

FILES: dict[Side, str] = {
    "brief": "debate.json",
    "agent": "agent.json",
    "plain": "plain.json",
    "control": "control.json",
}

Work = Literal["answer", "judge", "both"]
Step = TypeVar("Step", bound=BaseModel)


@dataclass(frozen=True)
class Cast:
    """The model in each role."""

    product: str
    colleagues: str
    plain: str
    control: str
    agent: str
    judge: str


class Judged(BaseModel):
    reasoning: str
    marks: dict[Side, roles.Marks]
    bill: Bill


class Counted(BaseModel):
    findings: list[str]
    bill: Bill


@dataclass(frozen=True)
class Trial:
    case: Case
    answers: dict[Side, Answered]
    verdicts: list[Judged]  # one for each order
    counted: Counted | None = None

    @property
    def debated(self) -> Debated | None:
        return brief if isinstance(brief := self.answers.get("brief"), Debated) else None


class Runner:
    """Takes one case's steps, and saves them in `folder`."""

    def __init__(self, product: Product, meter: Meter, cast: Cast, case: Case, folder: Path) -> None:
        self.product, self.meter, self.cast, self.case, self.folder = product, meter, cast, case, folder
        folder.mkdir(exist_ok=True)

    def run(self, sides: Collection[Side], work: Work) -> Trial:
        chosen = [side for side in SIDES if side in sides]
        with ThreadPoolExecutor(len(SIDES)) as pool:
            answers = pool.map(self._answered if work == "judge" else self._answer, chosen)
            trial = Trial(self.case, dict(zip(chosen, answers, strict=True)), [])
            if work == "answer":
                return trial
            orders = {order[0]: order for order in (chosen, chosen[::-1])}.values()
            verdicts = [pool.submit(self._judge, order, trial.answers) for order in orders]
            counted = self._count(trial.debated.openings) if trial.debated else None
            return replace(trial, verdicts=[each.result() for each in verdicts], counted=counted)

    def _answered(self, side: Side) -> Answered:
        if not (path := self.folder / FILES[side]).exists():
            raise EffectError("error", f"No answer is saved for {side}. Run it with --side {side}.")
        return (Debated if side == "brief" else Answered).model_validate_json(path.read_bytes())

    def _answer(self, side: Side) -> Answered:
        case, cast, settings = self.case, self.cast, self.product.settings
        team = Team(self.meter, case, cast.colleagues)
        given = (case.question, case.files, case.day, case.team, case.history, cast.colleagues)
        answered: Answered
        if side == "brief":
            config = settings.config
            chosen = config.model_dump_json(exclude={"models", "budget", "workers"}, exclude_defaults=True)
            inputs = (given, cast.product, config.models.default, chosen)
            answered = self._saved(
                FILES[side], Debated, inputs, lambda: Conversation(self.product, case, team).hold(self.folder)
            )
        elif side == "agent":
            agent = Agent(settings, self.meter, case, team)
            tools = [(tool.name, tool.schema) for tool in agent.tools]
            answered = self._saved(
                FILES[side], Answered, (given, cast.agent, roles.AGENT, tools), lambda: agent.answer(cast.agent)
            )
        else:
            model = cast.plain if side == "plain" else cast.control

            def plain() -> Answered:
                fields, bill = self.meter.ask(roles.plain(model, case))
                return Answered(answer=fields.answer, bill=bill)

            answered = self._saved(FILES[side], Answered, (given[:3], model, roles.PLAIN), plain)
        (self.folder / f"{side}.md").write_text(answered.answer + "\n", "utf-8")
        return answered

    def _judge(self, order: list[Side], answers: dict[Side, Answered]) -> Judged:
        request = roles.judge(self.cast.judge, self.case, [answers[side].answer for side in order])

        def judge() -> Judged:
            verdict, bill = self.meter.ask(request)
            marks = {side: getattr(verdict, place) for side, place in zip(order, roles.PLACES, strict=False)}
            return Judged(reasoning=verdict.reasoning, marks=marks, bill=bill)

        inputs = (order, request.model, request.system, request.content)
        return self._saved(f"verdict-{order[0]}-first.json", Judged, inputs, judge)

    def _count(self, openings: list[str]) -> Counted:
        request = roles.findings(self.cast.judge, self.case, openings)

        def count() -> Counted:
            fields, bill = self.meter.ask(request)
            return Counted(findings=fields.findings, bill=bill)

        return self._saved("findings.json", Counted, (request.model, request.system, request.content), count)

    def _saved(self, name: str, shape: type[Step], inputs: object, take: Callable[[], Step]) -> Step:
        path, digest = self.folder / name, sha256(repr(inputs).encode()).hexdigest()[:16]
        if path.exists() and (saved := json.loads(path.read_bytes()))["inputs"] == digest:
            return shape.model_validate(saved)
        step, draft = take(), path.with_suffix(".tmp")
        fields = {"inputs": digest, **step.model_dump(mode="json")}
        draft.write_text(json.dumps(fields, ensure_ascii=False, indent=2), "utf-8")
        draft.replace(path)
        return step
