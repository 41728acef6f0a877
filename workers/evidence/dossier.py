"""Everything that one debate may cite."""

from collections import OrderedDict
from dataclasses import dataclass
from threading import Lock

from roundtable.config.settings import Settings
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Passage
from roundtable.store.debates import Debates
from workers.evidence.documents import documents
from workers.evidence.library import Library
from workers.evidence.people import people_as_evidence
from workers.evidence.recall import recall
from workers.evidence.source import Source
from workers.evidence.tools import Toolbox

CACHE_BYTES = 16_000_000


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
        found = (self._source(debate.id, reading.source) for reading in debate.readings if reading.source)
        sources = [source for source in found if source]
        recalled = [passage for earlier in debate.recalled if (passage := recall(self.debates, earlier))]
        replies = people_as_evidence(debate, {point.address: point.text for point in debate.points})
        findings = [passage for turn in debate.turns for passage in turn.findings]
        question = f"{debate.setup.format.topic}\n{debate.setup.question}"
        library = Library(sources, [*recalled, *replies, *findings], question, documents(config.documents))
        return Dossier(sources, recalled, library, Toolbox(library, config.mcp, self.settings.env.secret))

    def _source(self, debate_id: str, key: str) -> Source | None:
        with self._lock:
            if key not in self._cache:
                raw = self.debates.source(debate_id, key)
                if raw is None:
                    return None
                while self._cache and sum(size for _, size in self._cache.values()) > CACHE_BYTES:
                    self._cache.popitem(last=False)
                self._cache[key] = Source.model_validate_json(raw), len(raw)
            self._cache.move_to_end(key)
            return self._cache[key][0]
