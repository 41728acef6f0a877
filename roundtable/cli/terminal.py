"""A debate with no Slack: the same loop, on a worker and a lane of its own."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from uuid import uuid4

from pydantic import validate_call

from roundtable.config.asking import BadRequest, Request, setup_for
from roundtable.config.errors import ConfigError
from roundtable.config.settings import load
from roundtable.debate.commands import Halt
from roundtable.debate.setup import Attachment
from roundtable.debate.state import Debate
from roundtable.engine import Engine, engine_for
from roundtable.record import Record, record_of
from roundtable.runtime.children import Children, Signals


@validate_call
def ask(
    question: str,
    *,
    format: str | None = None,
    panel: Sequence[str] = (),
    rounds: int | None = None,
    budget: float | None = None,
    company: str | None = None,
    files: Sequence[str | Path] = (),
    context: Mapping[str, str] | None = None,
) -> Record:
    """Run a debate to its end, under the same settings and caps as in Slack.

    `context` maps names to text, and the format's `context_fields` choose which of them the panel sees. Bad
    arguments or settings raise ValueError. A debate that fails or is refused is returned, with `status` and `reason`.
    """
    request = Request(
        question=question, format=format, panel=tuple(panel), rounds=rounds, budget=budget, company=company
    )
    inputs = {name: Attachment(kind="text", name=f"{name}.txt", ref=text) for name, text in (context or {}).items()}
    try:
        debate = run(request, [attach(Path(path)) for path in files], inputs, Signals())
    except (BadRequest, ConfigError) as error:
        raise ValueError(str(error)) from None
    return record_of(debate, debate.setup.format.output_mode)


def attach(path: Path, name: str = "") -> Attachment:
    if not path.is_file():
        raise BadRequest(f"There is no file at {path}.")
    return Attachment(kind="path", name=name + path.suffix if name else path.name, ref=str(path.resolve()))


def run(
    request: Request,
    files: list[Attachment],
    context: Mapping[str, Attachment],
    signals: Signals,
    show: Callable[[Debate], None] = lambda _: None,
) -> Debate:
    """Run a debate until it ends or a signal stops it, passing each state seen on the way to `show`."""
    settings = load()
    settings.require_model()
    setup = setup_for(settings, request)
    seen = setup.format.context_fields
    inputs = [attachment for name, attachment in context.items() if seen is None or name in seen]
    setup = setup.model_copy(update={"attachments": (*files, *inputs, *setup.attachments)})
    debate_id = uuid4().hex[:16]

    def over() -> bool:
        debate = _load(engine, debate_id)
        show(debate)
        return not debate.live

    with engine_for(settings) as (engine, url):
        try:
            with Children(signals) as children:
                try:
                    env = {"REDIS_URL": url, "ROUNDTABLE_LANE": debate_id, "ROUNDTABLE_LOG_LEVEL": "error"}
                    children.start("worker", "workers.main", {**os.environ, **env})
                    if children.watch(until=lambda: engine.agenda.has_workers(debate_id)):
                        engine.open(Debate(id=debate_id, setup=setup, created_at=time.time()))
                        children.watch(until=over)
                finally:
                    engine.apply(debate_id, Halt("Interrupted."))
        finally:
            engine.agenda.close(debate_id)
        if engine.debates.get(debate_id) is None:
            raise KeyboardInterrupt
        return _load(engine, debate_id)


def _load(engine: Engine, debate_id: str) -> Debate:
    debate = engine.debates.get(debate_id)
    if debate is None:
        raise RuntimeError("The debate was erased from Redis while it ran.")
    return debate
