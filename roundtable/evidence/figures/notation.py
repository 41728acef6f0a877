"""How people write money, multiples and percentages, and the numbers that are not quantities."""

import re
from collections.abc import Iterable

from roundtable.evidence.figures.languages import LANGUAGES

_CURRENCY_NAMES = {
    "$": "$ us$ usd a$ aud c$ ca$ cad dollar dollars dólar dólares ドル 美元",
    "€": "€ eur euro euros ユーロ 欧元",
    "£": "£ gbp pound pounds pfund libras ポンド",
    "¥": "¥ jpy cny rmb yen yenes ienes yuan 円 元",
    "₹": "₹ inr rupees",
    "₩": "₩ krw",
    "R$": "r$ brl reais",
    "CHF": "chf franken francs",
    "kr": "kr sek nok dkk kronor kroner",
    "zł": "zł pln",
    "Kč": "kč czk",
    "cent": "¢ cents pence centimes céntimos centavos",
}
_SCALE_NAMES = {
    1e3: "k thousand thousands tsd tausend mille milliers mil miles milhares mila",
    1e5: "lakh",
    1e6: "m mm mn mio mln million millions millionen millón millones milione milioni miljoen milhão milhões",
    1e7: "crore",
    1e9: "b bn mrd md mld billion billions milliarde milliarden milliard milliards miliardi miljard bilhão bilhões",
    1e12: "tn trillion",
}
CURRENCIES = {name: currency for currency, names in _CURRENCY_NAMES.items() for name in names.split()}
SCALES = {name: scale for scale, names in _SCALE_NAMES.items() for name in names.split()}
_ONLY_IN_TITLES = {"miles", "milliers", "milhares"}
MYRIADS = {"百": 1e2, "千": 1e3, "万": 1e4, "億": 1e8, "亿": 1e8, "兆": 1e12}

# One character for one, so that positions in the plain text are positions in the original.
PLAIN = str.maketrans("０１２３４５６７８９％＄￥￡．，－（）：\u00a0\u202f\u2009", "0123456789%$¥£.,-():   ")

LETTER = "A-Za-zÀ-ÖØ-öø-ɏ_"


def _any(names: Iterable[str]) -> str:
    """A pattern for any of the names. One in Latin letters must end its word."""
    longest_first = sorted(names, key=len, reverse=True)
    words = "|".join(re.escape(name) for name in longest_first if re.match(f"[{LETTER}]", name[-1]))
    signs = "|".join(re.escape(name) for name in longest_first if not re.match(f"[{LETTER}]", name[-1]))
    return f"(?:{signs or '(?!)'}|(?:{words})(?![A-Za-zÀ-ÖØ-öø-ɏ]))"


_CURRENCY = _any(CURRENCIES)
CODES = "usd|aud|cad|eur|gbp|jpy|cny|rmb|inr|krw|brl|chf|sek|nok|dkk|pln|czk"
_LEADING = rf"[€£¥₹₩]|(?:(?<![a-z])(?:us|ca?|a|r))?\$|(?<![a-z])(?:{CODES})"
_MONTH = (
    "jan(?:uary?|vier)?|feb(?:ruary?)?|février|mar(?:ch|s)?|märz|apr(?:il)?|avril|ma[yi]|jun[ei]?|juin|jul[yi]?|"
    "juillet|aug(?:ust)?|août|sept?(?:ember|embre)?|"
    "o[ck]t(?:ober|obre)?|nov(?:ember|embre)?|de[cz](?:ember)?|décembre"
)
_LABEL = (
    "pp?|pages?|seite|rows?|lines?|slide|reply|para|paragraph|part|section|chapter|article|art|clause|option|step|phase|"
    "round|version|release|ticket|issue|no|nr|id|iso|iec|rfc|soc|http|error|port|form|room|fortune|s&p|ftse|fy|"
    "calc|table|ziffer|artikel|absatz|klausel|paragraf|raum|rechnung|artículo|cláusula|artigo|página|sala|salle|"
    "invoice|suite|unit|flight|route|model"
)
_DIGITS = (
    r"(?:[1-9]\d{0,2}(?:,\d\d){1,3},\d{3}(?!\d)(?:\.\d+)?"
    r"|[1-9]\d{0,2}(?:(?:,\d{3}){1,6}|(?:\.\d{3}){1,6}|(?: \d{3}){1,6}|(?:['’]\d{3}){1,6})(?!\d)(?:[.,]\d+)?"
    r"|\d+(?:[.,]\d+)?)"
)

