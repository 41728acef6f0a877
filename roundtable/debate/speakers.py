"""Who sits on the panel, who speaks next, and what is kept of a turn. Code chooses, at no model cost."""

from collections.abc import Sequence
from zlib import crc32

from rapidfuzz import fuzz

from roundtable.debate import facts, options, voting
from roundtable.debate.effects import Fold, Speak
from roundtable.debate.intents import mentioned
from roundtable.debate.results import Framed, Spoke
from roundtable.debate.stages import AllAtOnce, Ballot
from roundtable.debate.state import Debate, Options, Panel
from roundtable.debate.transcript import Score, Speech, Turn, TurnKind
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
    pool = {persona.id: persona for persona in rules.pool}
    preferred = dict.fromkeys(name for name in (framed.opponent, *framed.picked, *pool) if name in pool)
    seated = list(preferred)[: rules.picks]
    picked = [name for name in dict.fromkeys((*framed.picked, *seated)) if name in seated]  # in the moderator's order
    debate.panel = Panel(
        personas=[*rules.panel, *(pool[name] for name in picked)],
        unseated=[persona.name for persona in rules.pool if persona.id not in picked],
        opponent=framed.opponent if framed.opponent in picked else picked[-1] if picked else "",
        language=framed.language,
    )
    debate.options = Options(all=[option.model_copy() for option in framed.options], safest_first=framed.safest_first)
    debate.setup = debate.setup.model_copy(update={"format": rules.model_copy(update={"pool": ()})})


def call(debate: Debate, persona: str, task: TurnKind, ranked: tuple[Score, ...] = (), *, leads: bool = False) -> Speak:
    own_model = debate.persona(persona).model != debate.setup.format.moderator.model
    replies = tuple(each.reply for each in debate.run.addressed if each.persona == persona)
    return Speak(
        persona=persona,
        task=task,
        replies=replies,
        options_seen=len(debate.options.all),
        last_point=max((point.number for point in debate.transcript.points), default=0),
        scores=ranked,
        leads=leads,
        own_model=own_model,
    )


def call_all(debate: Debate, stage: AllAtOnce) -> None:
    """Call on everyone who is waiting, in parallel, once the first call has written the cache."""
    task: TurnKind = "ballot" if isinstance(stage, Ballot) else "opening"
    called = {each.persona for each in debate.work.of(Speak)}
    idle = [persona for persona in stage.waiting if persona not in called]
    for persona in idle if stage.cache_ready else [] if called else idle[:1]:
        debate.work.start(call(debate, persona, task, leads=not stage.cache_ready))


def next_speaker(debate: Debate, waiting: Sequence[str]) -> Speak | None:
    """The next turn of this round, if anyone still has one."""
    # A challenge opens the round after the openings, or stands alone when the cap allows no such round.
    if voting.challenge_owed(debate) and (waiting or debate.panel.round >= debate.last_round):
        ranked = scores(debate, waiting or debate.panel.seats)
        return call(debate, debate.panel.opponent or ranked[0].persona, "challenge", ranked)
    if (
        not waiting and debate.panel.round >= debate.last_round and options.await_discussion(debate)
    ):  # no round is left for it
        ranked = scores(debate, debate.panel.seats)
        return call(debate, ranked[0].persona, "weigh", ranked)
    ranked = scores(debate, waiting)
    return call(debate, ranked[0].persona, "round", ranked) if ranked else None


def fold(debate: Debate) -> Fold | None:
    unfolded = [turn.id for turn in debate.transcript.spoken if turn.id >= debate.panel.folded]
    return Fold(upto=unfolded[-FOLD_KEEPS]) if len(unfolded) >= FOLD_AT else None


def record(debate: Debate, called: Speak, result: Spoke) -> None:
    speech, saw_all = result.speech, called.options_seen == len(debate.options.all)
    if called.task == "ballot":
        speech = speech.model_copy(update={"proposes": "", "rules_out": ""})
    speech = options.follow_turn(debate, called.persona, speech, blind=called.task == "opening")
    repeats = called.task == "round" and not speech.proposes and _repeats(debate, called.persona, speech)
    turn = Turn(
        **{**dict(speech), "say": "" if repeats else speech.say},
        options_seen=len(debate.options.all) if saw_all else called.options_seen,
        last_point=called.last_point,
        id=len(debate.transcript.turns) + 1,
        persona=called.persona,
        round=debate.panel.round,
        task=called.task,
        scores=called.scores,
        failure=result.failure,
    )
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
    spoken = debate.transcript.spoken
    latest = [turn.say for turn in spoken[-LATEST:]] + [point.text for point in debate.transcript.points[-LATEST:]]
    subject = set(keywords(" ".join([debate.setup.question, *latest])))
    speakers = [turn.persona for turn in reversed(spoken)]
    called = mentioned(spoken[-1].say, debate.panel.personas) if spoken else []

    def score(persona_id: str) -> Score:
        own = set(keywords(" ".join(debate.persona(persona_id).keywords)))
        silent_for = speakers.index(persona_id) if persona_id in speakers else len(speakers)
        return Score(
            persona=persona_id,
            relevance=PER_KEYWORD * min(len(own & subject), MAX_KEYWORDS),
            silence=PER_SILENT_TURN * min(silent_for, len(debate.panel.personas)),
            mention=MENTIONED * (persona_id in called),
            just_spoke=JUST_SPOKE if speakers[:1] == [persona_id] else 0,
            tie_break=crc32(f"{debate.id} {len(spoken)} {persona_id}".encode()) % 100 / 1000,
        )

    return tuple(sorted(map(score, candidates), key=lambda score: -score.total))
