"""The numbers and dates that people write in cells as text."""

import re
from contextlib import suppress
from datetime import date

CURRENCY = (
    r"(?:[A-Z]{0,3}\$|[€£¥₹₩₺₪₽₴₦₱฿₫円Ł]|Rs\.?|kr\.?|zł|Kč|Ft|USD|AUD|CAD|NZD|SGD|HKD|EUR|GBP|JPY|CNY|RMB|INR|KRW|BRL|MXN"
    r"|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|ILS|AED|SAR|ZAR|NGN|KES|THB|IDR|MYR|PHP"
    r"|ARS|CLP|COP|EGP|PKR|BDT|LKR|VND|TWD|UAH|RUB|BGN|ISK|QAR|KWD|GHS)"
)
NOTE_MARK = r" ?(?:[*†‡]{1,3}|[⁰¹²³⁴-⁹]{1,2}|\^[a-z]|\([a-z1-9]\)|\[[a-z\d]{1,2}\]|\[[Nn]ote \d\d?\])"
SIMPLE = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.(?:[0-9]{1,2}|[0-9]{4,17}))?")  # reads one way only

_SCALES = {
    3: "k thousand tsd tsd. 千",
    4: "万",
    6: "m mm mn mio mio. million 百万",
    8: "億",
    9: "b bn mrd mrd. billion",
}
_POWERS = {name: power for power, names in _SCALES.items() for name in names.split()}
_SCALE = "|".join(map(re.escape, _POWERS))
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
_DATES = [  # dotted dates always start with the day
    (way, re.compile(pattern + r"(?:,? (?P<time>\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?))?"))
    for way, pattern in (
        ("day first", r"(?P<day>\d\d?)([./-])(?P<month>\d\d?)\2(?P<year>\d{4}|(?<=/)\d\d)"),
        ("month first", r"(?P<month>\d\d?)([/-])(?P<day>\d\d?)\2(?P<year>\d{4}|(?<=/)\d\d)"),
        ("", r"(?P<year>\d{4})[./-](?P<month>\d\d?)[./-](?P<day>\d\d?)"),
        ("", r"(?P<day>\d\d?)(?:st|nd|rd|th)?[ -](?P<month>[A-Za-z]{3,9})\.?[ -](?P<year>\d{4}|\d\d)"),
        ("", r"(?P<month>[A-Za-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})"),
    )
]
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("￥"): ord("¥")}
_EXACT_DIGITS = 15  # a longer whole number is an identifier, and a float would change it


def readings(text: str) -> dict[str, tuple[str, str | float]]:
    """The plain spelling and the value of a number or a date, under each convention that fits it."""
    return {**numbers(text)} or ({} if text.isalnum() else _dates(text))


def sign_of(text: str) -> str | None:
    """The currency or percent sign that a number is written with. None if it is no number."""
    match = _number(text)
    return match and (match["leading"] or match["trailing"] or "%" * ("%" in match["after"]))


def number_in(text: str) -> float | None:
    """The number that a text is, with a decimal point preferred to a decimal comma."""
    return next((value for _, value in numbers(text).values()), None)


def _number(text: str) -> re.Match[str] | None:
    """Full-width digits and signs, as East Asian keyboards type them, count as the usual ones."""
    match = _NUMBER.fullmatch(text if text.isascii() else text.translate(_FULL_WIDTH)) if len(text) < 60 else None
    if match and match["scale"] in ("m", "mm", "b", "B") and not (match["leading"] or match["trailing"]):
        return None  # 5 m is a length, and 12B a seat
    return match


def numbers(text: str) -> dict[str, tuple[str, float]]:
    """The number under each decimal mark that fits. Decimal commas are respelt, so that no reader mistakes them."""
    match = _number(text)
    if not match or text.count("(") != text.count(")"):
        return {}
    before, digits, after = match["before"], match["digits"], match["after"]
    if len(digits) > _EXACT_DIGITS * 2 or (digits.isdigit() and len(digits) > _EXACT_DIGITS):
        return {}
    sign = "-" if re.search("[-−–(]", before + after) else ""
    power = int(match["power"][1:]) if match["power"] else _POWERS.get((match["scale"] or "").lower(), 0)
    found = {}
    for mark, spelling in _SPELLINGS.items():
        if spelling.fullmatch(digits):
            shown = digits.translate(_RESPELT[mark])
            value = float(f"{sign}{shown.replace(',', '')}e{power - 2 * ('%' in after)}")
            found[mark] = before + shown + match.string[match.end("digits") :], value
    return found


def _dates(text: str) -> dict[str, tuple[str, str | float]]:
    found: dict[str, tuple[str, str | float]] = {}
    for way, match in ((way, match) for way, pattern in _DATES if (match := pattern.fullmatch(text))):
        year, month = int(match["year"]), match["month"].lower()
        year += 0 if len(match["year"]) == 4 else 2000 if year < 69 else 1900
        named = (number for number, name in enumerate(_MONTHS, 1) if name.startswith(month))
        with suppress(ValueError):
            day = date(year, int(month) if month.isdigit() else next(named, 0), int(match["day"]))
            found[way] = (iso := f"{day} {match['time'] or ''}".strip()), iso
    return found
