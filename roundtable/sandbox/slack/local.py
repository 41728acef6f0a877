"""The local Slack, put together."""

from collections.abc import Iterable
from typing import Self

from aiohttp import web

from roundtable.sandbox.server import Server
from roundtable.sandbox.slack.api import Api
from roundtable.sandbox.slack.delivery import Delivery
from roundtable.sandbox.slack.interactions import Interactions
from roundtable.sandbox.slack.model import BOT_USER, GENERAL, YOU, Message, User, View
from roundtable.sandbox.slack.settings import Call, Settings
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace

MAX_REQUEST_BYTES = 100 * 2**20


class LocalSlack(Settings, Interactions):
    """One workspace with Roundtable installed, served for the length of a `with` block. Safe from any thread."""

    bot_user = BOT_USER

    def __init__(self, port: int = 0) -> None:
        super().__init__()
        self._space, self._delivery = Workspace(self), Delivery(self)
        self._api = Api(self._space, self._delivery)
        self._app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        self._app.add_routes(self._api.routes())
        self._server = Server(self._app, port)
        self.url = self._space.url = self._server.url
        self.signing_secret = self._delivery.signing_secret

    def __enter__(self) -> Self:
        self._server.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.__exit__()

    def add_routes(self, routes: list[web.RouteDef]) -> None:
        """Serve something else at the same address. Call it before the `with` block."""
        self._app.add_routes(routes)

    @property
    def space(self) -> Workspace:
        """The workspace itself, for showing or saving all of it."""
        return self._space

    @property
    def env(self) -> dict[str, str]:
        """The variables that point the bot and the workers here."""
        tokens = {"SLACK_BOT_TOKEN": self._api.bot_token, "SLACK_APP_TOKEN": self._api.app_token}
        return {"SLACK_API_URL": f"{self.url}/api/", **tokens}

    @property
    def connected(self) -> int:
        """How many Socket Mode connections are open."""
        return len(self._delivery.sockets)

    @property
    def calls(self) -> list[Call]:
        """Every request the app has made, oldest first."""
        return list(self._api.calls)

    @property
    def views(self) -> list[View]:
        """Every modal the app has opened, oldest first."""
        return list(self._space.views)

    @property
    def users(self) -> dict[str, User]:
        """Everyone, by id. Their fields may be changed."""
        return self._space.users

    def add_user(self, name: str, *, tz: str | None = "UTC", admin: bool = False, guest: bool = False) -> str:
        """Create a person and return their id."""
        with self._acting() as space:
            user = User(space.new_id("U"), name, admin=admin, guest=guest, tz=tz)
            space.users[user.id] = user
            return user.id

    def add_channel(
        self,
        name: str,
        *,
        private: bool = False,
        im: bool = False,
        shared: bool = False,
        bot_is_member: bool = False,
        members: Iterable[str] | None = None,
    ) -> str:
        """Create a conversation and return its id. Everyone is in it, unless `members` says who."""
        with self._acting() as space:
            channel = space.add_channel(name, private=private, im=im, shared=shared, bot_is_member=bot_is_member)
            channel.members = None if members is None else list(members)
            return channel.id

    def dm(self, user: str = YOU) -> str:
        """The id of a person's conversation with the bot."""
        with self._acting() as space:
            return space.direct_with(user).id

    def join(self, channel: str, user: str) -> None:
        """Put a person, or the bot, in a channel."""
        with self._acting() as space:
            if user == BOT_USER:
                space.channels[channel].bot_is_member = True
            elif not (place := space.channels[channel]).has(user):
                place.members = [*(place.members or []), user]

    def leave(self, channel: str, user: str) -> None:
        """Take a person, or the bot, out of a channel."""
        with self._acting() as space:
            place = space.channels[channel]
            if user == BOT_USER:
                place.bot_is_member = False
            else:
                place.members = [each.id for each in space.members(place) if each.id not in (user, BOT_USER)]

    def archive(self, channel: str, *, archived: bool = True) -> None:
        """Archive a channel, or bring it back."""
        with self._acting() as space:
            space.channels[channel].archived = archived

    def home(self, user: str = YOU) -> View | None:
        """What the app last published on a person's Home tab."""
        return self._space.homes.get(user)

    def messages(self, channel: str = GENERAL) -> list[Message]:
        """What a channel shows, oldest first. A user's id names the bot's direct messages to them."""
        if channel in self._space.users:
            return list(direct.timeline) if (direct := self._space.direct.get(channel)) else []
        return list(self._space.channels[channel].timeline)

    def thread(self, root: Message) -> list[Message]:
        """The replies under a message, oldest first."""
        return list(root.replies)

    def ephemerals(self, user: str = YOU) -> list[Message]:
        """The messages that only this person can see, oldest first."""
        return list(self._space.ephemerals.get(user, []))

    def resend(self, payload: Json) -> None:
        """Deliver an event again, as a retry."""
        self._server.run(self._delivery.publish_and_wait([payload], 1, only_as_retry=True))

    def disconnect(self) -> None:
        """Refresh every socket, as Slack does every few hours."""
        self._server.run(self._delivery.refresh())
