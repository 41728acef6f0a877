"""The card: a debate's one message in the channel, edited in place."""

from collections.abc import Iterator

from roundtable.debate import position, stages
from roundtable.debate.setup import DOCUMENTS
from roundtable.debate.state import Debate
from roundtable.debate.transcript import MAX_OPEN
from roundtable.record import brief_text, language, wording
from roundtable.record.language import Language
from roundtable.slack.blocks import Block, Content, actions, button, context, mentions, section, state
from roundtable.slack.text import escape, literal
from roundtable.slack.thread import Thread
from roundtable.slack.views import brief, history
from roundtable.slack.views.prose import local_time, name, short
from roundtable.text import clip

QUESTION_CHARS = 1_000  # the rest is the thread's first post


def card(debate: Debate, thread: Thread) -> Content:
    _, setup = language.of(debate), debate.setup
    first, __, rest = clip(setup.question, QUESTION_CHARS).partition("\n")
    # A mention pings when it is posted, but not when it is edited in.
    decider = _("Decider {people}", people=mentions(setup.deciders)) if thread.card_ts else ""
    quorum = " " + _("(any {count})", count=setup.quorum) if decider and len(setup.deciders) > 1 else ""
    panel = literal(", ".join(persona.name for persona in debate.panel.personas or setup.format.panel))
    spend = _("{spent} of {cap}", spent=wording.cost(debate, debate.cost_usd, _), cap=_.usd(setup.budget_usd))
    facts = [
        decider + quorum,
        f"{literal(setup.format.name)}: {panel} (AI)" if panel else "",
        literal(brief_text.count(debate, debate.outcome.briefs[-1], _)) if debate.finished else "",
        spend,
        _("urgent") if setup.urgent else "",
        *_links(debate, thread, _),
    ]
    return Content(
        f"Roundtable: {setup.question}",
        [
            *section(f"*{literal(first.strip())}*", literal(rest)),
            *context(*_options(debate, _)),
            *state(status(debate, thread), _deadline(debate), _awaited(debate, _), brief.still_standing(debate, _)),
            *context(
                brief.objecting(debate, None, _),
                " · ".join(filter(None, facts)),
                *_evidence(debate, _),
                history.line(debate),
            ),
            *actions(
                debate.id,
                *_offers(debate, thread, _),
                *brakes(debate),
                *history.offers(debate),
                version=len(debate.outcome.briefs),
            ),
        ],
        minor=spend if debate.live else "",
    )


def status(debate: Debate, thread: Thread) -> str:
    _, brake = language.of(debate), debate.run.brake
    if debate.finished:
        return _outcome(debate, _)
    if debate.answered:
        return ":speech_balloon: " + _("*Answered in the thread.*")
    if brake:
        who = f"<@{brake.user}>"
        word = {
            "fail": ":warning: " + _("*Failed.*"),
            "pause": ":double_vertical_bar: " + _("*Paused by {who}*", who=who),
            "stop": ":octagonal_sign: " + (_("*Stopped by {who}*", who=who) if brake.user else _("*Stopped*")),
        }[brake.kind]
        return f"{word} {literal(wording.reason(debate))}".strip()
    if debate.run.slot == "queued":
        return ":hourglass_flowing_sand: " + _("*Waiting* for another debate to finish. It starts by itself.")
    if debate.model_busy:
        return ":hourglass_flowing_sand: " + _("*The model is busy.* The debate goes on by itself when it is back.")
    last, progress = (
        max(debate.run.controls, key=lambda control: control.at, default=None),
        _progress(debate, thread, _),
    )
    if debate.run.wrapped_by:
        return f"{progress} " + _("Wrapped up by {who}.", who=f"<@{debate.run.wrapped_by}>")
    return f"{progress} " + _("Resumed by {who}.", who=f"<@{last.user}>") if last and last.user else progress


def brakes(debate: Debate) -> list[Block]:
    _ = language.of(debate)
    pause, stop = button(_("Pause"), "pause"), button(_("Stop"), "stop", style="danger")
    resume = button(_("Resume"), "resume", style="primary")
    summarise = [button(_("Summarise"), "wrap_up")] if debate.transcript.spoken else []
    match debate.status:
        case _ if debate.closed:
            return []
        case _ if debate.answered:
            return convene(debate)
        case "waiting" if debate.run.slot == "queued" or not debate.wants_slot:
            return [stop]
        case "waiting" | "running":
            ending = isinstance(debate.stage, stages.Ballot | stages.Writing) or debate.run.ending_early
            return (
                [pause, stop]
                if ending or not debate.transcript.spoken
                else [pause, button(_("Wrap up"), "wrap_up"), stop]
            )
        case "paused":
            return [resume, *summarise, stop]
        case "stopped":
            return [resume, *summarise]
        case "failed":
            return [button(_("Retry"), "resume", style="primary")]
    return []


def convene(debate: Debate) -> list[Block]:
    _, offered = language.of(debate), isinstance(debate.stage, stages.Unconvened) and (debate.live or debate.answered)
    return [button(_("Convene the panel anyway"), "resume" if debate.answered else "carry_on")] if offered else []


def _offers(debate: Debate, thread: Thread, _: Language) -> Iterator[Block]:
    brief_deleted = debate.finished and all(post.ref != len(debate.outcome.briefs) for post in thread.posts("brief"))
    if debate.answered:
        return
    if debate.run.brake or brief_deleted:
        approved = any(latest.approved for latest in debate.outcome.briefs[-1:])
        yield from [] if approved else [button(_("Decide now…"), "write_decision")]
        return
    if debate.team.awaited or isinstance(debate.stage, stages.Asking):
        yield button(_("Go on now"), "carry_on", style="primary")
        yield button(_("Wait longer"), "wait_longer")
    if debate.live and debate.options.labels and len(debate.options.open) < MAX_OPEN:
        yield button(_("Add an option…"), "write_option")


