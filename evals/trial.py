"""One case from end to end. Each step is saved as it ends, and is taken again only if what went into it has changed."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from evals import roles
from evals.case import Case
from evals.debate import Conversation, Debated
from evals.meter import Bill, Meter
from evals.product import Product

Step = TypeVar("Step", bound=BaseModel)


@dataclass(frozen=True)
class Cast:
    """The model in each role."""

    product: str
    colleagues: str
    plain: str
    judge: str


class Plain(BaseModel):
    answer: str
    bill: Bill


class Judged(BaseModel):
    verdict: roles.Verdict
    bill: Bill


@dataclass(frozen=True)
class Trial:
    case: Case
    debated: Debated
    plain: Plain
    brief_first: Judged
    plain_first: Judged


def try_case(product: Product, meter: Meter, cast: Cast, case: Case, today: date, folder: Path) -> Trial:
    folder.mkdir(exist_ok=True)
    given, config = (case.question, case.files, case.day), product.settings.config

    def debate() -> Debated:
        return Conversation(product, meter, case, cast.colleagues).hold(today, folder)

    def answer() -> Plain:
        fields, bill = meter.ask(roles.plain(cast.plain, case, today))
        (folder / "plain.md").write_text(fields.answer + "\n", "utf-8")
        return Plain(answer=fields.answer, bill=bill)

    def judged(name: str, first: str, second: str) -> Judged:
        request = roles.judge(cast.judge, case, first, second)

        def judge() -> Judged:
            verdict, bill = meter.ask(request)
            return Judged(verdict=verdict, bill=bill)

        return _saved(folder / f"verdict-{name}-first.json", Judged, request, judge)

    with ThreadPoolExecutor() as pool:
        rival = pool.submit(_saved, folder / "plain.json", Plain, (given, cast.plain, roles.PLAIN), answer)
        inputs = (given, case.team, cast.product, config.models.default, config.debate, cast.colleagues)
        debated, plain = _saved(folder / "debate.json", Debated, inputs, debate), rival.result()
        brief_first = pool.submit(judged, "brief", debated.brief, plain.answer)
        plain_first = judged("plain", plain.answer, debated.brief)
        return Trial(case, debated, plain, brief_first.result(), plain_first)


def _saved(path: Path, shape: type[Step], inputs: object, take: Callable[[], Step]) -> Step:
    digest = sha256(repr(inputs).encode()).hexdigest()[:16]
    if path.exists() and (saved := json.loads(path.read_bytes()))["inputs"] == digest:
        return shape.model_validate(saved)
    step, draft = take(), path.with_suffix(".tmp")
    draft.write_text(json.dumps({"inputs": digest, **step.model_dump()}, ensure_ascii=False, indent=2), "utf-8")
    draft.replace(path)
    return step
