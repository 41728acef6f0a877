"""A spreadsheet's number as its format shows it: 0.035 under `0.0%` is 3.5%."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_TOKEN = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|@|(;)|(General|[#0?.][#0?,.]*)', re.IGNORECASE
)
_MASK = re.compile(r"0+(?:[- /]0+)+")
_SIGN = re.compile("[-−(]")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(number: float, code: str) -> str:
    """Where the format rounds or scales the figure by over 1%, the stored figure follows in brackets."""
    value, (sections, percent) = Decimal(f"{number:.15g}"), _parsed(code)
    if _MASK.fullmatch(mask := re.sub(r'[\\"]', "", code)) and value == abs(int(value)):
        places = mask.count("0")
        padded = str(int(value)).zfill(places)
        return mask.replace("0", "{}").format(padded[: 1 - places], *padded[1 - places :])
    is_own = value < 0 and len(sections) > 1 and _SIGN.search("".join(sections[1]))  # negatives have a section
    before, digits, after = sections[1] if is_own else sections[0]
    before = "-" * (value < 0 and not _SIGN.search(before + after)) + before
    value = (value * 100 if percent else value).normalize()
    if digits.lower() == "general":
        return f"{before}{abs(value):{'f' if abs(value.adjusted()) < 20 else ''}}{after}"
    whole, _, decimals = (pattern := digits.rstrip(",")).partition(".")
    scaled = abs(value).scaleb(-3 * (len(digits) - len(pattern)))  # each closing comma drops three digits
    rounded = scaled.quantize(Decimal(1).scaleb(-len(decimals)), context=_EXACT)
    integer, _, fraction = format(rounded, ",f" if "," in whole else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    text = f"{before}{integer.zfill(whole.count('0'))}{fraction and '.'}{fraction}{after}"
    if abs(rounded - abs(value)) * 100 > abs(value) > Decimal("1e-9"):
        text += f" (stored as {value if abs(value) >= 1000 else Decimal(f'{value:.4g}'):,f}{'%' * percent})"
    return text


@lru_cache(maxsize=256)
def _parsed(code: str) -> tuple[list[list[str]], bool]:
    """For positives and negatives, the text before the digits, the digits and the text after; and if it is in percent.

    Fractions, exponents, conditions and masks such as phone numbers show as plain numbers.
    """

    def spelt(token: re.Match[str]) -> str:
        quoted, escaped, currency, end, digits = token.groups("")  # colour and padding leave nothing
        return f"\0{digits}\0" if digits else "\n" if end else quoted + escaped + currency

    sections = [section.split("\0") for section in _TOKEN.sub(spelt, code).split("\n")[:2]]
    if len(sections[0]) != 3 or re.search(r"\[[<>=]", code):
        return [["", "General", ""]], False
    return [each for each in sections if len(each) == 3], "%" in _TOKEN.sub("", code)
