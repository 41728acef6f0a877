"""What people do in Slack as commands, whether it came from a listener or from rereading the thread."""

import re
from typing import Any, Literal

from roundtable.debate import commands, keywords
from roundtable.debate.transcript import LETTERS, Reply
from roundtable.slack.attachments import attachments_of
from roundtable.slack.client import Slack
from roundtable.slack.text import readable
from roundtable.slack.views.brief import NUMBERS
from roundtable.text import one_line

FROM_PEOPLE = (None, "thread_broadcast", "file_share", "me_message")
APPROVE = ("white_check_mark", "heavy_check_mark", "+1", "thumbsup")
REJECT = ("x", "-1", "thumbsdown")
OPEN_TO_ALL = (
    "export",
    "stop",
    "pause",
    "resume",
    "wrap_up",
    "carry_on",
    "wait_longer",
)  # so Slack need not be asked who pressed


def from_a_person(message: dict[str, Any]) -> bool:
    human = message.get("user") not in (None, "USLACKBOT") and not message.get("bot_id")
    return human and message.get("subtype") in FROM_PEOPLE


def without_mention(slack: Slack, text: str) -> str:
    """A message's markup with the mentions of the bot taken out."""
    return re.sub(rf"<@{slack.identity['user_id']}(\|[^>]*)?>[,:]?", "", text).strip()


def reply_of(slack: Slack, message: dict[str, Any]) -> Reply:
    markup = message.get("text", "").strip()
    rest = without_mention(slack, markup)
    text = readable(rest, slack.name_of)
    stops = keywords.action_of(text) is keywords.stop  # a stop does not wait for a name to be looked up
    return Reply(
        id=message["ts"],
        at=float(message["ts"]),
        user=message["user"],
        name="" if stops else one_line(slack.name_of(message["user"]), 80),
        text=text,
        edited=float(message.get("edited", {}).get("ts", 0)),
        to_bot=rest != markup,
        mentions=tuple(dict.fromkeys(re.findall(r"<@([UW]\w+)", rest))),
        attachments=attachments_of(message),
    )


def reaction_command(by: commands.Actor, version: int, emoji: str, *, added: bool) -> commands.OnBrief | None:
    name = emoji.partition("::")[0]  # without its skin tone
    if name not in (*APPROVE, *REJECT, *NUMBERS):
        return None
    if not added:
        return commands.Withdraw(by, version, emoji)
    if name in NUMBERS:
        return commands.Choose(by, version, LETTERS[NUMBERS.index(name)], emoji)
    return (commands.Approve if name in APPROVE else commands.Reject)(by, version, emoji)


def button_command(by: commands.Actor, version: int, action: str, value: str) -> commands.Command:
    match action:
        case "stop" | "pause" | "resume" | "wrap_up":
            return commands.Steer(by, action)
        case "carry_on":
            return commands.GoOn(by)
        case "forget":
            return commands.Forget(by)
        case "export":
            return commands.Export(by)
        case "approve":
            return commands.Approve(by, version)
        case "reject":
            return commands.Reject(by, version)
        case "unshare":
            return commands.Unshare(by, version, value)
        case "choose":
            return commands.Choose(by, version, value)
        case "agree":
            return commands.Agree(by, version, value)
        case "withdraw":
            return commands.Withdraw(by, version)
        case "dismiss" | "bring_back":
            return commands.Dismiss(by, version, action == "dismiss")
        case "wait_longer":
            return commands.WaitLonger(by)
        case "invite":
            return commands.AskPeople(by, tuple(value.split(",")), "")
        case "decline":
            return commands.Decline(by)
        case "retract":
            return commands.Retract(by)
        case "reconsider":
            return commands.Reconsider(by)
        case "replace":
            return commands.Replace(by, version, value == "yes")
        case "done" | "undo" | "decline_step":
            state: Literal["open", "done", "declined"] = (
                "done" if action == "done" else "open" if action == "undo" else "declined"
            )
            return commands.Report(by, version, int(value), state)
        case "turned_out":
            return commands.Review(by, version, value)
    raise LookupError(action)
