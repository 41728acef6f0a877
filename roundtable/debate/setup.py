"""What a debate is given at its start. It keeps this copy, so editing a file never changes one that is running."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

OnSplit = Literal["escalate", "majority", "cautious"]
Outcome = Literal["decision", "conditions", "ranking"]
OutputMode = Literal["transcript", "synthesis", "both"]

COMPANY = "company.md"  # the source that holds a company profile
DOCUMENTS = "company documents"  # the configured folder, as it is named beside the MCP servers
MAX_QUESTION_CHARS = 4_000
MAX_REPLY_CHARS = 4_000
MAX_REPLIES = 100
MAX_PANEL = 8
MAX_ROUNDS = 50
MAX_INVITED = 12
WAIT_HOURS, MAX_WAIT_DAYS = 24, 14


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Persona(Frozen):
    id: str
    name: str
    prompt: str
    model: str
    icon: str = ":speech_balloon:"
    role: str = ""
    keywords: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    homework_model: str | None = None
    position: str = ""
    subject: str = ""  # what framing gave it to get to the bottom of

    @property
    def label(self) -> str:
        return f"{self.name} (AI)"


class Format(Frozen):
    """A format file with the config's defaults and the asker's options worked in."""

    name: str
    moderator: Persona
    panel: tuple[Persona, ...] = ()
    pool: tuple[Persona, ...] = ()
    picks: int = 0  # how many of the pool join the panel, chosen at framing
    specialist: Persona | None = None  # a seat that framing may name and describe, when nobody in the pool fits
    homework: bool = False
    min_rounds: int = 1  # in which every seat speaks
    max_rounds: int = 3
    early_exit: bool = False
    on_split: OnSplit = "escalate"
    outcome: Outcome = "decision"
    round_prompts: tuple[str, ...] = ()
    topic: str = ""
    verdict_format: str = ""
    output_mode: OutputMode = "both"
    context_fields: tuple[str, ...] | None = None  # None lets every input through

    @property
    def opening_round(self) -> int:
        """Homework is round zero, so that it does not count toward `max_rounds`."""
        return 0 if self.homework else 1


class Attachment(Frozen):
    """Something to read. By kind, `ref` is a Slack file id, a thread's ts, a permalink, a path or the text itself."""

    kind: Literal["file", "thread", "link", "path", "text"]
    name: str
    ref: str


class Setup(Frozen):
    question: str
    format: Format
    budget_usd: float
    triage_model: str
    asker: str = ""
    deciders: tuple[str, ...] = ()
    quorum: int = 1
    urgent: bool = False
    may_answer: bool = False  # asked plainly in Slack, so what is no decision gets one answer and no panel
    offers_setup: bool = False  # its channel had no company profile
    turn_words: int = 90
    tool_calls: int = 3
    round_gap_seconds: float = 0
    last_call_seconds: float = 0
    room_questions: int = 0
    room_wait_minutes: float = 0
    max_minutes: float = 30
    memory: bool = False
    history_days: int = 0
    invited: tuple[str, ...] = ()
    until: float = 0  # when the wait for invited people ends, if the asker said
    private: bool = False  # it runs in the asker's direct messages
    attachments: tuple[Attachment, ...] = ()
