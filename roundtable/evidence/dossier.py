"""Everything that one debate may cite."""

from collections import OrderedDict
from dataclasses import dataclass
from threading import Lock

from roundtable.config.settings import Settings
from roundtable.debate.setup import DOCUMENTS
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Passage
from roundtable.evidence.documents import documents
from roundtable.evidence.library import Library
from roundtable.evidence.people import people_as_evidence
from roundtable.evidence.recall import recall
from roundtable.evidence.source import Source
from roundtable.evidence.tools import Toolbox
from roundtable.store.debates import Debates

CACHE_BYTES = 120_000_000  # of memory, which one debate's own sources may exceed
PASSAGE_BYTES = 400  # what a passage adds to its source's indexes and typed columns


@dataclass(frozen=True)
class Dossier:
    sources: list[Source]
    recalled: list[Passage]
    library: Library
    toolbox: Toolbox


class Dossiers:
    """Keeps the latest sources parsed, since every call of a debate needs the same ones."""

    def __init__(self, settings: Settings, debates: Debates) -> None:
        self.settings, self.debates = settings, debates
        self._cache: OrderedDict[str, tuple[Source, int]] = OrderedDict()
        self._lock = Lock()

    def of(self, debate: Debate) -> Dossier:
        config = self.settings.config
        sources = self._sources(debate)
        decisions = [found for earlier in debate.evidence.recalled if (found := recall(self.debates, earlier))]
        recalled, records = [short for short, _ in decisions], [full for _, full in decisions]
        replies = people_as_evidence(debate, {point.address: point.text for point in debate.transcript.points})
        findings = [passage for turn in debate.transcript.turns for passage in turn.findings]
        findings += [each.passage for each in debate.evidence.history.used]
        question = f"{debate.setup.format.topic}\n{debate.setup.question}"
        folder = None if DOCUMENTS in debate.evidence.withheld else config.documents
        servers = {name: server for name, server in config.mcp.items() if name not in debate.evidence.withheld}
        in_prompt = {reading.name for reading in debate.evidence.readings if reading.in_prompt}
        library = Library(sources, [*recalled, *replies, *findings], question, documents(folder), records, in_prompt)
        return Dossier(sources, recalled, library, Toolbox(library, servers, self.settings.env.secret))

    def _sources(self, debate: Debate) -> list[Source]:
        keys = [reading.source for reading in debate.evidence.readings if reading.source]
        with self._lock:
            for key in keys:
                if key in self._cache:
                    self._cache.move_to_end(key)
                elif raw := self.debates.source(debate.id, key):
                    source = Source.model_validate_json(raw)
                    self._cache[key] = source, 2 * len(raw) + PASSAGE_BYTES * len(source.passages)
            excess = sum(size for _, size in self._cache.values()) - CACHE_BYTES
            while excess > 0 and keys and next(iter(self._cache)) not in keys:
                excess -= self._cache.popitem(last=False)[1][1]
            return [self._cache[key][0] for key in keys if key in self._cache]
