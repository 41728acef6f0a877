"""A spreadsheet's number as its format shows it: 0.035 under `0.0%` is 3.5%."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|[#0?.][#0?,.]*|.', re.IGNORECASE)
_MASK = re.compile(r"0+(?:[- /]0+)+")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    before: str
    digits: str
    after: str
    percent: bool


def shown(number: float, code: str) -> str:
    """Where the format rounds or scales the figure by over 1%, the stored figure follows in brackets."""
    value = Decimal(f"{number:.15g}")
    if _MASK.fullmatch(mask := re.sub(r'[\\"]', "", code)) and value == abs(int(value)):
        places = mask.count("0")
        padded = str(int(value)).zfill(places)
        return mask.replace("0", "{}").format(padded[: 1 - places], *padded[1 - places :])
    sections = _sections(code)
    if not sections or not sections[0].digits:
        return _plain(value)
    own_sign = value < 0 and len(sections) > 1 and bool(re.search("[-−(]", sections[1].before + sections[1].after))
    before, digits, after, percent = sections[1] if own_sign and sections[1].digits else sections[0]
    sign = "-" if value < 0 and not re.search("[-−(]", before + after) else ""
    value = (value * 100 if percent else value).normalize()
    if digits.lower() == "general":
        return f"{sign}{before}{_plain(abs(value))}{after}".strip()
    pattern = digits.rstrip(",")
    whole, _, decimals = pattern.partition(".")
    scaled = abs(value).scaleb(-3 * (len(digits) - len(pattern)))
    rounded = scaled.quantize(Decimal(1).scaleb(-len(decimals)), context=_EXACT)
    integer, _, fraction = format(rounded, ",f" if "," in whole else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    figure = integer.zfill(whole.count("0")) + (f".{fraction}" if fraction else "")
    text = f"{sign}{before}{figure}{after}".strip()
    if abs(rounded - abs(value)) * 100 > abs(value) > Decimal("1e-9"):
        stored = value if abs(value) >= 1000 else Decimal(f"{value:.4g}")
        text += f" (stored as {stored:,f}{'%' * percent})"
    return text


def _plain(value: Decimal) -> str:
    return format(value, "f") if abs(value.adjusted()) < 20 else str(value)


@lru_cache(maxsize=256)
def _sections(code: str) -> list[_Section]:
    """Empty for fractions, exponents, conditions and masks such as phone numbers, which show as plain numbers."""
    sections = [_Section("", "", "", False)]
    for token in _TOKEN.findall(code):
        before, digits, after, percent = sections[-1]
        if token == ";":
            sections.append(_Section("", "", "", False))
        elif token[0] in "#0?." or token.lower() == "general":
            if digits:
                return []
            sections[-1] = _Section(before, token, after, percent)
        elif re.match(r"\[[<>=]", token):
            return []
        else:
            text = _literal(token)
            before, after = (before, after + text) if digits else (before + text, after)
            sections[-1] = _Section(before, digits, after, percent or token == "%")
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency and its locale
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*@":  # colour and padding
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')
