"""How often a real amount that is put to the wrong thing or period passes in a brief.

    python -m bench.meaning URL [MODEL]

URL is any server of the Messages API, and gets ANTHROPIC_API_KEY if that is set. Each case in meaning.toml is one
request, the product's own, and all are sent at once.
"""

import asyncio
import json
import os
import sys
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from bench.figures import REPLIES, sources_of
from roundtable.config.schema import Models
from roundtable.config.servers import Server
from roundtable.evidence.figures import Checker, FigureShape, numbers
from roundtable.evidence.library import Library
from roundtable.llm.providers import connect
from roundtable.panel import build
from roundtable.panel.shapes import JudgeShape
from workers.handlers.calls import read_reply

CASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def passes(name, judge):
    """Each statement of a case, in a mixed order: its label, its text, and whether it went unmarked."""
    debate = json.loads((REPLIES / f"unseen/{name}.json").read_text("utf-8"))
    labelled = [(label, *each) for label, statements in CASES[name].items() for each in statements]
    Random(name).shuffle(labelled)
    entries = [
        FigureShape(figure=text[at.start : at.end], about=text, source=source, quote=quote, working="".join(working))
        for _, text, source, quote, *working in labelled
        for at in numbers.scan(text)
        if at.is_amount
    ]
    checker = Checker(Library(sources_of(debate), question=debate["question"]), entries, language=debate["language"])
    shown = checker.texts([text for _, text, *_ in labelled], judge and partial(judge, debate["question"]))
    return [(label, text, text == read) for (label, text, *_), read in zip(labelled, shown, strict=True)]


def asked(server, model, question, case):
    reply = asyncio.run(connect(server).stream(model, build.judge(model, question, case), lambda _: None))
    fields = read_reply(reply, JudgeShape)
    verdicts = {} if isinstance(fields, str) else fields.by_number
    if missing := case.bases.keys() - verdicts.keys():
        print(f"No verdict on {len(missing)} of {len(case.bases)} amounts in: {question[:60]}")
    return verdicts


def main(url, model=None):
    judge = partial(asked, Server("anthropic", url, os.environ.get("ANTHROPIC_API_KEY")), model or Models().triage)
    for title, each in (("By code alone", None), ("With the judge", judge)):
        with ThreadPoolExecutor(len(CASES)) as pool:
            results = [result for case in pool.map(partial(passes, judge=each), CASES) for result in case]
        passed, total = Counter(label for label, _, ok in results if ok), Counter(label for label, *_ in results)
        print(f"{title}, unmarked:", ", ".join(f"{label} {passed[label]} of {total[label]}" for label in sorted(total)))
    for label, text, ok in results:
        if ok != (label == "right"):
            print(f"  {label}, but {'passed' if ok else 'marked'}: {text}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
