"""The benchmark: python -m bench.run [bills] [recorded] [speed] [load] [lookup] [history] [size] [cpu].

It needs Linux and, for its times, an idle machine.
"""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from bench import cpu, debates, history, load, lookup, size
from roundtable.sandbox.recordings import answer_invitations, recordings
from tests.acceptance.test_recordings import play
from tests.world import world_in

LATENCY = 2
CONFIG = {"workers": {"threads": 64, "post_seconds": 1}, "budget": {"debate_usd": 1}}
TEAMS = ["cached round robin", "round robin", "selector"]
CASES = {
    "the default debate": (None, False),
    "the default debate with a 50-page PDF": (None, True),
    "12 turns": (12, False),
    "12 turns with a 50-page PDF": (12, True),
    "120 turns": (120, False),
}


def bills(folder):
    figures = {}
    with world_in(folder, CONFIG, files=debates.FILES) as world:
        for title, (turns, document) in CASES.items():
            runs = {
                "Roundtable": debates.ours(world, turns, latency=0.3, document=document),
                **{
                    f"AutoGen {team}": debates.peer(team, turns, latency=0, document=document)
                    for team in TEAMS
                    if turns
                },
                "one plain call": debates.plain(0, document=document),
            }
            for name, run in runs.items():
                figures[f"{title}, {name}"] = {
                    "calls": len(run.requests),
                    "input $": round(run.input_usd, 4),
                    "all $": round(run.usd, 4),
                    "calls that paid for the document in full": document and debates.paid_in_full(run),
                }
            figures[f"{title}, Roundtable's calls"] = dict(Counter(debates.kinds(runs["Roundtable"])))
    return figures


def recorded(folder):
    """The sandbox's examples, with the replies and tool calls that a capable model really gave."""
    figures = {}
    with world_in(folder, CONFIG | {"debate": {"format": "panel"}}) as world:
        answer_invitations(world.slack, 0)
        for recording in recordings():
            thread = play(world, recording.example)
            thread.brief()
            requests = [asked.request for asked in thread.asked()]
            figures[recording.example.title] = {
                "calls": len(requests),
                "tool calls": len(thread.audit("tool")),
                "output tokens": sum(request.usage.output_tokens for request in requests),
                "all $": round(sum(request.cost_usd for request in requests), 3),
            }
    return figures


def speed(folder):
    with world_in(folder, CONFIG, files=debates.FILES) as world:
        ours = debates.ours(world, 12, LATENCY)
    return {
        "question to brief, s": round(ours.seconds, 1),
        "critical path, s": round(debates.critical_path(ours), 1),
        **{f"{team}, s": round(debates.peer(team, 12, LATENCY).seconds, 1) for team in (TEAMS[0], TEAMS[-1])},
    }


PARTS = {
    "bills": bills,
    "recorded": recorded,
    "speed": speed,
    "load": load.run,
    "lookup": lookup.run,
    "history": history.run,
    "size": size.run,
    "cpu": cpu.run,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    for part in parts or PARTS:
        with TemporaryDirectory() as folder:
            for name, value in PARTS[part](Path(folder)).items():
                print(f"{part}: {name}: {value}")


if __name__ == "__main__":
    main()
