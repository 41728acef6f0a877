"""A persona's turn: its calls, its tools, and the checks on what it said."""

from roundtable.debate.commands import Release
from roundtable.debate.effects import Fold, Speak
from roundtable.debate.intents import LABEL_CHARS
from roundtable.debate.options import NEW
from roundtable.debate.results import Result, Spoke
from roundtable.debate.setup import Persona
from roundtable.debate.state import Debate
from roundtable.debate.transcript import LETTERS, Passage, Speech
from roundtable.evidence.dossier import Dossier
from roundtable.evidence.library import Library
from roundtable.panel import build
from roundtable.panel.replies import letter, own_words, seat_named
from roundtable.panel.shapes import TurnShape
from roundtable.text import clip, one_line
from workers.handlers.calls import Tools, ask, no_tools, unusable
from workers.handlers.checking import checker_for, deadline_of
from workers.services import Job

CHARS_PER_WORD = 12  # a turn is cut at about twice the length that it was asked for
MAX_CLAIMS, MAX_FINDINGS = 3, 6


def speak(job: Job, call: Speak) -> Result:
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)
    persona = debate.persona(call.persona)
    request = build.turn(debate, dossier, call)
    tools = Tools(dossier.toolbox, persona, build.tool_calls(debate, call))

    def began() -> None:
        if call.leads:
            job.engine.apply(debate.id, Release(call.id))

    def accept(fields: TurnShape | str) -> Result:
        turn = TurnShape(say=fields) if isinstance(fields, str) else fields
        speech = _checked(debate, dossier, persona, turn, tools.found)
        if not speech.say and call.task not in ("round", "ballot"):
            raise unusable("was blank")
        if call.task == "ballot" and speech.vote == NEW:
            raise unusable("proposed an option on the ballot, where only the open ones count")
        if call.task == "ballot" and not (speech.vote or speech.abstains) and not isinstance(fields, str):
            raise unusable("named no option")
        return Spoke(call.id, speech)

    return ask(job, request, accept, tools=tools, began=began)


def fold(job: Job, call: Fold) -> Result:
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)

    def accept(fields: TurnShape | str) -> Result:
        digest = (fields if isinstance(fields, str) else fields.say).strip()
        if not digest:
            raise unusable("was blank")
        return Spoke(call.id, Speech(say=checker_for(debate, dossier).text(clip(digest, 4_000))))

    request = build.fold(debate, dossier)
    return ask(job, request, accept, tools=no_tools(job))


def _checked(debate: Debate, dossier: Dossier, persona: Persona, fields: TurnShape, found: list[Passage]) -> Speech:
    """Only the speaker's own words go on, with their figures marked and their citations verified."""
    checker = checker_for(debate, dossier, fields.figures)
    words = own_words(fields.say, persona, [*debate.panel.personas, debate.setup.format.moderator])
    texts = {
        "say": checker.text(clip(words, debate.setup.turn_words * CHARS_PER_WORD)),
        "because": checker.text(one_line(fields.because, 300)),
        "ask": one_line(fields.ask, 300),  # only the moderator reads it
        "proposes": checker.text(one_line(fields.propose, LABEL_CHARS), proposal=True),
        "new_label": checker.text(one_line(fields.new_label, LABEL_CHARS), proposal=True),
    }
    offered = [
        checker.claim(one_line(each.claim, 300), each.source, each.quote)
        for each in fields.evidence[:MAX_CLAIMS]
        if each.claim.strip()
    ]
    claims = tuple(dict.fromkeys([*offered, *checker.claims]))
    vote = fields.vote.strip().casefold()
    for_its_own = texts["proposes"] and vote in (
        NEW,
        fields.propose.strip().casefold(),
        *LETTERS[len(debate.options.labels) :].lower(),
    )
    return Speech(
        **texts,
        vote=NEW if for_its_own else letter(debate.options.open, fields.vote),
        abstains=vote.startswith("abst"),
        rules_out=letter(debate.options.open, fields.rule_out),
        restates=letter(debate.options.open, fields.restate),
        disputes=seat_named(fields.disputes, debate.panel.personas),
        concedes=fields.concedes,
        deadline=deadline_of(checker, fields.deadline, fields.deadline_date),
        claims=claims,
        findings=_worth_sharing(dossier.library, found, {claim.source for claim in claims}),
    )


def _worth_sharing(library: Library, found: list[Passage], cited: set[str]) -> tuple[Passage, ...]:
    """What a tool computed or fetched exists nowhere else, so it is kept ahead of what a search merely turned up."""
    origins = {each.address: source.name for each in found if (source := library.origin(each.address))}
    findings = [passage.model_copy(update={"origin": origins.get(passage.address, "")}) for passage in found]
    kept = sorted(dict.fromkeys(findings), key=lambda passage: (bool(passage.origin), passage.address not in cited))
    return tuple(kept[:MAX_FINDINGS])
