"""What a debate uses of its channel's earlier messages. Nothing else of them is kept."""

import re
from collections.abc import Iterable

from pydantic import BaseModel

from roundtable.debate.setup import Frozen
from roundtable.debate.transcript import Passage
from roundtable.text import date_of, one_line

MAX_EXCERPTS = 100  # as many as one of Slack's menus holds
CITED = "Slack: "  # how their addresses begin


class Reach(Frozen):
    """How much of the channel a search saw. `back_to` is 0 if Slack showed none of it."""

    back_to: float = 0
    threads_unread: int = 0
    files_unread: int = 0


class Excerpt(Frozen):
    """A message or, at `place`, a part of it or of its file. Taking it out empties `text`."""

    ts: str
    place: str = ""
    user: str = ""  # unless an app wrote it
    author: str
    link: str
    text: str
    address: str = ""
    search: int = 0  # the number of the search that found it
    after: int = 0  # how many turns there had been

    @property
    def passage(self) -> Passage:
        return Passage(address=self.address, text=self.text, link=self.link)


class History(BaseModel):
    excerpts: list[Excerpt] = []
    reach: Reach | None = None  # None until it has been searched
    missed: bool = False  # the question leans on the channel, and history is off

    @property
    def used(self) -> list[Excerpt]:
        return [each for each in self.excerpts if each.text]

    @property
    def taken_out(self) -> set[str]:
        return {each.ts for each in self.excerpts if not each.text}

    def add(self, found: Iterable[Excerpt], reach: Reach, turns: int) -> bool:
        """Each is cited by its author and its day. True if any was new."""
        search = 1 + max((each.search for each in self.excerpts), default=0)
        known, addresses = {(each.ts, each.place) for each in self.excerpts}, {each.address for each in self.excerpts}
        taken_out = self.taken_out
        new = [each for each in found if (each.ts, each.place) not in known and each.ts not in taken_out]
        for each in sorted(new[: MAX_EXCERPTS - len(self.excerpts)], key=lambda each: each.ts):
            words = f"{CITED}{one_line(each.author, 40)} {date_of(float(each.ts))} {each.place}"
            address = stem = " ".join(re.sub(r"[\[\],;、]", " ", words).split())
            for number in range(2, MAX_EXCERPTS + 1):
                address = f"{stem} #{number}" if address in addresses else address
            addresses.add(address)
            self.excerpts.append(each.model_copy(update={"address": address, "search": search, "after": turns}))
        if self.reach is None or not turns:  # a later search is a shorter one
            self.reach = reach
        return any(each.search == search for each in self.excerpts)
