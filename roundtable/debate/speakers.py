"""Who sits on the panel, who speaks next, and what is kept of a turn. Code chooses, at no model cost."""

from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

from rapidfuzz import fuzz

from roundtable.debate import facts, options, voting
from roundtable.debate.effects import Fold, Speak
from roundtable.debate.intents import mentioned
from roundtable.debate.results import Framed, Spoke
from roundtable.debate.stages import AllAtOnce, Ballot
from roundtable.debate.state import Debate, Options, Panel
from roundtable.debate.transcript import Reason, Score, Speech, Turn, TurnKind
from roundtable.stems import keywords

PER_KEYWORD, MAX_KEYWORDS = 1.0, 3
PER_SILENT_TURN = 0.5
MENTIONED = 2.0
JUST_SPOKE = -10.0  # outweighs relevance and a mention together
LATEST = 2  # entries of the transcript that count as the latest
REPEATS = 92  # similarity, out of 100, from which a turn only repeats an earlier one
# Once this many spoken turns are in the prompt, all but the latest few fold into the digest.
FOLD_AT, FOLD_KEEPS = 32, 6


def seat(debate: Debate, framed: Framed) -> None:
    """Picks that the moderator got wrong are made up from the pool, and one of them opposes."""
    rules = debate.setup.format
    pool = {persona.id: persona for persona in (*rules.pool, *filter(None, [framed.specialist]))}
    picked = [name for name in dict.fromkeys((*framed.subjects, *pool)) if name in pool][: rules.picks]
    personas = [*rules.panel, *(pool[name] for name in picked)]
    may_oppose = framed.opponent in (persona.id for persona in personas)
    debate.panel = Panel(
        personas=[each.model_copy(update={"subject": framed.subjects.get(each.id, "")}) for each in personas],
        unseated=[persona.name for persona in rules.pool if persona.id not in picked],
        tools=tuple(sorted(tools_shown(debate))),
        opponent=framed.opponent if may_oppose else picked[-1] if picked else "",
        language=framed.language,
    )
    debate.evidence.history.missed = framed.leans_on_channel and not debate.searches_channel
    debate.title, debate.deadline = framed.title, framed.deadline
    debate.options = Options(all=[option.model_copy() for option in framed.options], safest_first=framed.safest_first)
    debate.setup = debate.setup.model_copy(update={"format": rules.model_copy(update={"pool": (), "specialist": None})})


def tools_shown(debate: Debate) -> set[str]:
    """The same before and after framing. Who may use which is enforced when one runs."""
    rules = debate.setup.format
    everyone = (*debate.panel.personas, *rules.panel, *rules.pool, *filter(None, [rules.specialist]))
    return {*debate.panel.tools, *(tool for persona in everyone for tool in persona.tools)}


def call(debate: Debate, persona: str, task: TurnKind, **more: Any) -> Speak:
    return Speak(
        persona=persona,
        task=task,
        replies=tuple(each.reply for each in debate.run.addressed if each.persona == persona),
        options_seen=len(debate.options.all),
        last_point=max((point.number for point in debate.transcript.points), default=0),
        revision=debate.inbox.revision,
        own_model=debate.persona(persona).model != debate.setup.format.moderator.model,
        **more,
    )


def call_all(debate: Debate, stage: AllAtOnce) -> None:
    """Call on everyone who is waiting, in parallel, once the first call has written the cache."""
    task: TurnKind = "ballot" if isinstance(stage, Ballot) else "opening"
    called = {each.persona for each in debate.work.of(Speak)}
    idle = [persona for persona in stage.waiting if persona not in called]
    for persona in idle if stage.cache_ready else [] if called else idle[:1]:
        debate.work.start(call(debate, persona, task, leads=not stage.cache_ready))


def next_speaker(debate: Debate) -> Speak | None:
    """The next turn of this round, if anyone still has one. A seat has the floor once, and may reply to a challenge."""
    panel = debate.panel
    turns = [turn for turn in debate.transcript.turns if turn.round == panel.round]
    last = next((turn for turn in reversed(turns) if turn.task in ("challenge", "reply")), None)
    if last and last.task == "challenge" and last.spoken:
        hit = scores(debate, [last.disputes] if last.disputes else [s for s in panel.seats if s != last.persona])
        return call(debate, hit[0].persona, "reply", scores=hit)
    # It waits for the team's answers, and for the round after the openings if the cap allows one.
    is_time = panel.round > debate.setup.format.opening_round or debate.team.gathered >= debate.last_round
    if is_time and (option := to_challenge(debate)):
        ranked = scores(debate, panel.seats)
        return call(debate, panel.opponent or ranked[0].persona, "challenge", scores=ranked, against=option)
    had_floor = {turn.persona for turn in turns if turn.task != "ballot"}
    waiting = {persona: reason for persona, reason in due(debate, panel.round).items() if persona not in had_floor}
    if ranked := scores(debate, [each for each in waiting if waiting[each] == "disputed"] or list(waiting)):
        return call(debate, ranked[0].persona, "round", scores=ranked, reason=waiting[ranked[0].persona])
    if options.await_discussion(debate):
        ranked = scores(debate, panel.seats)
        return call(debate, ranked[0].persona, "weigh", scores=ranked)
    return None


def another_round(debate: Debate) -> bool:
    following = debate.panel.round + 1
    return following <= debate.last_round and bool(due(debate, following) or to_challenge(debate))


def to_challenge(debate: Debate) -> str:
    """Agreement does not count until somebody has had the floor to argue against the answer as it now stands."""
    return "" if voting.to_vote(debate) else voting.untested(debate, debate.transcript.turns)


