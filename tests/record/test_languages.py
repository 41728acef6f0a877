import ast
import re
from pathlib import Path

import pytest

from roundtable.debate.brief import NextStep, Summary
from roundtable.record import language
from tests.table import FRAMING, Table

ROOT = Path(__file__).parents[2]
CODES = ["de", "es", "fr", "ja", "pt"]


def phrases_in_the_source():
    return {
        node.args[0].value
        for folder in ("bot", "roundtable")
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "_"
    }


def markup(phrase):
    return sorted(re.findall(r"\{[^}]*\}|\*|:[a-z_]+:|`\w+`", phrase))


def test_every_phrase_is_in_every_language_with_the_same_values_and_markup():
    assert set(language.catalogue()) == phrases_in_the_source()
    for phrase, translations in language.catalogue().items():
        assert [markup(translations[code]) for code in CODES] == [markup(phrase)] * len(CODES), phrase


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("German", ["Dagegen", "15. Januar 2027", "0,00"]),
        ("Brazilian Portuguese", ["Contra", "15 de janeiro de 2027"]),
        ("Japanese", ["反対", "2027年1月15日"]),
        ("Swahili", ["Against", "15 January 2027", "$0.00"]),
    ],
)
def test_labels_numbers_and_dates_follow_the_askers_language(name, shown):
    table = Table("AAAB")
    table.framing = FRAMING | {"language": name}
    table.summary = lambda debate: Summary(headline="…", steps=(NextStep(text="…", due="2027-01-15"),))
    assert [text for text in shown if text not in table.run().shown("brief") + table.shown("card")] == []
    assert ("Waiting for approval" in table.shown("card")) == (name == "Swahili")
