"""Cells, and the numbers and dates that people write in them as text."""

import re
from collections import defaultdict
from datetime import date
from typing import NamedTuple

from workers.evidence.notation import CODES


class Cell(NamedTuple):
    text: str  # as shown to a person
    value: str | float | None
    span: int = 1  # columns it is merged across


class Line(NamedTuple):
    """A row that is not blank: its number, and its filled cells by column number."""

    number: int
    cells: dict[int, Cell]


NO_VALUE = Cell("no value", None)
CURRENCY = rf"(?:[A-Z]{{0,2}}[$€£¥₹₩]|{CODES.upper()}|kr\.?|zł)"
DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?")

_NUMBER = re.compile(
    rf"(?P<before>\(?[-+−–]? ?{CURRENCY}? ?[-+−–(]?)(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?P<power>[eE][-+]?\d\d?)?"
    rf"(?P<after>\)? ?(?:%|{CURRENCY})?[-)]?)"
)
_SPELLINGS = {  # by decimal mark; groups of two are Indian
    ".": re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d+)?"),
    ",": re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)?(?:,\d+)?"),
}
_TIME = r"(?:,? (?P<time>\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?))?"
_NUMERIC_DATE = re.compile(rf"(?P<a>\d\d?)(?P<mark>[./-])(?P<b>\d\d?)(?P=mark)(?P<year>\d{{4}}|(?<=/)\d\d){_TIME}")
_PLAIN_DATES = [
    re.compile(pattern + _TIME)
    for pattern in (
        r"(?P<year>\d{4})[./-](?P<month>\d\d?)[./-](?P<day>\d\d?)",
        r"(?P<day>\d\d?)(?:st|nd|rd|th)?[ -](?P<month>[A-Za-z]{3,9})\.?[ -](?P<year>\d{4}|\d\d)",
        r"(?P<month>[A-Za-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_PLACEHOLDER = re.compile(r"[-–—?]+|n/a|n\.a\.|null|nan|tb[cd]|#[A-Z/0]+[!?]?", re.IGNORECASE)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("￥"): ord("¥")}
_EXACT_DIGITS = 15  # a longer whole number is an identifier, and a float would change it


def written(text: str) -> Cell:
    """A cell of text, on one line. A bar would pass for the start of another cell."""
    text = " ".join(text.split()).replace("|", "¦")
    if text.startswith('="') and text.endswith('"') and len(text) > 3:  # how exports keep leading zeros
        text = text[2:-1]
    return Cell(text, None if _PLACEHOLDER.fullmatch(text) else text)


def is_figure(cell: Cell) -> bool:
    return isinstance(cell.value, float) or _NUMBER.fullmatch(_narrow(cell.text)) is not None


def interpret(lines: list[Line], *, european: bool) -> tuple[list[str], list[str]]:
    """Gives written numbers and dates their values, in place. Returns the doubts, and the assumptions made.

    A cell that can be read two ways follows the cells in its column that cannot, or else those in the table.
    """
    unsure: list[tuple[Line, int, dict[str, Cell]]] = []
    seen: dict[int | None, set[str]] = defaultdict(set)
    for line in lines:
        for column, cell in line.cells.items():
            readings = _numbers(cell.text) or _dates(cell.text) if isinstance(cell.value, str) else {}
            if len({reading.value for reading in readings.values()}) > 1:
                unsure.append((line, column, readings))
            elif readings:
                line.cells[column] = next(iter(readings.values()))
                if len(readings) == 1:
                    seen[column].update(readings)
                    seen[None].update(readings)
    doubts: dict[bool, str] = {}
    assumptions: list[str] = []
    for line, column, readings in unsure:
        text, is_number = line.cells[column].text, "." in readings
        ways = seen[column] & readings.keys() or seen[None] & readings.keys()
        if not ways and is_number and "," in text and not european:
            ways = {"."}
            assumptions = assumptions or [f"the comma in {text} is taken to separate thousands"]
        if len(ways) == 1:
            line.cells[column] = readings[ways.pop()]
        elif is_number not in doubts:
            one, other = (
                each.value if isinstance(each.value, str) else f"{each.value:g}" for each in readings.values()
            )
            fix = "drop thousands separators or attach .xlsx" if is_number else "write dates as YYYY-MM-DD"
            doubts[is_number] = f"{text} in row {line.number} could be {one} or {other}, so is kept as text; {fix}"
    return list(doubts.values()), assumptions


def _narrow(text: str) -> str:
    """Full-width digits and signs, as East Asian keyboards type them, become the usual ones."""
    return text.translate(_FULL_WIDTH)


def _numbers(text: str) -> dict[str, Cell]:
    """The number under each decimal mark that fits. Decimal commas are respelt, so that no reader mistakes them."""
    match = _NUMBER.fullmatch(_narrow(text))
    if not match or text.count("(") != text.count(")"):
        return {}
    before, digits, power, after = (part or "" for part in match.groups())
    if len(digits) > _EXACT_DIGITS * 2 or (digits.isdigit() and len(digits) > _EXACT_DIGITS):
        return {}
    sign = "-" if re.search("[-−–(]", before + after) else ""
    readings = {}
    for mark, spelling in _SPELLINGS.items():
        if spelling.fullmatch(digits):
            plain = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
            value = float(f"{sign}{plain}e{int(power[1:] or 0) - 2 * ('%' in after)}")
            shown = digits if mark == "." else digits.translate(str.maketrans(".,", ",."))
            readings[mark] = Cell(before + re.sub("['’ ]", ",", shown) + power + after, value)
    return readings


def _dates(text: str) -> dict[str, Cell]:
    """The date in each order of day and month that fits. Dotted dates always start with the day."""
    if match := _NUMERIC_DATE.fullmatch(text):
        orders = {"day first": (match["b"], match["a"])}
        if match["mark"] != ".":
            orders["month first"] = (match["a"], match["b"])
    elif match := next(filter(None, (pattern.fullmatch(text) for pattern in _PLAIN_DATES)), None):
        orders = {"plain": (match["month"], match["day"])}
    else:
        return {}
    year = int(match["year"])
    year += 0 if len(match["year"]) == 4 else 2000 if year < 69 else 1900
    readings = {}
    for order, (month, day) in orders.items():
        named = (number for number, name in enumerate(_MONTHS, 1) if name.startswith(month.lower()))
        try:
            iso = date(year, int(month) if month.isdigit() else next(named, 0), int(day)).isoformat()
        except ValueError:
            continue
        iso += f" {match['time']}" if match["time"] else ""
        readings[order] = Cell(iso, iso)
    return readings
