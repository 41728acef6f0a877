"""Example decisions that replay what a capable model answered to the product's real requests.

The cases are invented, and were written by a model. Each file has one's question, its attachments, what its colleague
answers, and the model's replies under the call that they answered.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from threading import Timer
from typing import Any

from roundtable.sandbox.model import Reply
from roundtable.sandbox.model.exchange import Request
from roundtable.sandbox.model.script import Asked, fields
from roundtable.sandbox.page.examples import Example
from roundtable.sandbox.past import NEED, OFFSITE
from roundtable.sandbox.slack import LocalSlack
from roundtable.sandbox.slack.model import User

LEFT = "This debate has left the recording, so the rest is scripted. "
THINKING_SECONDS = 6  # before the colleague answers, so that the visitor sees the debate wait
NEED_NO_ANSWER = ("frame", "opening", "gather", "triage", "judge")  # they come before it, or are not shown it


@dataclass(frozen=True)
class Recording:
    example: Example
    answer: str  # the colleague's
    replies: dict[str, dict[str, Any]]

    def reply_to(self, asked: Asked) -> dict[str, Any] | None:
        """Nothing, once the visitor has said or done what the recording did not hear."""
        heard = [text for _, text in asked.points]
        if heard != [self.answer] and (heard or asked.kind not in NEED_NO_ANSWER):
            return None
        if asked.kind == "judge" and LEFT in asked.text:
            return None
        if (asked.kind == "triage" and self.answer not in asked.text) or "Your last brief said" in asked.text:
            return None
        return self.replies.get(f"{asked.kind} {asked.speaker} {asked.round} {len(asked.request.body['messages'])}")


@cache
def recordings() -> list[Recording]:
    paths = sorted((path for path in files(__package__).iterdir() if path.name.endswith(".json")), key=str)
    return [_recording(number, json.loads(path.read_text("utf-8"))) for number, path in enumerate(paths, 1)]


def replay(request: Request) -> Reply:
    """The scripted model, which knows the recordings."""
    asked = Asked(request)
    recording = next(
        (each for each in recordings() if each.example.question.startswith(asked.question[:80] or "\0")), None
    )
    if recording and (recorded := recording.reply_to(asked)):
        if "tools" in recorded:
            return Reply(tool_calls=[(name, arguments) for name, arguments in recorded["tools"]])
        return Reply(asked.answer(recorded["reply"]))
    stock = fields(asked)
    if asked.kind == "opening" and OFFSITE in asked.question:
        stock["ask"] = NEED
    for name in ("say", "headline") if recording else ():
        stock |= {name: LEFT + stock[name]} if name in stock else {}
    return Reply(asked.answer(stock))


def answer_invitations(slack: LocalSlack, after_seconds: float = THINKING_SECONDS) -> None:
    """Have each example's colleague answer when they are asked about it."""

    def posted(method: str, arguments: dict[str, Any]) -> None:
        for recording in recordings() if method == "chat.postMessage" else ():
            user = recording.example.colleague
            if user and arguments["channel"] == user.id and recording.example.question[:30] in arguments["text"]:
                where = {"user": user.id, "thread": slack.messages(user.id)[-1]}
                answering = Timer(after_seconds, slack.say, [recording.answer], where)
                answering.daemon = True
                answering.start()

    slack.after = posted


def _recording(number: int, stored: dict[str, Any]) -> Recording:
    colleague = User(f"U0RECORDED{number}", f"{stored['colleague']} (recorded)")
    attachments = {name: text.encode() for name, text in stored["files"].items()}
    return Recording(
        Example(stored["title"], stored["question"], attachments, colleague), stored["answer"], stored["replies"]
    )
