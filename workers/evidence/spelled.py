"""Amounts and percentages written out in English words, such as "half a million euros"."""

import re
from collections.abc import Iterator

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
VALUES = {
    **{word: float(value) for value, word in enumerate(SMALL.split())},
    **{word: 10.0 * value for value, word in enumerate(TENS.split(), 2)},
    "half": 0.5,
}
SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
WORD = "|".join([*VALUES, *SCALES, "hundred"])
AMOUNT = re.compile(
    rf"(?<![\w-])(?<!\d )((?:{WORD})(?:[ -](?:and |a ){{0,2}}(?:{WORD})){{0,8}}) (per ?cent|dollars?|euros?|pounds?)\b",
    re.IGNORECASE,
)


def amounts(text: str) -> Iterator[tuple[re.Match[str], float]]:
    """Each amount's match, whose second group is its unit, and its value."""
    for match in AMOUNT.finditer(text):
        total = group = 0.0
        for word in re.split("[ -]", match[1].lower()):
            if word in SCALES:
                total, group = total + (group or 1) * SCALES[word], 0
            else:
                group = (group or 1) * 100 if word == "hundred" else group + VALUES.get(word, 0)
        yield match, total + group
