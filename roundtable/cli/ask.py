"""`roundtable ask`."""

import sys
from pathlib import Path

import click
from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text

from roundtable.cli import terminal
from roundtable.config.asking import BadRequest, Request
from roundtable.debate.state import Debate
from roundtable.record import record_of, wording
from roundtable.record.language import Language
from roundtable.runtime.children import caught_signals
from roundtable.text import printable

EXIT_CODES = {"recommended": 0, "needs_person": 3}


@click.command()
@click.argument("question")
@click.option("--format", "format_", metavar="NAME", help="The format, such as board or advisory.")
@click.option("--panel", metavar="A,B", default="", help="The personas, in place of the format's own.")
@click.option("--rounds", type=int, help="The most rounds, the openings included.")
@click.option("--budget", type=float, metavar="USD", help="A lower cap for this debate.")
@click.option("--company", metavar="NAME", help="A company profile. The built-in ones are fictional.")
@click.option("--file", "files", multiple=True, type=Path, help="A file to read as evidence. Repeatable.")
@click.option("--context", "contexts", multiple=True, metavar="NAME=PATH", help="A named input. Repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print only the record to stdout.")
def ask(
    question: str,
    format_: str | None,
    panel: str,
    rounds: int | None,
    budget: float | None,
    company: str | None,
    files: tuple[Path, ...],
    contexts: tuple[str, ...],
    as_json: bool,
) -> None:
    """Run a debate in the terminal.

    Exits 0 with a recommendation, 1 if it failed or was stopped, 2 on bad usage, 3 if a person must decide.
    """
    names = tuple(panel.replace(",", " ").split())
    request = Request(question=question, format=format_, panel=names, rounds=rounds, budget=budget, company=company)
    console = Console(stderr=as_json)
    console.soft_wrap = not console.is_terminal
    try:
        attached, inputs = [terminal.attach(path) for path in files], {}
        for name, _, path in (context.partition("=") for context in contexts):
            if not (name and path) or name in inputs:
                raise BadRequest("Give each --context once, as NAME=PATH, like --context ticket=ticket.txt.")
            inputs[name] = terminal.attach(Path(path), name)
        with caught_signals() as signals, Live(console) as live:
            debate = terminal.run(request, attached, inputs, signals, live.show)
    except BadRequest as error:
        raise click.UsageError(printable(str(error))) from None
    conclude(console, debate)
    if as_json:
        click.echo(record_of(debate, debate.setup.format.output_mode).model_dump_json(indent=2, ensure_ascii=True))
    sys.exit(EXIT_CODES.get(debate.status, 1))


class Live:
    """Prints each turn once, as it comes, above a line with the stage and the spend."""

    def __init__(self, console: Console) -> None:
        self.console, self.progress, self.shown, self.framed = console, console.status("Starting"), 0, False

    def __enter__(self) -> "Live":
        self.progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.progress.stop()

    def show(self, debate: Debate) -> None:
        if debate.panel.personas and not self.framed:
            self.framed = True
            for reading in debate.evidence.readings:
                _line(
                    self.console, "Read" if reading.source else "Not read", "; ".join([reading.name, *reading.problems])
                )
            for letter, label in debate.options.labels.items():
                _line(self.console, letter, label)
        for turn in debate.transcript.spoken[self.shown :]:
            self.shown += 1
            _line(
                self.console, f"\n{debate.persona(turn.persona).label}, round {turn.round}, ${debate.cost_usd:.2f}", ""
            )
            _line(self.console, "", turn.say)
        stage = "waiting for a slot" if debate.run.slot == "queued" else debate.stage.name.replace("_", " ")
        self.progress.update(f"{stage.capitalize()}, ${debate.cost_usd:.2f} of ${debate.setup.budget_usd:.2f}")


def conclude(console: Console, debate: Debate) -> None:
    record, cost = record_of(debate), wording.cost(debate, debate.cost_usd, Language())
    console.print()
    if record.brief:
        console.print(Markdown(record.brief.text, hyperlinks=False), soft_wrap=False)
        console.print()
    if votes := ", ".join(f"{persona} {vote}" for persona, vote in record.votes.final.items()):
        _line(console, "Votes", votes)
    _line(console, f"{record.status.replace('_', ' ').capitalize()}, {cost}.", record.reason or "")


def _line(console: Console, label: str, text: str) -> None:
    """Text objects keep rich from reading markup in what people and models wrote."""
    console.print(Text.assemble((printable(label), "bold"), " " if label and text else "", printable(text)))
