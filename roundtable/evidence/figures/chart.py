"""A chart of the table in a brief. The table keeps the numbers, so the terminal and the exports have them too."""

import re

from roundtable import markdown
from roundtable.debate.brief import Chart
from roundtable.evidence.figures import numbers
from roundtable.text import one_line

MIN_POINTS, MAX_POINTS, MAX_SERIES = 3, 20, 4
LABEL_CHARS, TITLE_CHARS = 20, 50  # Slack's


def chart_of(body: str, kind: str, title: str, decimal_mark: str) -> Chart | None:
    """Each row is a point, and each column of checked figures a series. A table that would mislead gives no chart."""
    header, *rows = markdown.first_table(body) or [[]]
    columns = {
        one_line(name, LABEL_CHARS): figures
        for number, name in enumerate(header[1:], 1)
        if name.strip() and (figures := _checked([row[number] for row in rows], decimal_mark))
    }
    units = {name: {"%" * x.percent or x.currency for x in column if x.is_amount} for name, column in columns.items()}
    unit = next(iter(units.values()), set())
    series = {
        name: tuple(-x.values[0].number if x.negative else x.values[0].number for x in column)
        for name, column in columns.items()
        if units[name] == unit
    }
    labels = tuple(one_line(row[0], LABEL_CHARS) for row in rows)
    fits = MIN_POINTS <= len(set(filter(None, labels))) == len(rows) <= MAX_POINTS and len(series) <= MAX_SERIES
    distinct = len({one_line(name, LABEL_CHARS) for name in header}) == len(header)
    if kind not in ("line", "bar") or len(unit) != 1 or not (fits and distinct):
        return None
    name = one_line(title, TITLE_CHARS) or one_line(", ".join(series), TITLE_CHARS)
    return Chart(is_line=kind == "line", title=name, unit=unit.pop(), labels=labels, series=series)


def _checked(cells: list[str], decimal_mark: str) -> list[numbers.Figure]:
    """The figures of a column, if each cell is a checked amount and nothing else, such as "loss" or "a month"."""
    unclear = re.compile(rf"\d{re.escape(decimal_mark)}\d{{3}}(?!\d)")  # 1.459 may or may not be a thousand
    figures = [
        figure
        for cell in cells
        if len(found := numbers.scan(cell)) == 1
        for figure in found
        if (figure.start, figure.end) == (0, len(cell)) and not unclear.search(cell)
        if figure.is_amount or not figure.values[0].number
    ]
    return figures if len(figures) == len(cells) else []
