"""The card: a debate's one message in the channel, edited in place."""

from roundtable.debate import stages
from roundtable.debate.state import Debate
from roundtable.record import wording
from roundtable.slack import brief
from roundtable.slack.blocks import Block, Content, actions, button, context, mentions, section, state
from roundtable.slack.text import literal
from roundtable.slack.thread import Thread
from roundtable.text import clip, one_line

PAUSE = button("Pause", "pause")
WRAP_UP = button("Wrap up", "wrap_up")
STOP = button("Stop", "stop", style="danger")
RESUME = button("Resume", "resume", style="primary")
SUMMARISE = button("Summarise", "wrap_up")
RETRY = button("Retry", "resume", style="primary")
DECIDE = button("Decide now…", "write_decision")


def card(debate: Debate, thread: Thread) -> Content:
    setup = debate.setup
    first, _, rest = clip(setup.question, 1_000).partition("\n")
    # A mention pings when it is posted, but not when it is edited in.
    decider = f"Decider {mentions(setup.deciders)}" if thread.card_ts else ""
    quorum = f" (any {setup.quorum})" if decider and len(setup.deciders) > 1 else ""
    panel = literal(", ".join(persona.name for persona in debate.panel or setup.format.panel))
    spend = f"${debate.cost_usd:.2f} of ${setup.budget_usd:.2f}"
    facts = [
        decider + quorum,
        f"{literal(setup.format.name)}: {panel} (AI)" if panel else "",
        spend,
        "urgent" if setup.urgent else "",
    ]
    decide = [DECIDE] if debate.brake and not debate.decision else []
    return Content(
        f"Roundtable: {setup.question}",
        [
            *section(f"*{literal(first.strip())}*", literal(rest)),
            *context(*(f"*{letter}* {literal(label)}" for letter, label in debate.options.items())),
            *state(status(debate, thread), _still_standing(debate)),
            *context(" · ".join(filter(None, facts)), *_evidence(debate)),
            *actions(debate.id, *brakes(debate), *decide, version=len(debate.briefs)),
        ],
        minor=spend if debate.live else "",
    )


def status(debate: Debate, thread: Thread) -> str:
    brake = debate.brake
    if debate.finished:
        return _outcome(debate)
    if brake and brake.kind == "fail":
        return f":warning: *Failed.* {literal(wording.reason(debate))}"
    if brake:
        by = f" by <@{brake.user}>" if brake.user else ""
        word = f":double_vertical_bar: *Paused{by}*" if brake.kind == "pause" else f":octagonal_sign: *Stopped{by}*"
        return f"{word} {literal(wording.reason(debate))}".strip()
    if debate.run.slot == "queued":
        return ":hourglass_flowing_sand: *Waiting* for another debate to finish. It starts by itself."
    if debate.model_busy:
        return ":hourglass_flowing_sand: *The model is busy.* The debate goes on by itself when it is back."
    last, progress = max(debate.run.controls, key=lambda control: control.at, default=None), _progress(debate, thread)
    if debate.wrapped_by:
        return f"{progress} Wrapped up by <@{debate.wrapped_by}>."
    return f"{progress} Resumed by <@{last.user}>." if last and last.user else progress


def brakes(debate: Debate) -> list[Block]:
    summarise = [SUMMARISE] if debate.spoken else []
    match debate.status:
        case _ if debate.closed:
            return []
        case "waiting" if debate.run.slot == "queued":
            return [STOP]
        case "waiting" | "running":
            ending = isinstance(debate.stage, stages.Ballot | stages.Writing) or debate.wrapped_by is not None
            return [PAUSE, STOP] if ending or not debate.spoken else [PAUSE, WRAP_UP, STOP]
        case "paused":
            return [RESUME, *summarise, STOP]
        case "stopped":
            return [RESUME, *summarise]
        case "failed":
            return [RETRY]
    return []


def _progress(debate: Debate, thread: Thread) -> str:
    setup = debate.setup
    match debate.stage:
        case stages.Asking():
            return ":raising_hand: *The panel has a question for you* in the thread."
        case stages.Gap() if not thread.posts("turn"):
            return f":hourglass_flowing_sand: *Your turn.* Next round in {setup.round_gap_seconds:g} s."
        case stages.LastCall() if not thread.posts("turn"):
            return f":bell: *Last call.* The vote and the brief follow in {setup.last_call_seconds:g} s."
        case stages.Openings() | stages.Round() | stages.Interval():  # a round lasts until it is posted
            if debate.round == setup.format.opening_round:
                return (
                    f":speech_balloon: *{'Homework' if setup.format.homework else 'Blind openings'}.* Reply to steer."
                )
            return f":speech_balloon: *Round {debate.round} of at most {debate.last_round}.* Reply to steer."
        case stages.Ballot() | stages.Writing():
            return ":memo: *Writing the brief.*"
        case stages.Reopening():
            return ":speech_balloon: *Reopened.*"
        case stages.Reading() if setup.attachments:
            return ":open_book: *Reading.*"
    return ":compass: *Framing the question.*"


def _outcome(debate: Debate) -> str:
    latest = debate.briefs[-1]
    if latest.decision:
        return brief.decided(latest)
    word = ":scales: *Needs a decision.*" if latest.tally.needs_person else ":raising_hand: *Waiting for approval.*"
    weakened = " :warning: See the brief's caveats." if latest.caveats else ""
    return f"{word} {literal(one_line(brief.gist(latest), 300))}{weakened}"


def _still_standing(debate: Debate) -> str:
    if debate.status == "approved" or not (debate.standing and debate.standing.decision):
        return ""
    what = literal(one_line(debate.standing.decision.text, 200))
    return f"The decision on version {debate.standing.version} still stands: {what}"


def _evidence(debate: Debate) -> list[str]:
    read = [literal(clip(reading.name, 80)) for reading in debate.readings if reading.source or reading.expired]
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
