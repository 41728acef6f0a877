"""An Office equation on one line, such as `(sales-costs)/12`."""

import re
from collections import defaultdict

from roundtable.evidence.readers.package import Element, attributes, tag

_FORMS = {"f": "({num}/{den})", "rad": "{e}^(1/{deg})", "func": "{fName} {e}", "d": "{begChr}{all}{endChr}"}
_FORMS |= dict.fromkeys(("sSup", "sSub", "sSubSup", "sPre", "limLow", "limUpp"), "{e}{sub}{lim}{sup} ")
_FORMS |= {"nary": "{chr}{sub}{sup} {e}", "acc": "{e}{chr}", "bar": "{e}\u0305", "del": ""}
_DEFAULTS = {"rad": {"deg": "2"}, "nary": {"chr": "∫"}, "acc": {"chr": "\u0302"}}
_DEFAULTS |= {"d": {"begChr": "(", "sepChr": "|", "endChr": ")"}, "mr": {"sepChr": ", "}}
_DEFAULTS |= {kind: {"sepChr": "; "} for kind in ("m", "eqArr", "oMathPara")}
_SIGNS = {"sub": "_", "lim": "_", "sup": "^"}


def equation(element: Element) -> str:
    if (kind := tag(element)) == "t":
        return element.text or ""
    parts, texts = defaultdict(str, _DEFAULTS.get(kind, {})), []
    for child in element:
        if tag(child).endswith("Pr"):
            parts |= {tag(setting): attributes(setting).get("val", "") for setting in child}
        elif text := equation(child):
            texts.append(text)
            is_one = re.fullmatch(r"[\d.,]+|[^\W\d]+|\([^()]*\)", text)
            parts[tag(child)] = _SIGNS.get(tag(child), "") + (text if is_one else f"({text})")
    parts["all"] = parts["sepChr"].join(texts)
    return _FORMS.get(kind, "{all}").format_map(parts)
