"""The command: run a folder of cases, several at once, and report."""

import sys
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from pathlib import Path

import click

from evals.case import Case, read_cases, read_day
from evals.meter import Meter
from evals.product import Product, config_for, running
from evals.report import report
from evals.sides import SIDES, Side
from evals.trial import FILES, Cast, Runner, Trial, Work
from roundtable.config.errors import ConfigError
from roundtable.config.prices import price_of
from roundtable.config.settings import Settings, load
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.runtime import logs
from roundtable.runtime.children import caught_signals
from roundtable.text import printable

TUNING = Path(__file__).parent / "cases" / "tuning"
STOPPED = "The run was stopped."
PLAYED_BY = {
    "brief": ["product", "colleagues"],
    "agent": ["agent", "colleagues"],
    "plain": ["plain"],
    "control": ["control"],
}


@click.command()
@click.argument("folder", default=TUNING, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, metavar="TEXT", help="Only cases whose name contains this. Repeatable.")
@click.option("--side", "sides", multiple=True, default=SIDES, type=click.Choice(SIDES), help="Only this. Repeatable.")
@click.option("--again", multiple=True, type=click.Choice(SIDES), help="Drop this side's saved answers. Repeatable.")
@click.option("--work", default="both", type=click.Choice(["answer", "judge", "both"]), help="Only this.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="[default: build/eval/FOLDER]")
@click.option("--product", metavar="MODEL", help="For personas, moderator and triage.  [default: the config's]")
@click.option("--colleagues", metavar="MODEL", help="Plays the team.  [default: the moderator's]")
@click.option("--plain", metavar="MODEL", help="Gives the plain answer.  [default: the moderator's]")
@click.option("--control", metavar="MODEL", help="Gives the second plain answer.  [default: as --plain]")
@click.option("--agent", metavar="MODEL", help="The single agent.  [default: the moderator's]")
@click.option("--judge", metavar="MODEL", help="Ranks the answers.  [default: the moderator's]")
def main(
    *,
    folder: Path,
    only: tuple[str, ...],
    sides: tuple[Side, ...],
    again: tuple[Side, ...],
    work: Work,
    out: Path | None,
    product: str | None,
    **others: str | None,
) -> None:
    """Compare Roundtable's brief with a plain answer and a single agent's, on each case in FOLDER.

    Run it again to go on from what is saved. Exits 1 if a case did not finish, and 2 on bad usage.
    """
    settings = load()
    moderator = product or settings.config.models.moderator
    others["control"] = others["control"] or others["plain"]
    cast = Cast(moderator, **{role: model or moderator for role, model in others.items()})
    _check(settings, cast, sides, work)
    if again and (work == "judge" or not set(again) <= set(sides)):
        raise click.UsageError("--again drops answers that this run would not replace. Leave it out.")
    out = out or Path("build", "eval", folder.resolve().name)
    cases = read_cases(folder, _first_day(out), only)
    click.echo(f"Saving in {out}. Calls count against the caps in config.yaml.", err=True)
    for path in (out / case.name / FILES[side] for case in cases for side in again):
        path.unlink(missing_ok=True)

    trials, spent = list[Trial](), 0.0
    unfinished = dict.fromkeys((case.name for case in cases), STOPPED)
    with caught_signals() as signals:
        for day in sorted({case.day for case in cases}):
            if signals.stop:
                break
            config = config_for(settings, product, spent)
            with running(settings, config, day, signals, debates="brief" in sides and work != "judge") as live:
                for name, result in _try_all(live, cast, [c for c in cases if c.day == day], out, sides, work).items():
                    if isinstance(result, Trial):
                        trials.append(result)
                        del unfinished[name]
                    else:
                        unfinished[name] = result
                spent += live.spent_usd
    text = report(cast, trials, unfinished)
    (out / "report.md").write_text(text, "utf-8")
    click.echo(printable(text), nl=False)
    sys.exit(1 if unfinished else 0)


def _first_day(out: Path) -> date:
    """When `out` was first used, so that a side taken later has the same today."""
    out.mkdir(parents=True, exist_ok=True)
    if not (day := read_day(out / "date.txt")):
        (out / "date.txt").write_text(f"{(day := datetime.now(UTC).date())}\n")
    return day


def _check(settings: Settings, cast: Cast, sides: Collection[Side], work: Work) -> None:
    """Before any money is spent on answers that could not be judged."""
    models, env = settings.config.models, settings.env
    roles = [] if work == "judge" else [role for side in sides for role in PLAYED_BY[side]]
    for role in roles if work == "answer" else [*roles, "judge"]:
        model = getattr(cast, role)
        if not price_of(models, model):
            raise ConfigError(f"--{role}: {model} has no price. Correct it, or add it under models.prices.")
        if not (models.endpoint_of(model) or env.anthropic_api_key or env.anthropic_base_url):
            raise ConfigError(
                f"There is no way to call {model}. Set ANTHROPIC_API_KEY in .env, or give --{role} a model on one of "
                "your models.endpoints."
            )


def _try_all(
    product: Product, cast: Cast, cases: list[Case], out: Path, sides: Collection[Side], work: Work
) -> dict[str, Trial | str]:
    """Each case's trial, or why it has none."""
    meter = Meter(product.settings, product.engine, product.stopping)

    def attempt(case: Case) -> Trial | str:
        result: Trial | str
        try:
            result = Runner(product, meter, cast, case, out / case.name).run(sides, work)
        except (EffectError, TimeoutError, CancelledError) as error:
            result = str(error) or STOPPED
        click.echo(printable(f"{case.name}: {result if isinstance(result, str) else 'done'}"), err=True)
        return result

    with ThreadPoolExecutor(max(product.settings.config.budget.concurrent_debates, 1)) as pool:
        attempts = {case.name: pool.submit(attempt, case) for case in cases}
        try:
            product.children.watch(until=lambda: all(each.done() for each in attempts.values()))
        finally:
            product.stopping.set()
    return {name: each.result() for name, each in attempts.items()}


if __name__ == "__main__":
    logs.configure("error")
    try:
        main()
    except ConfigError as problem:
        click.echo(printable(str(problem)), err=True)
        sys.exit(2)
