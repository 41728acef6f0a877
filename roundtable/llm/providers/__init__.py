"""One module for each wire format. Nothing else imports a vendor's SDK, and each is imported only when it is used."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol

import httpx2
from redis import RedisError

from roundtable.config.servers import Server
from roundtable.debate.errors import CancelledError
from roundtable.llm.failures import BROKE_OFF, UNREACHABLE, ModelError
from roundtable.llm.port import Reply, Request, Usage

QUICK_SECONDS = 10

Began = Callable[[Usage | None], None]  # told that a reply has started, and its input if that is reported
# Set in the task of a call that can be billed.
BEFORE_SENDING = ContextVar[Callable[[], Awaitable[None]] | None]("before_sending", default=None)


class Provider(Protocol):
    """Every failure is a ModelError, and none is retried here: each attempt that can be billed must be reserved."""

    async def stream(self, name: str, request: Request[Any], began: Began) -> Reply: ...

    async def count(self, name: str, text: str) -> int | None:
        """The tokens in a text, if this API can count them."""

    async def probe(self, name: str, request: Request[Any]) -> None:
        """Try as much of a request as can be tried for nothing."""


def connect(server: Server) -> Provider:
    if server.api == "openai":
        from roundtable.llm.providers.chat import Chat

        return Chat(server)
    from roundtable.llm.providers.messages import Messages

    return Messages(server)


async def announce(request: httpx2.Request) -> None:
    """Each SDK's HTTP client has this hook."""
    request.stream = _Announced(await request.aread())


@dataclass
class _Announced(httpx2.AsyncByteStream):
    """No server can bill a request until it has the body, so this is the last moment at which a call is free."""

    body: bytes

    async def __aiter__(self) -> AsyncIterator[bytes]:
        if tell := BEFORE_SENDING.get():
            await tell()
        yield self.body


def disconnected(error: Exception) -> ModelError:
    """Only a connection that was never made has certainly cost nothing."""
    cause = error.__cause__
    if isinstance(cause, CancelledError | RedisError):  # from BEFORE_SENDING, so no fault of the model's
        raise cause
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.PoolTimeout):
        return ModelError(UNREACHABLE, str(cause))
    return ModelError(BROKE_OFF, type(cause or error).__name__, billable=True)
