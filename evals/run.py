"""The command: run a folder of cases, several at once, and report."""

import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import click

from evals.case import Case, read_cases
from evals.meter import Meter
from evals.product import Product, running
from evals.report import report
from evals.trial import Cast, Trial, try_case
from roundtable.config.errors import ConfigError
from roundtable.config.prices import price_of
from roundtable.config.settings import Settings, load
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.runtime import logs
from roundtable.runtime.children import caught_signals
from roundtable.text import printable

TUNING = Path(__file__).parent / "cases" / "tuning"


@click.command()
@click.argument("folder", default=TUNING, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, metavar="TEXT", help="Only cases whose name contains this. Repeatable.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="[default: build/eval/FOLDER]")
@click.option("--product", metavar="MODEL", help="For personas, moderator and triage.  [default: the config's]")
@click.option("--colleagues", metavar="MODEL", help="Plays the team.  [default: the moderator's]")
@click.option("--plain", metavar="MODEL", help="Gives the plain answer.  [default: the moderator's]")
@click.option("--judge", metavar="MODEL", help="Compares the two.  [default: the moderator's]")
def main(folder: Path, only: tuple[str, ...], out: Path | None, product: str | None, **others: str | None) -> None:
    """Compare Roundtable's brief with one plain answer, on each case in FOLDER.

    Run it again to go on from what is saved. Exits 1 if a case did not finish, and 2 on bad usage.
    """
    settings, cases = load(), read_cases(folder, only)
    moderator = product or settings.config.models.moderator
    cast = Cast(moderator, **{role: model or moderator for role, model in others.items()})
    _check(settings, cast)
    out = out or Path("build", "eval", folder.resolve().name)
    with caught_signals() as signals, running(settings, product, out, signals) as live:
        click.echo(f"Saving in {out}. Calls count against the caps in config.yaml.", err=True)
        trials, unfinished = _try_all(live, cast, cases, out)
    text = report(cast, trials, unfinished)
    (out / "report.md").write_text(text, "utf-8")
    click.echo(printable(text), nl=False)
    sys.exit(1 if unfinished else 0)


def _check(settings: Settings, cast: Cast) -> None:
    """Before any money is spent on answers that could not be judged."""
    models, env = settings.config.models, settings.env
    for role, model in vars(cast).items():
        if not price_of(models, model):
            raise ConfigError(f"--{role}: {model} has no price. Correct it, or add it under models.prices.")
        if not (models.endpoint_of(model) or env.anthropic_api_key or env.anthropic_base_url):
            raise ConfigError(
                f"There is no way to call {model}. Set ANTHROPIC_API_KEY in .env, or give --{role} a model on one of "
                "your models.endpoints."
            )


def _try_all(product: Product, cast: Cast, cases: list[Case], out: Path) -> tuple[list[Trial], dict[str, str]]:
    meter, today = Meter(product.settings, product.engine, product.stopping), datetime.now(UTC).date()
    unfinished: dict[str, str] = {}

    def attempt(case: Case) -> Trial | None:
        try:
            trial = try_case(product, meter, cast, case, today, out / case.name)
        except (EffectError, TimeoutError, CancelledError) as error:
            unfinished[case.name] = str(error) or "The run was stopped."
            trial = None
        click.echo(printable(f"{case.name}: {unfinished.get(case.name, 'done')}"), err=True)
        return trial

    with ThreadPoolExecutor(max(product.settings.config.budget.concurrent_debates, 1)) as pool:
        attempts = [pool.submit(attempt, case) for case in cases]
        try:
            product.children.watch(until=lambda: all(each.done() for each in attempts))
        finally:
            product.stopping.set()
    return [trial for each in attempts if (trial := each.result())], unfinished


if __name__ == "__main__":
    logs.configure("error")
    try:
        main()
    except ConfigError as problem:
        click.echo(printable(str(problem)), err=True)
        sys.exit(2)
