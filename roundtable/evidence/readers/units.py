"""The unit that a table's title gives to all its figures."""

import re
from collections.abc import Iterable

from roundtable.evidence.readers.values import CURRENCY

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
COLUMN_UNIT = re.compile(rf"[(\[].*[)\]]|(?:in )?(?:{_AMOUNT.pattern}|%|FTE|hours|days|months|years|units|kg|km)")


def unit_in(notes: Iterable[str]) -> str:
    """Such as "EUR thousands" or "Percent of revenue". The longest mention is the most exact."""
    found = (match[0].strip() for note in notes for pattern in (_AMOUNT, _SHARE) for match in pattern.finditer(note))
    return max(found, key=len, default="")
