"""Downloads a file from Slack, keeping the bot's token to Slack's own file host."""

import re
from urllib.parse import urlsplit

from httpx2 import AsyncClient, Request
from slack_sdk import WebClient

from roundtable.evidence.fetch import FAILURES, fetch, kind_of
from roundtable.evidence.readers import limits
from roundtable.evidence.readers.limits import Unreadable, check_bytes

OUTSIDE = "an outside link, and no file of Slack's own; attach the file itself or paste its text"
SIGN_IN = "could not read: Slack sent a sign-in page; give the app the files:read scope and reinstall it"
INTERRUPTED = "could not read: the download failed; attach it again"

_FILE_HOST = "https://files.slack.com"
_SLACK_HOSTS = re.compile(r"https://([\w-]+\.)*(slack|slack-edge|slack-files)\.com")
_WEB_PAGE = re.compile(rb"\s*(\xef\xbb\xbf)?\s*<(!doctype html|html|head)", re.IGNORECASE)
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

    def route(url: str) -> list[Request]:
        if not is_slack(url, client):
            raise Unreadable(OUTSIDE)
        headers = {"Authorization": f"Bearer {client.token}"} if may_see_token(url, client) else {}
        headers |= {"User-Agent": "Roundtable", "Accept-Encoding": "identity"}
        return [Request("GET", url, headers=headers)]

    try:
        http = AsyncClient(verify=client.ssl or True, timeout=client.timeout, trust_env=False, proxy=client.proxy)
        response, data = fetch(url, route, http, limits.MAX_BYTES, _SECONDS)
    except FAILURES:
        raise Unreadable(INTERRUPTED) from None
    if response.status_code != 200:
        raise Unreadable(SIGN_IN if response.status_code in (401, 403) else INTERRUPTED)
    if len(data) != size and (_WEB_PAGE.match(data) or kind_of(response) == "text/html"):
        raise Unreadable(SIGN_IN)
    return data
