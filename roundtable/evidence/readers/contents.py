"""What a reader finds in a file: a source, and the pages that only a model can read."""

from collections.abc import Callable, Iterable
from itertools import chain, groupby, islice
from typing import Literal

from roundtable.debate.setup import Frozen
from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import pack
from roundtable.evidence.readers.encoding import clean
from roundtable.evidence.readers.limits import EMPTY, MAX_PICTURES, PAGE_CHARS, Unreadable
from roundtable.evidence.readers.text import passages_of
from roundtable.evidence.source import Source

TOO_MANY_PICTURES = f"past the {MAX_PICTURES} scanned pages or pictures read at once; attach the rest in a reply"


class Picture(Frozen):
    file: str
    page: int
    position: int = 0  # how many of the source's passages come before it
    media_type: Literal["image/png", "image/jpeg"] = "image/png"
    data: str = ""  # in base64; a page past the limit is not drawn
    text: str = ""  # the little that could be read without a model


Transcribe = Callable[[Picture], str]


def without_model(picture: Picture) -> str:
    raise Unreadable("a scan or picture, which is read only when attached to a debate; attach it there")


class Contents(Frozen):
    source: Source
    pictures: tuple[Picture, ...] = ()
    error: str = ""  # the kind of exception that made it count as damaged, for the log

    @classmethod
    def refused(cls, name: str, problem: str, error: str = "") -> "Contents":
        return cls(source=Source(name=name, problems=(problem,)), error=error)

    def transcribed(self, transcribe: Transcribe = without_model) -> Source:
        """The source with each picture's text in its place, or else the reason among its problems."""
        if not self.pictures:
            return self.source
        rest, taken = iter(self.source.passages), 0
        parts: list[Iterable[Passage]] = []
        unread: dict[tuple[str, str], list[int]] = {}
        for picture in self.pictures:
            try:
                if not picture.data:
                    raise Unreadable(TOO_MANY_PICTURES)
                text = clean(transcribe(picture))
            except Unreadable as problem:
                unread.setdefault((picture.file, str(problem)), []).append(picture.page)
                text = picture.text
            parts.append(islice(rest, picture.position - taken))
            page = passages_of(f"{picture.file} p.{picture.page}", text, limit=PAGE_CHARS)
            parts.append([passage.model_copy(update={"by_model": text != picture.text}) for passage in page])
            taken = picture.position
        passages = pack(Passage, chain(*parts, rest))
        problems = []
        for (file, why), pages in unread.items():
            where = f"{file.removeprefix(self.source.name).lstrip('/')} {page_list(pages)}".strip()
            problems.append(f"{where}: {why}" if passages or len(unread) > 1 else why)
        if not (passages or problems or self.source.problems):
            problems.append(EMPTY)
        update = {"passages": passages, "problems": (*problems, *self.source.problems)}
        return self.source.model_copy(update=update)


def page_list(numbers: Iterable[int], prefix: str = "p.") -> str:
    """Such as `p.2-3, 7`."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    shown = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:4])
    return prefix + shown + (f" and {sum(map(len, runs[4:]))} more" if runs[4:] else "")


def under(name: str, source: Source) -> Source:
    """Every address begins with the name, so that one workbook's sheet is not mistaken for another's."""
    return source.readdressed(lambda address: address if address.startswith(name) else f"{name} {address}")
