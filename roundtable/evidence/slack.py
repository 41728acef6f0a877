"""Reads files, threads and linked messages from one Slack channel."""

import time
from collections.abc import Callable, Iterator
from http.client import HTTPException
from typing import Any

from slack_sdk.errors import SlackApiError, SlackClientError

from roundtable.debate.setup import Attachment
from roundtable.debate.transcript import Passage
from roundtable.evidence.blocks import has_pictures, markup_of
from roundtable.evidence.download import OUTSIDE, download, is_slack
from roundtable.evidence.readers.encoding import clean
from roundtable.evidence.readers.limits import Unreadable
from roundtable.evidence.readers.text import passages_of
from roundtable.evidence.source import Source
from roundtable.slack.attachments import Payload, attachments_of, permalink_of
from roundtable.slack.client import Slack, retry_after
from roundtable.slack.incoming import from_a_person
from roundtable.slack.text import readable
from roundtable.text import date_of

MAX_MESSAGES = 1_000
PATIENCE_SECONDS = 15  # in all, for Slack's rate limits

_PAGE = 200
_DELETED = "deleted, or not shared with Roundtable; attach or paste it again"
_REFUSALS = {
    "ratelimited": "Slack is limiting requests; try again in a minute",
    "missing_scope": "could not read: the app lacks a permission; run `roundtable doctor`",
    "not_in_channel": "could not read: invite Roundtable to this channel",
    "channel_not_found": "could not read: invite Roundtable to this channel",
    **dict.fromkeys(("file_not_found", "file_deleted", "not_visible", "access_denied", "thread_not_found"), _DELETED),
    "canvas_not_found": "a canvas that Roundtable may not view; share it with this channel",
}
_NO_ANSWER = "could not read: Slack did not answer; try again"


