"""The numbers and dates that people write in cells as text."""

import re
from collections import defaultdict
from datetime import date
from functools import lru_cache

from roundtable.evidence.readers.cells import Cell, Line

CURRENCY = (
    r"(?:[A-Z]{0,3}\$|[€£¥₹₩₺₪₽₴₦₱฿₫円Ł]|Rs\.?|kr\.?|zł|Kč|Ft|USD|AUD|CAD|NZD|SGD|HKD|EUR|GBP|JPY|CNY|RMB|INR|KRW|BRL|MXN"
    r"|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|ILS|AED|SAR|ZAR|NGN|KES|THB|IDR|MYR|PHP"
    r"|ARS|CLP|COP|EGP|PKR|BDT|LKR|VND|TWD|UAH|RUB|BGN|ISK|QAR|KWD|GHS)"
)
DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?")
NOTE_MARK = r" ?(?:[*†‡]{1,3}|[⁰¹²³⁴-⁹]{1,2}|\^[a-z]|\([a-z1-9]\)|\[[a-z\d]{1,2}\]|\[[Nn]ote \d\d?\])"

_POWERS = {
    name: power
    for power, names in {
        3: "k thousand tsd tsd. 千",
        4: "万",
        6: "m mm mn mio mio. million 百万",
        8: "億",
        9: "b bn mrd mrd. billion",
    }.items()
    for name in names.split()
}
_SCALE = "|".join(map(re.escape, _POWERS))
_SIMPLE = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.(?:[0-9]{1,2}|[0-9]{4,17}))?")  # reads one way only
_NUMBER = re.compile(
    rf"(?P<before>\(?[-+−–]? ?(?P<leading>{CURRENCY})? ?[-+−–(]?)(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)"
    rf"(?:(?P<power>[eE][-+]?\d\d?)| ?(?P<scale>(?ai:{_SCALE})))?"
    rf"(?P<after>\)? ?(?:%|(?P<trailing>{CURRENCY}))?[-)]?)(?:{NOTE_MARK})?"
)
_SPELLINGS = {  # by decimal mark; groups of two are Indian
    ".": re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d+)?"),
    ",": re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)?(?:,\d+)?"),
}
_RESPELT = {".": str.maketrans("'’ ", ",,,"), ",": str.maketrans(".,'’ ", ",.,,,")}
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
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("￥"): ord("¥")}
_EXACT_DIGITS = 15  # a longer whole number is an identifier, and a float would change it


def is_figure(cell: Cell) -> bool:
    return isinstance(cell.value, float) or _number(cell.text) is not None


def sign_of(text: str) -> str | None:
    """The currency or percent sign that a number is written with. None if it is no number."""
    match = _number(text)
    return match and (match["leading"] or match["trailing"] or "%" * ("%" in match["after"]))


def number_in(text: str) -> float | None:
    """The number that a text is, with a decimal point preferred to a decimal comma."""
    return next((_parts(cell)[1] for cell in _numbers(text).values()), None)


def respelt(text: str, value: float) -> Cell | None:
    """A number as a spreadsheet shows it in its own locale, if that is within 1% of what it stores."""
    fitting = (cell for cell in _numbers(text).values() if abs(float(cell.value or 0) - value) <= abs(value) / 100)
    return next((Cell(cell.text, value) for cell in fitting), None)


def interpret(lines: list[Line], *, european: bool) -> tuple[list[str], list[str]]:
    """Gives written numbers and dates their values, in place. Returns the doubts, and the assumptions made.

    A cell that can be read two ways follows the cells in its column that cannot, or else those in the table.
    """
    patterns, unsure = set(), []
    for line in lines:
        read = [_read(t) if f is None else (t, f, "") for t, f in zip(line.texts, line.figures, strict=True)]
        shown, values, spellings = zip(*read, strict=True)
        line.rewrite(shown, values)
        patterns.add((line.columns, spellings))
        unsure += [line] * ("unsure" in spellings)
    seen: dict[int, set[str]] = defaultdict(set)
    for column, way in (each for pattern in patterns for each in zip(*pattern, strict=True)):
        seen[column].add(way)
    anywhere = set().union(*seen.values())
    doubts: dict[bool, str] = {}
    assumptions: list[str] = []
    for line in unsure:
        texts, figures = line.texts, list(line.figures)
        for at, text in enumerate(texts):
            if figures[at] is not None or len(readings := _readings(text)) < 2:
                continue
            is_number = "." in readings
            ways = seen[line.columns[at]] & readings.keys() or anywhere & readings.keys()
            if not ways and is_number and "," in text and not european:
                ways = {"."}
                assumptions = assumptions or [f"the comma in {text} is taken to separate thousands"]
            if len(ways) == 1:
                texts[at], figures[at] = _parts(readings[ways.pop()])
            elif is_number not in doubts:
                one, other = (
                    each.value if isinstance(each.value, str) else f"{each.value:g}" for each in readings.values()
                )
                fix = "drop thousands separators or attach .xlsx" if is_number else "write dates as YYYY-MM-DD"
                doubts[is_number] = f"{text} in row {line.number} could be {one} or {other}, so is kept as text; {fix}"
        line.rewrite(texts, figures)
    return list(doubts.values()), assumptions


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[str, float | None, str]:
    """A cell's text and figure, if it has one meaning, and the convention that it is written in."""
    if _SIMPLE.fullmatch(text):
        return text, float(text), "." * ("." in text)
    if len(readings := _readings(text)) != 1:
        return text, None, "unsure" * bool(readings)
    ((way, cell),) = readings.items()
    return *_parts(cell), way


def _parts(cell: Cell) -> tuple[str, float | None]:
    return cell.text, cell.value if isinstance(cell.value, float) else None


def _readings(text: str) -> dict[str, Cell]:
    """The cell under each convention that fits, or under "any" if they agree."""
    readings = _numbers(text) or ({} if text.isalnum() else _dates(text))
    if len(readings) > 1 and len({reading.value for reading in readings.values()}) == 1:
        return {"any": next(iter(readings.values()))}
    return readings


def _number(text: str) -> re.Match[str] | None:
    """Full-width digits and signs, as East Asian keyboards type them, count as the usual ones."""
    match = _NUMBER.fullmatch(text if text.isascii() else text.translate(_FULL_WIDTH)) if len(text) < 60 else None
    if match and match["scale"] in ("m", "mm", "b", "B") and not (match["leading"] or match["trailing"]):
        return None  # 5 m is a length, and 12B a seat
    return match


def _numbers(text: str) -> dict[str, Cell]:
    """The number under each decimal mark that fits. Decimal commas are respelt, so that no reader mistakes them."""
    match = _number(text)
    if not match or text.count("(") != text.count(")"):
        return {}
    before, digits, after = match["before"], match["digits"], match["after"]
    if len(digits) > _EXACT_DIGITS * 2 or (digits.isdigit() and len(digits) > _EXACT_DIGITS):
        return {}
    sign = "-" if re.search("[-−–(]", before + after) else ""
    power = int(match["power"][1:]) if match["power"] else _POWERS.get((match["scale"] or "").lower(), 0)
    readings = {}
    for mark, spelling in _SPELLINGS.items():
        if spelling.fullmatch(digits):
            shown = digits.translate(_RESPELT[mark])
            value = float(f"{sign}{shown.replace(',', '')}e{power - 2 * ('%' in after)}")
            readings[mark] = Cell(before + shown + match.string[match.end("digits") :], value)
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
