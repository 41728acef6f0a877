"""One GET within limits of time and size. Redirects are followed by hand, so that each can be checked."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing, suppress
from urllib.parse import urljoin

from httpx2 import AsyncClient, ConnectError, InvalidURL, Request, Response, TransportError

from roundtable.evidence.readers.limits import MB, Unreadable, too_large

MOST_REQUESTS = 5
FAILURES = (OSError, TransportError, InvalidURL, ValueError)

Route = Callable[[str], Sequence[Request]]  # the ways to ask for a URL, to be tried in turn. It may refuse


def fetch(url: str, route: Route, client: AsyncClient, most: int, seconds: float) -> tuple[Response, bytes]:
    """The last answer and, if that is a success, its body."""

    async def follow(url: str) -> tuple[Response, bytes]:
        async with asyncio.timeout(seconds), client:  # a site may send a byte at a time, for ever
            for _ in range(MOST_REQUESTS):
                async with aclosing(await _send(route(url), client)) as response:
                    if not response.has_redirect_location:
                        return response, await _body(response, most) if response.status_code == 200 else b""
                url = urljoin(url, response.headers["Location"])
        raise Unreadable("could not read: it redirects too often; attach it as a PDF")

    return asyncio.run(follow(url))


def kind_of(response: Response) -> str:
    """Such as "text/html"."""
    return str(response.headers.get("Content-Type", "")).partition(";")[0].strip().lower()


async def _send(requests: Sequence[Request], client: AsyncClient) -> Response:
    for request in requests[:-1]:
        with suppress(ConnectError):
            return await client.send(request, stream=True)
    return await client.send(requests[-1], stream=True)


async def _body(response: Response, most: int) -> bytes:
    data, refusal = bytearray(), too_large(f"{most // MB} MB")
    if int(response.headers.get("Content-Length", 0)) > most:
        raise refusal
    async for chunk in response.aiter_raw():
        data += chunk
        if len(data) > most:
            raise refusal
    return bytes(data)
