"""An Office equation on one line, such as `(sales-costs)/12`."""

import re

from roundtable.evidence.readers.package import Element, tag


def equation(element: Element) -> str:
    def part(name: str) -> str:
        return "".join(equation(child) for child in element if tag(child) == name)

    def grouped(name: str, before: str = "") -> str:
        text = part(name)
        return text and before + (text if re.fullmatch(r"[\d.,]+|[^\W\d]+|\([^()]*\)", text) else f"({text})")

    def sign(name: str, default: str) -> str:
        settings = (each for child in element if tag(child).endswith("Pr") for each in child if tag(each) == name)
        return next((str(value) for each in settings for value in each.attrib.values()), default)

    def joined(joint: str) -> str:
        return joint.join(equation(child) for child in element if not tag(child).endswith("Pr"))

    match tag(element):
        case "t":
            return element.text or ""
        case "del":
            return ""
        case "f":
            return f"({grouped('num')}/{grouped('den')})"
        case "sSup" | "sSub" | "sSubSup" | "sPre":
            return f"{grouped('e')}{grouped('sub', '_')}{grouped('sup', '^')} "
        case "limLow" | "limUpp":
            return f"{part('e')}{grouped('lim', '_' if tag(element) == 'limLow' else '^')} "
        case "rad":
            degree = grouped("deg")
            return f"({part('e')})^(1/{degree})" if degree else f"√({part('e')})"
        case "nary":
            return f"{sign('chr', '∫')}{grouped('sub', '_')}{grouped('sup', '^')} ({part('e')})"
        case "func":
            return f"{part('fName')} {grouped('e')}"
        case "d":
            return sign("begChr", "(") + joined(sign("sepChr", "|")) + sign("endChr", ")")
        case "acc" | "bar":
            return grouped("e") + sign("chr", "\u0302" if tag(element) == "acc" else "\u0305")
        case "m" | "eqArr" | "oMathPara":
            return joined("; ")
        case "mr":
            return joined(", ")
    return joined("")