def due(debate: Debate, round_: int) -> dict[str, Reason]:
    """The seats that could change something by speaking in a round, and why."""
    rules, transcript, earned = debate.setup.format, debate.transcript, _got_somewhere(debate, round_ - 1)
    called: dict[str, Reason] = {}
    if earned or round_ == rules.opening_round + 1:
        called |= {persona: "disagrees" for persona in voting.dissenters(debate) if transcript.unheard_by(persona)}
    called |= dict.fromkeys(_with_news(debate), "news")
    called |= {turn.disputes: "disputed" for turn in transcript.spoken if turn.disputes and turn.round == round_}
    has_purpose = round_ <= len(rules.round_prompts) and (called or round_ == debate.panel.round)
    if round_ <= rules.min_rounds or has_purpose or (earned and not rules.early_exit):
        return {persona: called.get(persona, "format") for persona in debate.panel.seats}
    return called


def _got_somewhere(debate: Debate, round_: int) -> bool:
    """Whether a round cited something new, or moved a vote with a stated cause."""
    cited = [(claim.source, turn.round) for turn in debate.transcript.spoken for claim in turn.claims if claim.source]
    new = {source for source, at in cited if at == round_} - {source for source, at in cited if at < round_}
    return bool(new) or any(move.because and move.round == round_ for move in voting.moves(debate))


def _with_news(debate: Debate) -> Iterator[str]:
    """The seats on whose subjects people have spoken since their last turn. Other news goes to one seat."""
    seen = {turn.persona: turn.last_point for turn in debate.transcript.turns}
    for point in debate.transcript.points:
        if point.concerns:
            yield from (persona for persona in point.concerns if point.number > seen.get(persona, 0))
        elif point.number > max(seen.values(), default=0):
            yield scores(debate, debate.panel.seats)[0].persona


def fold(debate: Debate) -> Fold | None:
    unfolded = [turn.id for turn in debate.transcript.spoken if turn.id >= debate.panel.folded]
    return Fold(upto=unfolded[-FOLD_KEEPS]) if len(unfolded) >= FOLD_AT else None


def record(debate: Debate, called: Speak, result: Spoke) -> None:
    speech, saw_all = result.speech, called.options_seen == len(debate.options.all)
    if called.task == "ballot":
        speech = speech.model_copy(update={"proposes": "", "rules_out": "", "restates": ""})
    speech = options.follow_turn(debate, called.persona, speech, blind=called.task == "opening")
    repeats = called.task == "round" and not speech.proposes and _repeats(debate, called.persona, speech)
    disputes = speech.disputes in debate.panel.seats and speech.disputes != called.persona and called.task != "opening"
    kept = {
        "say": "" if repeats else speech.say,
        "disputes": speech.disputes * disputes,
        "concedes": speech.concedes and called.task == "reply",
    }
    turn = Turn(
        **{**dict(speech), **kept},
        options_seen=len(debate.options.all) if saw_all else called.options_seen,
        last_point=called.last_point,
        revision=called.revision,
        id=len(debate.transcript.turns) + 1,
        persona=called.persona,
        round=debate.panel.round,
        task=called.task,
        reason=called.reason,
        against=called.against,
        scores=called.scores,
        failure=result.failure,
    )
    debate.deadline = speech.deadline or debate.deadline
    debate.transcript = debate.transcript.with_turn(turn)
    debate.tell(facts.TurnTaken(turn))
    if called.task == "addressed":
        debate.run.addressed = [
            each for each in debate.run.addressed if each.persona != called.persona or each.reply not in called.replies
        ]


def _repeats(debate: Debate, persona: str, speech: Speech) -> bool:
    vote, own = speech.vote, [turn for turn in debate.transcript.spoken if turn.persona == persona][-3:]
    cited = {claim.source for turn in own for claim in turn.claims}
    if vote not in ("", voting.latest_votes(debate).get(persona)) or {c.source for c in speech.claims} - cited - {""}:
        return False
    return any(fuzz.ratio(turn.say, speech.say) >= REPEATS for turn in own)


def scores(debate: Debate, candidates: Sequence[str]) -> tuple[Score, ...]:
    """The candidates' claims to the floor, strongest first."""
    # Openings are written all at once, so the order in which they arrived is chance, and must not choose a speaker.
    seats = debate.panel.seats
    spoken = sorted(
        debate.transcript.spoken, key=lambda t: seats.index(t.persona) if t.task == "opening" else len(seats)
    )
    latest = [turn.say for turn in spoken[-LATEST:]] + [point.text for point in debate.transcript.points[-LATEST:]]
    subject = set(keywords(" ".join([debate.setup.question, *latest])))
    speakers = [turn.persona for turn in reversed(spoken)]
    called = mentioned(spoken[-1].say, debate.panel.personas) if spoken else []

    def score(persona_id: str) -> Score:
        persona = debate.persona(persona_id)
        own = set(keywords(" ".join([persona.subject, *persona.keywords])))
        silent_for = speakers.index(persona_id) if persona_id in speakers else len(speakers)
        return Score(
            persona=persona_id,
            relevance=PER_KEYWORD * min(len(own & subject), MAX_KEYWORDS),
            silence=PER_SILENT_TURN * min(silent_for, len(debate.panel.personas)),
            mention=MENTIONED * (persona_id in called),
            just_spoke=JUST_SPOKE if speakers[:1] == [persona_id] else 0,
            tie_break=crc32(f"{debate.setup.question} {len(spoken)} {persona_id}".encode()) % 100 / 1000,
        )

    return tuple(sorted(map(score, candidates), key=lambda score: -score.total))
