"""The card: a debate's one message in the channel, edited in place."""

from roundtable.debate.state import Debate
from roundtable.slack import brief
from roundtable.slack.blocks import Block, Content, actions, button, context, mentions, section
from roundtable.slack.text import literal
from roundtable.text import clip, one_line

PAUSE = button("Pause", "pause")
WRAP_UP = button("Wrap up", "wrap_up")
STOP = button("Stop", "stop", style="danger")
RESUME = button("Resume", "resume", style="primary")
SUMMARISE = button("Summarise", "wrap_up")
RETRY = button("Retry", "resume", style="primary")


def card(debate: Debate) -> Content:
    setup = debate.setup
    first, _, rest = clip(setup.question, 1_000).partition("\n")
    # A mention pings when it is posted, but not when it is edited in.
    decider = f"Decider {mentions(setup.deciders)}" if debate.card_ts else ""
    quorum = f" (any {setup.quorum})" if decider and len(setup.deciders) > 1 else ""
    panel = literal(", ".join(persona.name for persona in debate.panel or setup.format.panel))
    facts = [
        decider + quorum,
        f"{literal(setup.format.name)}: {panel} (AI)" if panel else "",
        f"${debate.cost_usd:.2f} of ${setup.budget_usd:.2f}",
        "urgent" if setup.urgent else "",
    ]
    return Content(
        f"Roundtable: {setup.question}",
        [
            *section(f"*{literal(first.strip())}*", literal(rest)),
            *context(*(f"*{letter}* {literal(label)}" for letter, label in debate.options.items())),
            *section(status(debate), _still_standing(debate)),
            *context(" · ".join(filter(None, facts)), *_evidence(debate)),
            *actions(debate.id, *buttons(debate)),
        ],
    )


def status(debate: Debate) -> str:
    brake = debate.brake
    if debate.stage == "done":
        return _outcome(debate)
    if brake and brake.intent == "fail":
        return f":warning: *Failed.* {literal(brake.reason)}"
    if brake:
        by = f" by <@{brake.user}>" if brake.user else ""
        word = f":double_vertical_bar: *Paused{by}*" if brake.intent == "pause" else f":octagonal_sign: *Stopped{by}*"
        return f"{word} {literal(brake.reason)}".strip()
    if debate.queued:
        return ":hourglass_flowing_sand: *Waiting* for another debate to finish. It starts by itself."
    last = max(debate.controls, key=lambda control: float(control.ts), default=None)
    if debate.wrapped_by:
        return f"{_progress(debate)} Wrapped up by <@{debate.wrapped_by}>."
    return f"{_progress(debate)} Resumed by <@{last.user}>." if last and last.user else _progress(debate)


def buttons(debate: Debate) -> list[Block]:
    summarise = [SUMMARISE] if debate.spoken else []
    match debate.status:
        case _ if debate.forgotten:
            return []
        case "waiting" if debate.queued:
            return [STOP]
        case "waiting" | "running":
            return [PAUSE, STOP] if debate.shown_stage == "brief" or not debate.spoken else [PAUSE, WRAP_UP, STOP]
        case "paused":
            return [RESUME, *summarise, STOP]
        case "stopped":
            return [RESUME, *summarise]
        case "failed":
            return [RETRY]
    return []


def _progress(debate: Debate) -> str:
    setup = debate.setup
    match debate.shown_stage:
        case "opening":
            return f":speech_balloon: *{'Homework' if setup.format.homework else 'Blind openings'}.* Reply to steer."
        case "round":
            name = f"Round {debate.round} of at most {debate.last_round}" if debate.round else "Homework"
            return f":speech_balloon: *{name}.* Reply to steer."
        case "asking":
            return ":raising_hand: *The panel has a question for you* in the thread."
        case "gap":
            return f":hourglass_flowing_sand: *Your turn.* Next round in {setup.round_gap_seconds:g} s."
        case "last_call":
            return f":bell: *Last call.* The vote and the brief follow in {setup.last_call_seconds:g} s."
        case "brief":
            return ":memo: *Writing the brief.*"
        case "reopening":
            return ":speech_balloon: *Reopened.*"
    return ":compass: *Framing the question.*"


def _outcome(debate: Debate) -> str:
    latest = debate.briefs[-1]
    if latest.decision:
        return brief.decided(latest)
    word = ":scales: *Needs a decision.*" if latest.tally.needs_person else ":raising_hand: *Waiting for approval.*"
    weakened = " :warning: See the brief's caveats." if latest.caveats else ""
    return f"{word} {literal(one_line(brief.gist(debate, latest), 300))}{weakened}"


def _still_standing(debate: Debate) -> str:
    if debate.status == "approved" or not (debate.standing and debate.standing.decision):
        return ""
    what = literal(one_line(debate.standing.decision.text, 200))
    return f"The decision on version {debate.standing.version} still stands: {what}"


def _evidence(debate: Debate) -> list[str]:
    read = [literal(clip(reading.name, 80)) for reading in debate.readings if reading.source]
    problems = [
        f":warning: {'' if reading.source else 'Not read: '}{literal(clip(reading.name, 80))}: "
        + literal(clip("; ".join(reading.problems), 300))
        for reading in debate.readings
        if reading.problems
    ]
    recalled = [f"<{earlier.link}|decision of {earlier.date}>" for earlier in debate.recalled]
    return [
        f"Read: {', '.join(read)}" if read else "",
        *problems,
        f"Recalled: {', '.join(recalled)}" if recalled else "",
    ]
