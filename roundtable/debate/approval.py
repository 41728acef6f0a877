"""Approval belongs to named people and to one version of the brief."""

from hashlib import sha256

from roundtable.debate import commands, facts
from roundtable.debate.brief import Brief, Decision, Mark
from roundtable.debate.commands import BUTTON, Actor
from roundtable.debate.state import Debate

OUTCOMES = ("well", "mixed", "badly")
DAY = 24 * 3600


def obey(debate: Debate, brief: Brief, command: commands.OnBrief) -> None:
    by = command.by

    def mark(choice: str, gesture: str = BUTTON, words: str = "") -> None:
        _mark(debate, brief, by, Mark(user=by.user, gesture=gesture, choice=choice, at=by.at, words=words))

    match command:
        case commands.Approve():
            mark("approve", command.gesture)
        case commands.Reject():
            mark("reject", command.gesture)
        case commands.Choose() if command.option in brief.options:
            mark(command.option, command.gesture)
        case commands.Choose():
            pass
        case commands.Withdraw() if command.gesture != BUTTON:
            _withdraw(debate, brief, command)
        case _ if not may_decide(debate, by):
            debate.refuse(by.user, "approve", "not_a_decider")
        case commands.Withdraw():
            _withdraw(debate, brief, command)
        case commands.Decide():
            mark("own", words=command.words)
        case commands.Agree() if words := proposals(brief).get(command.digest):
            mark("own", words=words)
        case commands.Agree():
            debate.refuse(by.user, "approve", "words_changed")
        case _ if brief is not debate.standing:
            debate.refuse(by.user, "review", "not_standing")
        case commands.SetReview():
            _set_review(debate, brief, command)
        case commands.Review() if command.turned_out in OUTCOMES and command.turned_out != brief.turned_out:
            brief.turned_out = command.turned_out
            debate.tell(facts.Reviewed(by.user, command.turned_out))


def may_decide(debate: Debate, by: Actor) -> bool:
    return by.member and by.user in debate.setup.deciders


def is_open(debate: Debate, brief: Brief) -> bool:
    """The latest brief can be decided, except while the panel is at work on the next."""
    return brief is debate.briefs[-1] and not debate.live


def proposals(brief: Brief) -> dict[str, str]:
    """The deciders' own words, each under a digest, so that nobody agrees to words they have not seen."""
    proposed = (mark.words for mark in brief.marks if mark.words and mark.active and mark.decides)
    return {sha256(words.encode()).hexdigest()[:16]: words for words in proposed}


def next_review(debate: Debate) -> float | None:
    brief = debate.standing
    return brief.review_at if brief and brief.review_at != brief.reminded_of else None


def remind(debate: Debate) -> None:
    if debate.standing and (at := next_review(debate)) and at <= debate.now:
        debate.standing.reminded_of = at
        debate.tell(facts.ReviewDue(debate.standing.version))


def settle(debate: Debate, brief: Brief) -> None:
    """Make the brief's decision the one that its marks amount to."""
    before, decision = brief.decision, _decision(debate, brief)
    if _substance(decision) != _substance(before):
        brief.review_at, brief.turned_out = None, ""
        decision = decision if is_open(debate, brief) else None  # a late withdrawal can undo a decision, not make one
        if before:
            debate.tell(facts.DecisionWithdrawn(brief.version, before.approved))
        if decision:
            debate.tell(facts.DecisionMade(brief.version, decision.approved))
    brief.decision = decision


def _substance(decision: Decision | None) -> tuple[bool, str] | None:
    return (decision.approved, decision.text) if decision else None


def _earlier(brief: Brief, user: str, gesture: str) -> Mark | None:
    return next((mark for mark in brief.marks if (mark.user, mark.gesture) == (user, gesture)), None)


def _keep(brief: Brief, mark: Mark) -> None:
    earlier = _earlier(brief, mark.user, mark.gesture)
    brief.marks = [*(old for old in brief.marks if old is not earlier), mark]


def _mark(debate: Debate, brief: Brief, by: Actor, mark: Mark) -> None:
    earlier = _earlier(brief, by.user, mark.gesture)
    if earlier and (earlier.at >= mark.at or (earlier.active and mark.gesture != BUTTON)):
        return
    decides = is_open(debate, brief) and may_decide(debate, by)
    if decides or not (earlier and earlier.active and earlier.decides):  # a refused press undoes no earlier one
        _keep(brief, mark.model_copy(update={"decides": decides}))
    if not is_open(debate, brief):
        debate.refuse(by.user, "approve", "reopened" if brief is debate.briefs[-1] else "superseded", mark.words)
    elif not decides:
        debate.refuse(by.user, "approve", "not_a_decider")
    else:
        debate.tell(
            facts.Marked("reject" if mark.choice == "reject" else "approve", by.user, brief.version, mark.choice)
        )
        if _meaning(brief, mark) is None:
            debate.refuse(by.user, "", "which_option")
        settle(debate, brief)


def _withdraw(debate: Debate, brief: Brief, command: commands.Withdraw) -> None:
    """This always works. It is kept even if it overtook the mark that it takes back."""
    user, at, earlier = command.by.user, command.by.at, _earlier(brief, command.by.user, command.gesture)
    if earlier and earlier.at >= at:
        return
    _keep(brief, Mark(user=user, gesture=command.gesture, choice="", at=at, active=False))
    if earlier and earlier.active and earlier.decides:
        debate.tell(facts.Marked("withdraw", user, brief.version, earlier.choice))
        settle(debate, brief)


def _decision(debate: Debate, brief: Brief) -> Decision | None:
    """Each decider's latest choice counts from when they made it, and the first choice to reach the quorum stands."""
    setup = debate.setup
    latest: dict[str, tuple[Mark, tuple[str, str]]] = {}
    for mark in sorted(brief.marks, key=lambda mark: mark.at):
        meaning = _meaning(brief, mark) if mark.decides and mark.active else None
        if meaning and (mark.user not in latest or latest[mark.user][1] != meaning):
            latest[mark.user] = mark, meaning
    backers: dict[tuple[str, str], list[str]] = {}
    for mark, meaning in sorted(latest.values(), key=lambda pair: pair[0].at):
        by = backers.setdefault(meaning, [])
        by.append(mark.user)
        rejects = mark.choice == "reject"
        if len(by) >= setup.quorum or (rejects and len(setup.deciders) - len(by) < setup.quorum):
            return Decision(approved=not rejects, option=meaning[0], text=meaning[1], by=tuple(by), at=mark.at)
    return None


def _meaning(brief: Brief, mark: Mark) -> tuple[str, str] | None:
    """The option and the words that a mark stands for. None when an approval has nothing to take."""
    if mark.choice in ("reject", "own"):
        return "", mark.words
    if option := brief.tally.option if mark.choice == "approve" else mark.choice:
        return option, brief.options[option]
    summary = brief.summary
    words = "\n".join([summary.headline, *summary.reasons]).strip() or summary.extra
    return ("", words) if words and not brief.options else None


def _set_review(debate: Debate, brief: Brief, command: commands.SetReview) -> None:
    if command.at is not None and command.at < debate.now - DAY:
        debate.refuse(command.by.user, "review", "date_passed")
    elif command.at != brief.review_at:
        brief.review_at = command.at
        debate.tell(facts.ReviewSet(command.by.user, command.at))
