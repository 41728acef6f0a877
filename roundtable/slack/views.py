"""Every kind of post, as a pure function of the debate."""

from typing import assert_never

from roundtable.debate import stages, voting
from roundtable.debate.state import Debate
from roundtable.record import wording
from roundtable.slack import brief, card
from roundtable.slack.blocks import Content, actions, button, context, mentions, note, section
from roundtable.slack.brief import name, prose
from roundtable.slack.text import escape, literal
from roundtable.slack.thread import Post, Thread
from roundtable.text import clip, one_line

CHOICES_SHOWN = 8
WHY = {
    "addressed": "a person addressed it",
    "challenge": "the openings agreed, so it had to argue against them",
}


def of(debate: Debate, thread: Thread, post: Post) -> Content:
    match post.kind:
        case "card":
            return card.card(debate, thread)
        case "brief":
            return brief.brief(debate, debate.briefs[post.ref - 1])
        case "turn":
            return _turn(debate, post.ref)
        case "follow_up":
            follow_up = debate.follow_ups[post.ref - 1]
            answer = section(prose(debate, follow_up.answer) or literal(follow_up.answer))
            return Content(follow_up.answer, answer, debate.persona(follow_up.persona))
        case "question":
            return _question(debate, thread, post)
        case "stopped" | "failed":
            return _braked(debate, thread, post)
        case "why":
            return _why(debate)
        case "announcement":
            return _announcement(debate, thread, post)
        case "reminder":
            return _reminder(debate, thread, post)
        case "origin_link":
            link = f"<{escape(thread.link(thread.card_ts))}|its own thread>"
            return Content("A roundtable has opened.", section(f"A roundtable is debating this in {link}."))
        case "origin_outcome":
            gist = brief.gist(debate.briefs[-1])
            link = f"<{escape(thread.link(thread.card_ts))}|The brief, and what people decide>"
            return Content(gist, section(f"The panel has finished: {literal(one_line(gist, 300))} {link}"))
        case "refusal":
            asked = f"Your question, to copy:\n{literal(debate.setup.question)}"
            return Content(post.text, section(f"No debate was started. {literal(post.text)}") + context(asked))
        case "confirm_forget":
            why = (
                "Erase Roundtable's copy of this debate: transcript, sources, briefs and decision? It cannot be undone."
            )
            return Content(why, section(why) + actions(debate.id, button("Erase it", "forget", style="danger")))
        case "erased":
            return note("Roundtable has erased its copy of this debate. The messages here in Slack remain.")
        case "whisper":
            return note(post.text)
        case "notice" | "export":
            return Content(post.text, section(escape(post.text)))
        case _:
            assert_never(post.kind)


def is_current(debate: Debate, thread: Thread, post: Post) -> bool:
    """Whether what a post was sent to say still holds."""
    match post.kind:
        case "stopped" | "failed":
            return debate.status == post.kind and post.id == thread.posts("stopped", "failed")[-1].id
        case "question":
            return isinstance(debate.stage, stages.Asking) and post.ref == len(debate.questions)
        case "announcement" | "reminder":
            stands = debate.standing and debate.standing.version == post.ref and debate.standing.decision
            return bool(stands and post.text in ("", stands.text))
    return True


def _turn(debate: Debate, turn_id: int) -> Content:
    turn = next(turn for turn in debate.turns if turn.id == turn_id)
    sourced = [claim.source for claim in turn.claims if claim.source and claim.grade == "sourced"]
    sources = dict.fromkeys(source for source in sourced if source not in turn.say)
    move = next(
        (m for m in voting.moves(debate) if (m.persona, m.round, m.after) == (turn.persona, turn.round, turn.vote)),
        None,
    )
    notes = [
        "The case against, by assignment" if turn.task == "challenge" else "",
        f"Moves from {move.before} to {move.after}" if move and not debate.persona(turn.persona).position else "",
        *(prose(debate, f"[{source}]") for source in sources),
    ]
    blocks = section(prose(debate, turn.say) or literal(turn.say)) + context(" · ".join(filter(None, notes)))
    return Content(turn.say, blocks, debate.persona(turn.persona))


