"""Counting votes, and whether another round is worth its cost.

Nothing here reads what a model wrote, only the fields it filled.
"""

from collections import Counter

from roundtable.debate import options
from roundtable.debate.brief import Basis, Dissent, Move, Tally
from roundtable.debate.state import Debate

RECOMMENDS = 3 / 4


def blind_votes(debate: Debate) -> dict[str, str]:
    return {turn.persona: turn.vote for turn in debate.transcript.turns if turn.task == "opening" and turn.vote}


def latest_votes(debate: Debate) -> dict[str, str]:
    """Each persona's last stated vote, which stands if its ballot fails: an outage must not erase a minority."""
    return {turn.persona: turn.vote for turn in debate.transcript.turns if turn.vote}


def final_votes(debate: Debate) -> dict[str, str]:
    """The last votes that count, an abstention as "". One cast before an open option existed does not."""
    needed = max((n for n, option in enumerate(debate.options.all, 1) if option.open), default=0)
    last = {turn.persona: turn for turn in debate.transcript.turns if turn.vote or turn.abstains}
    valid = ("", *debate.options.open)
    return {persona: turn.vote for persona, turn in last.items() if turn.options_seen >= needed and turn.vote in valid}


def unanimous(votes: dict[str, str]) -> bool:
    return len(votes) > 1 and len(set(votes.values())) == 1


def agreed_blind(debate: Debate) -> bool:
    return debate.setup.format.outcome == "decision" and unanimous(blind_votes(debate))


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


def another_round(debate: Debate) -> bool:
    rules = debate.setup.format
    if debate.panel.round >= debate.last_round:
        return False
    if debate.panel.round < rules.min_rounds or challenge_owed(debate) or options.added_this_round(debate):
        return True
    if any(point.round == debate.panel.round for point in debate.transcript.points):
        return True
    if rules.early_exit and agreed(debate):
        return False
    return _cited_something_new(debate) or any(
        move.because and move.round == debate.panel.round for move in moves(debate)
    )


def agreed(debate: Debate) -> bool:
    return unanimous(latest_votes(debate))


def challenge_owed(debate: Debate) -> bool:
    """Openings that all agree do not count until somebody has been given the floor to argue against them."""
    return agreed_blind(debate) and not any(turn.task == "challenge" for turn in debate.transcript.turns)


def _cited_something_new(debate: Debate) -> bool:
    cited = [(claim.source, turn.round) for turn in debate.transcript.spoken for claim in turn.claims if claim.source]
    earlier = {source for source, round_ in cited if round_ < debate.panel.round}
    return any(source not in earlier for source, _ in cited)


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
