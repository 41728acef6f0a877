"""The posts in which the panel speaks, and those about who spoke."""

from roundtable.debate import stages, voting
from roundtable.debate.setup import Persona
from roundtable.debate.state import Debate
from roundtable.record import language, wording
from roundtable.slack.blocks import Block, Content, actions, context, section
from roundtable.slack.text import literal
from roundtable.slack.thread import Post, Thread
from roundtable.slack.views import card
from roundtable.slack.views.prose import name, prose, votes
from roundtable.text import one_line

CHOICES_SHOWN = 8
WHY = {
    "addressed": "a person addressed it",
    "challenge": "every seat agreed, so it had to make the case against",
    "reply": "the case against was aimed at it",
    "weigh": "an option was added",
    "format": "the format has every seat speak",
    "disagrees": "it disagreed",
    "disputed": "a colleague disputed what it said",
    "news": "there was news on its subject",
}


def turn(debate: Debate, turn_id: int) -> Content:
    _, said = language.of(debate), next(turn for turn in debate.transcript.turns if turn.id == turn_id)
    persona, labels = debate.persona(said.persona), {k: literal(label) for k, label in debate.options.labels.items()}
    moved = any((m.persona, m.round, m.after) == (said.persona, said.round, said.vote) for m in voting.moves(debate))
    notes = [
        _("The case against, by assignment") if said.task == "challenge" else "",
        _("Proposes {letter}: {option}", letter=said.proposes, option=labels[said.proposes]) if said.proposes else "",
        _("Would rule out “{option}”", option=labels[said.rules_out]) if said.rules_out else "",
        _("Option {letter} now reads: {option}", letter=said.restates, option=literal(said.new_label))
        * bool(said.restates),
        _("Concedes the point") if said.concedes else "",
        _("Moves to “{option}”", option=labels[said.vote]) if moved and not persona.position else "",
    ]
    subject = context(literal(persona.subject)) if said.task == "opening" else []
    return _spoken(debate, persona, said.say, subject, context(" · ".join(filter(None, notes))))


def follow_up(debate: Debate, number: int) -> Content:
    answered = debate.outcome.follow_ups[number - 1]
    return _spoken(debate, debate.persona(answered.persona), answered.answer, [], [])


def unconvened(debate: Debate) -> Content:
    """It has the app's own name, because it is edited, and an edit can reset a custom one."""
    words, waits = debate.outcome.follow_ups[0].answer, isinstance(debate.stage, stages.Unconvened)
    asker = f"<@{debate.setup.asker}>" * (waits and not debate.answered)
    return Content(words, section(asker, prose(debate, words)) + actions(debate.id, *card.convene(debate)))


def _spoken(debate: Debate, persona: Persona, words: str, above: list[Block], below: list[Block]) -> Content:
    speaker = f"*{literal(persona.label)}*" if debate.setup.private else ""  # Slack may ignore its name in a DM
    return Content(words, [*above, *section(speaker, prose(debate, words) or literal(words)), *below], persona)


def braked(debate: Debate, thread: Thread, post: Post) -> Content:
    """The positions and votes so far, which cost nothing to give. Turns that were never posted stay unsaid."""
    unposted = {waiting.ref for waiting in thread.outbox if waiting.kind == "turn"}
    posted = [turn for turn in debate.transcript.spoken if turn.id not in unposted]
    balloted = isinstance(debate.stage, stages.Writing)
    so_far = voting.latest_votes(debate) if balloted else {turn.persona: turn.vote for turn in posted if turn.vote}
    positions = [
        f"• {name(debate, persona)}{f', for {so_far[persona]}' if persona in so_far else ''}: "
        + prose(debate, one_line(say, 140))
        for persona, say in {turn.persona: turn.say for turn in posted}.items()
    ]
    if post.kind == "failed":
        gist, opening = "The debate failed.", f"<@{debate.setup.asker}> {card.status(debate, thread)}"
    else:
        why = wording.reason(debate) or "Nothing more is being spent."
        gist, opening = f"Stopped. {why}", f":octagonal_sign: *Stopped.* {literal(why)}"
    count = f"Votes so far: {votes(so_far)}" if so_far else ""
    return Content(gist, [*section(opening, *positions), *context(count), *actions(debate.id, *card.brakes(debate))])


def why(debate: Debate) -> Content:
    lines = []
    for turn in [turn for turn in debate.transcript.turns if turn.task not in ("opening", "ballot")][-CHOICES_SHOWN:]:
        passed = "" if turn.say else " (failed)" if turn.failure else " (passed)"
        because = WHY[turn.reason if turn.task == "round" else turn.task]
        if turn.task == "round" and len(turn.scores) > 1:
            won, *others = turn.scores
            parts = {"relevance": won.relevance, "silence": won.silence, "mention": won.mention,
                     "just spoke": won.just_spoke, "tie-break": won.tie_break}  # fmt: skip
            points = ", ".join(f"{part} {value:g}" for part, value in parts.items() if value)
            rivals = ", ".join(f"{literal(debate.persona(other.persona).name)} {other.total:.2f}" for other in others)
            because += f". It scored {won.total:.2f} ({points}), ahead of {rivals}"
        lines.append(f"• Round {turn.round}, {name(debate, turn.persona)}{passed}: {because}")
    nothing = ["Nobody has been chosen yet: the openings are given all at once."]
    return Content("Who got the floor, and why", section("*Who got the floor, and why*", *lines or nothing))
