"""The options, as people and personas change them. A letter is never reused, so it is also the option's id."""

from roundtable.debate import facts
from roundtable.debate.intents import bare
from roundtable.debate.state import Debate
from roundtable.debate.transcript import LETTERS, MAX_OPEN, Option, Speech

NEW = "new"  # the vote of a persona for the option that it is proposing


def follow_points(debate: Debate) -> None:
    """Make the options that people added match their replies, as those now read. They wait for a panel at work."""
    if debate.finished or not debate.panel.personas:
        return
    wanted = {(point.reply, point.option) for point in debate.transcript.points}
    for option in debate.options.all:
        if option.reply and (option.reply, option.label) not in wanted:
            option.withdrawn = True
    added = {(option.reply, option.label) for option in debate.options.all if not option.withdrawn}
    for point in debate.transcript.points:
        if not point.option or (point.reply, point.option) in added:
            continue
        if not debate.options.labels:
            debate.refuse(point.user, "", "no_ballot")
        elif same := _same_as(debate, point.option):
            debate.refuse(point.user, "", "option_exists", f"{same}: {debate.options.labels[same]}")
        elif not _has_room(debate, MAX_OPEN):
            debate.refuse(point.user, "option", "too_many_options", point.option)
        else:
            _add(debate, point.option, user=point.user, name=point.name, reply=point.reply)
            if point.option.endswith("…") and point.option not in point.text:
                debate.refuse(point.user, "", "option_shortened", point.option)
            continue
        debate.transcript = debate.transcript.with_change(point, option="")  # it is still heard, as a point


def follow_turn(debate: Debate, persona: str, speech: Speech, *, blind: bool) -> Speech:
    """Do what a persona asks of the options, if it may. Returns the speech with only what was done."""
    proposed = rules_out = restates = ""
    first = not any(option.persona == persona for option in debate.options.all)
    if speech.proposes and debate.options.labels and not (proposed := _same_as(debate, speech.proposes)):  # noqa: SIM102
        if first and _has_room(debate, MAX_OPEN - 1):  # the last place is kept for people
            proposed = _add(debate, speech.proposes, persona=persona)
    is_new = speech.new_label and not _same_as(debate, speech.new_label)
    may_change = not blind and any(claim.source for claim in speech.claims)
    for option in (option for option in debate.options.all if option.open and may_change):
        if option.letter == speech.rules_out != speech.vote and len(debate.options.open) > 2:
            option.ruled_out_by, rules_out = persona, option.letter
        elif option.letter == speech.restates and is_new and not option.reply:  # a person's own words stay
            option.label, restates = speech.new_label, option.letter
    vote = proposed if speech.vote == NEW else speech.vote
    mine = any(option.letter == proposed and option.persona == persona for option in debate.options.all) and first
    done = {"proposes": proposed * mine, "rules_out": rules_out, "restates": restates}
    return speech.model_copy(update={"vote": vote if vote in debate.options.labels else "", **done})


def await_discussion(debate: Debate) -> bool:
    """Whether a person's option has yet to be spoken to by anyone."""
    known = max((turn.options_seen for turn in debate.transcript.turns if turn.task != "ballot"), default=0)
    return any(option.open and option.reply for option in debate.options.all[known:])


def await_ballot(debate: Debate) -> bool:
    """Whether an option was added that some seat has had no turn to vote on."""
    last_turns = filter(None, map(debate.transcript.last_of, debate.panel.seats))
    return any(turn.options_seen < debate.options.to_know for turn in last_turns)


def _same_as(debate: Debate, label: str) -> str:
    return next((letter for letter, other in debate.options.open.items() if bare(other) == bare(label)), "")


def _has_room(debate: Debate, most: int) -> bool:
    return len(debate.options.open) < most and len(debate.options.all) < len(LETTERS)


def _add(debate: Debate, label: str, *, user: str = "", name: str = "", reply: str = "", persona: str = "") -> str:
    letter = LETTERS[len(debate.options.all)]
    debate.options.all.append(Option(letter=letter, label=label, user=user, name=name, reply=reply, persona=persona))
    debate.tell(facts.OptionAdded(letter, user or persona))
    return letter
