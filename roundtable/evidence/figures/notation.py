"""How people write money, multiples and percentages, and the numbers that are not quantities."""

import re
from collections.abc import Iterable


def _any(names: Iterable[str]) -> str:
    """A pattern for any of the names. One in Latin letters must be a whole word."""
    escaped = (re.escape(name) for name in sorted(names, key=len, reverse=True))
    return (
        "(?:"
        + "|".join(re.sub(r"^(?=[a-z])", "(?<![a-z])", x) + "(?![a-zà-ÿ])" * ("a" <= x[-1] <= "ž") for x in escaped)
        + ")"
    )


_CURRENCIES = (
    "$ dollar dollars dólar dólares ドル; US$ usd 美元; A$ au$ aud; CA$ c$ cad; NZ$ nzd; HK$ hkd; S$ sgd; MX$ mxn; "
    "€ eur euro euros ユーロ 欧元; £ gbp pound pounds pfund libras ポンド; ¥ jpy cny rmb yen yuan 円 元; ₹ inr rupees; "
    "₩ krw; R$ brl reais; CHF franken francs; kr sek nok dkk kronor kroner; zł pln; Kč czk; "
    "¢ ct cents pence centimes céntimos centavos"
)
_SCALES = {
    1e3: "k thousand thousands tsd tausend mille milliers mil miles milhares",
    1e5: "lakh",
    1e6: "m mm mn mio mln million millions millionen millón millones milhão milhões",
    1e7: "crore",
    1e9: "b bn mrd md billion billions milliarde milliarden milliard milliards bilhão bilhões",
    1e12: "tn trillion",
}
CURRENCIES = {name.lower(): names.split()[0] for names in _CURRENCIES.split(";") for name in names.split()}
DOLLARS = {"US$", "A$", "CA$", "NZ$", "HK$", "S$", "MX$"}  # what a plain $ may mean
SCALES = {name: scale for scale, names in _SCALES.items() for name in names.split()}
MYRIADS = {"十": 1e1, "百": 1e2, "千": 1e3, "万": 1e4, "億": 1e8, "亿": 1e8, "兆": 1e12}
# One character for one, so that positions in the plain text are positions in the original.
PLAIN = str.maketrans("０１２３４５６７８９％＄￥￡．，－−▲（）：\u00a0\u202f\u2009", "0123456789%$¥£.,---():   ")
KANJI = str.maketrans("〇一二三四五六七八九", "0123456789")
# For an estimate and for an unverified quotation.
MARKS = {
    "en": (" (est.)", " (unverified quote)"),
    "de": (" (geschätzt)", " (Zitat nicht belegt)"),
    "fr": (" (estimation)", " (citation non vérifiée)"),
    "es": (" (estimado)", " (cita sin verificar)"),
    "pt": (" (estimativa)", " (citação não verificada)"),
    "ja": ("（推定）", "（引用は未確認）"),
}

