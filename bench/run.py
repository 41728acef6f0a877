"""The benchmark: python -m bench.run [bills] [speed] [load] [lookup] [size]. Needs Linux and an idle machine."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from bench import chart, debates, load, lookup, size
from tests.world import world_in

LATENCY = 2
CONFIG = {"workers": {"threads": 64, "post_seconds": 1}, "budget": {"debate_usd": 1}}
CHART = Path(__file__).parents[1] / "docs/bill.svg"
CASES = {"12 turns": (12, False), "120 turns": (120, False), "12 turns with a 50-page PDF": (12, True)}


def bills(folder):
    figures, groups = {}, {}
    with world_in(folder, CONFIG, files=debates.FILES) as world:
        for title, (turns, document) in CASES.items():
            runs = {
                "Roundtable": debates.ours(world, turns, latency=1, document=document),
                "AutoGen round robin": debates.peer("round robin", turns, latency=0.1, document=document),
                "AutoGen selector": debates.peer("selector", turns, latency=0.1, document=document),
            }
            groups[title] = {name: run.input_usd for name, run in runs.items()}
            for name, run in runs.items():
                figures[f"{title}, {name}"] = {
                    "calls": len(run.requests),
                    "characters": run.characters,
                    "input $": round(run.input_usd, 4),
                    "of the selector's": round(run.input_usd / runs["AutoGen selector"].input_usd, 3),
                    "all $": round(run.usd, 4),
                    "hand-off ms (all, first 20, last 20)": [
                        round(run.handoff_ms(part)) for part in (slice(None), slice(20), slice(-20, None))
                    ],
                    "calls that paid for the document in full": document and debates.paid_in_full(run),
                }
            figures[f"{title}, Roundtable's calls"] = dict(Counter(debates.kinds(runs["Roundtable"])))
    CHART.write_text(chart.svg(groups))
    return figures


def speed(folder):
    with world_in(folder, CONFIG, files=debates.FILES) as world:
        ours = debates.ours(world, 12, LATENCY)
    peers = {team: debates.peer(team, 12, LATENCY).seconds for team in ("selector", "round robin")}
    return {
        "question to brief, s": round(ours.seconds, 1),
        "critical path, s": round(debates.critical_path(ours), 1),
        "of the critical path": round(ours.seconds / debates.critical_path(ours), 2),
        "of the selector's": round(ours.seconds / peers["selector"], 2),
        **{f"{team}, s": round(seconds, 1) for team, seconds in peers.items()},
    }


PARTS = {"bills": bills, "speed": speed, "load": load.run, "lookup": lookup.run, "size": size.run}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    for part in parts or PARTS:
        with TemporaryDirectory() as folder:
            for name, value in PARTS[part](Path(folder)).items():
                print(f"{part}: {name}: {value}")


if __name__ == "__main__":
    main()
