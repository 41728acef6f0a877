"""The four sides that answer a case, and the team that two of them may ask."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal, get_args

from pydantic import BaseModel

from evals import roles
from evals.case import Case
from evals.meter import Bill, Meter

# The judge reads them in this order and then in reverse, so the brief and the control stand in the same places.
Side = Literal["brief", "agent", "plain", "control"]
SIDES: tuple[Side, ...] = get_args(Side)


class Answered(BaseModel):
    answer: str
    bill: Bill
    questions: list[str] = []  # put to the team
    colleagues: Bill = Bill()


class Debated(Answered):
    status: str
    openings: list[str]
    calls: dict[str, int]  # by purpose
    failures: int  # steps that the debate went on without


class Team:
    """A case's colleagues. Each is played by a call of its own, and so knows nothing of the others."""

    def __init__(self, meter: Meter, case: Case, model: str) -> None:
        self.meter, self.case, self.model = meter, case, model
        self.bill = Bill()

    def ask(self, post: str) -> list[tuple[str, str]]:
        """The role and the words of each who replies."""
        requests = [roles.colleague(self.model, self.case, who, post) for who in self.case.team]
        with ThreadPoolExecutor() as pool:
            replies = list(pool.map(self.meter.ask, requests))
        self.bill = sum((bill for _, bill in replies), self.bill)
        said = [(who.role, fields.say.strip()) for who, (fields, _) in zip(self.case.team, replies, strict=True)]
        return [(role, words) for role, words in said if words]
