"""Searches what one channel said lately: its messages, their threads and the files shared there.

Slack is read afresh for each call that needs it, within a limit of time and of calls, and only matches are kept.
"""

import re
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, zip_longest
from typing import TypeVar

from rapidfuzz import fuzz

from roundtable.debate.history import Excerpt, Reach
from roundtable.evidence import search
from roundtable.evidence.blocks import markup_of
from roundtable.evidence.readers import isolated
from roundtable.evidence.readers.contents import without_model
from roundtable.evidence.readers.encoding import clean
from roundtable.evidence.readers.limits import Unreadable
from roundtable.evidence.readers.text import passages_of
from roundtable.evidence.slack import MAX_MESSAGES, Channel
from roundtable.slack.attachments import Payload, dicts
from roundtable.slack.client import Slack
from roundtable.slack.incoming import from_a_person
from roundtable.slack.text import readable

MOST_MESSAGES, PAGES, PAGE = 12_000, 25, 999  # Slack may send shorter pages than are asked for
ALL_PAGES = "all pages"
THREADS, MORE_THREADS = 24, 76  # in a first search and a second. Slack promises 50 a minute, and may allow a burst
FILES = 3  # in each search
MOST_REFUSALS = 5  # after which nothing more is asked of Slack
WAIT_SECONDS = 3.0  # for all the searches of one call, work included. A wait for Slack may take half of what is left
NAME_SECONDS = 0.3
READING_SECONDS = 20  # from the start of a search, until nothing more is asked of Slack
AT_ONCE = 8
MATCHES, LEAST_MATCHES = 12, 4  # shared among a search's queries, and the least for one
CANDIDATES = 100  # for each query, of which those that are alike count as two
FOLLOWED = 4  # of a query's matches, the best, for which later word is looked for
TELLING_WORDS = 10  # of a match, the rarest, by which that is done
LAST_REPLIES = 3
ALIKE = 75  # similarity out of 100
SEARCH_CHARS = 12_000
FILE_BYTES, FILE_PASSAGES = 5_000_000, 2_000

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Piece:
    """A message, a part of a long one, or a passage of a file that came with one."""

    message: Payload
    text: str
    place: str = ""
    in_file: bool = False  # otherwise the text is in Slack's markup

    @property
    def ts(self) -> str:
        return str(self.message["ts"])

    @property
    def root(self) -> str:
        return str(self.message.get("thread_ts") or self.ts)


