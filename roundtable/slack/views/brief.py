"""The brief. The count, the dissent, people's objections and the cost come from code, never from the moderator."""

from collections import Counter
from collections.abc import Iterator

from roundtable.debate import approval
from roundtable.debate.brief import ABREAST, Brief, Mark
from roundtable.debate.commands import BUTTON
from roundtable.debate.intents import without_label
from roundtable.debate.state import Debate
from roundtable.record import language, wording
from roundtable.record.language import Language
from roundtable.slack.blocks import Block, Content, actions, button, context, mentions, plain, section, state, table
from roundtable.slack.text import escape, literal
from roundtable.slack.views.prose import author, labelled, name, prose, short
from roundtable.text import date_of, one_line

# The reactions that choose options A, B and so on.
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "keycap_ten")
ASSUMPTIONS_SHOWN, POINTS_SHOWN = 2, 5


def brief(debate: Debate, version: Brief) -> Content:
    _, summary = language.of(debate), version.summary
    superseded, ranked = version.version < len(debate.outcome.briefs), version.tally.basis == "ranking"
    caveats = wording.caveats(version.caveats, _)
    headline, __, rest = (summary.headline or recommended(version)).partition("\n")
    difference = _("*Version {number}.*", number=version.version) + f" {prose(debate, summary.difference)}"
    return Content(
        " ".join([*caveats[:1], gist(version, _)]),
        [
            *section(
                ":no_entry_sign: " + _("*Superseded by version {number}.*", number=len(debate.outcome.briefs))
                if superseded
                else "",
                ":no_entry_sign: " + _("*Superseded* by a later decision in this channel.")
                if debate.outcome.superseded_by
                else "",
                *(f":warning: {literal(caveat)}" for caveat in caveats),
                _news(debate, _) if not superseded else "",
                f"*{prose(debate, headline).replace('*', '')}*" if headline else "",
                prose(debate, rest),
                f":alarm_clock: {prose(debate, summary.deadline)}" if summary.deadline else "",
            ),
            *_comparison(version, _),
            *section(
                difference if version.version > 1 else "",
                *(f"{f'{n}.' if ranked else '•'} {prose(debate, line)}" for n, line in enumerate(summary.reasons, 1)),
                *(f"• {prose(debate, line)}" for line in summary.team),
            ),
            *section(*_doubts(debate, version, _)),
            *section(*_steps(debate, version, _)),
            *section(prose(debate, summary.extra)),
            *context(_count(debate, version, _), *_people(debate, version, _)),
            *(
                section(decided(version, _))
                if version.decision
                else []
                if superseded
                else state(_prompt(debate, version, _))
            ),
            *actions(debate.id, *_controls(debate, version, _), version=version.version),
        ],
        speaker=None,  # the app's own name, because an edit can reset a custom one
    )


def recommended(version: Brief) -> str:
    return "" if version.tally.needs_person else version.options.get(version.tally.option, "")


def gist(version: Brief, _: Language) -> str:
    """The outcome in one plain line."""
    return version.summary.headline or recommended(version) or _("The brief is in the thread.")


def decided(version: Brief, _: Language) -> str:
    decision = version.decision
    assert decision
    people = mentions(decision.by)
    if not decision.approved:
        return ":x: " + _("*Rejected by {people}*", people=people)
    who = (
        _("*Decided by {people}:*", people=people)
        if decision.own_words
        else _("*Approved by {people}:*", people=people)
    )
    review = ""
    if version.turned_out:
        review = _("Reviewed: {outcome}.", outcome=wording.turned_out(_)[version.turned_out])
    elif version.review_at:
        review = _("Review on {day}.", day=_.day(review_day(version)))
    return f":white_check_mark: {who} {short(decision.statement, 1_000)}\n{review}".strip()


def review_day(version: Brief) -> str:
    return version.review_on or date_of(version.review_at or 0)


def _news(debate: Debate, _: Language) -> str:
    news = [f"{author(point)}: {short(point.text, 200)}" for point in debate.news[-3:] if not point.objects]
    return labelled(":newspaper: " + _("Not heard by this brief"), news)


