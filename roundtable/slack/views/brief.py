"""The brief's post: its text, where it stands, and the controls for deciding."""

from collections.abc import Iterator

from roundtable.debate import approval, position
from roundtable.debate.brief import Brief, Mark
from roundtable.debate.commands import BUTTON
from roundtable.debate.state import Debate
from roundtable.debate.transcript import LETTERS
from roundtable.record import brief_text, language, wording
from roundtable.record.language import Language
from roundtable.slack.blocks import (
    Block,
    Content,
    actions,
    button,
    context,
    document,
    hint,
    mentions,
    plain,
    section,
    state,
)
from roundtable.slack.text import literal
from roundtable.slack.views.prose import author, labelled, short
from roundtable.text import date_of, one_line

# The reactions that choose options A, B and so on.
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "keycap_ten")


def brief(debate: Debate, version: Brief) -> Content:
    _, latest = language.of(debate), version is debate.outcome.briefs[-1]
    return Content(
        " ".join([*wording.caveats(version.caveats[:1], _), gist(version, _)]),
        [
            *section(*fate(debate, version, _), _news(debate, _) if latest else ""),
            *document(brief_text.text_of(debate, version), version.summary.chart),
            *context(*_people(debate, version, _)),
            *(section(decided(debate, version, _)) if version.decision else []),
            *(state(dismissed(debate, _) or _prompt(debate, version, _)) if latest and not version.decision else []),
            *hint(_numbers(debate, version, _)),
            *actions(debate.id, *_controls(debate, version, _), version=version.version),
        ],
        speaker=None,  # the app's own name, because an edit can reset a custom one
    )


def gist(version: Brief, _: Language) -> str:
    """The outcome in one plain line."""
    return brief_text.headline(version) or _("The brief is in the thread.")


def fate(debate: Debate, version: Brief, _: Language) -> Iterator[str]:
    """How a brief stands among the others."""
    earlier, latest = position.stands_from_before(debate), len(debate.outcome.briefs)
    if successor := position.superseded_by(debate, version):
        yield ":no_entry_sign: " + _("*Superseded by version {number}.*", number=successor)
    if position.verdict(debate) == "superseded":
        yield ":no_entry_sign: " + _("*Superseded* by a later decision in this channel.")
    if earlier and (version is earlier or version.version == latest):
        yield still_standing(debate, _)


def still_standing(debate: Debate, _: Language) -> str:
    earlier = position.stands_from_before(debate)
    if not (earlier and earlier.decision):
        return ""
    words = short(earlier.decision.statement, 200)
    return _("The decision on version {number} still stands: {words}", number=earlier.version, words=words)


def objecting(debate: Debate, version: Brief | None, _: Language) -> str:
    people = position.objectors(debate, version)
    return f"{_('Objection')}: {mentions(people)}" if people else ""


def decided(debate: Debate, version: Brief, _: Language) -> str:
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
    if version is not debate.outcome.standing:
        return f"{who} ~{short(decision.statement, 1_000)}~"
    review = ""
    if version.turned_out:
        review = _("Reviewed: {outcome}.", outcome=wording.turned_out(_)[version.turned_out])
    elif version.review_at:
        review = _("Review on {day}.", day=_.day(review_day(version)))
    return f":white_check_mark: {who} {short(decision.statement, 1_000)}\n{review}".strip()


def dismissed(debate: Debate, _: Language) -> str:
    user = position.dismissed_by(debate)
    return user and ":heavy_minus_sign: " + _("*Dismissed by {who}.* It needs no decision.", who=f"<@{user}>")


def review_day(version: Brief) -> str:
    return version.review_on or date_of(version.review_at or 0)


def _news(debate: Debate, _: Language) -> str:
    news = [f"{author(point)}: {short(point.text, 200)}" for point in debate.news[-3:] if not point.objects]
    return labelled(":newspaper: " + _("Not heard by this brief"), news)


