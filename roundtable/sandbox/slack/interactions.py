"""What a person can do with the app's buttons, menus and forms."""

from typing import Any

from roundtable.sandbox.slack.forms import entered, fill
from roundtable.sandbox.slack.model import APP, TEAM, YOU, Message, View
from roundtable.sandbox.slack.people import People, present
from roundtable.sandbox.slack.shapes import view_json
from roundtable.sandbox.slack.text import Json, controls, words


class Interactions(People):
    """A control on a view is used by the view's owner, and one on a message by You, unless `user` says otherwise."""

    def press(self, on: Message | View, label: str, *, user: str | None = None, near: str = "") -> None:
        """Press the button with this label: the first, or the first in or after the block that says `near`."""
        for block, element in _controls_from(on, near):
            if element["type"] == "button" and element["text"]["text"] == label:
                return self._use(on, block["block_id"], element, None, user)
        raise ValueError(f"There is no button {label!r}{f' near {near!r}' if near else ''}; it has {on.buttons}.")

    def choose(self, on: Message | View, kind: str, value: Any, *, user: str | None = None, near: str = "") -> None:
        """Set a control outside a form's inputs, named by its type or its action id. Values are as for `submit`."""
        for block, element in _controls_from(on, near):
            if kind in (element["type"], element["action_id"]):
                return self._use(on, block["block_id"], element, value, user)
        raise ValueError(f"There is no {kind} to set.")

    def pick_date(self, message: Message, day: str, *, user: str = YOU) -> None:
        """Choose a day, written like 2027-01-31, in the message's date picker."""
        self.choose(message, "datepicker", day, user=user)

    def use(
        self, on: Message | View, block_id: str, action_id: str, value: Any = None, *, user: str | None = None
    ) -> None:
        """Use the control that has these ids."""
        by_ids = {(block["block_id"], each["action_id"]): each for block, each in controls(on.blocks)}
        if not (element := by_ids.get((block_id, action_id))):
            raise ValueError("That control is gone.")
        self._use(on, block_id, element, value, user)

    def _use(self, on: Message | View, block_id: str, element: Json, value: Any, user: str | None) -> None:
        """The control as it was seen, though an edit may have given its block another id since."""
        owner = on.user if isinstance(on, View) else on.only_for
        if owner and user not in (None, owner):
            raise ValueError(f"Only {owner} can see that.")
        user = user or owner or YOU
        with self._acting() as space:
            if element["type"] == "button":
                sent: Json = {key: element[key] for key in ("type", "text", "value", "style", "url") if key in element}
            else:
                sent = entered(space, user, element, value)
            action = sent | {"action_id": element["action_id"], "block_id": block_id, "action_ts": space.new_ts()}
            payload = self._on_view(on) if isinstance(on, View) else self._on_message(on, user)
        self._interact("block_actions", user, payload | {"actions": [action]})

    def shortcut(self, message: Message, callback_id: str, *, user: str = YOU) -> None:
        """Run one of the app's message shortcuts."""
        with self._acting() as space:
            payload = self._where(message, user) | {
                "callback_id": callback_id,
                "action_ts": space.new_ts(),
                "message_ts": message.ts,
                "response_url": space.new_response_url(user, message.channel),
            }
        self._interact("message_action", user, payload)

    def submit(self, view: View, values: Json, *, user: str | None = None) -> Json:
        """Submit a modal with `{block_id: value}`; an option is named by its value or its label. Returns the ack."""
        user = user or view.user
        with self._acting() as space:
            state, urls = fill(space, _open(view), values)
        payload = {"view": view_json(view) | {"state": {"values": state}}, "response_urls": urls}
        ack = self._interact("view_submission", user, payload)
        with self._acting():
            view.is_open = ack.get("response_action") == "errors"
            view.errors = ack["errors"] if view.is_open else {}
        if stray := view.errors.keys() - {block["block_id"] for block in view.blocks if block["type"] == "input"}:
            raise ValueError(f"The app reported errors on {sorted(stray)}, which are not inputs of the form.")
        return ack

    def dismiss(self, view: View) -> None:
        """Close a modal without submitting it."""
        with self._acting():
            view.is_open = False

    def _on_view(self, view: View) -> Json:
        """Slack sends no channel and no response URL from a view."""
        return {
            "container": {"type": "view", "view_id": view.id},
            "view": view_json(_open(view)) | {"state": {"values": {}}},
        }

    def _on_message(self, message: Message, user: str) -> Json:
        container = {"type": "message", "message_ts": message.ts, "channel_id": message.channel}
        if message.thread_ts:
            container["thread_ts"] = message.thread_ts
        return self._where(message, user) | {
            "container": container | {"is_ephemeral": message.only_for is not None},
            "state": {"values": {}},
            "response_url": self._space.new_response_url(user, message.channel, message),
        }

    def _where(self, message: Message, user: str) -> Json:
        """Slack keeps no copy of an ephemeral message, so it cannot send one back."""
        if (channel := self._space.channels[message.channel]).private and not channel.has(user):
            raise ValueError(f"{self._space.users[user].name} cannot see that message.")
        where: Json = {"channel": {"id": channel.id, "name": "directmessage" if channel.im else channel.name}}
        return where if present(message).only_for else where | {"message": self._space.message_json(message)}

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


def _controls_from(on: Message | View, near: str) -> list[tuple[Json, Json]]:
    blocks = on.blocks
    start = next((at for at, block in enumerate(blocks) if near in words([block])), len(blocks))
    return list(controls(blocks[start:]))


def _open(view: View) -> View:
    if not view.is_open:
        raise ValueError("That form is closed.")
    return view
