"""Approval belongs to named people and to one version of the brief."""

from hashlib import sha256

from roundtable.debate import commands, facts, follow_through, position, sharing
from roundtable.debate.brief import Brief, Decision, Mark, Wording
from roundtable.debate.commands import BUTTON, Actor
from roundtable.debate.state import Debate


def obey(debate: Debate, brief: Brief, command: commands.OnBrief) -> None:
    by = command.by
    against = _against_since(debate, by.user)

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
            debate.refuse(by.user, "", "no_such_option")
        case commands.OnDecision():
            follow_through.obey(debate, brief, command, decider=may_decide(debate, by))
        case commands.ShareBrief() | commands.Unshare():
            sharing.obey(debate, brief, command)
        case commands.Dismiss():
            _dismiss(debate, brief, command)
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
        case commands.Reword():
            _reword(debate, brief, command)
    if against is not None and _against_since(debate, by.user) is None and _unsay(debate, by.user, since=against):
        debate.tell(facts.Objected(by.user, retracted=True))  # the reasons go with the mark that they explained


def retract(debate: Debate, user: str) -> None:
    """Take back all that someone has objected, in words or with a reaction. A rejection is a decision, and stays."""
    briefs = debate.outcome.briefs
    if not any(user in position.objectors(debate, brief) for brief in (None, *briefs)):
        debate.refuse(user, "", "no_objection")
        return
    debate.tell(facts.Objected(user, retracted=True))
    _unsay(debate, user, since=0)
    for brief in briefs:
        if not (brief.decision and not brief.approved and user in brief.decision.by):
            brief.marks = [
                mark.model_copy(update={"taken_back": True, "decides": False})
                if (mark.user, mark.choice) == (user, "reject")
                else mark
                for mark in brief.marks
            ]
            settle(debate, brief)


def may_decide(debate: Debate, by: Actor) -> bool:
    return by.member and by.user in debate.setup.deciders


def is_open(debate: Debate, brief: Brief) -> bool:
    """The latest brief can be decided, except while the panel is at work on the next."""
    return brief is debate.outcome.briefs[-1] and not debate.live


def proposals(brief: Brief) -> dict[str, str]:
    """The deciders' own words, each under a digest, so that nobody agrees to words they have not seen."""
    proposed = (mark.words for mark in brief.marks if mark.words and mark.active and mark.decides)
    return {sha256(words.encode()).hexdigest()[:16]: words for words in proposed}


def subject(brief: Brief) -> str | None:
    """The text of the decision that a wording is for: the one approved, or else the one recommended."""
    if brief.decision and brief.decision.approved:
        return brief.decision.text
    meaning = _meaning(brief, Mark(user="", gesture="", choice="approve", at=0))
    return meaning[1] if meaning and not brief.tally.needs_person else None


def proposed_statement(brief: Brief, text: str) -> str:
    """To approve a recommendation is to approve its headline, which may say more than the option's label."""
    recommended = not brief.tally.needs_person and brief.options.get(brief.tally.option) == text
    return brief.summary.headline or text if recommended else text


def statement(debate: Debate, brief: Brief, text: str) -> str:
    """The latest words for a decision that a quorum has given, or else those proposed."""
    backers: dict[str, set[str]] = {}
    agreed = proposed_statement(brief, text)
    for wording in brief.wordings:
        if wording.of == text:
            backers.setdefault(wording.words, set()).add(wording.user)
            if len(backers[wording.words]) >= debate.setup.quorum:
                agreed, backers = wording.words, {}
    return agreed


def unagreed_wording(debate: Debate, brief: Brief) -> Wording | None:
    """A wording that still lacks its quorum."""
    text = subject(brief)
    latest = next((wording for wording in reversed(brief.wordings) if wording.of == text), None)
    return latest if latest and latest.words != statement(debate, brief, latest.of) else None


def settle(debate: Debate, brief: Brief) -> None:
    """Make the brief's decision the one that its marks amount to."""
    before, decision = brief.decision, _decision(debate, brief)
    changed = _substance(decision) != _substance(before)
    if changed and not is_open(debate, brief):
        decision = None  # a late withdrawal can undo a decision, not make one
    if before and decision and not changed:
        decision = decision.model_copy(update={"statement": before.statement})
    brief.decision = decision
    if changed and before:
        debate.tell(facts.DecisionWithdrawn(brief.version, before.approved))
    if changed and decision:
        brief.dismissed_by = ""
        debate.tell(facts.DecisionMade(brief.version, decision.approved))
        if decision.approved:
            follow_through.begin(debate, brief)


