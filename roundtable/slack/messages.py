"""Every kind of message in the outbox, as a pure function of the debate."""

from collections.abc import Callable

from roundtable.debate import tally
from roundtable.debate.approval import TURNED_OUT
from roundtable.debate.effects import Message, MessageKind
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Turn
from roundtable.slack import brief, card
from roundtable.slack.blocks import Content, actions, button, context, mentions, section
from roundtable.slack.brief import name, prose
from roundtable.slack.text import escape, literal
from roundtable.text import clip, one_line

CHOICES_SHOWN = 8
WHY = {
    "addressed": "a person addressed it",
    "challenge": "the openings agreed, so it had to argue against them",
}


def render(debate: Debate, message: Message, card_link: Callable[[], str]) -> Content:
    setup, question = debate.setup, literal(one_line(debate.setup.question, 200))
    match message.kind:
        case "card":
            return card.card(debate)
        case "brief":
            assert debate.draft
            return brief.brief(debate, debate.draft)
        case "origin_link":
            link = f"<{escape(card_link())}|its own thread>"
            return Content("A roundtable has opened.", section(f"A roundtable is debating this in {link}."))
        case "origin_outcome":
            gist = brief.gist(debate, debate.briefs[-1])
            link = f"<{escape(card_link())}|The brief, and what people decide>"
            return Content(gist, section(f"The panel has finished: {literal(one_line(gist, 300))} {link}"))
        case "announcement":
            what = one_line(message.text, 500)
            return Content(
                f"Decided: {what}", section(f":white_check_mark: *Decided:* {literal(what)}") + context(question)
            )
        case "refusal":
            asked = f"Your question, to copy:\n{literal(setup.question)}"
            return Content(message.text, section(f"No debate was started. {literal(message.text)}") + context(asked))
        case "not_a_decider":
            why = f"Only {mentions(setup.deciders)} can decide this. A reaction of yours shows as support or objection."
            return Content("You cannot decide this.", section(why))
        case "confirm_forget":
            why = (
                "Erase Roundtable's copy of this debate: transcript, sources, briefs and decision? It cannot be undone."
            )
            return Content(why, section(why) + actions(debate.id, button("Erase it", "forget", style="danger")))
        case "forgotten":
            why = "Roundtable has erased its copy of this debate. The messages here in Slack remain."
            return Content(why, section(why))
    if message.kind in RENDERERS:
        return RENDERERS[message.kind](debate, message.index)
    return Content(message.text, section(escape(message.text)))


def _turn(debate: Debate, index: int) -> Content:
    turn = debate.transcript[index]
    assert isinstance(turn, Turn)
    sourced = [claim.source for claim in turn.claims if claim.source and claim.grade == "sourced"]
    sources = dict.fromkeys(source for source in sourced if source not in turn.say)
    move = next(
        (m for m in tally.moves(debate) if (m.persona, m.round, m.after) == (turn.persona, turn.round, turn.vote)), None
    )
    notes = [
        "The case against, by assignment" if turn.task == "challenge" else "",
        f"Moves from {move.before} to {move.after}" if move and not debate.persona(turn.persona).position else "",
        *(prose(debate, f"[{source}]") for source in sources),
    ]
    blocks = section(prose(debate, turn.say) or literal(turn.say)) + context(" · ".join(filter(None, notes)))
    return Content(turn.say, blocks, debate.persona(turn.persona))


def _follow_up(debate: Debate, index: int) -> Content:
    follow_up = debate.follow_ups[index]
    return Content(follow_up.answer, section(prose(debate, follow_up.answer)), debate.persona(follow_up.persona))


def _room_question(debate: Debate, index: int) -> Content:
    asked, minutes = debate.room_questions[index].text, debate.setup.room_wait_minutes
    return Content(
        asked,
        [
            *section(f"<@{debate.setup.asker}> one fact could settle this: {prose(debate, asked)}"),
            *context(
                f"Anyone can answer here. After {minutes:g} minutes the panel carries on and states its assumption."
            ),
            *actions(debate.id, button("Carry on without", "carry_on")),
        ],
        debate.setup.format.moderator,
    )


def _stopped(debate: Debate, _: int) -> Content:
    why = (debate.brake and debate.brake.reason) or "Nothing more is being spent."
    return _so_far(debate, f"Stopped. {why}", f":octagonal_sign: *Stopped.* {literal(why)}")


def _failed(debate: Debate, _: int) -> Content:
    return _so_far(debate, "The debate failed.", f"<@{debate.setup.asker}> {card.status(debate)}")


def _so_far(debate: Debate, gist: str, opening: str) -> Content:
    """The positions and votes so far, which cost nothing to give. Turns that were never posted stay unsaid."""
    unposted = {message.index for message in debate.outbox if message.kind == "turn"}
    posted = [e for i, e in enumerate(debate.transcript) if e.type == "turn" and e.spoken and i not in unposted]
    said = {turn.persona: turn.say for turn in posted}
    balloted = debate.stage == "brief"
    votes = tally.latest_votes(debate) if balloted else {turn.persona: turn.vote for turn in posted if turn.vote}
    positions = [
        f"• {name(debate, persona)}{f', for {votes[persona]}' if persona in votes else ''}: "
        + prose(debate, one_line(say, 140))
        for persona, say in said.items()
    ]
    count = f"Votes so far: {brief.votes(votes)}" if votes else ""
    return Content(gist, [*section(opening, *positions), *context(count), *actions(debate.id, *card.buttons(debate))])


def _why(debate: Debate, _: int) -> Content:
    lines = []
    for turn in [turn for turn in debate.turns if turn.task not in ("opening", "ballot")][-CHOICES_SHOWN:]:
        passed = "" if turn.say else " (failed)" if turn.failure else " (passed)"
        why = WHY.get(turn.task)
        if why is None:
            won, *others = turn.scores
            parts = {"relevance": won.relevance, "silence": won.silence, "mention": won.mention,
                     "just spoke": won.just_spoke, "tie-break": won.tie_break}  # fmt: skip
            why = f"{won.total:.2f} ({', '.join(f'{part} {value:g}' for part, value in parts.items() if value)})"
            rivals = ", ".join(f"{literal(debate.persona(other.persona).name)} {other.total:.2f}" for other in others)
            why += f"; ahead of {rivals}" if rivals else "; the last to speak"
        lines.append(f"• Round {turn.round}, {name(debate, turn.persona)}{passed}: {why}")
    nothing = ["Nobody has been chosen yet: the openings are given all at once."]
    return Content("Who got the floor, and why", section("*Who got the floor, and why*", *lines or nothing))


def _reminder(debate: Debate, version: int) -> Content:
    latest = debate.briefs[version - 1]
    assert latest.decision
    summary = latest.summary
    return Content(
        "Time to review this decision.",
        [
            *section(
                f"{mentions(latest.decision.by)} time to review: {literal(clip(latest.decision.text, 500))}",
                *(f"• Assumed: {prose(debate, line)}" for line in summary.assumptions),
                *(f"• Choose otherwise if {prose(debate, line)}" for line in summary.otherwise),
                "How did it turn out?",
            ),
            *actions(
                debate.id, *(button(label, "turned_out", key) for key, label in TURNED_OUT.items()), version=version
            ),
        ],
    )


RENDERERS: dict[MessageKind, Callable[[Debate, int], Content]] = {
    "turn": _turn,
    "follow_up": _follow_up,
    "room_question": _room_question,
    "stopped": _stopped,
    "failed": _failed,
    "why": _why,
    "reminder": _reminder,
}
