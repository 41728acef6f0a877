"""Everything that one debate may cite."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from threading import Lock

from roundtable.config.settings import Settings
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Passage, Recollection
from roundtable.record.wording import TURNED_OUT
from roundtable.store.debates import Debates
from roundtable.text import clip
from workers.evidence.citations import needing_source
from workers.evidence.documents import documents
from workers.evidence.figures import as_evidence, with_marks
from workers.evidence.library import Library
from workers.evidence.source import Source
from workers.evidence.tools import Toolbox

CACHE_BYTES = 16_000_000


@dataclass(frozen=True)
class Dossier:
    sources: list[Source]
    recalled: list[Passage]
    library: Library
    toolbox: Toolbox


def people_as_evidence(debate: Debate, said: Mapping[str, str]) -> list[Passage]:
    """People's words, by address, as evidence: an estimate that they only ask about is still marked as one."""
    claimed = ["\n".join(parts) for parts in _written_by_models(debate)] if said else []
    return [Passage(address=address, text=as_evidence(words, claimed)) for address, words in said.items()]


def _written_by_models(debate: Debate) -> Iterator[Iterable[str]]:
    yield (with_marks(label, needing_source(label)) for label in debate.options.values())  # shown without marks
    for turn in debate.turns:
        yield turn.say, turn.because, turn.ask, *(claim.text for claim in turn.claims)
    for summary in (brief.summary for brief in debate.briefs):
        yield summary.headline, summary.difference, summary.missing_fact, summary.extra
        yield *summary.reasons, *summary.otherwise, *summary.assumptions
    yield (question.text for question in debate.questions)
    yield (follow_up.answer for follow_up in debate.follow_ups)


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
        recalled = [passage for earlier in debate.recalled if (passage := self._recall(earlier))]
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

    def _recall(self, earlier: Recollection) -> Passage | None:
        """Only what people decided is recalled, and only while that decision stands."""
        debate = next((stored.debate for stored in self.debates.readable([earlier.debate])), None)
        if not (debate and debate.standing and (decision := debate.standing.decision)):
            return None
        outcome = TURNED_OUT.get(debate.standing.turned_out, "Not yet reviewed")
        question, decided = clip(debate.setup.question, 400), clip(decision.text, 600)
        text = f"Asked: {question}\nPeople decided: {decided}\nOutcome: {outcome}"
        text += "" if debate.status == "approved" else "\nIt has since been reopened, with no new decision."
        return Passage(address=f"decision {earlier.date} {earlier.debate[:4]}", text=text, link=earlier.link)