def _dismiss(debate: Debate, brief: Brief, command: commands.Dismiss) -> None:
    by = command.by
    if not sharing.in_charge(debate, by):
        debate.refuse(by.user, "dismiss", "may_not_dismiss")
    elif brief is not debate.outcome.briefs[-1] or brief.decision or not debate.finished:
        debate.refuse(by.user, "dismiss", "nothing_to_dismiss")
    elif debate.inbox.first_time(by) and command.dismissed != bool(brief.dismissed_by):
        brief.dismissed_by = by.user * command.dismissed
        debate.tell(facts.Dismissed(by.user, command.dismissed))


def _against_since(debate: Debate, user: str) -> float | None:
    """When someone first marked a brief as rejected, if that is still their latest mark."""
    marks = [mark for brief in debate.outcome.briefs for mark in brief.marks if mark.user == user and mark.counts]
    if not marks or max(marks, key=lambda mark: mark.at).choice != "reject":
        return None
    return min(mark.at for mark in marks if mark.choice == "reject")


def _unsay(debate: Debate, user: str, *, since: float) -> bool:
    theirs = [point for point in debate.transcript.objections if point.user == user and point.at >= since]
    for point in theirs:
        debate.transcript = debate.transcript.with_change(point, objects=False, retracted=True)
    return bool(theirs)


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
        _keep(brief, mark.model_copy(update={"decides": decides, "too_late": not is_open(debate, brief)}))
    if not is_open(debate, brief):
        debate.refuse(
            by.user, "approve", "reopened" if brief is debate.outcome.briefs[-1] else "superseded", mark.words
        )
    elif not decides:
        debate.refuse(by.user, "approve", "give_a_reason" if mark.choice == "reject" else "not_a_decider")
    else:
        debate.tell(
            facts.Marked("reject" if mark.choice == "reject" else "approve", by.user, brief.version, mark.choice)
        )
        unheard = [*(point.text for point in debate.news), *(waiting.reply.text for waiting in debate.inbox.waiting)]
        if _meaning(brief, mark) is None:
            debate.refuse(by.user, "", "which_option")
        elif unheard and mark.choice != "reject":
            debate.refuse(by.user, "", "has_news", "\n".join(unheard[-3:]))
        _drop_overtaken_press(brief, by.user)
        settle(debate, brief)
        meaning, decision = _meaning(brief, mark), brief.decision
        if mark.choice == "reject" and debate.status != "rejected":
            debate.refuse(by.user, "", "give_a_reason")
        elif meaning and decision and by.user not in decision.by and meaning != (decision.option, decision.text):
            debate.refuse(by.user, "", "decided_first")


def _drop_overtaken_press(brief: Brief, user: str) -> None:
    """A reaction can be seen, and counts for as long as it is there. A press cannot, so another choice ends it."""
    if (press := _earlier(brief, user, BUTTON)) and press.active:
        later = (mark for mark in brief.marks if mark.user == user and mark.decides and mark.at > press.at)
        if {_meaning(brief, mark) for mark in later} - {None, _meaning(brief, press)}:
            _keep(brief, Mark(user=user, gesture=BUTTON, choice="", at=press.at, active=False))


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
            option, text = meaning
            return Decision(
                approved=not rejects, option=option, text=text, statement=statement(debate, brief, text),
                own_words=mark.choice == "own", by=tuple(by), at=mark.at,
            )  # fmt: skip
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


def _reword(debate: Debate, brief: Brief, command: commands.Reword) -> None:
    text, by = subject(brief), command.by
    if text is None or not (brief is debate.outcome.standing or is_open(debate, brief)):
        debate.refuse(by.user, "reword", "not_standing", command.words)
    elif (wording := Wording(user=by.user, of=text, words=command.words, at=by.at)) not in brief.wordings:
        brief.wordings.append(wording)
        debate.tell(facts.Reworded(by.user, brief.version))
        if brief.decision and brief.decision.approved:
            brief.decision = brief.decision.model_copy(update={"statement": statement(debate, brief, text)})
