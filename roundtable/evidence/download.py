"""Downloads a file from Slack, keeping the bot's token to Slack's own file host."""

import re
import time
from http.client import HTTPException, HTTPResponse
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from slack_sdk import WebClient

from roundtable.evidence.readers import limits
from roundtable.evidence.readers.limits import MB, Unreadable, check_bytes, too_large

OUTSIDE = "an outside link, and no file of Slack's own; attach the file itself or paste its text"
SIGN_IN = "could not read: Slack sent a sign-in page; give the app the files:read scope and reinstall it"
INTERRUPTED = "could not read: the download failed; attach it again"

_FILE_HOST = "https://files.slack.com"
_SLACK_HOSTS = re.compile(r"https://([\w-]+\.)*(slack|slack-edge|slack-files)\.com")
_WEB_PAGE = re.compile(rb"\s*(\xef\xbb\xbf)?\s*<(!doctype html|html|head)", re.IGNORECASE)
REDIRECTS = 5
_SECONDS = 120


def origin(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return f"{parts.scheme}://{parts.netloc}".lower()


def is_slack(url: str, client: WebClient) -> bool:
    return origin(url) == origin(client.base_url) or _SLACK_HOSTS.fullmatch(origin(url)) is not None


def may_see_token(url: str, client: WebClient) -> bool:
    return origin(url) in (_FILE_HOST, origin(client.base_url))


def download(url: str, size: int, client: WebClient) -> bytes:
    """`size` is what Slack says the file holds. It tells an attached web page from a sign-in page sent in its place."""
    if not may_see_token(url, client):
        raise Unreadable(OUTSIDE)
    check_bytes(size)
    try:
        with _open(url, client) as response:
            data = body_of(response, limits.MAX_BYTES, time.monotonic() + _SECONDS)
    except (OSError, HTTPException, ValueError):
        raise Unreadable(INTERRUPTED) from None
    if len(data) != size and (_WEB_PAGE.match(data) or response.headers.get_content_type() == "text/html"):
        raise Unreadable(SIGN_IN)
    return data


def _open(url: str, client: WebClient) -> HTTPResponse:
    """Follows redirects by hand: urllib would carry the token along to any host."""
    opener = OpenerDirector()
    proxies = {"http": client.proxy, "https": client.proxy} if client.proxy else {}
    for handler in (ProxyHandler(proxies), HTTPHandler(), HTTPSHandler(context=client.ssl)):
        opener.add_handler(handler)
    for _ in range(REDIRECTS):
        headers = {"Authorization": f"Bearer {client.token}"} if may_see_token(url, client) else {}
        response: HTTPResponse = opener.open(Request(url, headers=headers), timeout=client.timeout)
        if response.status == 200:
            return response
        response.close()
        if response.status not in (301, 302, 303, 307, 308):
            raise Unreadable(SIGN_IN if response.status in (401, 403) else INTERRUPTED)
        url = urljoin(url, response.headers.get("Location", ""))
        if not is_slack(url, client):
            raise Unreadable(OUTSIDE)
    raise Unreadable(INTERRUPTED)


def body_of(response: HTTPResponse, most: int, deadline: float) -> bytes:
    """All of it, or else an error."""
    data = bytearray()
    while len(data) + (response.length or 0) <= most:
        chunk = response.read1(MB)
        if time.monotonic() > deadline or (not chunk and response.length):  # bytes that were promised never came
            raise TimeoutError
        if not chunk:
            return bytes(data)
        data += chunk
    raise too_large(f"{most // MB} MB")