def _comparison(version: Brief, _: Language) -> list[Block]:
    summary, chosen = version.summary, "" if version.tally.needs_person else version.tally.option
    rows = [
        [f"{'✅ ' if chosen and row.option == chosen else ''}{row.cells[0]}", *row.cells[1:]] for row in summary.rows
    ]
    grid = [[_("Option"), *summary.columns], *rows]
    return table(list(zip(*grid, strict=True)) if len(summary.columns) > ABREAST else grid) if rows else []


def _doubts(debate: Debate, version: Brief, _: Language) -> Iterator[str]:
    summary, tally = version.summary, version.tally
    yield _verdict(debate, version, _)
    yield labelled(_("What would settle it"), [prose(debate, summary.missing_fact)])
    objections = [f"{author(point)}: {short(without_label(point.text), 400)}" for point in debate.transcript.objections]
    dissent = [
        _(
            "{who}, for “{option}”: {why}",
            who=name(debate, one.persona),
            option=literal(version.options[one.vote]),
            why=prose(debate, one_line(one.say, 300)),
        )
        for one in tally.dissent
    ]
    yield labelled(_("Against"), objections + dissent if tally.option else objections)
    yield labelled(_("Views"), [] if tally.option else dissent)
    for move in tally.moves:
        if not move.because:
            yield ":warning: " + _("{who} changed its vote and gave no cause.", who=name(debate, move.persona))
    for earlier in debate.evidence.recalled:
        if earlier.debate == summary.against:
            link = f"<{escape(earlier.link)}|{_.day(earlier.date)}>"
            yield ":warning: " + _("This goes against the decision of {day}.", day=link)
    yield labelled(_("Choose otherwise if"), [prose(debate, line) for line in summary.otherwise])
    assumed = [prose(debate, line) for line in wording.assumptions(version, _)]
    more = len(assumed) - ASSUMPTIONS_SHOWN
    yield labelled(_("Not checked"), assumed[:ASSUMPTIONS_SHOWN]) + (" " + _("(+{count} in Details)", count=more)) * (
        more > 0
    )
    unheard = [point for point in debate.not_dealt_with(version) if point.after < version.version]
    yield labelled(_("Not dealt with"), [f"{author(p)}: {short(p.text, 300)}" for p in unheard[-POINTS_SHOWN:]])


def _verdict(debate: Debate, version: Brief, _: Language) -> str:
    tally, labels = version.tally, {letter: literal(label) for letter, label in version.options.items()}
    match tally.basis:
        case "majority" if Counter(tally.final.values())[tally.option] * 2 > len(tally.final):
            return _("*Recommended by majority.*")
        case "majority":
            return _("*Recommended on the most votes.*")
        case "cautious":
            return _("*Recommended as the safer side of a split.*")
        case "split" if tally.option:
            return _("*Split.* “{first}” leads “{second}”.", first=labels[tally.option], second=labels[tally.runner_up])
        case "split" if len(set(tally.final.values())) > 1:
            return _("*The panel is split.*")
        case "conditions" if len(tally.final) == len(debate.panel.personas) > 1 and len(set(tally.final.values())) == 1:
            return _("*All the advocates came to one view:* {option}", option=labels[next(iter(tally.final.values()))])
    return ""


def _steps(debate: Debate, version: Brief, _: Language) -> list[str]:
    lines = []
    for number, step in enumerate(version.summary.steps, 1):
        who_and_when = ", ".join(filter(None, [literal(step.role), step.due and _.day(step.due)]))
        lines.append(f"{number}. {prose(debate, step.text)}" + f" ({who_and_when})" * bool(who_and_when))
    return [f"*{_('Next')}*", *lines] if lines else []


def _count(debate: Debate, version: Brief, _: Language) -> str:
    def score(votes: dict[str, str]) -> str:
        counts = [count for __, count in Counter(votes.values()).most_common()]
        return "–".join(map(str, counts if len(counts) > 1 else [*counts, 0]))

    tally, parts = version.tally, []
    if tally.final:
        blind = tally.blind and tally.blind != tally.final
        parts.append(
            _("Panel {final}, from {blind}", final=score(tally.final), blind=score(tally.blind))
            if blind and score(tally.blind) != score(tally.final)
            else _("Panel {final}", final=score(tally.final))
        )
    if tally.abstained:
        parts.append(_("Abstained: {who}", who=", ".join(name(debate, persona) for persona in tally.abstained)))
    return " · ".join([*parts, _.usd(version.cost_usd)])