_CURRENCY = _any(CURRENCIES)
_SIGN = _any(name for name in CURRENCIES if not name.isalpha() or re.fullmatch("[a-z]{3}", name))
_PERCENT = r"%|割(?!り)|パーセント|(?:per ?cent(?:age points?)?|pct|pp|prozent\w*|pour ?cent|por ci?ento)\b"
_DIGITS = (
    r"(?:[1-9]\d?(?:,\d\d){1,3},\d{3}|[1-9]\d{0,2}(?:(?:,\d{3}){1,6}|(?:\.\d{3}){1,6}|(?:[ '’]\d{3}){1,6})|\d{1,18})"
    r"(?:[.,]\d{1,12})?(?!\d)"
)
_LABEL = (
    r"pp?\.|no\.|nr\.|pages?|seite|página|rows?|lines?|slide|reply|part|section|chapter|article|artikel|art[ií]\w+|"
    r"clause|cláusula|klausel|ziffer|option|version|ticket|invoice|rechnung|iso|rfc|form|room|suite|model|calc|table"
)
LINK = re.compile(r"https?://[^\s<>\"”」)\]|]+|<[@#!][^<>\s]{1,80}>")
# Links, list numbers, dates, times, versions, labelled numbers, years and names.
NOT_QUANTITY = re.compile(
    rf"{LINK.pattern}|^[ >*-]{{0,8}}\d{{1,3}}[.)](?= )|(?<![\d.,])(?:\d{{4}}-\d\d-\d\d|\d{{1,4}}/\d\d?/\d{{1,4}}"
    r"|\d\d?:\d\d|\d{3}-\d{3}-\d{4}|\d{4}年|\d\d?月(?:\d\d?日)?|\d{1,4}\.\d\d?(?:\.\d{1,4}){1,4}"
    r"|401k|\d{3,4}p|(?<!\d[ '’])0\d+)(?!\d)"
    rf"|(?:\b(?:{_LABEL}) ?|[#§¶第!] ?(?<!! )|(?-i:\b[A-Z]{{2,}})-)\d+(?![,.]?\d| \d{{3}}| ?(?:{_CURRENCY}|%))"
    r"|\b(?:in|year:) (?:19|20)\d\d\b"
    r"|(?<![\d.,$€£])\b[0-3]?\d\.? (?-i:Jan|Feb|M[aä]r|Apr|Ma[yi]|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz])",
    re.IGNORECASE | re.MULTILINE,
)
UNIT = (
    rf"(?: ?(?P<percent>{_PERCENT})|[人名件社台個]"
    rf"|(?: de | d['’]| ?)(?P<after>{_CURRENCY})(?!\d| thousands| millions))?"
)
NUMBER = re.compile(
    rf"(?P<minus>(?<![\w%€)\]-])[-–])?(?:(?P<before>{_SIGN}) ?(?P<inner>-)?(?P<point>\.)?|(?<![a-zà-ÿ_\d])(?<!\d[.,]))"
    rf"(?:(?P<myriads>(?:{_DIGITS}[百千万億亿兆]{{1,2}}){{1,4}}(?:{_DIGITS})?)|(?P<digits>{_DIGITS}))"
    rf"(?:(?P<pence>p\b)|(?: (?![mb]\b(?! ?{_CURRENCY}))|-(?=[mb]illion))?"
    rf"(?P<scale>{_any(set(SCALES) - {'miles'})}|[tkm](?=eur\b|€))(?![²³])(?:\.(?= ?{_CURRENCY}))?)?{UNIT}",
    re.IGNORECASE,
)
MYRIAD = re.compile(rf"({_DIGITS}|(?=[十百千]))([十百千万億亿兆]*)")
IN_KANJI = re.compile(
    r"(?<![\d,数])[一二三四五六七八九十百千]"
    r"[〇一二三四五六七八九十百千万億兆]{0,16}(?=円|割|パーセント|ドル|人)"
)
AFTER_WORDS = re.compile(UNIT, re.IGNORECASE)
WORD = re.compile(rf"{_PERCENT}|\w+(?:-\w+)*|\S", re.IGNORECASE)  # so that the "cent" of "pour cent" is not a hundred
HALF = re.compile(
    r"(?:(?P<whole>\w+) and a half|half an?|(?:eine )?halben?|(?:un )?demi|medio|meio)[ -]\Z", re.IGNORECASE
)
RANGE = re.compile(r" ?[-–—~〜～] ?| (?:to|bis|à|a) |から|(?P<between> (?:and|und|et|y) )")
BETWEEN = re.compile(r"(?:between|zwischen|entre) \Z", re.IGNORECASE)
_MARKS = "|".join(re.escape(estimate.strip(" ()（）")) for estimate, _ in MARKS.values())
HEDGE_AFTER = re.compile(
    rf"[^\d.;!?()|\n。\"'“”’«»」』]{{0,24}}\((?:{_MARKS}|est|estimated?)\)|,? est\.", re.IGNORECASE
)
HEDGE_BEFORE = re.compile(r"(?:\b(?:an estimated|(?<!\()est\.|geschätzte?) |推定)[~約]?\Z", re.IGNORECASE)

# What a title or a header says of the bare numbers under it.
ANY_CURRENCY = re.compile(rf"{_SIGN}|円", re.IGNORECASE)
IN_PERCENT = re.compile(r"(?<!\d)(?<!\d )(?:%|per ?cent|prozent|pourcent|p[eo]rcent|pct|率)", re.IGNORECASE)
IN_SCALE = re.compile(
    rf"(?:{_SIGN},? ?(?:in )?|\b(?:in|en|em) |\(|unit: )(?P<word>{_any(SCALES)})(?![²³'’-])"
    rf"|(?:{_SIGN} ?['’]?|(?<![\d.,])(?<!\d )['’(]|unit: )000(?!\d)"
    r"|(?<![\w.,])(?<!\d )(?P<letter>[ktm])(?:eur|usd|[€$£])"
    r"|(?<![\d百千一二三四五六七八九十数])(?P<myriad>千|百万|万|億)円",
    re.IGNORECASE,
)
