"""Numbers written out in words, such as "half a million", "zwölf" and "三百万"."""

import re
from collections.abc import Iterator, Mapping

HALF, POINT, JOINS = 0.5, -1.0, 0.0


def _words(units: str, tens: str, hundreds: str, others: dict[str, float]) -> dict[str, float]:
    """Counts from 1, tens from 20 and hundreds from 200. A slash parts spellings, and `_` stands for a space."""
    runs = ((units, 1, 1), (tens, 20, 10), (hundreds, 200, 100))
    values = {
        words: float(first + step * place) for run, first, step in runs for place, words in enumerate(run.split())
    }
    return {word.replace("_", " "): value for words, value in (values | others).items() for word in words.split("/")}


WORDS = (
    _words(
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
        "eighteen nineteen",
        "twenty thirty forty fifty sixty seventy eighty ninety",
        "",
        {"hundred": 100, "thousand/a_thousand": 1e3, "million/a_million": 1e6, "billion/a_billion": 1e9}
        | {"half/a_half": HALF, "quarter_of_a": 0.25, "and": JOINS, "point": POINT},
    ),
    _words(
        "ein/eins/eine/einer/einen/einem zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn "
        "fünfzehn sechzehn siebzehn achtzehn neunzehn",
        "zwanzig dreißig/dreissig vierzig fünfzig sechzig siebzig achtzig neunzig",
        "",
        {"hundert": 100, "tausend": 1e3, "million/millionen": 1e6, "milliarde/milliarden": 1e9, "und": JOINS}
        | {"einhalb/eine_halbe/einer_halben/ein_halbes": HALF, "anderthalb": 1.5, "komma": POINT},
    ),
    _words(
        "un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize",
        "vingt trente quarante cinquante soixante septante quatre_vingt/quatre_vingts/huitante nonante",
        "",
        {"cent/cents": 100, "mille": 1e3, "million/millions": 1e6, "milliard/milliards": 1e9, "et": JOINS}
        | {"demi/un_demi": HALF, "virgule": POINT},
    ),
    _words(
        "un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciséis "
        "diecisiete dieciocho diecinueve veinte veintiún/veintiuno veintidós veintitrés veinticuatro veinticinco "
        "veintiséis veintisiete veintiocho veintinueve",
        "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
        "doscientos/doscientas trescientos/trescientas cuatrocientos/cuatrocientas quinientos/quinientas "
        "seiscientos/seiscientas setecientos/setecientas ochocientos/ochocientas novecientos/novecientas",
        {"cien/ciento": 100, "mil": 1e3, "millón/millones": 1e6, "y": JOINS, "medio": HALF, "coma": POINT},
    ),
    _words(
        "um/uma dois/duas três quatro cinco seis sete oito nove dez onze doze treze catorze/quatorze quinze "
        "dezesseis/dezasseis dezessete/dezassete dezoito dezenove/dezanove",
        "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa",
        "duzentos/duzentas trezentos/trezentas quatrocentos/quatrocentas quinhentos/quinhentas seiscentos/seiscentas "
        "setecentos/setecentas oitocentos/oitocentas novecentos/novecentas",
        {"cem/cento": 100, "mil": 1e3, "milhão/milhões": 1e6, "bilhão/bilhões": 1e9, "e": JOINS, "meio": HALF}
        | {"vírgula": POINT},
    ),
)
KANJI = {
    **{sign: float(value) for value, sign in enumerate("一二三四五六七八九", 1)},
    **{"十": 10.0, "百": 100.0, "千": 1e3, "万": 1e4, "億": 1e8, "兆": 1e12},
}
KANJI_RUN = re.compile(rf"(?<![\d数何{''.join(KANJI)}])[{''.join(KANJI)}]{{1,16}}")


def _patterns(words: Mapping[str, float]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A pattern for one of a language's words, and one for a run of them. Only German runs them together."""

    def any_of(chosen: list[str]) -> str:
        return "(?:" + "|".join(word.replace(" ", "[ -]") for word in sorted(chosen, key=len, reverse=True)) + ")"

    word, number = any_of(list(words)), any_of([word for word, value in words.items() if value > 0])
    gap = "[ -]?" if "und" in words else "[ -]"
    run = rf"(?<![\w-]){number}(?:(?:{gap}{word}){{0,12}}{gap}{number})?(?!\w)"
    return re.compile(word, re.IGNORECASE), re.compile(run, re.IGNORECASE)


PATTERNS = [(words, *_patterns(words)) for words in WORDS]


def numbers(text: str) -> Iterator[tuple[int, int, float, int]]:
    """Each run of number words, in any of the languages: its start, end and value, and how many words it has."""
    for words, word, run in PATTERNS:
        for match in run.finditer(text):
            values = [words.get(each.lower().replace("-", " "), 0) for each in word.findall(match[0])]
            yield *match.span(), _value(values, large=1e3), max(len(values), len(match[0].split()))
    for match in KANJI_RUN.finditer(text):
        yield *match.span(), _value([KANJI[sign] for sign in match[0]], large=1e4, tens=True), len(match[0])


def _value(values: list[float], large: float, *, tens: bool = False) -> float:
    """A `large` word multiplies all that is smaller before it. A hundred multiplies only the count before it."""
    parts: list[float] = []
    place = 1.0
    for value in values:
        if value >= large or value in ((10, 100, 1e3) if tens else (100,)):
            count = 0.0
            while parts and parts[-1] < (value if value >= large else 10 if tens else 100):
                count += parts.pop()
            parts.append((count or 1) * value)
            place = 1
        elif value == POINT:
            place = 0.1
        elif value:
            if parts and place == 1 and _is_another(parts[-1], value):
                parts.pop()
            parts.append(value * place)
            place = place / 10 if place < 1 else 1
    return sum(parts)


def _is_another(last: float, value: float) -> bool:
    """Whether a word begins a second number, as in "between two and three million", and unlike "soixante-dix"."""
    return value >= 1 and last < 100 and (last < 10) == (value < 10) and not (last in (60, 80) and value < 20)
