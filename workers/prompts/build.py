"""The request for each kind of call.

Openings, turns, ballots and folds share one cached prefix: the rules with every persona's card, the question, the
sources, then one unchanging block per turn. Only the last block, after the last breakpoint, says who speaks.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from roundtable.debate import drafts, voting
from roundtable.debate.effects import Answer, Speak
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Passage
from roundtable.llm.port import Request, Shape, Text, Tool
from roundtable.record import wording
from roundtable.text import clip, date_of
from workers.evidence.dossier import Dossier
from workers.prompts.shapes import TAGS, BriefShape, FollowUpShape, FrameShape, TriageShape, TurnShape

TURN_TOKENS, BRIEF_TOKENS, TRIAGE_TOKENS = 2_000, 4_000, 1_000
TRIAGE_SECONDS = 8
UNNAMED_LANGUAGE = "the language of the question"
EXCERPT_CHARS = 1_500
OUR_TAGS = re.compile(rf"<(?=\s*/?\s*(?:{TAGS})\b)", re.IGNORECASE)


def _inert(value: object) -> object:
    """No text from outside can open or close one of the prompt's own tags."""
    return OUR_TAGS.sub("‹", value) if isinstance(value, str) else value


TEMPLATES = Environment(
    loader=PackageLoader("workers.prompts", "."),
    undefined=StrictUndefined,
    finalize=_inert,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["date"] = date_of
BLOCKS: Any = TEMPLATES.get_template("blocks.j2").module


def frame(debate: Debate, dossier: Dossier) -> Request[FrameShape]:
    excerpts = [BLOCKS.source(source.name, _excerpt(source.passages), "An excerpt.") for source in dossier.sources[:8]]
    blocks = [BLOCKS.question(debate), *excerpts, *map(BLOCKS.point, debate.points), _text("frame", debate=debate)]
    return _to_moderator(debate, "frame", FrameShape, TURN_TOKENS, blocks)


def turn(debate: Debate, dossier: Dossier, call: Speak, tools: list[Tool]) -> Request[TurnShape]:
    persona, rules = debate.persona(call.persona), debate.setup.format
    own = [i for i, entry in enumerate(debate.transcript) if entry.type == "turn" and entry.persona == persona.id]
    since = debate.transcript[own[-1] if own else 0 :]
    has_purpose = call.task in ("opening", "round") and 0 < debate.round <= len(rules.round_prompts)
    task = _text(
        "turn",
        debate=debate,
        persona=persona,
        task=call.task,
        purpose=rules.round_prompts[debate.round - 1] if has_purpose else "",
        unheard=[entry.address for entry in since if entry.type == "point" and entry.text],
        vote=voting.latest_votes(debate).get(persona.id),
        blind=next(iter(voting.blind_votes(debate).values()), ""),
        tools=[tool.name for tool in dossier.toolbox.definitions(persona.tools)] if tools else None,
        calls=tool_calls(debate, call),
        language=_language(debate),
    )
    model = persona.homework_model if call.task == "opening" and rules.homework else None
    return _to_panel(debate, dossier, call.task, model or persona.model, tools, task)


def fold(debate: Debate, dossier: Dossier, tools: list[Tool]) -> Request[TurnShape]:
    """Asked of the last speaker's model, whose cache holds the transcript."""
    return _to_panel(debate, dossier, "fold", debate.persona(debate.spoken[-1].persona).model, tools, _text("fold"))


def brief(debate: Debate, dossier: Dossier) -> Request[BriefShape]:
    count = voting.count(debate)
    ballots = {turn.persona: turn.say for turn in debate.turns if turn.task == "ballot"}
    task = _text(
        "brief",
        debate=debate,
        tally=count,
        ballots=[(debate.persona(who).name, vote, ballots.get(who, "")) for who, vote in count.final.items()],
        caveats=wording.caveats(drafts.caveats(debate)),
        previous=debate.briefs[-1] if debate.briefs else None,
        language=_language(debate),
    )
    return _to_moderator(debate, "brief", BriefShape, BRIEF_TOKENS, [*_record(debate, dossier), task])


def follow_up(debate: Debate, dossier: Dossier, call: Answer) -> Request[FollowUpShape]:
    task = _text(
        "follow_up", debate=debate, brief=debate.briefs[-1], persona=debate.persona(call.persona), text=call.reply.text
    )
    return _to_moderator(debate, "follow_up", FollowUpShape, TURN_TOKENS, [*_record(debate, dossier), task])


def triage(debate: Debate, text: str) -> Request[TriageShape]:
    system, content = _blocks([_text("intents")]), _blocks([_text("triage", debate=debate, text=text)])
    return Request(
        "triage", debate.setup.triage_model, system, content, TriageShape, TRIAGE_TOKENS, seconds=TRIAGE_SECONDS
    )


def tool_calls(debate: Debate, call: Speak) -> int:
    homework = call.task == "opening" and debate.setup.format.homework
    return 0 if call.task == "ballot" else debate.setup.tool_calls * (2 if homework else 1)


def whole(name: str, passages: Sequence[Passage]) -> str:
    """A source's block, exactly as the panel is sent it."""
    return str(BLOCKS.source(name, passages)).strip()


def _to_panel(
    debate: Debate, dossier: Dossier, purpose: str, model: str, tools: list[Tool], task: str
) -> Request[TurnShape]:
    system = _blocks([_text("rules", debate=debate, words=debate.setup.turn_words)], cached=True)
    content = [
        *_blocks([BLOCKS.question(debate), *_sources(debate, dossier)], cached=True),
        *_blocks(_transcript(debate, blind=purpose == "opening", findings=True), cached=True),
        *_blocks([task]),
    ]
    return Request(purpose, model, system, content, TurnShape, TURN_TOKENS, tools)


def _to_moderator(
    debate: Debate, purpose: str, shape: type[Shape], max_tokens: int, texts: list[str]
) -> Request[Shape]:
    content = _blocks(["\n".join(text.strip() for text in texts)])
    system = _blocks([_text("moderator", debate=debate)])
    model = debate.setup.format.moderator.model
    return Request(purpose, model, system, content, shape, max_tokens)


def _sources(debate: Debate, dossier: Dossier) -> Iterator[str]:
    if dossier.recalled:
        yield BLOCKS.source("earlier decisions in this channel", dossier.recalled)
    in_prompt = {reading.name for reading in debate.readings if reading.in_prompt}
    for source in dossier.sources:
        if source.name in in_prompt:
            yield whole(source.name, source.passages)
        else:
            note = (
                f"Too long to show: {len(source.passages)} passages, to [{source.passages[-1].address}]. Use the tools."
            )
            yield BLOCKS.source(source.name, _excerpt(source.passages), note)


def _transcript(debate: Debate, *, blind: bool = False, findings: bool = False) -> Iterator[str]:
    """People's points and the evidence outlast a fold. A blind opening hears people, but no colleague."""
    if debate.folded:
        folded = [turn for turn in debate.spoken if turn.id < debate.folded]
        claims = {claim.source: claim for turn in folded for claim in turn.claims if claim.source}
        found = {passage.address: passage for turn in folded for passage in turn.findings if findings}
        yield BLOCKS.earlier(debate.digest, claims.values(), found.values())
    for entry in debate.transcript:
        if entry.type == "point":
            yield from [BLOCKS.point(entry)] if entry.text else []
        elif entry.id >= debate.folded and not blind and (entry.spoken or (entry.findings and findings)):
            cited = [claim for claim in entry.claims if claim.source and claim.source not in entry.say]
            yield BLOCKS.turn(debate.persona(entry.persona).name, entry.say, cited, entry.findings if findings else ())


def _record(debate: Debate, dossier: Dossier) -> list[str]:
    """The debate as the moderator reads it: of the sources, only the passages that were cited."""
    addresses = dict.fromkeys(claim.source for turn in debate.spoken for claim in turn.claims if claim.source)
    found = [passage for address in addresses if (passage := dossier.library.find(address))]
    cited = [BLOCKS.source("passages cited", [_excerpt([passage])[0] for passage in found])] if found else []
    return [BLOCKS.question(debate), *cited, *_transcript(debate)]


def _excerpt(passages: Sequence[Passage]) -> list[Passage]:
    kept, room = [], EXCERPT_CHARS
    for passage in passages:
        if room < 100:
            break
        kept.append(passage.model_copy(update={"text": clip(passage.text, room)}))
        room -= len(passage.address) + len(passage.text)
    return kept


def _language(debate: Debate) -> str:
    return debate.framing.language or UNNAMED_LANGUAGE


def _text(template: str, **values: object) -> str:
    return TEMPLATES.get_template(f"{template}.j2").render(values)


def _blocks(texts: Iterable[str], *, cached: bool = False) -> list[Text]:
    stripped = [str(text).strip() for text in texts]
    return [Text(text, cached and number == len(stripped)) for number, text in enumerate(stripped, 1)]