def _people(debate: Debate, version: Brief, _: Language) -> Iterator[str]:
    """What people would choose stands beside the panel's count, and is never added to it."""
    choices = {point.user: point for point in debate.transcript.points if point.choice in version.options}
    for letter, label in version.options.items():
        if people := [author(point) for point in choices.values() if point.choice == letter]:
            yield _("Would choose “{option}”: {people}", option=literal(label), people=", ".join(people))
    groups: dict[str, list[str]] = {}
    for user, mark in position.stances(debate, version).items():
        if mark.choice != "reject":
            groups.setdefault(_stance(version, mark, _), []).append(user)
    yield from (f"{label}: {mentions(users)}" for label, users in groups.items())
    yield objecting(debate, version, _)
    if (proposed := approval.unagreed_wording(debate, version)) and version is debate.outcome.briefs[-1]:
        yield _("{who} proposes the wording “{words}”", who=f"<@{proposed.user}>", words=short(proposed.words, 1_000))


def _stance(version: Brief, mark: Mark, _: Language) -> str:
    if mark.choice == "approve":
        return _("Support")
    return _("For “{words}”", words=short(mark.words or version.options[mark.choice], 1_000))


def _prompt(debate: Debate, version: Brief, _: Language) -> str:
    people = mentions(debate.setup.deciders)
    if not approval.is_open(debate, version):
        return _("Reopened: the panel is working on the next version. To decide on this one, stop it first.")
    if version.tally.needs_person and version.options:
        ask = _("{people} pick an option below, or react :x: to reject.", people=people)
    else:
        ask = _("{people} react :white_check_mark: to approve, :x: to reject.", people=people)
    return " ".join([ask, *terms(debate, version, _)])


def terms(debate: Debate, version: Brief, _: Language) -> Iterator[str]:
    """What a decider should know before approving."""
    if debate.setup.quorum > 1:
        yield _("{count} of you must agree.", count=debate.setup.quorum)
    text = approval.subject(version)
    if text and (words := approval.statement(debate, version, text)) != approval.proposed_statement(version, text):
        yield _("It will be announced as: {words}", words=short(words, 1_000))


def choices(version: Brief, _: Language) -> Iterator[Block]:
    """The ways to decide, other than to approve or reject."""
    for letter, label in version.options.items() if version.tally.needs_person else ():
        yield button(f"{letter}: {label}", "choose", letter)
    for digest, words in list(approval.proposals(version).items())[:5]:
        yield button(_("Agree: {words}", words=one_line(words, 60)), "agree", digest)
    yield button(_("Decide otherwise…"), "write_decision")


def _numbers(debate: Debate, version: Brief, _: Language) -> str:
    """What each number chooses. The moderator's table has its own order, and may leave options out."""
    numbered = [
        f":{number}: {literal(version.options[letter])}"
        for number, letter in zip(NUMBERS, LETTERS, strict=False)
        if letter in version.options
    ]
    is_open = numbered and approval.is_open(debate, version) and not position.dismissed_by(debate)
    return "  ".join([_("React with a number to choose:"), *numbered]) if is_open else ""


def _controls(debate: Debate, version: Brief, _: Language) -> Iterator[Block]:
    latest, is_open = version is debate.outcome.briefs[-1], approval.is_open(debate, version)
    if latest and position.dismissed_by(debate):
        yield from (button(_("Bring it back"), "bring_back"), button(_("Details"), "details"))
        return
    if latest and debate.news and debate.finished and not (debate.closed or debate.outcome.superseded_by):
        yield button(_("Reconsider"), "reconsider", style="primary")
    if is_open and not version.approved:
        yield from choices(version, _)
    if version is debate.outcome.standing:
        picker = {"type": "datepicker", "action_id": "review", "placeholder": plain(_("Set a review date"))}
        yield picker | {"initial_date": review_day(version)} if version.review_at else picker
        if version.review_at and not version.turned_out:
            yield button(_("Clear the review date"), "review", "clear")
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
    if version is (debate.outcome.last_approved or debate.outcome.briefs[-1]) and not debate.closed:
        yield button(_("Export"), "export")
    if (latest or version is debate.outcome.standing) and not debate.closed:
        yield button(_("Share…"), "write_share")
    if latest and position.awaits_decision(debate):
        yield button(_("Dismiss"), "dismiss")
    if any(mark.gesture == BUTTON and mark.active and mark.decides for mark in version.marks):
        yield button(_("Withdraw"), "withdraw")
    if position.objections(debate, version) and (latest or version is debate.outcome.standing):
        yield button(_("Take back my objection"), "retract")
