"""What is said in a debate, by personas and by people."""

from functools import cached_property
from string import ascii_uppercase
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel

from roundtable.debate.setup import Attachment, Frozen

LETTERS = ascii_uppercase
MAX_OPEN = 6  # options on a ballot
PEOPLE = ("question", "reply ", "their question")  # how the addresses of people's own words begin

TurnKind = Literal["opening", "round", "challenge", "reply", "addressed", "weigh", "ballot"]
# Why a seat has a turn in a round. In some rounds the format has everyone speak.
Reason = Literal["format", "disagrees", "disputed", "news"]
Intent = Literal["steer", "stop", "wrap_up", "pause", "resume", "wait", "nobody_knows", "invite", "retract", "aside"]
Via = Literal["thread", "form", "private"]
Grade = Literal["sourced", "calculated", "estimate", "opinion"]


class Option(BaseModel):
    """Framing names the first ones. Any other is added by a person, in a reply, or by a persona."""

    letter: str
    label: str
    user: str = ""  # also set for one that the asker named
    name: str = ""
    reply: str = ""
    persona: str = ""
    ruled_out_by: str = ""  # a persona
    withdrawn: bool = False

    @property
    def open(self) -> bool:
        """The panel cannot remove a person's option."""
        return not self.withdrawn and (bool(self.user) or not self.ruled_out_by)


class Passage(Frozen):
    """A piece of a source, or a tool's result, under the address that cites it."""

    address: str
    text: str
    grade: Grade = "sourced"
    link: str = ""  # set for a Slack message
    origin: str = ""  # for a finding, the name of the source or document that it is from
    by_model: bool = False  # read from a picture


class Reading(Frozen):
    """What came of an attachment. `source` is the key of its stored text, and empty when it could not be read."""

    name: str
    source: str = ""
    problems: tuple[str, ...] = ()
    reply: str = ""  # the one that brought it, unless the question did
    in_prompt: bool = False  # otherwise it is too long, and personas reach it through search
    by_model: bool = False  # a picture or a scan, which a model transcribed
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
    """A figure or a fact, with what code found it to rest on: `quote` at `source`, or `working`."""

    text: str
    source: str = ""
    grade: Grade = "opinion"
    link: str = ""
    working: str = ""
    figure: str = ""  # as it was written
    quote: str = ""  # the source's own words
    by_model: bool = False  # it rests on what a model read from a picture
    meaning: Literal["", "same", "other", "unjudged"] = ""  # for a figure in a brief, the verdict on thing and period


class Deadline(Frozen):
    text: str
    on: str = ""  # a day, as in 2027-01-31


class Speech(Frozen):
    """What a persona answered. An empty `say` is a pass."""

    say: str = ""
    vote: str = ""
    abstains: bool = False
    because: str = ""
    ask: str = ""
    proposes: str = ""  # a new option: its label or, in a turn, the letter that it was given
    rules_out: str = ""
    restates: str = ""  # an option whose price or terms have changed
    new_label: str = ""
    disputes: str = ""  # the seat that should answer this
    concedes: bool = False  # that the case against stands
    deadline: Deadline | None = None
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
    task: TurnKind
    options_seen: int  # how many options there had been when it was called
    last_point: int = 0  # the number of the latest point
    revision: int = 0  # and the inbox's
    reason: Reason = "format"
    against: str = ""  # the option that a challenge is to
    scores: tuple[Score, ...] = ()
    failure: str = ""

    @property
    def spoken(self) -> bool:
        """Whether the thread and the other personas hear it. Ballots are secret."""
        return bool(self.say) and self.task != "ballot"


class Reply(Frozen):
    """What a person wrote. `at` orders replies, and `edited` the wordings of one."""

    id: str
    at: float
    user: str
    text: str
    name: str = ""
    edited: float = 0
    via: Via = "thread"
    to_bot: bool = False
    is_answer: bool = False  # its author sent it as one, with a form or a button, so no model need judge that
    mentions: tuple[str, ...] = ()
    choice: str = ""  # the option that they would choose, when they were asked
    attachments: tuple[Attachment, ...] = ()

    @property
    def words(self) -> str:
        """What stands for it in the transcript."""
        return self.text or ", ".join(attachment.name for attachment in self.attachments)