class Channel:
    """`found` collects the files, tables, forwarded messages and people's outside links in the messages read."""

    def __init__(self, slack: Slack, channel: str, patience: float = PATIENCE_SECONDS) -> None:
        self.found: list[Attachment] = []
        self._slack, self._client = slack, slack.web
        self._channel = channel
        self._patience = patience

    def file(self, file_id: str) -> tuple[str, bytes, str | None]:
        """Its name, its bytes and, if the name does not tell its kind, a suffix that does."""
        file = self._call("files.info", file=file_id)["file"]
        name = file.get("name") or file_id
        if file.get("is_external") or file.get("mode") == "external":
            raise Unreadable(OUTSIDE)
        if file.get("filetype") == "list":
            raise Unreadable("a Slack list; export it as CSV and attach that")
        if file.get("mimetype", "").startswith(("audio/", "video/")):
            raise Unreadable("a recording; paste its transcript instead")
        if file.get("filetype") in ("quip", "canvas"):
            markdown = self._call("canvases.getContent", canvas_id=file_id)["content"]
            return file.get("title") or name, markdown.encode(errors="replace"), ".md"
        if not (url := file.get("url_private_download") or file.get("url_private")):
            raise Unreadable(_DELETED)
        return name, download(url, file.get("size") or 0, self._client), None

    def thread(self, name: str, root_ts: str) -> Source:
        """Messages are numbered by their place in the thread, counting those that are left out."""
        messages: dict[str, Payload] = {}  # Slack may repeat the root on every page
        problems = []
        try:
            for message in self.replies(root_ts):
                if len(messages) == MAX_MESSAGES and message["ts"] not in messages:
                    raise Unreadable("that is the limit; paste the later ones that matter")
                messages[message["ts"]] = message
        except Unreadable as problem:
            if not messages:
                raise
            total = messages.get(root_ts, {}).get("reply_count", 0) + 1
            count = f"{len(messages):,} of {total:,}" if total > len(messages) else f"the first {len(messages):,}"
            problems.append(f"read {count} messages; {str(problem).removeprefix('could not read: ')}")
        passages: list[Passage] = []
        for number, message in enumerate(messages.values(), 1):
            if not self._is_own(message):
                passages += self._read(f"thread #{number}", message)
        if any(has_pictures(message) and not self._is_own(message) for message in messages.values()):
            problems.append("other apps' pictures or charts skipped; attach a screenshot of any that matters")
        if not passages and not problems:
            problems.append("has no text from people to read")
        return Source(name=name, passages=tuple(passages), problems=tuple(problems))

    def holds(self, url: str) -> bool:
        """Whether an address is Slack's."""
        return is_slack(url, self._client)

    def link(self, name: str, url: str) -> Source:
        """Only this channel's messages: the bot may see channels that the people here cannot."""
        link = permalink_of(url)
        if link is None:
            raise Unreadable("a link to something in Slack other than a message; share it in the thread instead")
        if link.channel != self._channel:
            raise Unreadable("in another channel; forward the message here to share it")
        replies = self.replies(link.thread_ts, oldest=link.ts, latest=link.ts, inclusive="1")
        message = next((each for each in replies if each["ts"] == link.ts), None)
        if message is None:
            raise Unreadable(_DELETED)
        if self._is_own(message):
            raise Unreadable("Roundtable's own post, which is not evidence; attach what it cites")
        passages = tuple(self._read(name, message))
        return Source(name=name, passages=passages, problems=() if passages else ("has no text of its own",))

    def _read(self, address: str, message: Payload) -> list[Passage]:
        for each in attachments_of(message):
            if each.kind != "link" or (from_a_person(message) and not self.holds(each.ref)):
                self.found.append(each)
        text = markup_of(message)
        if not text or not self.is_evidence(message):
            return []
        said = f"{self.author(message, self._name)}, {date_of(float(message['ts']))}: {readable(text, self._name)}"
        return passages_of(address, clean(said), link=self.link_to(message))

    def is_evidence(self, message: Payload) -> bool:
        to_us = (message.get("text") or "").lstrip().startswith(f"<@{self._slack.identity['user_id']}")
        return not (to_us or message.get("subtype") == "tombstone" or self._is_own(message))

    def author(self, message: Payload, name_of: Callable[[str], str]) -> str:
        bot = message.get("username") or message.get("bot_profile", {}).get("name")
        return f"{bot or 'An app'} (bot)" if message.get("bot_id") else name_of(message.get("user", ""))

    def link_to(self, message: Payload) -> str:
        link, root = self._slack.link(self._channel, message["ts"]), message.get("thread_ts", message["ts"])
        return link if root == message["ts"] else f"{link}?thread_ts={root}&cid={self._channel}"

    def page(self, most: int, since: float, cursor: str) -> Payload:
        """Some of the channel's own messages, the latest first."""
        more = {"cursor": cursor} if cursor else {}
        return self._call("conversations.history", channel=self._channel, limit=most, oldest=f"{since:.6f}", **more)

    def _is_own(self, message: Payload) -> bool:
        ours = {self._slack.identity.get("bot_id"), self._slack.identity["user_id"]} - {None}
        return message.get("bot_id") in ours or message.get("user") in ours

    def _name(self, user_id: str) -> str:
        return self._slack.name_of(user_id) or user_id

    def replies(self, ts: str, **window: str) -> Iterator[Payload]:
        cursor: dict[str, str] = {}
        while True:
            page = self._call("conversations.replies", channel=self._channel, ts=ts, limit=_PAGE, **window, **cursor)
            yield from page["messages"]
            cursor = {"cursor": page.get("response_metadata", {}).get("next_cursor")}
            if not cursor["cursor"]:
                return

    def _call(self, method: str, **arguments: Any) -> Payload:
        while True:
            try:
                data = self._client.api_call(method, params=arguments).data
            except SlackApiError as error:
                if getattr(error.response, "status_code", 0) != 429:
                    raise Unreadable(_REFUSALS.get(error.response.get("error"), _NO_ANSWER)) from None
                self._wait(retry_after(error))
            except (SlackClientError, OSError, HTTPException):
                raise Unreadable(_NO_ANSWER) from None
            else:
                assert isinstance(data, dict)
                return data

    def _wait(self, seconds: float) -> None:
        cost = max(seconds, 1)  # so that endless requests to retry at once still end
        if cost > self._patience:
            raise Unreadable(_REFUSALS["ratelimited"])
        self._patience -= cost
        time.sleep(seconds)
