"""The example decisions that the page offers."""

from dataclasses import dataclass, field

from roundtable.sandbox.slack.model import User


@dataclass(frozen=True)
class Example:
    title: str
    question: str
    files: dict[str, bytes] = field(default_factory=dict)
    colleague: User | None = None  # joins the workspace, and is invited with `with:`
