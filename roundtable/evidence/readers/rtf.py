"""Rich text. striprtf finds the words, once those that are struck out, hidden or raised have been dealt with."""

import re
from collections.abc import Iterator
from itertools import groupby

from striprtf.striprtf import rtf_to_text

from roundtable.evidence.readers.draft import Draft, Slot
from roundtable.evidence.readers.encoding import paired
from roundtable.evidence.readers.limits import check_elements

_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_LOOKS = {"strike": "struck", "striked": "struck", "v": "unseen", "deleted": "unseen", "super": "up", "up": "up"}
_CELL, _OPEN, _CLOSE = "\ue000", "\ue001", "\ue002"
_ASIDES = re.compile("(header|footer)[lrf]?|footnote|annotation")
_KINDS = {"header": "page header", "footer": "page footer", "footnote": "footnote", "annotation": "comment"}
_AS_TEXT = {"cell": _CELL, "nestcell": " ", "row": r"\par ", "tab": " "}
_CHARACTERS = ("u", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote")


def read_rtf(draft: Draft, data: bytes) -> None:
    check_elements(data.count(b"\\"))
    marked = "".join(_marked(re.sub(r"\\\*\s*(?=\\(?:footnote|annotation))", "", _spelt_out(data)), draft))
    draft.skipped = data.count(b"\\pict") - data.count(b"\\nonshppict")  # the latter holds a second copy
    text = paired(rtf_to_text(marked, errors="replace"))  # type: ignore[no-untyped-call]
    aside = re.compile(f"{_OPEN}(header|footer|footnote|annotation):([^{_OPEN}{_CLOSE}]*){_CLOSE}")
    for kind, said in aside.findall(text):
        draft.aside(_KINDS[kind], said.replace(_CELL, " "))
    for in_table, lines in groupby(aside.sub("", text).split("\n"), lambda line: _CELL in line):
        if in_table:
            draft.table(map(Slot, line.split(_CELL)) for line in lines)
        else:
            for line in lines:
                draft.paragraph(line)


def _spelt_out(data: bytes) -> str:
    """RTF should be ASCII. Other bytes are UTF-8 if they make sense as that, or else in the file's own code page."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        return re.sub(rb"[\x80-\xff]", lambda byte: b"\\'%02x" % byte[0][0], data).decode()


def _marked(rtf: str, draft: Draft) -> Iterator[str]:
    """The same RTF as a reader sees it, with each table row on one line and a mark after each cell."""
    looks: list[frozenset[str]] = [frozenset()]  # one for each open group
    in_table = False
    for match in _TOKEN.finditer(rtf):
        token, word, look = match[0], match[1], looks[-1]
        in_table = word == "intbl" or (in_table and word not in ("pard", "row"))
        if token == "{":
            looks.append(look)
        elif token == "}":
            token = _CLOSE * (f"aside {len(looks)}" in look) + token
            looks[1:] = looks[1:-1]
        elif word and (aside := _ASIDES.fullmatch(word)):  # which striprtf would drop
            token = f"{_OPEN}{aside[1] or word}:"
            looks[-1] = look | {f"aside {len(looks)}"}
        elif word in _LOOKS:
            looks[-1] = look - {_LOOKS[word]} if match[2] == "0" else look | {_LOOKS[word]}
        elif word in ("plain", "nosupersub", "sub"):
            looks[-1] = frozenset() if word == "plain" else look - {"up"}
        elif word in _AS_TEXT or (in_table and (word in ("par", "line") or token in ("\\\n", "\\\r"))):
            token = "{}" + _AS_TEXT.get(word, " ")
        elif word in _CHARACTERS or (not word and token not in ("\\*", "\\\n", "\\\r")):
            struck, is_raised = "struck" in look, "up" in look and token[0] != "\\"
            token = "" if "unseen" in look else draft.styled(token, struck=struck, superscript=is_raised)
        yield f"{token} " if word and token == match[0] and token[-1] != " " else token
