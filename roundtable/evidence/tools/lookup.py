"""Search and read, over the debate's sources and the documents folder."""

from roundtable.debate.transcript import Passage
from roundtable.evidence.library import Library
from roundtable.evidence.tools.result import ToolError, ToolResult, excerpt, present
from roundtable.stems import keywords

EXCERPT = 1_000
MAX_NAMES = 30


def search(library: Library, query: str) -> ToolResult:
    found = Library(library.unseen).search(query)
    if not found:
        return ToolResult(f"Nothing new found. Try other words, in the language of the source. {_contents(library)}")
    shown = [_best_part(passage, set(keywords(query))) for passage in found]
    return present(shown, "" if shown == found else "Cut at …; read an address for the rest.")


def read(library: Library, address: str) -> ToolResult:
    """One passage or cell or, given a source's name, that source from its beginning."""
    if passage := library.find(address):
        return present([passage])
    if (source := library.named(address)) and source.passages:
        return present(source.passages)
    raise ToolError(f"No such address. Use one that search gave, or a name. {_contents(library)}")


def _best_part(passage: Passage, wanted: set[str]) -> Passage:
    text = passage.text
    if len(text) <= EXCERPT:
        return passage
    starts = range(0, len(text) - EXCERPT // 2, EXCERPT // 2)
    start = max(starts, key=lambda start: len(wanted.intersection(keywords(text[start : start + EXCERPT]))))
    return passage.model_copy(update={"text": excerpt(text, start, EXCERPT)})


def _contents(library: Library) -> str:
    names = [source.name for source in library.readable if source.passages]
    more = f" and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else ""
    return f"Sources: {', '.join(names[:MAX_NAMES]) or 'none'}{more}."
