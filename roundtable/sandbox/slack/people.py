"""What a person can do in Slack. Each action returns once the app has acknowledged it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from roundtable.sandbox.server import Server
from roundtable.sandbox.slack.blocks import checked_view
from roundtable.sandbox.slack.delivery import Delivery
from roundtable.sandbox.slack.forms import fill
from roundtable.sandbox.slack.methods import content
from roundtable.sandbox.slack.model import APP, BOT_USER, GENERAL, TEAM, YOU, File, Message, View
from roundtable.sandbox.slack.text import Json, controls, pings
from roundtable.sandbox.slack.workspace import Workspace


class People:
    """Commands and interactions raise TimeoutError without an ack. Events never do: they are retried."""

    _space: Workspace
    _delivery: Delivery
    _server: Server

    def command(self, text: str, *, user: str = YOU, channel: str = GENERAL) -> Json:
        """Type `/roundtable <text>`, and return the ack's payload."""
        person, place = self._space.users[user], self._space.channels[channel]
        if person.team != TEAM:
            raise ValueError("People from another organisation cannot run this workspace's commands.")
        with self._acting() as space:
            payload = {
                "command": "/roundtable",
                "text": text,
                "team_id": TEAM,
                "team_domain": "sandbox",
                "channel_id": channel,
                "channel_name": "directmessage" if place.im else "privategroup" if place.private else place.name,
                "user_id": user,
                "user_name": person.name.lower(),
                "api_app_id": APP,
                "is_enterprise_install": "false",
                "response_url": space.new_response_url(user, channel),
                "trigger_id": space.new_trigger(user),
            }
        ack = self._server.run(self._delivery.ask("slash_commands", payload))
        if ack.get("text") or ack.get("blocks"):
            with self._acting() as space:
                if ack.get("response_type") == "in_channel":
                    space.post(place, BOT_USER, **content(ack))
                else:
                    space.whisper(channel, user, **content(ack))
        return ack

    def say(
        self,
        text: str,
        *,
        thread: Message | None = None,
        user: str = YOU,
        channel: str | None = None,
        broadcast: bool = False,
        files: dict[str, bytes] | None = None,
        attachments: list[Json] | None = None,
        deliveries: int = 1,
        only_as_retry: bool = False,
    ) -> Message:
        """Post `text`, written as Slack would deliver it. Mentioning the bot also invites it to the channel."""
        place = self._space.channels[thread.channel if thread else channel or GENERAL]
        if user not in self._space.users:
            raise ValueError(f"There is no user {user!r}; choose from {list(self._space.users)}.")
        with self._acting(deliveries, only_as_retry) as space:
            if BOT_USER in pings(text, []) and not place.im:
                place.bot_is_member = True
            shared = [File(space.new_id("F"), name, user, data) for name, data in (files or {}).items()]
            space.files.update({file.id: file for file in shared})
            extras = {"broadcast": broadcast, "files": shared, "attachments": attachments or []}
            return space.post(place, user, thread.ts if thread else None, text=text, **extras)

    def edit(self, message: Message, text: str, *, deliveries: int = 1) -> None:
        """Change a message's text."""
        with self._acting(deliveries) as space:
            space.change(_present(message), text=text, edited=space.new_ts())

    def unfurl(self, message: Message) -> None:
        """Add a link preview, which changes a message without editing it."""
        preview = {"id": 1, "title": "A link preview", "from_url": "https://example.com/", "text": "About the page."}
        with self._acting() as space:
            space.change(_present(message), attachments=[*message.attachments, preview])

    def delete(self, message: Message, *, deliveries: int = 1) -> None:
        """Delete a message."""
        with self._acting(deliveries) as space:
            space.delete(_present(message))

    def react(self, message: Message, emoji: str, *, user: str = YOU, deliveries: int = 1) -> None:
        """Add a reaction, named without colons."""
        with self._acting(deliveries) as space:
            space.react(_present(message), emoji, user, add=True)

    def unreact(self, message: Message, emoji: str, *, user: str = YOU, deliveries: int = 1) -> None:
        """Take a reaction back."""
        with self._acting(deliveries) as space:
            space.react(_present(message), emoji, user, add=False)

    def press(self, message: Message, label: str, *, user: str = YOU) -> None:
        """Press the button with this label."""
        for block, button in controls(message.blocks, "button"):
            if button["text"]["text"] == label:
                sent: Json = {key: button[key] for key in ("text", "value", "style") if key in button}
                return self._use(message, block, button, user, sent)
        raise ValueError(f"The message has no button {label!r}; it has {message.buttons}.")

    def pick_date(self, message: Message, day: str, *, user: str = YOU) -> None:
        """Choose a day, written like 2027-01-31, in the message's date picker."""
        for block, picker in controls(message.blocks, "datepicker"):
            return self._use(message, block, picker, user, {"selected_date": date.fromisoformat(day).isoformat()})
        raise ValueError("The message has no date picker.")

    def shortcut(self, message: Message, callback_id: str, *, user: str = YOU) -> None:
        """Run one of the app's message shortcuts."""
        with self._acting() as space:
            payload = self._where(message) | {
                "callback_id": callback_id,
                "action_ts": space.new_ts(),
                "message_ts": message.ts,
                "response_url": space.new_response_url(user, message.channel),
            }
        self._interact("message_action", user, payload)

    def submit(self, view: View, values: Json, *, user: str | None = None) -> Json:
        """Submit a modal with `{block_id: value}`; an option is named by its value or its label. Returns the ack."""
        if not view.is_open:
            raise ValueError("That form is closed.")
        filled = view.definition | {"id": view.id, "team_id": TEAM, "state": {"values": fill(view, values)}}
        ack = self._interact("view_submission", user or view.user, {"view": filled, "response_urls": []})
        with self._acting():
            action = ack.get("response_action")
            if action in ("update", "push"):
                view.definition = checked_view(ack["view"])
            view.errors = ack["errors"] if action == "errors" else {}
            view.is_open = action in ("errors", "update", "push")
        if stray := view.errors.keys() - {block["block_id"] for block in view.blocks if block["type"] == "input"}:
            raise ValueError(f"The app reported errors on {sorted(stray)}, which are not inputs of the form.")
        return ack

    def dismiss(self, view: View) -> None:
        """Close a modal without submitting it."""
        with self._acting():
            view.is_open = False

    @contextmanager
    def _acting(self, deliveries: int = 1, only_as_retry: bool = False) -> Iterator[Workspace]:
        with self._space.changing() as events:
            yield self._space
        if events:
            self._server.run(self._delivery.publish_and_wait(events, deliveries, only_as_retry))

    def _use(self, message: Message, block: Json, element: Json, user: str, sent: Json) -> None:
        if message.only_for not in (None, user):
            raise ValueError(f"Only {message.only_for} can see that message.")
        with self._acting() as space:
            action = {"type": element["type"], "action_id": element["action_id"], "block_id": block["block_id"]}
            container = {"type": "message", "message_ts": message.ts, "channel_id": message.channel}
            if message.thread_ts:
                container["thread_ts"] = message.thread_ts
            payload = self._where(message) | {
                "container": container | {"is_ephemeral": message.only_for is not None},
                "actions": [action | sent | {"action_ts": space.new_ts()}],
                "state": {"values": {}},
                "response_url": space.new_response_url(user, message.channel, message),
            }
        self._interact("block_actions", user, payload)

    def _where(self, message: Message) -> Json:
        """Slack keeps no copy of an ephemeral message, so it cannot send one back."""
        where: Json = {"channel": {"id": message.channel, "name": self._space.channels[message.channel].name}}
        return where if _present(message).only_for else where | {"message": self._space.message_json(message)}

    def _interact(self, kind: str, user: str, payload: Json) -> Json:
        person = self._space.users[user]
        with self._acting() as space:
            common = {
                "type": kind,
                "team": {"id": TEAM, "domain": "sandbox"},
                "enterprise": None,
                "is_enterprise_install": False,
                "api_app_id": APP,
                "user": {"id": user, "username": person.name.lower(), "name": person.name, "team_id": person.team},
                "trigger_id": space.new_trigger(user),
            }
        return self._server.run(self._delivery.ask("interactive", common | payload))


def _present(message: Message) -> Message:
    if message.deleted:
        raise ValueError("That message was deleted.")
    return message
