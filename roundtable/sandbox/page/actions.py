"""What the page asks for, done in the local Slack as the person that it names."""

import base64
import html
import re
from collections.abc import Callable, Sequence
from zoneinfo import available_timezones

from roundtable.sandbox.page import state
from roundtable.sandbox.page.examples import Example
from roundtable.sandbox.slack.forms import FieldError
from roundtable.sandbox.slack.local import LocalSlack
from roundtable.sandbox.slack.model import ADMIN, BOT_USER, COLLEAGUE, GENERAL, GUEST, YOU, Message, View
from roundtable.sandbox.slack.text import Json, controls

NEARBY = (YOU, COLLEAGUE, ADMIN, GUEST)  # who share the visitor's time zone


class Actions:
    """A ValueError's message is for the person. Any other error means that the page sent nonsense."""

    def __init__(self, slack: LocalSlack, examples: Sequence[Example], start_afresh: Callable[[], None]) -> None:
        self._slack, self._space = slack, slack.space
        self._examples, self._start_afresh = examples, start_afresh

    def do(self, act: Json) -> Json:
        slack, user = self._slack, state.people(self._space)[act["user"]].id
        match act["do"]:
            case "send":
                self._send(act, user)
            case "edit":
                slack.edit(self._own(act["ts"], user), self._as_delivered(act["text"], user))
            case "delete":
                slack.delete(self._own(act["ts"], user))
            case "react":
                message, emoji = self._message(act["ts"], user), act["emoji"].strip(":")
                toggle = slack.unreact if user in message.reactions.get(emoji, []) else slack.react
                toggle(message, emoji, user=user)
            case "use":
                self._use(act, user)
            case "debate_thread":
                slack.shortcut(self._message(act["ts"], user), "debate_thread", user=user)
            case "submit":
                return {"errors": self._submit(self._view(act["view"], user), act)}
            case "dismiss":
                slack.dismiss(self._view(act["view"], user))
            case "open_tab":
                slack.open_home(user, act["tab"])
            case "example":
                self._ask(self._examples[act["index"]])
            case "set_zone":
                self._set_zone(act["tz"])
            case "start_afresh":
                self._start_afresh()
            case unknown:
                raise KeyError(unknown)
        return {}

    def _send(self, act: Json, user: str) -> None:
        text, channel = self._as_delivered(act["text"], user), act.get("channel", GENERAL)
        thread = self._message(act["thread"], user) if act.get("thread") else None
        files = _decoded(act.get("files", []))
        if not (command := re.fullmatch(r"(/[\w-]+)(?:\s+(.*))?", text, re.DOTALL)):
            if not text and not files:
                raise ValueError("Write something first.")
            broadcast = bool(act.get("broadcast"))
            self._slack.say(text, thread=thread, user=user, channel=channel, files=files, broadcast=broadcast)
        elif command[1] == "/invite":
            self._invite(re.findall(r"<@(\w+)>", text), channel, user)
        elif command[1] != "/roundtable":
            raise ValueError(f"{command[1]} is not a valid command. Try /roundtable help.")
        elif thread:
            raise ValueError("/roundtable is not supported in threads. Use the channel, or mention @Roundtable here.")
        elif files:
            raise ValueError("A slash command cannot carry files. Write @Roundtable and your question instead.")
        else:
            self._slack.command(command[2] or "", user=user, channel=channel)

    def _invite(self, invited: list[str], channel: str, user: str) -> None:
        with self._space.lock:
            place = state.channels(self._space, user)[channel]
        if place.im or not invited:
            raise ValueError("Type it in a channel, with a name: /invite @Colleague.")
        for each in invited:
            self._slack.join(channel, each)

    def _use(self, act: Json, user: str) -> None:
        """A message may have been edited since it was drawn, and Slack then makes up new ids for its blocks."""
        on = self._view(act["view"], user) if "view" in act else self._message(act["ts"], user)
        same = [
            block["block_id"]
            for block, element in controls(on.blocks)
            if (element["action_id"], element.get("value")) == (act["action_id"], act.get("value"))
        ]
        if not same:
            raise ValueError("That changed just as you pressed it. Have another look.")
        block_id = act["block_id"] if act["block_id"] in same else same[0]
        self._slack.use(on, block_id, act["action_id"], act.get("chosen"), user=user)

    def _submit(self, view: View, act: Json) -> dict[str, str]:
        """What is wrong with each input, if anything."""
        files = {block_id: _decoded(each) for block_id, each in act.get("files", {}).items()}
        try:
            self._slack.submit(view, act["values"] | files)
        except FieldError as wrong:
            return {wrong.block_id: wrong.problem}
        return view.errors

    def _ask(self, example: Example) -> None:
        invited = f"with:<@{example.colleague.id}> " if example.colleague else ""
        self._slack.say(f"<@{BOT_USER}> {invited}{html.escape(example.question, quote=False)}", files=example.files)

    def _set_zone(self, zone: str) -> None:
        if zone in available_timezones():
            with self._space.changing():
                for user in NEARBY:
                    self._space.users[user].tz = zone

    def _as_delivered(self, typed: str, user: str) -> str:
        """Escape what a person typed, and bracket its links, mentions and channels, as Slack's client does."""
        with self._space.lock:
            known = {f"@{each.name.lower()}": f"<@{each.id}>" for each in self._space.users.values()}
            places = [each for each in state.channels(self._space, user).values() if not each.im]
        known |= {f"#{each.name}": f"<#{each.id}|{each.name}>" for each in places}
        names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        pattern = rf"(https?://[^\s<>|]*[^\s<>|.,;:!?)])|(?<!\w)((?a:{names}))\b|[&<>]"

        def convert(found: re.Match[str]) -> str:
            escaped = html.escape(found[0], quote=False)
            return f"<{escaped}>" if found[1] else known[found[2].lower()] if found[2] else escaped

        return re.sub(pattern, convert, typed.strip(), flags=re.IGNORECASE)

    def _message(self, ts: str, user: str) -> Message:
        with self._space.lock:
            for message in state.messages(self._space, user):
                if message.ts == ts:
                    return message
        raise ValueError("That message is gone.")

    def _own(self, ts: str, user: str) -> Message:
        if (message := self._message(ts, user)).user != user:
            raise ValueError("You can change only your own messages.")
        return message

    def _view(self, view_id: str, user: str) -> View:
        for view in [*self._slack.views, self._slack.home(user)]:
            if view and (view.id, view.user) == (view_id, user):
                return view
        raise ValueError("That form is closed.")


def _decoded(files: list[list[str]]) -> list[tuple[str, bytes]]:
    return [(name, base64.b64decode(data, validate=True)) for name, data in files]
