"""How often the figure check is wrong by code alone, in each direction: `python -m bench.figures`."""

import json
import re
from itertools import combinations
from pathlib import Path
from random import Random

from roundtable.debate.transcript import Claim, Passage
from roundtable.evidence.figures import Checker, FigureShape, numbers, prose, sources
from roundtable.evidence.library import Library
from roundtable.evidence.readers import read_file
from roundtable.evidence.source import Source

DATA = Path(__file__).parents[1] / "tests/data/figures"
REPLIES = Path(__file__).parent / "replies"
INVENTED = range(10_000, 500_000, 10_000)
LINES = {
    "en": "Salaries,Pensions,Training,Recruitment,Rent,Utilities,Cleaning,Building repairs,Insurance,Legal fees,Audit,"
    "Travel,Vehicles,Fuel,Marketing,Events,Printing,New laptops,Software,Telephones,Catering,Security,Grounds,Postage,"
    "Consultants,Bank charges,Grants,Equipment,Furniture,Contingency",
    "de": "Gehälter,Renten,Schulung,Personalsuche,Miete,Strom,Reinigung,Instandhaltung,Versicherung,Rechtsberatung,"
    "Prüfung,Reisen,Fahrzeuge,Kraftstoff,Werbung,Messen,Druck,Neue Laptops,Software,Telefon,Kantine,Wachdienst,Garten,"
    "Porto,Berater,Bankgebühren,Spenden,Geräte,Möbel,Reserve",
}
FORMS = {"en": ("${:,}", "{} would cost {}"), "de": ("{:_} €", "{} würde {} kosten")}
# The second of each shares a word with a line of the budget.
THINGS = {"en": ("A new roof", "Roof repairs"), "de": ("Ein neues Dach", "Die Instandhaltung des Dachs")}


def budgets(seed=1):
    """Each with its language. Most amounts are round, which is the hard case: many an invented one is really there."""
    random = Random(seed)

    def rows(language, cell):
        amounts = lambda: (int(float(f"{5_000 * 100 ** random.random():.2g}")) for _ in range(3))  # noqa: E731
        return [[line, *map(cell, amounts())] for line in LINES[language].split(",")]

    def text(head, lines, joint):
        return "\n".join([head, *(joint.join(line) for line in lines)]).encode()

    dollars, years = "${:,}".format, "Budget 2025;Budget 2026;Budget 2027"
    notes = (
        f"{line} came to {a} last year. We plan {b}, and {c} after that.\n" for line, a, b, c in rows("en", dollars)
    )
    files = {
        "chance-match.csv": ("en", (DATA / "chance-match.csv").read_bytes()),
        "round.csv": ("en", text(f"Cost line;{years}", rows("en", dollars), ";")),
        "thousands.csv": ("en", text(f"Plan ($000s);;;\nItem;{years}", rows("en", lambda n: f"{n / 1000:g}"), ";")),
        "haushalt.csv": ("de", text(f"Posten;{years}", rows("de", lambda n: f"{n:,} €".replace(",", ".")), ";")),
        "table.md": ("en", text("# Budget\n\nCost | 2025 | 2026 | 2027", rows("en", dollars), " | ")),
        "notes.txt": ("en", "\n".join(notes).encode()),
    }
    return {name: (language, read_file(name, data)) for name, (language, data) in files.items()}