def _people(debate: Debate, version: Brief, _: Language) -> Iterator[str]:
    """What people would choose stands beside the panel's count, and is never added to it."""
    choices = {point.user: point for point in debate.transcript.points if point.choice in version.options}
    for letter, label in version.options.items():
        if people := [author(point) for point in choices.values() if point.choice == letter]:
            yield _("Would choose “{option}”: {people}", option=literal(label), people=", ".join(people))
    heard_from = {point.user for point in debate.transcript.points}
    names = {each.user: literal(each.reached.name) or f"<@{each.user}>" for each in debate.team.invitations}
    if silent := [names[user] for user in version.silent if user not in heard_from]:
        yield _("Asked, and did not answer: {people}", people=", ".join(silent))
    groups: dict[str, list[str]] = {}
    for user, mark in approval.stances(debate, version).items():
        if not (version.decision and user in version.decision.by):
            groups.setdefault(_stance(version, mark, _), []).append(user)
    yield from (f"{label}: {mentions(users)}" for label, users in groups.items())
    if (proposed := approval.unagreed_wording(debate, version)) and version is debate.outcome.briefs[-1]:
        yield _("{who} proposes the wording “{words}”", who=f"<@{proposed.user}>", words=short(proposed.words, 1_000))


def _stance(version: Brief, mark: Mark, _: Language) -> str:
    if mark.choice in ("approve", "reject"):
        return _("Support") if mark.choice == "approve" else _("Objection")
    return _("For “{words}”", words=short(mark.words or version.options[mark.choice], 1_000))


def _prompt(debate: Debate, version: Brief, _: Language) -> str:
    setup, people = debate.setup, mentions(debate.setup.deciders)
    if not approval.is_open(debate, version):
        return _("Reopened: the panel is working on the next version. To decide on this one, stop it first.")
    if version.tally.needs_person and version.options:
        ask = _("{people} pick an option below, or react :x: to reject.", people=people)
    else:
        ask = _("{people} react :white_check_mark: to approve, :x: to reject.", people=people)
    text = approval.subject(version)
    words = text and approval.statement(debate, version, text)
    reworded = text is not None and words != approval.proposed_statement(version, text)
    return " ".join(
        [ask]
        + [_("{count} of you must agree.", count=setup.quorum)] * (setup.quorum > 1)
        + [_("It will be announced as: {words}", words=short(words or "", 1_000))] * reworded
    )


def _controls(debate: Debate, version: Brief, _: Language) -> Iterator[Block]:
    latest, is_open = version is debate.outcome.briefs[-1], approval.is_open(debate, version)
    if latest and debate.news and debate.finished and not (debate.closed or debate.outcome.superseded_by):
        yield button(_("Reconsider"), "reconsider", style="primary")
    if is_open and not version.decision:
        for letter, label in version.options.items() if version.tally.needs_person else ():
            yield button(f"{letter}: {label}", "choose", letter)
        for digest, words in list(approval.proposals(version).items())[:5]:
            yield button(_("Agree: {words}", words=one_line(words, 60)), "agree", digest)
        yield button(_("Decide otherwise…"), "write_decision")
    if version is debate.outcome.standing:
        picker = {"type": "datepicker", "action_id": "review", "placeholder": plain(_("Set a review date"))}
        yield picker | {"initial_date": review_day(version)} if version.review_at else picker
        if not version.tasks and not debate.closed:
            yield button(_("Add next steps…"), "write_steps")
        if version.summary.against or debate.outcome.replaces:
            yield (
                button(_("Restore the earlier decision"), "replace", "no")
                if debate.outcome.replaces
                else button(_("Supersede the earlier decision"), "replace", "yes")
            )
    if version is debate.outcome.standing or (is_open and not version.decision and approval.subject(version)):
        yield button(_("Edit wording…"), "write_wording")
    if latest and debate.finished and debate.may_invite and wording.assumptions(version) and not version.decision:
        yield button(_("Ask someone"), "write_invitation")
    yield button(_("Details"), "details")
    if any(mark.gesture == BUTTON and mark.active and mark.decides for mark in version.marks):
        yield button(_("Withdraw"), "withdraw")
    if latest and debate.transcript.objections:
        yield button(_("Take back my objection"), "retract")