def _options(debate: Debate, _: Language) -> Iterator[str]:
    for option in debate.options.all:
        notes = []
        if option.reply or option.persona:
            who = name(debate, option.persona) if option.persona else literal(option.name) or f"<@{option.user}>"
            notes.append(_("added by {who}", who=who))
        if option.ruled_out_by:
            who = name(debate, option.ruled_out_by)
            notes.append(_("{who} would rule it out", who=who) if option.open else _("ruled out by {who}", who=who))
        label = literal(option.label) if option.open else f"~{literal(option.label)}~"
        if not option.withdrawn:
            yield " · ".join([f"*{option.letter}* {label}", *notes])


def _progress(debate: Debate, thread: Thread, _: Language) -> str:
    setup = debate.setup
    match debate.stage:
        case stages.Unreadable():
            return ":warning: " + _("*Nothing could be read.* See the thread.")
        case stages.Unconvened():
            return ":raising_hand: " + _("*One question first,* in the thread.")
        case stages.Asking() if debate.team.awaited:
            return ":raising_hand: " + _("*Waiting for the team.*")
        case stages.Asking():
            until = debate.wait_ends and local_time(debate.wait_ends, _.moment(debate.wait_ends, debate.zone))
            until = " " + _("It waits until {time}.", time=until) if until else ""
            return ":raising_hand: " + _("*The panel has a question for you* in the thread.") + until
        case stages.Gap() if not thread.posts("turn"):
            return ":hourglass_flowing_sand: " + _(
                "*Your turn.* Next round in {seconds:g} s.", seconds=setup.round_gap_seconds
            )
        case stages.LastCall() if not thread.posts("turn"):
            return ":bell: " + _("*Last call.* The brief follows in {seconds:g} s.", seconds=setup.last_call_seconds)
        case stages.Openings() | stages.Round() | stages.Gathering() | stages.Interval():  # until its turns are posted
            step = _("*Homework.*") if setup.format.homework else _("*Blind openings.*")
            if debate.panel.round != setup.format.opening_round:
                step = _("*Round {number} of at most {most}.*", number=debate.panel.round, most=debate.last_round)
            return f":speech_balloon: {step} " + _("Reply to steer.")
        case stages.Ballot() | stages.Writing():
            return ":memo: " + _("*Writing the brief.*")
        case stages.Reopening():
            return ":speech_balloon: " + _("*Reopened.*")
        case stages.ReadingSources() if setup.attachments:
            return ":open_book: *Reading.*"
    return ":compass: *Framing the question.*"  # which is what finds the language


def _deadline(debate: Debate) -> str:
    """It shows from the moment that it is found until people have decided."""
    found = debate.deadline.text if debate.deadline else ""
    if debate.finished and (summary := debate.outcome.briefs[-1].summary).headline:
        found = summary.deadline
    settled = debate.outcome.decision or position.dismissed_by(debate)
    return f":alarm_clock: {short(found, 300)}" if found and not settled else ""


def _awaited(debate: Debate, _: Language) -> str:
    awaited = [each for each in debate.team.invitations if each.state == "awaited"]
    if not awaited:
        return ""
    until = max(each.until for each in awaited)
    time = local_time(until, _.moment(until, debate.zone))
    return _("Waiting for {people} until {time}.", people=mentions(each.user for each in awaited), time=time)


def _outcome(debate: Debate, _: Language) -> str:
    latest = debate.outcome.briefs[-1]
    news = "\n:newspaper: " + _("There is news since the brief.") if debate.news else ""
    if position.verdict(debate) == "superseded":
        return ":no_entry_sign: " + _("*Superseded* by a later decision in this channel.")
    if latest.decision:
        return brief.decided(debate, latest, _) + news
    if dismissed := brief.dismissed(debate, _):
        return dismissed + news
    word = (
        ":scales: " + _("*Needs a decision.*")
        if latest.tally.needs_person
        else ":raising_hand: " + _("*Waiting for approval.*")
    )
    weakened = " :warning: " + _("See the brief's caveats.") if latest.caveats else ""
    return f"{word} {short(brief.gist(latest, _), 300)}{weakened}{news}"


def _links(debate: Debate, thread: Thread, _: Language) -> Iterator[str]:
    if ts := thread.ts_of("brief", len(debate.outcome.briefs)):
        yield f"<{escape(thread.link(ts, thread.card_ts))}|{_('The brief')}>"
    if thread.place.origin_ts:
        yield f"<{escape(thread.link(thread.place.origin_ts))}|{_('The thread that it read')}>"


def _evidence(debate: Debate, _: Language) -> Iterator[str]:
    read = [
        short(reading.name, 80) + (" " + _("(transcribed by a model)")) * reading.by_model
        for reading in debate.evidence.readings
        if reading.source or reading.expired
    ]
    if read:
        yield _("Read: {names}", names=", ".join(read))
    for reading in debate.evidence.readings:
        if reading.problems:
            problem = f"{short(reading.name, 80)}: {short('; '.join(reading.problems), 300)}"
            yield ":warning: " + (problem if reading.source else _("Not read: {problem}", problem=problem))
    if withheld := [_("company documents") if name == DOCUMENTS else name for name in debate.evidence.withheld]:
        yield ":lock: " + _("Not open to this conversation: {names}", names=literal(", ".join(withheld)))
    recalled = [f"<{each.link}|{_('decision of {day}', day=_.day(each.date))}>" for each in debate.evidence.recalled]
    if recalled:
        yield _("Recalled: {decisions}", decisions=", ".join(recalled))
