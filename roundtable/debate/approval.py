"""Approval belongs to named people and to one version of the brief."""

from hashlib import sha256

from roundtable.debate import outbox
from roundtable.debate.brief import Brief, Decision, Mark
from roundtable.debate.effects import Timer
from roundtable.debate.events import Pressed, Reacted
from roundtable.debate.state import Debate
from roundtable.debate.transcript import LETTERS

NUMBERS = ("one", "two", "three", "four", "five")
CHOICES = {
    **dict.fromkeys(("white_check_mark", "heavy_check_mark", "+1", "thumbsup"), "approve"),
    **dict.fromkeys(("x", "-1", "thumbsdown"), "reject"),
    **dict(zip(NUMBERS, LETTERS, strict=True)),
}
TURNED_OUT = {"well": "It went well", "mixed": "Mixed", "badly": "It went badly"}
BUTTON = "button"


def reacted(debate: Debate, reaction: Reacted) -> None:
    brief = next((brief for brief in debate.briefs if brief.ts == reaction.ts), None)
    choice = CHOICES.get(reaction.emoji.partition("::")[0])
    if brief and choice and choice in ("approve", "reject", *debate.options):
        mark = Mark(user=reaction.user, key=reaction.emoji, choice=choice, at=reaction.at, standing=reaction.added)
        _mark(debate, brief, mark, reaction.member)


def pressed(debate: Debate, press: Pressed) -> None:
    brief = debate.briefs[press.version - 1]
    mark = Mark(user=press.user, key=BUTTON, choice="own", at=float(press.ts))
    if press.action == "choose" and press.value in debate.options:
        _mark(debate, brief, mark.model_copy(update={"choice": press.value}), press.member)
    elif not _may_decide(debate, press.user, press.member):
        _refuse(debate, press.user, press.action)
    elif press.action == "own_decision" and press.value.strip():
        _mark(debate, brief, mark.model_copy(update={"words": press.value.strip()}), press.member)
    elif press.action == "agree" and (words := proposals(brief).get(press.value)):
        _mark(debate, brief, mark.model_copy(update={"words": words}), press.member)
    elif press.action == "agree":
        debate.refuse(press.user, "approve", "Those words have been changed or withdrawn. Look at the brief again.")
    elif press.action == "withdraw":
        _mark(debate, brief, mark.model_copy(update={"standing": False}), press.member)
    elif press.action == "review" and brief is debate.standing:
        _set_review(debate, brief, press)
    elif press.action == "turned_out" and press.value in TURNED_OUT:
        brief.turned_out = press.value
        debate.log("turned_out", user=press.user, value=press.value)


def proposals(brief: Brief) -> dict[str, str]:
    """The deciders' own words, each under a digest, so that nobody agrees to words they have not seen."""
    proposed = (mark.words for mark in brief.marks if mark.words and mark.standing and mark.decides)
    return {sha256(words.encode()).hexdigest()[:16]: words for words in proposed}


def _mark(debate: Debate, brief: Brief, mark: Mark, member: bool) -> None:
    earlier = next((old for old in brief.marks if (old.user, old.key) == (mark.user, mark.key)), None)
    if earlier and earlier.at >= mark.at:
        return
    too_late = mark.standing and not _is_open(debate, brief)  # withdrawing always works
    decides = not too_late and _may_decide(debate, mark.user, member)
    refused, had_decided = mark.standing and not decides, earlier and earlier.standing and earlier.decides
    if not (refused and had_decided):
        others = [old for old in brief.marks if old is not earlier]
        brief.marks = [*others, mark.model_copy(update={"decides": decides})]
    if mark.key != BUTTON and mark.standing == bool(earlier and earlier.standing):
        return
    if too_late:
        debate.refuse(mark.user, "approve", "That brief is superseded, or about to be. Decide on the next version.")
        return
    if decides:
        action = "withdraw" if not mark.standing else "reject" if mark.choice == "reject" else "approve"
        debate.log(action, user=mark.user, version=brief.version, choice=mark.choice)
        if mark.standing and _meaning(debate, brief, mark) is None:
            debate.send("whisper", user=mark.user, text="No option leads. Which one? Press its button on the brief.")
    elif mark.standing:
        _refuse(debate, mark.user, "approve")
    settle(debate, brief)


def settle(debate: Debate, brief: Brief) -> None:
    before, standing = brief.decision, debate.standing
    decision = _decision(debate, brief)
    changed = (decision and decision.text) != (before and before.text)
    if changed:
        brief.review_at, brief.turned_out = None, ""
        decision = decision if _is_open(debate, brief) else None  # a late withdrawal can undo a decision, not make one
    brief.decision = decision
    if debate.standing is not standing or (changed and standing is brief):
        debate.cancel(Timer, purpose="review")
        if (at := debate.standing and debate.standing.review_at) and at > debate.now:
            debate.start(Timer(purpose="review", at=at))
    outbox.announce(debate)


def _decision(debate: Debate, brief: Brief) -> Decision | None:
    """Each decider's latest choice counts from when they made it, and the first choice to reach the quorum stands."""
    setup = debate.setup
    latest: dict[str, tuple[Mark, tuple[str, str]]] = {}
    for mark in sorted(brief.marks, key=lambda mark: mark.at):
        meaning = _meaning(debate, brief, mark) if mark.decides and mark.standing else None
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


def _meaning(debate: Debate, brief: Brief, mark: Mark) -> tuple[str, str] | None:
    """The option and the words that a mark stands for. None when ✅ has no leading option to take."""
    if mark.choice in ("reject", "own"):
        return "", mark.words
    if option := brief.tally.option if mark.choice == "approve" else mark.choice:
        return option, debate.options[option]
    if debate.options:
        return None
    return "", "\n".join([brief.summary.headline, *brief.summary.reasons]).strip() or "The brief as written."


def _set_review(debate: Debate, brief: Brief, press: Pressed) -> None:
    at = float(press.value) if press.value else None
    if at is not None and at < debate.now - 24 * 3600:
        debate.refuse(press.user, "review", "That date has passed. Pick a later one for the review.")
    elif at != brief.review_at:
        brief.review_at = at
        debate.log("review", user=press.user, review_at=at)
        debate.cancel(Timer, purpose="review")
        if at is not None:
            debate.start(Timer(purpose="review", at=at))


def _is_open(debate: Debate, brief: Brief) -> bool:
    return brief is debate.briefs[-1] and debate.stage == "done"


def _may_decide(debate: Debate, user: str, member: bool) -> bool:
    return member and user in debate.setup.deciders


def _refuse(debate: Debate, user: str, action: str) -> None:
    debate.log("refused", user=user, refused=action)
    debate.send("not_a_decider", user=user)