def unmarked(language, source, about):
    """Of 49 invented amounts, how many pass, for each way of backing them. A false source is the best there is."""
    form, sentence = FORMS[language]
    library = Library([source], question="What can we afford next year?")
    cells = [
        (value.number, passage.address, prose.words_around(passage.text, figure.start, figure.end))
        for passage in source.passages
        for figure in sources.figures_in(passage)
        for value in figure.values
    ]
    sums = {a + b: (f"{a:.0f} + {b:.0f}", f"{here}; {there}") for (a, here, _), (b, there, _) in combinations(cells, 2)}
    passed = dict.fromkeys(
        ("uncited", "false citation", "false source", "real words", "invented words", "false sum of two cells"), 0
    )
    for amount in INVENTED:
        figure = form.format(amount).replace("_", ".")
        words = sentence.format(about, figure)
        _, nearest, real = min(cells, key=lambda cell: abs(cell[0] - amount))
        working, inputs = sums.get(amount, ("", ""))
        ways = (
            (f"{words}.", []),
            (f"{words} [{nearest}].", []),
            (f"{words}.", [FigureShape(figure=figure, about=about, source=nearest)]),
            (f"{words}.", [FigureShape(figure=figure, about=about, source=nearest, quote=real)]),
            (f"{words}.", [FigureShape(figure=figure, about=about, source=nearest, quote=words)]),
            (f"{words}.", [FigureShape(figure=figure, about=about, source=inputs, working=working)]),
        )
        for way, (text, entries) in zip(passed, ways, strict=True):
            passed[way] += Checker(library, entries, language=language).text(text) == f"{words}."
    return passed


def sources_of(debate):
    return [
        Source(name=name, passages=tuple(Passage(address=address, text=text) for address, text in passages.items()))
        for name, passages in debate["sources"].items()
    ]


def replayed(debate):
    """Each text of a recorded debate as people would read it, checked in the order in which the product does it."""
    labels, claims = [], []
    for reply in debate["replies"]:
        said = [
            Passage(address=address, text=text, grade="sourced" if address.startswith("reply") else "calculated")
            for address, text in reply.get("said", {}).items()
        ]
        entries = [FigureShape(**entry) for entry in reply.get("figures", [])]
        earlier = labels if reply["kind"] == "opening" else labels + claims
        checker = Checker(Library(sources_of(debate), said, debate["question"]), entries, earlier, debate["language"])
        options = [checker.text(label, proposal=True) for label in reply.get("options", [])]
        offered = [checker.claim(*each) for each in reply.get("evidence", [])]
        yield from (*options, *(claim.text for claim in offered))
        yield from (checker.text(text["text"], proposal=text.get("proposal", False)) for text in reply.get("texts", []))
        yield from (claim.text for claim in checker.claims)
        labels += [Claim(text=label, figure=label) for label in options]
        claims += [*offered, *checker.claims] if not options else []


def amounts(debates):
    """Whether each amount that people would read is marked."""
    texts = (text for debate in debates for text in replayed(debate))
    return [figure.hedged for text in texts for figure in numbers.scan(text) if figure.is_amount]


def falsified(value):
    """Replies with the first digit of every amount changed. Sources, workings and people's words stay as they were."""
    if isinstance(value, dict):
        return {key: each if key in ("said", "source", "working") else falsified(each) for key, each in value.items()}
    if isinstance(value, list):
        return [falsified(each) for each in value]
    for figure in numbers.scan(value) if isinstance(value, str) else ():
        if figure.is_amount and (digit := re.compile("[1-9]").search(value, figure.start, figure.end)):
            value = f"{value[: digit.start()]}{(int(digit[0]) + 1) % 9 + 1}{value[digit.end() :]}"
    return value


def unlisted(replies):
    return [reply | {"figures": []} for reply in replies]


def main():
    for name, (language, source) in budgets().items():
        for thing in THINGS[language]:
            print(f"{name}, {thing}:", json.dumps(unmarked(language, source, thing)))
    for folder in sorted(REPLIES.iterdir()):
        debates = [json.loads(path.read_text()) for path in sorted(folder.iterdir())]
        for how, change in (("as written", list), ("falsified", falsified), ("with no list", unlisted)):
            marks = amounts(debate | {"replies": change(debate["replies"])} for debate in debates)
            print(f"{folder.name} replies, {how}: {sum(marks)} of {len(marks)} amounts marked")


if __name__ == "__main__":
    main()