def _question(debate: Debate, thread: Thread, post: Post) -> Content:
    asked, minutes = debate.questions[post.ref - 1], debate.setup.room_wait_minutes
    blocks = section(f"<@{debate.setup.asker}> one fact could settle this: {prose(debate, asked.text)}")
    if is_current(debate, thread, post) and debate.live:
        blocks += context(
            f"Anyone can answer here. After {minutes:g} minutes the panel carries on and states its assumption."
        )
        blocks += actions(debate.id, button("Carry on without", "carry_on"))
    else:
        blocks += context("Nobody has answered. Anyone still can." if asked in debate.open_questions else "Answered.")
    return Content(asked.text, blocks)


def _braked(debate: Debate, thread: Thread, post: Post) -> Content:
    """The positions and votes so far, which cost nothing to give. Turns that were never posted stay unsaid."""
    if not is_current(debate, thread, post):
        past = f"The debate {'was stopped' if post.kind == 'stopped' else 'failed'} here, and has since moved on."
        return Content(past, context(past))
    unposted = {waiting.ref for waiting in thread.outbox if waiting.kind == "turn"}
    posted = [turn for turn in debate.spoken if turn.id not in unposted]
    balloted = isinstance(debate.stage, stages.Writing)
    votes = voting.latest_votes(debate) if balloted else {turn.persona: turn.vote for turn in posted if turn.vote}
    positions = [
        f"• {name(debate, persona)}{f', for {votes[persona]}' if persona in votes else ''}: "
        + prose(debate, one_line(say, 140))
        for persona, say in {turn.persona: turn.say for turn in posted}.items()
    ]
    if post.kind == "failed":
        gist, opening = "The debate failed.", f"<@{debate.setup.asker}> {card.status(debate, thread)}"
    else:
        why = wording.reason(debate) or "Nothing more is being spent."
        gist, opening = f"Stopped. {why}", f":octagonal_sign: *Stopped.* {literal(why)}"
    count = f"Votes so far: {brief.votes(votes)}" if votes else ""
    return Content(gist, [*section(opening, *positions), *context(count), *actions(debate.id, *card.brakes(debate))])


def _why(debate: Debate) -> Content:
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


def _announcement(debate: Debate, thread: Thread, post: Post) -> Content:
    what, question = one_line(post.text, 500), context(literal(one_line(debate.setup.question, 200)))
    if is_current(debate, thread, post):
        return Content(f"Decided: {what}", section(f":white_check_mark: *Decided:* {literal(what)}") + question)
    now = debate.standing
    word = "Withdrawn" if not now or now.version < post.ref else "Changed" if now.version == post.ref else "Superseded"
    instead = f"What stands now: {literal(one_line(now.decision.text, 500))}" if now and now.decision else ""
    return Content(f"{word}: {what}", section(f":no_entry_sign: *{word}:* ~{literal(what)}~", instead) + question)


def _reminder(debate: Debate, thread: Thread, post: Post) -> Content:
    reviewed = debate.briefs[post.ref - 1]
    if not (is_current(debate, thread, post) and reviewed.decision):
        past = "A review was due here, of a decision that no longer stands."
        return Content(past, context(past))
    answers = [
        button(label, "turned_out", key) for key, label in wording.TURNED_OUT.items() if key != reviewed.turned_out
    ]
    return Content(
        "Time to review this decision.",
        [
            *section(
                f"{mentions(reviewed.decision.by)} time to review: {literal(clip(reviewed.decision.text, 500))}",
                *(f"• Assumed: {prose(debate, line)}" for line in wording.assumptions(reviewed)),
                *(f"• Choose otherwise if {prose(debate, line)}" for line in reviewed.summary.otherwise),
                f"How did it turn out? *{wording.TURNED_OUT[reviewed.turned_out]}.*"
                if reviewed.turned_out
                else "How did it turn out?",
            ),
            *actions(debate.id, *answers, version=post.ref),
        ],
    )