class History:
    """`without` names messages, and so whole threads, that are not to be read.

    Whatever Slack has not sent when a search can wait no longer goes on arriving, for the next search.
    """

    def __init__(self, slack: Slack, channel: str, since: float, without: Collection[str], seconds: float) -> None:
        self._slack, self._channel = slack, Channel(slack, channel, patience=0)
        self._since, self._without, self._patience = since, without, seconds
        self._pool, self._began, self._refusals = ThreadPoolExecutor(AT_ONCE), 0.0, 0
        self._asked: dict[str, Future[None]] = {}
        self._arrived: deque[tuple[str, list[Payload], list[Piece]]] = deque()
        self._read: set[str] = set()  # the threads and files that have arrived, and ALL_PAGES
        self._messages: dict[str, Payload] = {}
        self._pieces: list[Piece] = []  # the latest first
        self._words = search.Words(())

    @property
    def reach(self) -> Reach:
        messages = self._messages.values()
        tops = (float(each["ts"]) for each in messages if each.get("thread_ts", each["ts"]) == each["ts"])
        return Reach(
            back_to=self._since if ALL_PAGES in self._read else min(tops, default=0),
            threads_unread=len({each["ts"] for each in messages if each.get("reply_count")} - self._read),
            files_unread=len({file["id"] for each in messages for file in self._files(each)} - self._read),
        )

    def search(self, queries: Sequence[str]) -> list[Excerpt]:
        """The best matches, each with the end of its thread and with what was later said on the same matter."""
        self._began = time.monotonic()
        threads = MORE_THREADS if self._asked else THREADS
        if not self._asked:
            self._start("pages", self._read_pages)
            self._wait()
        self._take_in()
        self._open(_in_turn(self._matches(queries)), threads)
        self._wait()
        matches = _in_turn(map(self._with_sequels, self._matches(queries)))
        chosen, room = [], SEARCH_CHARS
        for piece in self._with_threads(matches):
            if (room := room - len(piece.text)) >= 0:
                chosen.append(piece)
        names = within(NAME_SECONDS, self._slack.name_of, _people(chosen))
        self._patience = self._left()
        return [
            Excerpt(
                ts=piece.ts,
                place=piece.place,
                user=piece.message["user"] if from_a_person(piece.message) else "",
                author=self._channel.author(piece.message, lambda user: names.get(user) or user),
                link=self._channel.link_to(piece.message),
                text=piece.text if piece.in_file else readable(piece.text, lambda user: names.get(user, "")),
            )
            for piece in chosen
        ]

    def _best(self, query: str, rarest: int = 0) -> list[Piece]:
        """Of two that match as well, the later is first."""
        return [self._pieces[at] for _, at in search.best([self._words], query, CANDIDATES, rarest=rarest)]

    def _matches(self, queries: Sequence[str]) -> list[list[Piece]]:
        most = max(LEAST_MATCHES, MATCHES // len(queries))
        return [list(islice(_varied(self._best(query)), most)) for query in queries]

    def _with_sequels(self, matches: Sequence[Piece]) -> list[Piece]:
        """What overrules a message tends to share its words, not the query's, and often its author."""
        found = []
        for match in matches[:FOLLOWED]:
            later = [
                piece
                for piece in self._best(match.text, TELLING_WORDS)
                if piece.ts > match.ts and not _alike(piece, match)
            ]
            own = (piece for piece in later if piece.message.get("user") == match.message.get("user"))
            found += [match, *later[:1], *islice(own, 1)]
        return [*found, *matches[FOLLOWED:]]

    def _with_threads(self, matches: Sequence[Piece]) -> Iterable[Piece]:
        """A reply means little without what it answers, and a later reply may take either back."""
        threads: dict[str, list[Piece]] = defaultdict(list)
        for piece in self._pieces:
            threads[piece.root] += [] if piece.place else [piece]
        around = ([match, *threads[match.root][-1:], *threads[match.root][:LAST_REPLIES]] for match in matches)
        return dict.fromkeys(chain.from_iterable(around))

    def _open(self, matches: Sequence[Piece], most_threads: int) -> None:
        """Ask for more threads and files: those of the matches first, and then the latest."""
        latest = sorted(self._messages.values(), key=lambda each: each.get("latest_reply") or each["ts"], reverse=True)
        ranked = [*(each for p in matches for each in (p.message, self._messages.get(p.root, {}))), *latest]
        threads = dict.fromkeys(each["ts"] for each in ranked if each.get("reply_count"))
        files = {f["id"]: each for each in ranked for f in self._files(each) if (f.get("size") or 0) <= FILE_BYTES}
        for user in _people(matches) - self._asked.keys():  # so that their names are at hand
            self._start(user, partial(self._slack.name_of, user))
        for file in [file for file in files if file not in self._asked][:FILES]:
            self._start(file, partial(self._read_file, file, files[file]))
        for ts in [ts for ts in threads if ts not in self._asked][:most_threads]:
            self._start(ts, partial(self._read_thread, ts))

    def _start(self, name: str, read: Callable[[], object]) -> None:
        def run() -> None:
            try:
                self._check()
                read()
            except Unreadable:  # it stays unread, and the card says so
                self._refusals += 1

        self._asked[name] = self._pool.submit(run)

    def _check(self) -> None:
        if time.monotonic() > self._began + READING_SECONDS or self._refusals >= MOST_REFUSALS:
            raise Unreadable("given up")

    def _read_pages(self) -> None:
        cursor, count = "", 0
        for _ in range(PAGES):
            page = self._channel.page(PAGE, self._since, cursor)
            cursor = page.get("response_metadata", {}).get("next_cursor")
            self._arrived.append(("" if cursor else ALL_PAGES, page["messages"], []))
            count += len(page["messages"])
            if not cursor or count >= MOST_MESSAGES:
                return
            self._check()

    def _read_thread(self, ts: str) -> None:
        self._arrived.append((ts, list(islice(self._channel.replies(ts), MAX_MESSAGES)), []))

    def _read_file(self, file: str, message: Payload) -> None:
        source = isolated.read(*self._channel.file(file), check=self._check).transcribed(without_model)
        pieces = [
            Piece(message, each.text, f"{source.name} {each.address.removeprefix(source.name)}", in_file=True)
            for each in islice(source.passages, FILE_PASSAGES)
        ]
        self._arrived.append((file * bool(pieces), [], pieces))

    def _left(self) -> float:
        return max(self._patience - (time.monotonic() - self._began), 0)

    def _wait(self) -> None:
        for future in wait(self._asked.values(), self._left() / 2).done:
            future.result()
        self._take_in()

    def _take_in(self) -> None:
        for _ in range(len(self._arrived)):
            name, messages, pieces = self._arrived.popleft()
            self._read.add(name)
            self._pieces += [*pieces, *chain.from_iterable(map(self._take, messages))]
        if len(self._pieces) > len(self._words.lengths):
            self._pieces.sort(key=lambda piece: piece.ts, reverse=True)
            self._words = search.Words(piece.text for piece in self._pieces)

    def _take(self, message: Payload) -> list[Piece]:
        ts = message["ts"]
        if ts in self._messages or ts in self._without or message.get("thread_ts") in self._without:
            return []
        self._messages[ts] = message
        if not self._counts(message):
            return []
        names = [f"(shared {file.get('name') or file.get('title') or 'a file'})" for file in self._files(message)]
        parts = passages_of("", clean(" ".join([markup_of(message), *names]).strip()))
        return [Piece(message, part.text, part.address.strip()) for part in parts]

    def _counts(self, message: Payload) -> bool:
        """Not a notice that someone joined, what is left of a deleted message, or anything said by or to us."""
        return (from_a_person(message) or bool(message.get("bot_id"))) and self._channel.is_evidence(message)

    def _files(self, message: Payload) -> list[Payload]:
        """Pictures are left, since only a model could read them."""
        return [
            file
            for file in dicts(message.get("files"))
            if file.get("id") and file.get("mode") != "tombstone" and self._counts(message)
            if not str(file.get("mimetype")).startswith(("image/", "audio/", "video/"))
        ]


def within(seconds: float, function: Callable[[Item], Value], items: Iterable[Item]) -> dict[Item, Value]:
    """What Slack answers in time. A debate does without the rest, and without whatever it refuses."""
    pool = ThreadPoolExecutor(AT_ONCE)
    futures = {item: pool.submit(function, item) for item in items}
    done = wait(futures.values(), seconds).done
    pool.shutdown(wait=False, cancel_futures=True)
    return {item: future.result() for item, future in futures.items() if future in done and not future.exception()}


def _people(pieces: Sequence[Piece]) -> set[str]:
    """The authors, and those whom they mention."""
    authors = {piece.message["user"] for piece in pieces if from_a_person(piece.message)}
    return authors | {user for piece in pieces if not piece.in_file for user in re.findall(r"<@([UW]\w+)", piece.text)}


def _in_turn(lists: Iterable[Sequence[Piece]]) -> list[Piece]:
    """The first of each list, then the second of each, and so on."""
    return [piece for piece in dict.fromkeys(chain.from_iterable(zip_longest(*lists))) if piece]


def _varied(ranked: list[Piece]) -> Iterator[Piece]:
    """Of messages that are alike, only the best and the latest, or routine chatter would fill the list."""
    while ranked:
        alike = [piece for piece in ranked if _alike(piece, ranked[0])]
        yield from dict.fromkeys([ranked[0], max(alike, key=lambda piece: piece.ts)])
        ranked = [piece for piece in ranked if piece not in alike]


def _alike(one: Piece, other: Piece) -> bool:
    return fuzz.ratio(one.text, other.text) >= ALIKE