class Meaning(Frozen):
    """What a reply is for. `answers` has the numbers of the panel's questions, and is None when that is not known."""

    intent: Intent
    option: str = ""
    objects: bool = False
    answers: tuple[int, ...] | None = None
    concerns: tuple[str, ...] = ()  # the seats on whose subjects it bears
    question: str = ""  # for the people to invite


STEER = Meaning(intent="steer")  # how a reply is taken without triage, since that loses nothing


class Point(Frozen):
    """A reply that bears on the decision. Deleting the reply empties `text`, and the entry keeps its number."""

    type: Literal["point"] = "point"
    number: int
    reply: str
    via: Via = "thread"
    at: float
    user: str
    name: str
    text: str
    round: int
    after: int = 0  # the version of the brief that it came after
    answers: tuple[int, ...] = ()  # the panel's questions, by number
    concerns: tuple[str, ...] = ()  # the seats on whose subjects it bears, if that is known
    option: str = ""
    objects: bool = False
    retracted: bool = False
    choice: str = ""

    @property
    def address(self) -> str:
        return f"reply {self.number}"


Entry = Annotated[Turn | Point, Field(discriminator="type")]


class Transcript(RootModel[tuple[Entry, ...]]):
    """All that was said, in order. It is frozen, so what is worked out from it is worked out once."""

    model_config = ConfigDict(frozen=True)
    root: tuple[Entry, ...] = ()

    @property
    def entries(self) -> tuple[Turn | Point, ...]:
        return self.root

    @cached_property
    def turns(self) -> list[Turn]:
        return [entry for entry in self.root if entry.type == "turn"]

    @cached_property
    def spoken(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.spoken]

    @cached_property
    def points(self) -> list[Point]:
        return [entry for entry in self.root if entry.type == "point" and entry.text]

    @property
    def points_made(self) -> int:
        """Deleted ones count too."""
        return len(self.root) - len(self.turns)

    @property
    def objections(self) -> list[Point]:
        return [point for point in self.points if point.objects]

    def last_of(self, persona: str) -> Turn | None:
        """The last turn in which a seat weighed things. A ballot counts even if it failed, or it would be endless."""
        weighed = (turn for turn in reversed(self.turns) if not turn.failure or turn.task == "ballot")
        return next((turn for turn in weighed if turn.persona == persona), None)

    def unheard_by(self, persona: str) -> list[Turn]:
        """What colleagues have said since then. An opening is blind, so it has heard none."""
        last = self.last_of(persona)
        since = last.id if last and last.task != "opening" else 0
        return [turn for turn in self.spoken if turn.id > since and turn.persona != persona]

    def with_turn(self, turn: Turn) -> "Transcript":
        return Transcript.model_construct((*self.root, turn))

    def with_point(self, point: Point) -> "Transcript":
        """Points stand in the order in which they were written, whenever they arrive."""
        later = (i for i, entry in enumerate(self.root) if entry.type == "point" and entry.at > point.at)
        index = next(later, len(self.root))
        return Transcript.model_construct((*self.root[:index], point, *self.root[index:]))

    def with_change(self, entry: Turn | Point, **changes: object) -> "Transcript":
        changed = entry.model_copy(update=changes)
        return Transcript.model_construct(tuple(changed if each is entry else each for each in self.root))

    def without_turns(self) -> "Transcript":
        return Transcript.model_construct(tuple(entry for entry in self.root if entry.type == "point"))


class Need(Frozen):
    """A fact that the panel wants, and who would be likely to know it."""

    text: str
    who: str = ""  # a role
    user: str = ""  # a person in the channel, if one stands out
    name: str = ""


class Question(Need):
    number: int
    asking: int  # questions that were put together share this


class FollowUp(Frozen):
    """A question after the brief, and its one answer."""

    user: str
    question: str
    persona: str
    answer: str
    reply: str = ""  # the one that asked. Deleting it empties `question`
    name: str = ""
