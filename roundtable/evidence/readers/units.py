"""The unit that a table's title gives to all its figures."""

import re
from collections.abc import Iterable
from functools import lru_cache

from roundtable.evidence.readers.values import CURRENCY, sign_of

_SCALE = (
    r"(?i:thousands?|millions?|billions?|tausend|millionen|milliarden|tsd\.?|mio\.?|mrd\.?|milliers|milliards"
    r"|miles(?= de)|millones|milhares|milhões|lakhs?|crores?|['’]?000['’]?s?)"
)
_AMOUNT = re.compile(
    rf"(?<![\w,.$€£])(?<!\d )(?:{CURRENCY},? ?(?:in )?(?:{_SCALE}|[kKmM]|MM|bn)"
    rf"|(?:{_SCALE}(?: of| de| d['’])?|[kKMT]) ?{CURRENCY}"
    rf"|{_SCALE}(?:(?: of | de | d['’])\w+)?|{CURRENCY})(?!\w| \d{{1,3}}\b)"
    r"|(?<![\d百千])(?:千|百万|万|億)[円元人]"
)
_PERCENT = r"(?:%|per ?cent(?:ages?)?|prozent|pourcentage|porcentaje|percentagem|porcentagem)"
_SHARE = re.compile(  # "Percent of revenue" and "(%)" are units, but "up 3% of sales" is not
    rf"(?:^|(?<=[(\[（：])|(?<=[,:;–—-] )|(?<=\b[ie][nm] )|(?<=\bas )|(?<=\bas a ))"
    rf"{_PERCENT}(?: (?:of|des|der|vom|von|du|de|del|do|da) [^\d(),;:]{{1,40}}| change| share|(?=[)\]）,;]|$))",
    re.IGNORECASE,
)
_SAME = {"EUR": "€", "GBP": "£", "Ł": "£", "INR": "₹", "Rs": "₹", "円": "¥", "USD": "US$", "AUD": "A$", "AU$": "A$"}
_SAME |= {"CAD": "CA$", "C$": "CA$", "BRL": "R$", "RMB": "CNY", "PLN": "zł", "CZK": "Kč", "HUF": "Ft"}
_DIGITS = str.maketrans("023456789", "111111111")
COLUMN_UNIT = re.compile(rf"[(\[].*[)\]]|(?:in )?(?:{_AMOUNT.pattern}|%|FTE|hours|days|months|years|units|kg|km)")


def unit_of(figure: str) -> str:
    """The currency, "%" or other unit that a figure is shown with, under one name however it is spelt."""
    return _unit_of(figure.translate(_DIGITS)) if figure.strip("-.,0123456789") else ""


@lru_cache(maxsize=4096)
def _unit_of(figure: str) -> str:
    figure = figure.partition(" (stored as")[0]
    if (sign := sign_of(figure)) is None:  # a workbook's format may add anything
        sign = re.sub(r"[-−+\d\s.,()]", "", figure)
    return _SAME.get(sign.rstrip("."), sign.rstrip("."))


def currency_in(header: str) -> str:
    """With its scale, if it has one: "€" for "Cost (EUR)", but "€m" for "Cost (€m)"."""
    unit = max((match[0] for match in _AMOUNT.finditer(header)), key=len, default="")
    return _SAME.get(unit, unit)


def unit_in(notes: Iterable[str]) -> str:
    """Such as "EUR thousands" or "Percent of revenue". The longest mention is the most exact."""
    found = (match[0].strip() for note in notes for pattern in (_AMOUNT, _SHARE) for match in pattern.finditer(note))
    return max(found, key=len, default="")
