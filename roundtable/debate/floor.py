"""Who speaks next. Code chooses, at no model cost, and keeps the scores."""

from zlib import crc32

from roundtable.debate import stopping
from roundtable.debate.effects import Speak
from roundtable.debate.intents import mentioned
from roundtable.debate.keywords import keywords
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Score

PER_KEYWORD, MAX_KEYWORDS = 1.0, 3
PER_SILENT_TURN = 0.5
MENTIONED = 2.0
JUST_SPOKE = -10.0  # outweighs relevance and a mention together
LATEST = 2  # entries of the transcript that count as the latest


def next_speaker(debate: Debate) -> Speak | None:
    """The next turn of this round, if anyone still has one."""
    # A challenge opens the round after the openings, or stands alone when the cap allows no such round.
    if stopping.challenge_owed(debate) and (debate.to_speak or debate.round >= debate.last_round):
        ranked = scores(debate, debate.to_speak or [persona.id for persona in debate.panel])
        return Speak(persona=debate.framing.opponent or ranked[0].persona, task="challenge", scores=ranked)
    if ranked := scores(debate, debate.to_speak):
        return Speak(persona=ranked[0].persona, task="round", scores=ranked)
    return None


def scores(debate: Debate, candidates: list[str]) -> tuple[Score, ...]:
    """The candidates' claims to the floor, strongest first."""
    spoken = debate.spoken
    latest = [turn.say for turn in spoken[-LATEST:]] + [point.text for point in debate.points[-LATEST:]]
    subject = set(keywords(" ".join([debate.setup.question, *latest])))
    speakers = [turn.persona for turn in reversed(spoken)]
    called = mentioned(spoken[-1].say, debate.panel) if spoken else []

    def score(persona_id: str) -> Score:
        own = set(keywords(" ".join(debate.persona(persona_id).keywords)))
        silent_for = speakers.index(persona_id) if persona_id in speakers else len(speakers)
        return Score(
            persona=persona_id,
            relevance=PER_KEYWORD * min(len(own & subject), MAX_KEYWORDS),
            silence=PER_SILENT_TURN * min(silent_for, len(debate.panel)),
            mention=MENTIONED * (persona_id in called),
            just_spoke=JUST_SPOKE if speakers[:1] == [persona_id] else 0,
            tie_break=crc32(f"{debate.id} {len(spoken)} {persona_id}".encode()) % 100 / 1000,
        )

    return tuple(sorted(map(score, candidates), key=lambda score: -score.total))
