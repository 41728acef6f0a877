"""Rich text. striprtf finds the words, once those that are struck out, hidden or raised have been dealt with."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from striprtf.striprtf import rtf_to_text

from roundtable.evidence.readers.draft import Draft, Slot
from roundtable.evidence.readers.encoding import paired
from roundtable.evidence.readers.limits import check_elements

_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_LOOKS = {"strike": "struck", "striked": "struck", "v": "unseen", "deleted": "unseen", "super": "up", "up": "up"}
_CELL, _ROW, _OPEN, _CLOSE = "\ue000", "\ue001", "\ue002", "\ue003"
_EDGE = re.compile(r"(\^?) (-?\d+)")  # of a cell, after a mark if it continues the one above
_ASIDES = re.compile("(header|footer)[lrf]?|footnote|annotation")
_KINDS = {"header": "page header", "footer": "page footer", "footnote": "footnote", "annotation": "comment"}
_AS_TEXT = {"cell": _CELL, "nestcell": " ", "tab": " "}
_CHARACTERS = ("u", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote")


def read_rtf(draft: Draft, data: bytes) -> None:
    check_elements(data.count(b"\\"))
    marked = "".join(_marked(re.sub(r"\\\*\s*(?=\\(?:footnote|annotation))", "", _spelt_out(data)), draft))
    draft.skipped = data.count(b"\\pict") - data.count(b"\\nonshppict")  # the latter holds a second copy
    if b"\\shptxt" in data:
        draft.problems.append("text boxes in an .rtf are skipped; save it as .docx")
    text = paired(rtf_to_text(marked, errors="replace"))  # type: ignore[no-untyped-call]
    aside = re.compile(f"{_OPEN}(header|footer|footnote|annotation):([^{_OPEN}{_CLOSE}]*){_CLOSE}")
    for kind, said in aside.findall(text):
        draft.aside(_KINDS[kind], re.sub(f"{_CELL}|{_ROW}.*", " ", said))
    for in_table, lines in groupby(aside.sub("", text).split("\n"), lambda line: _CELL in line or _ROW in line):
        if in_table:
            draft.table(_slots(lines))
        else:
            for line in lines:
                draft.paragraph(line)


def _slots(lines: Iterable[str]) -> Iterator[list[Slot]]:
    """A merged cell spans the columns of the fullest row, as far as its own right edge."""
    rows = [(text.split(_CELL), _EDGE.findall(edges)) for text, _, edges in (line.partition(_ROW) for line in lines)]
    fullest = max(([int(edge) for _, edge in edges] for _, edges in rows), key=len)
    middles = [(left + right) / 2 for left, right in pairwise(fullest)]
    for texts, edges in rows:
        slots, start = list(map(Slot, texts)), 0
        for at, (continues, edge) in enumerate(edges[: len(texts)]):
            end = bisect(middles, int(edge)) + 1 if len(edges) < len(fullest) else at + 1
            slots[at], start = Slot(None if continues else texts[at], end - start), end
        yield slots


def _spelt_out(data: bytes) -> str:
    """RTF should be ASCII. Other bytes are UTF-8 if they make sense as that, or else in the file's own code page."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        return re.sub(rb"[\x80-\xff]", lambda byte: b"\\'%02x" % byte[0][0], data).decode()


def _marked(rtf: str, draft: Draft) -> Iterator[str]:
    """The same RTF as a reader sees it, with each table row on one line: its cells, and then their edges."""
    looks: list[frozenset[str]] = [frozenset()]  # one for each open group
    asides, edges, in_table = list[int](), "", False  # how deep each open aside's group is
    for match in _TOKEN.finditer(rtf):
        token, word, look = match[0], match[1], looks[-1]
        in_table = word == "intbl" or (in_table and word not in ("pard", "row"))
        if token == "{":
            looks.append(look)
        elif token == "}":
            if asides[-1:] == [len(looks)]:
                token, asides = _CLOSE + token, asides[:-1]
            looks[1:] = looks[1:-1]
        elif word and (aside := _ASIDES.fullmatch(word)):  # which striprtf would drop
            token = f"{_OPEN}{aside[1] or word}:"
            looks[-1], asides = frozenset(), [*asides, len(looks)]
        elif word in ("trowd", "clvmrg", "cellx"):
            edges = "" if word == "trowd" else edges + ("^" if word == "clvmrg" else f" {match[2]}")
        elif word == "row":
            token = rf"{{}}{_ROW}{edges}\par "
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