# Every alternative begins with a digit, which keeps the scan of a long text fast.
NUMBER = re.compile(
    r"(?=\d)(?:(?P<other>\d{4}-\d\d-\d\d(?:T[\d:.]+)?|\d{1,2}/\d{1,2}/\d{2,4}|\d{4}/\d{1,2}(?:/\d{1,2})?(?!\d)"
    r"|\d{1,2}:\d\d(?::\d\d)?(?!\d)|\d{3}-\d{3}-\d{4}|(?:\d{4}年)?\d{1,2}月(?:\d{1,2}日)?"
    r"|(?![1-9]\d{0,2}(?:\.\d{3}){2,6}(?!\.?\d))\d{1,4}(?:\.\d{1,4}){2,8}"
    rf"|\d{{1,2}}\.? (?=[A-Zjfmaosnd])(?i:{_MONTH})\b(?<!may))"
    rf"|(?P<myriads>(?:{_DIGITS}[百千万億亿兆]{{1,2}}){{1,4}}(?:{_DIGITS})?)|(?P<digits>{_DIGITS}))"
)
MYRIAD_PART = re.compile(rf"({_DIGITS})([百千万億亿兆]*)")
BEFORE = re.compile(
    rf"(?:(?P<currency>{_LEADING}) ?[-−]?(?P<point>\.)?"
    rf"|(?P<label>(?<![{LETTER}])(?:(?:{_LABEL})(?: |(?<=[pto])\. ?|(?<=nr)\. ?)"
    rf"|(?-i:(?!may)(?i:{_MONTH})) )|[#§¶第] ?)"
    rf"|(?P<name>[{LETTER}!]|(?-i:[A-Z]{{2}})-)|(?P<header>%\)?: -?))\Z",
    re.IGNORECASE,
)
_PERCENT = (
    r" ?(?:%|割(?!り)|パーセント|(?:per ?cent(?:age points?)?|pct|pp|prozent(?:punkten?)?|procent|pour ?cent|por ciento"
    r"|p[eo]r cento|puntos porcentuales|pontos percentuais|points de pourcentage)\b)"
)
WORDED_UNIT = re.compile(
    rf"(?:(?P<percent>{_PERCENT})|(?: de | d['’]| ?)(?P<currency>{_CURRENCY})|[人名件社台個])?", re.IGNORECASE
)
AFTER = re.compile(
    rf"(?P<percent>{_PERCENT})"
    rf"|(?:(?: (?![mb](?![a-z])(?! ?{_CURRENCY}))|-(?=[mb]illion))?"
    rf"(?P<scale>{_any(set(SCALES) - _ONLY_IN_TITLES)}|[tkm](?=eur\b|€))(?![²³])"
    rf"(?:\.(?= ?{_CURRENCY})| d[e'’](?= ?{_CURRENCY}))?)?"
    rf"(?: ?(?P<currency>{_CURRENCY})(?!\d| thousands| millions)"
    rf"|(?P<unit>(?:ms|s|h|x|m[²³]|kg|km|[kmgt]b|[kmg]wh?)(?![{LETTER}])|[人名件社台個]))?",
    re.IGNORECASE,
)
GLUED = re.compile("[A-Za-z]|年|ページ|頁")
LINK = re.compile(r"https?://[^\s<>\"”」)\]|]+|<[@#!][^<>\s]{1,80}>")
LIST_NUMBER = re.compile(r"(?m)^[ >*-]{0,8}\d{1,3}[.)](?= )")
RANGE = re.compile(r" ?[-–—~〜～] ?| (?:to|bis|à|a|tot) |から")
BETWEEN = re.compile(r"(?:between|zwischen|entre) \Z", re.IGNORECASE)
AMOUNT_HEADER = re.compile(
    r"(?:cost|price|amount|total|budget|spend|spare|fee|salary|revenue|count|seats|kosten|preis|betrag|額|費)"
    r"[^:|\d]{0,12}(?::| is| of) \Z",
    re.IGNORECASE,
)

PENCE = re.compile(r"(?<![\w.,])\d\d?(?:\.\d)?p\b")
ANY_CURRENCY = re.compile(rf"[€£¥₹₩円]|\$(?<!r\$)|r\$|(?<![a-z])(?:{CODES})(?![a-z])", re.IGNORECASE)
UNIT = re.compile(
    rf"(?:(?:{_LEADING}),? ?(?:in )?|\b(?:in|en|em) |\(|unit: |\| )(?P<word>thousands?|millions?|billions?|tausend|tsd"
    r"|mio|millionen|mrd|milliers|milliards|miles(?= de|\))|millones|milhares|milhões|mil(?=\)))\b"
    rf"|(?:{_LEADING}) ?(?:(?P<zeros>['’]?000(?:['’]?s)?)|(?P<after>k|m|mn|bn|mil))(?![\w'’-])"
    r"|(?<![\w.,'’])(?<!\d )(?:(?P<bare>['’]000s?|000['’]?s|(?<=\()000(?=\))|x ?1[,.]?000)(?!\w)"
    r"|(?P<before>[ktm])(?:eur\b|usd\b|[€$£])"
    r"|(?P<plural>thousands|millions|milliers|miles|millones|milhares|milhões) (?:of |de |d['’])"
    rf"(?={_CURRENCY}))"
    r"|(?<![\d百千一二三四五六七八九十数])(?P<myriad>千|百万|万|億)[円人件個台]",
    re.IGNORECASE,
)
_IN_PERCENT = r"per ?cent(?:age)?|prozent|pourcentage|porcentaje|p[eo]rcentagem|percentual|パーセント"
PERCENT_UNIT = re.compile(rf"%|{_IN_PERCENT}|(?<![a-z])pct(?![a-z])|率", re.IGNORECASE)  # in a column's header
PERCENT_TITLE = re.compile(
    rf"(?:^|[(:|]|\b(?:in|en|em|as an?) ) ?(?<!\d )(?:%|{_IN_PERCENT})", re.IGNORECASE | re.MULTILINE
)

_MARKS = "|".join(re.escape(language.estimate.strip(" ()（）")) for language in LANGUAGES.values())
HEDGE_AFTER = re.compile(
    r"[^\d.;!?()\n。\"'“”’«»」』]{0,24}"
    rf"\((?:(?:my|an|our|rough) )?(?:{_MARKS}|est|estimated?|estimé|概算)\)|,? est\.",
    re.IGNORECASE,
)
HEDGE_BEFORE = re.compile(r"(?:\b(?:an estimated|(?<!\()est\.|geschätzte?) |推定)[~約]?\Z", re.IGNORECASE)
