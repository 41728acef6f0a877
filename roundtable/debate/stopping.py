"""Whether another round is worth its cost."""

from roundtable.debate import tally
from roundtable.debate.state import Debate


def another_round(debate: Debate) -> bool:
    rules = debate.setup.format
    if debate.round >= debate.last_round:
        return False
    if debate.round < rules.min_rounds or challenge_owed(debate):
        return True
    if any(point.round == debate.round for point in debate.points):
        return True
    if rules.early_exit and agreed(debate):
        return False
    return _cited_something_new(debate) or any(
        move.because and move.round == debate.round for move in tally.moves(debate)
    )


def agreed(debate: Debate) -> bool:
    return tally.unanimous(tally.latest_votes(debate))


def challenge_owed(debate: Debate) -> bool:
    """Openings that all agree do not count until somebody has been given the floor to argue against them."""
    return tally.agreed_blind(debate) and not any(turn.task == "challenge" for turn in debate.turns)


def _cited_something_new(debate: Debate) -> bool:
    cited = [(claim.source, turn.round) for turn in debate.spoken for claim in turn.claims if claim.source]
    earlier = {source for source, round_ in cited if round_ < debate.round}
    return any(source not in earlier for source, _ in cited)
