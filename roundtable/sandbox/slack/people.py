"""What a person can do in Slack. Each action returns once the app has acknowledged it."""

from collections.abc import Iterator
from contextlib import contextmanager

from roundtable.sandbox.server import Server
from roundtable.sandbox.slack.delivery import Delivery
from roundtable.sandbox.slack.methods import content
from roundtable.sandbox.slack.model import APP, BOT_USER, GENERAL, TEAM, YOU, Channel, Message
from roundtable.sandbox.slack.text import Json, pings
from roundtable.sandbox.slack.workspace import Workspace


class People:
    """Commands and interactions raise TimeoutError without an ack. Events never do: they are retried."""

    _space: Workspace
    _delivery: Delivery
    _server: Server

    def command(self, text: str, *, user: str = YOU, channel: str = GENERAL) -> Json:
        """Type `/roundtable <text>`, and return the ack's payload."""
        place, person = self._writing_in(channel, user), self._space.users[user]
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
        files: dict[str, bytes] | list[tuple[str, bytes]] | None = None,
        canvases: dict[str, str] | None = None,
        blocks: list[Json] | None = None,
        attachments: list[Json] | None = None,
        deliveries: int = 1,
        only_as_retry: bool = False,
        at: float | None = None,
    ) -> Message:
        """Post `text`, written as Slack would deliver it. Mentioning the bot also invites it to the channel.

        `at` dates it in the past. Post such messages oldest first, and before any others.
        """
        place = self._writing_in(thread.channel if thread else channel or GENERAL, user)
        with self._acting(deliveries, only_as_retry) as space:
            if BOT_USER in pings(text, []) and not place.im:
                place.bot_is_member = True
            named = files.items() if isinstance(files, dict) else files or []
            shared = [space.add_file(name, user, data) for name, data in named]
            shared += [
                space.add_file(name, user, body.encode(), canvas=True) for name, body in (canvases or {}).items()
            ]
            extras = {"broadcast": broadcast, "files": shared, "blocks": blocks or [], "attachments": attachments or []}
            return space.post(place, user, thread.ts if thread else None, at=at, text=text, **extras)

    def edit(self, message: Message, text: str, *, deliveries: int = 1) -> None:
        """Change a message's text."""
        with self._acting(deliveries) as space:
            space.change(present(message), text=text, edited=space.new_ts())

    def unfurl(self, message: Message) -> None:
        """Add a link preview, which changes a message without editing it."""
        preview = {"id": 1, "title": "A link preview", "from_url": "https://example.com/", "text": "About the page."}
        with self._acting() as space:
            space.change(present(message), attachments=[*message.attachments, preview])

    def delete(self, message: Message, *, deliveries: int = 1) -> None:
        """Delete a message."""
        with self._acting(deliveries) as space:
            space.delete(present(message))

    def react(self, message: Message, emoji: str, *, user: str = YOU, deliveries: int = 1) -> None:
        """Add a reaction, named without colons."""
        with self._acting(deliveries) as space:
            space.react(present(message), emoji, user, add=True)

    def unreact(self, message: Message, emoji: str, *, user: str = YOU, deliveries: int = 1) -> None:
        """Take a reaction back."""
        with self._acting(deliveries) as space:
            space.react(present(message), emoji, user, add=False)

    def open_home(self, user: str = YOU, tab: str = "home") -> None:
        """Look at the app's `home` or `messages` tab."""
        with self._acting() as space:
            space.open_tab(user, tab)

    def _writing_in(self, channel: str, user: str) -> Channel:
        if user not in self._space.users:
            raise ValueError(f"There is no user {user!r}; choose from {list(self._space.users)}.")
        if not (place := self._space.channels[channel]).has(user) and user != BOT_USER:
            raise ValueError(f"{self._space.users[user].name} is not in that conversation.")
        if place.archived:
            raise ValueError("That channel is archived.")
        if place.im and place.bot_is_member and not self._space.settings.messages_tab:
            raise ValueError("Sending messages to this app has been turned off.")
        return place

    @contextmanager
    def _acting(self, deliveries: int = 1, only_as_retry: bool = False) -> Iterator[Workspace]:
        with self._space.changing() as events:
            yield self._space
        if events:
            self._server.run(self._delivery.publish_and_wait(events, deliveries, only_as_retry))


def present(message: Message) -> Message:
    if message.deleted:
        raise ValueError("That message was deleted.")
    return message
