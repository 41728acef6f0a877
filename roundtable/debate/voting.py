"""Counting votes, and when they are worth taking again.

Nothing here reads what a model wrote, only the fields it filled.
"""

from collections import Counter

from roundtable.debate.brief import Basis, Dissent, Move, Tally
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Turn

RECOMMENDS = 3 / 4


def blind_votes(debate: Debate) -> dict[str, str]:
    return {turn.persona: turn.vote for turn in debate.transcript.turns if turn.task == "opening" and turn.vote}


def latest_votes(debate: Debate) -> dict[str, str]:
    """Each persona's last stated vote, which stands if its ballot fails: an outage must not erase a minority."""
    return {turn.persona: turn.vote for turn in debate.transcript.turns if turn.vote}


def final_votes(debate: Debate) -> dict[str, str]:
    """The last votes that count, an abstention as "". One cast before an open option existed does not."""
    last = {turn.persona: turn for turn in debate.transcript.turns if turn.vote or turn.abstains}
    needed, valid = debate.options.to_know, ("", *debate.options.open)
    return {persona: turn.vote for persona, turn in last.items() if turn.options_seen >= needed and turn.vote in valid}


def unanimous(votes: dict[str, str]) -> bool:
    return len(votes) > 1 and len(set(votes.values())) == 1


def dissenters(debate: Debate) -> list[str]:
    """The seats that are not behind the leading option. In a tie that is all of them."""
    votes = latest_votes(debate)
    counts = Counter(votes.values())
    leaders = [option for option, count in counts.items() if count == max(counts.values())]
    return [persona for persona, vote in votes.items() if [vote] != leaders]


def to_vote(debate: Debate) -> tuple[str, ...]:
    """The seats whose vote something could have moved since they last spoke, and after those, any that dissent."""
    counted, against = final_votes(debate), dissenters(debate)

    def could_move(persona: str) -> bool:
        last = debate.transcript.last_of(persona)
        if last is None or last.revision != debate.inbox.revision or last.options_seen < debate.options.to_know:
            return True
        if persona not in counted and (last.task != "ballot" or last.vote):
            return True
        return any(against or _brings_news(turn) for turn in debate.transcript.unheard_by(persona))

    # The brief quotes a dissent, which a rebuttal from the middle of an argument does not state.
    unstated = (each for each in against if (last := debate.transcript.last_of(each)) and last.task == "round")
    return (tuple(filter(could_move, debate.panel.seats)) or tuple(unstated)) if debate.options.all else ()


def untested(debate: Debate, turns: list[Turn]) -> str:
    """The option that every seat votes for, if none of these turns argues against it."""
    votes = latest_votes(debate)
    if debate.setup.format.outcome != "decision" or not unanimous(votes):
        return ""
    option = next(iter(votes.values()))
    opposed = (turn.task == "round" and turn.spoken and turn.vote not in ("", option) for turn in turns)
    return "" if any(opposed) or any(turn.against == option for turn in turns) else option


def moves(debate: Debate) -> list[Move]:
    found, held = [], dict[str, str]()
    for turn in debate.transcript.turns:
        before = held.get(turn.persona, turn.vote)
        if turn.vote:
            held[turn.persona] = turn.vote
            if turn.vote != before:
                found.append(
                    Move(persona=turn.persona, before=before, after=turn.vote, because=turn.because, round=turn.round)
                )
    return found


def count(debate: Debate) -> Tally:
    ballots = final_votes(debate)
    final = {persona: vote for persona, vote in ballots.items() if vote}
    basis, option = _verdict(debate, final)
    others = [letter for letter, _ in Counter(final.values()).most_common() if letter != option]
    last_words = {turn.persona: turn.say for turn in debate.transcript.turns if turn.say}
    return Tally(
        basis=basis,
        option=option,
        runner_up=others[0] if option and others else "",
        blind=blind_votes(debate),
        final=final,
        abstained=tuple(persona for persona, vote in ballots.items() if not vote),
        moves=tuple(moves(debate)),
        dissent=tuple(
            Dissent(persona=persona, vote=vote, say=last_words.get(persona, ""))
            for persona, vote in final.items()
            if vote != option and basis not in ("conditions", "no_vote")
        ),
    )


def _brings_news(turn: Turn) -> bool:
    """What a tool found for an opening is no news to those who voted as its finder did."""
    return bool(turn.concedes or turn.restates or (turn.findings and turn.task != "opening"))


def _verdict(debate: Debate, votes: dict[str, str]) -> tuple[Basis, str]:
    rules = debate.setup.format
    if rules.outcome != "decision":
        return rules.outcome, ""
    if len(votes) * 2 <= len(debate.panel.personas):
        return "no_vote", ""
    (leader, most), *rest = Counter(votes.values()).most_common()
    if len(debate.run.overtaken) > 1 or (debate.run.overtaken and debate.run.ending_early):
        return "split", ""  # a second ballot did not settle it, so a person must
    if most / len(votes) >= (1 if rules.on_split == "cautious" else RECOMMENDS):
        return "agreed", leader
    safety = debate.options.safest_first
    if rules.on_split == "cautious" and set(votes.values()) <= set(safety):
        return "cautious", min(votes.values(), key=safety.index)
    if rest[0][1] == most:
        return "split", ""
    return "majority" if rules.on_split == "majority" else "split", leader
