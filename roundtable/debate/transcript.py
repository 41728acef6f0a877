"""What is said in a debate, by personas and by people."""

from typing import Literal

from roundtable.debate.setup import Attachment, Frozen

LETTERS = "ABCDE"

Task = Literal["opening", "round", "challenge", "addressed", "ballot"]
Intent = Literal["steer", "stop", "wrap_up", "pause", "resume", "aside"]
Grade = Literal["sourced", "calculated", "estimate", "opinion"]


class Option(Frozen):
    letter: str
    label: str


class Framing(Frozen):
    """The moderator's first call. It has no options when the outcome is a ranking or the model wrote prose."""

    options: tuple[Option, ...] = ()
    safest_first: tuple[str, ...] = ()
    language: str = ""
    picked: tuple[str, ...] = ()
    opponent: str = ""


class Passage(Frozen):
    """A piece of a source, or a tool's result, under the address that cites it."""

    address: str
    text: str
    grade: Grade = "sourced"
    link: str = ""  # set for a Slack message
    origin: str = ""  # for a finding, the name of the source or document that it is from


class Reading(Frozen):
    """What came of an attachment. `source` is the key of its stored text, and empty when it could not be read."""

    name: str
    source: str = ""
    problems: tuple[str, ...] = ()
    reply: str = ""  # the one that brought it, unless the question did
    in_prompt: bool = False  # otherwise it is too long, and personas reach it through search
    expired: bool = False  # it was read, and its text is past its retention


class Unread(Frozen):
    """What the question, or a reply, brought to be read."""

    attachments: tuple[Attachment, ...]
    reply: str = ""


class Recollection(Frozen):
    """An earlier decision, by reference only, so that forgetting it leaves no copy here."""

    debate: str
    link: str
    date: str


class Claim(Frozen):
    """`source` is an address that code has found to exist and to hold the claim's figures."""

    text: str
    source: str = ""
    grade: Grade = "opinion"
    link: str = ""


class Speech(Frozen):
    """What a persona answered. An empty `say` is a pass."""

    say: str = ""
    vote: str = ""
    because: str = ""
    ask: str = ""
    claims: tuple[Claim, ...] = ()
    findings: tuple[Passage, ...] = ()


class Score(Frozen):
    """One persona's claim to the floor."""

    persona: str
    relevance: float
    silence: float
    mention: float
    just_spoke: float
    tie_break: float

    @property
    def total(self) -> float:
        return self.relevance + self.silence + self.mention + self.just_spoke + self.tie_break


class Turn(Speech):
    type: Literal["turn"] = "turn"
    id: int
    persona: str
    round: int
    task: Task
    scores: tuple[Score, ...] = ()
    failure: str = ""

    @property
    def spoken(self) -> bool:
        """Whether the thread and the other personas hear it. Ballots are secret."""
        return bool(self.say) and self.task != "ballot"


class Reply(Frozen):
    """What a person wrote in the debate's thread. `at` orders replies, and `edited` the wordings of one."""

    id: str
    at: float
    user: str
    text: str
    name: str = ""
    edited: float = 0
    to_bot: bool = False
    attachments: tuple[Attachment, ...] = ()


class Point(Frozen):
    """A reply that bears on the decision. Deleting the reply empties `text`, and the entry keeps its number."""

    type: Literal["point"] = "point"
    number: int
    reply: str
    at: float
    user: str
    name: str
    text: str
    round: int
    after: int = 0  # the version of the brief that it came after
    answers: tuple[int, ...] = ()  # the panel's questions, by number

    @property
    def address(self) -> str:
        return f"reply {self.number}"


class Question(Frozen):
    """What the panel asked the team."""

    number: int
    text: str


class FollowUp(Frozen):
    """A question after the brief, and its one answer."""

    user: str
    question: str
    persona: str
    answer: str
