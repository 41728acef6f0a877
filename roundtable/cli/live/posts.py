"""What Roundtable assumes of Slack, tried in one thread and one direct message, in the order of this file."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal
from zoneinfo import available_timezones

from redis import Redis

from roundtable.cli.doctor_models import REPORT, Finding
from roundtable.cli.live import sample
from roundtable.cli.live.venue import Venue
from roundtable.config.settings import Settings
from roundtable.debate.commands import Actor, Approve
from roundtable.debate.errors import SEE_DOCTOR, EffectError
from roundtable.debate.state import Debate
from roundtable.evidence.readers.limits import Unreadable
from roundtable.evidence.slack import Channel
from roundtable.slack import echo, erasing, sender, views
from roundtable.slack.blocks import Content, note, section
from roundtable.slack.client import translated
from roundtable.slack.direct import Message, recent
from roundtable.slack.incoming import reaction_command
from roundtable.slack.manifest import DIRECT_SCOPES
from roundtable.slack.text import literal
from roundtable.slack.thread import Kind, Post
from roundtable.store import keys

PATIENCE_SECONDS = 10  # for what Slack does after it has answered
CLOCK_SECONDS = 60
MOST_ICONS = 20  # Slack lets one user put 23 reactions on a message
FILE = b"option,cost\nbuy,40\nrent,60\n"
SCOPE = "Add {} under OAuth & Permissions, then reinstall the app."
EVENT = (
    "Start `roundtable up` with this REDIS_URL, and stop any other copy that has this app's tokens. If it is running, "
    "add {} under Event Subscriptions, then reinstall the app."
)


class Trial:
    """What has been posted so far."""

    def __init__(self, venue: Venue, debate: Debate, redis: Redis, settings: Settings) -> None:
        self.venue, self.debate, self.redis, self.settings = venue, debate, redis, settings
        self.slack, self.channel = venue.slack, venue.channel
        self.metadata = {"event_type": "roundtable_notice", "event_payload": {"debate_id": debate.id}}
        self.may_write = not self.slack.lacks(*DIRECT_SCOPES)  # the app works without them
        self.root = self.turn = self.file = self.direct = self.letter = ""
        self.posted: list[tuple[str, str]] = []  # the channel and ts of each
        self.detail = ""  # what the present check has to add if it fails

    def post(self, content: Content, to: str = "") -> Message:
        """In the thread, unless `to` says where. No plainer form is tried, which would hide a fault."""
        speaker = content.speaker
        sent = self.slack.patient.chat_postMessage(
            channel=to or self.channel,
            thread_ts=None if to else self.root,
            metadata=self.metadata,
            unfurl_links=False,
            username=speaker.label if speaker else None,
            icon_emoji=speaker.icon if speaker else None,
            **content.arguments(),
        )
        self.posted.append((sent["channel"], sent["ts"]))
        return {"ts": sent["ts"], "channel": sent["channel"]}

    def view(self, kind: Kind) -> Content:
        return views.of(sample.briefed(self.debate), sample.thread(self.debate), Post(id="1", kind=kind, ref=1))

    def read(self, ts: str) -> Message:
        """A message of the thread as Slack now has it, or an empty one."""
        return next((each for each in self.slack.thread(self.channel, self.root) if each["ts"] == ts), {})

    def heard(self, event: str, channel: str, ts: str) -> bool:
        return _soon(lambda: self.redis.exists(keys.echo(event, channel, ts)))


@dataclass(frozen=True)
class Assumption:
    holds: Callable[[Trial], bool]
    claim: str
    fix: str
    needs: str = "root"  # the attribute of the trial without which it cannot be tried
    otherwise: Literal["warn", "FAIL"] = "FAIL"


ASSUMPTIONS: list[Assumption] = []


def assumes(claim: str, fix: str = REPORT, **more: Any) -> Callable[[Callable[[Trial], bool]], None]:
    return lambda holds: ASSUMPTIONS.append(Assumption(holds, claim, fix, **more))


def check(venue: Venue, debate: Debate, redis: Redis, settings: Settings) -> Iterator[Finding]:
    trial, untried = Trial(venue, debate, redis, settings), 0
    try:
        for assumption in ASSUMPTIONS:
            if getattr(trial, assumption.needs):
                yield _try(trial, assumption)
            else:
                untried += 1
    finally:  # after Ctrl-C too
        tidy = _clean_up(trial)
    if untried:
        yield "warn", f"Checks of Slack that were not tried, for want of what is named above: {untried}."
    yield tidy


def _try(trial: Trial, assumption: Assumption) -> Finding:
    trial.detail, fix = "", assumption.fix
    try:
        with translated():
            if assumption.holds(trial):
                return "ok", f"{assumption.claim}."
    except EffectError as error:
        trial.detail = error.reason.removesuffix(SEE_DOCTOR).strip()
        fix = "Run this again in a minute." if error.cause == "busy" else fix
    return assumption.otherwise, " ".join(filter(None, [f"Not so: {assumption.claim}.", trial.detail, fix]))


def _soon(condition: Callable[[], object], pause: float = 0.1) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(pause)
    return bool(met)


def _words(blocks: list[Message]) -> list[str]:
    return [block["text"]["text"] for block in blocks if block["type"] == "section"]


@assumes("Roundtable can post in the channel", "Type /invite @Roundtable there, and let apps post.", needs="channel")
def _posts(trial: Trial) -> bool:
    if not trial.venue.joined:
        trial.slack.web.conversations_join(channel=trial.channel)
    trial.root = trial.post(note(echo.TEXT), trial.channel)["ts"]
    return True


@assumes("This machine's clock agrees with Slack's", "Set the clock: waits, and the order of replies, depend on it.")
def _clock(trial: Trial) -> bool:
    return trial.debate.created_at - CLOCK_SECONDS < float(trial.root) < time.time() + CLOCK_SECONDS


@assumes("The running bot hears messages in the channel", EVENT.format("message.channels and message.groups"))
def _hears_messages(trial: Trial) -> bool:
    return trial.heard("message", trial.channel, trial.root)


@assumes(
    "Threads can be read many times a minute",
    "Slack allows a distributed app one read a minute. Create the app in your own workspace, and do not distribute it.",
)
def _reads(trial: Trial) -> bool:
    try:
        return all(trial.read(trial.root) for _ in range(3))
    except EffectError as error:
        if not error.wait:
            raise
        return False


@assumes("A turn has its persona's name and icon", SCOPE.format("chat:write.customize"))
def _persona(trial: Trial) -> bool:
    turn = trial.view("turn")
    assert turn.speaker
    trial.turn = trial.post(turn)["ts"]
    found = trial.read(trial.turn)
    return found.get("username") == turn.speaker.label and found.get("icons", {}).get("emoji") == turn.speaker.icon


@assumes("A post can be found again by its metadata, so none is sent twice", needs="turn")
def _metadata(trial: Trial) -> bool:
    found = trial.read(trial.turn)
    return (found.get("bot_id"), found.get("metadata")) == (trial.slack.identity["bot_id"], trial.metadata)


@assumes("A brief is taken whole, with its table, chart and buttons")
def _brief(trial: Trial) -> bool:
    brief = trial.view("brief")
    kept = trial.read(trial.post(brief)["ts"]).get("blocks", [])
    return [block["type"] for block in kept] == [block["type"] for block in brief.blocks]


@assumes("The longest message that Roundtable writes is taken")
def _longest(trial: Trial) -> bool:
    longest = Content("A long message", section(*["This line is only here to take up room."] * 400))
    return len(trial.read(trial.post(longest)["ts"]).get("blocks", [])) == len(longest.arguments()["blocks"])


@assumes("People's text stays text, and becomes no link or mention")
def _inert(trial: Trial) -> bool:
    """The setting that keeps a bare channel or address from being linked also keeps @here from pinging."""
    text = note(literal(f"Is R&D worth <5%? *stars* #{trial.venue.name} www.example.com"))
    return _words(trial.read(trial.post(text)["ts"]).get("blocks", [])) == _words(text.blocks)


@assumes("A card can be edited in place")
def _edits(trial: Trial) -> bool:
    card = trial.view("card")
    trial.slack.update(trial.channel, trial.root, **card.arguments())
    return any(sample.QUESTION in words for words in _words(trial.read(trial.root).get("blocks", [])))


@assumes("A thumbs-up with a skin tone is read back as an approval", SCOPE.format("reactions:read and reactions:write"))
def _reacts(trial: Trial) -> bool:
    sender.react(trial.slack, trial.channel, trial.root, "+1::skin-tone-3")
    found = trial.slack.web.reactions_get(channel=trial.channel, timestamp=trial.root, full=True)["message"]
    commands = (reaction_command(Actor("", 0), 1, each["name"], added=True) for each in found.get("reactions", []))
    return any(isinstance(command, Approve) for command in commands)


@assumes("The running bot hears reactions", EVENT.format("reaction_added and reaction_removed"))
def _hears_reactions(trial: Trial) -> bool:
    sender.react(trial.slack, trial.channel, trial.root, echo.EMOJI)
    return trial.heard("reaction", trial.channel, trial.root)


@assumes("The usual panel's icons exist here", "Add that emoji to Slack, or change the persona's icon.", needs="turn")
def _icons(trial: Trial) -> bool:
    """Slack posts under an unknown icon without a word, but refuses it as a reaction."""
    rules = trial.debate.setup.format
    for icon in list(dict.fromkeys(each.icon for each in (rules.moderator, *rules.panel, *rules.pool)))[:MOST_ICONS]:
        try:
            sender.react(trial.slack, trial.channel, trial.turn, icon.strip(":"))
        except EffectError as error:
            if "invalid_name" not in error.reason:
                raise
            trial.detail += f" Slack does not know {icon}."
    trial.detail = trial.detail.strip()
    return not trial.detail


@assumes("A file can be uploaded to a thread", SCOPE.format("files:write"))
def _uploads(trial: Trial) -> bool:
    sent = trial.slack.web.files_upload_v2(channel=trial.channel, thread_ts=trial.root, filename="a.csv", content=FILE)
    trial.file = sent["file"]["id"]
    return _soon(lambda: any(each.get("files") for each in trial.slack.thread(trial.channel, trial.root)), pause=2)


@assumes("A file is downloaded intact", "Check files:read, and that files.slack.com can be reached.", needs="file")
def _downloads(trial: Trial) -> bool:
    try:
        return Channel(trial.slack, trial.channel).file(trial.file)[1] == FILE
    except Unreadable:
        return False


@assumes("Slack lists a person's channels, for Home and search", SCOPE.format("channels:read and groups:read"))
def _lists_channels(trial: Trial) -> bool:
    return trial.channel in trial.slack.channels_of(trial.venue.person)


@assumes("A person's time zone is one that is known here", "Until it is, their reminders follow UTC. Upgrade tzdata.")
def _zone(trial: Trial) -> bool:
    return trial.slack.web.users_info(user=trial.venue.person)["user"].get("tz") in available_timezones()


@assumes(
    "A direct message can be sent",
    "Under App Home, turn on the Messages tab.",
    needs="may_write",
)
def _writes(trial: Trial) -> bool:
    trial.direct = trial.slack.direct(trial.venue.person)
    sent = trial.post(note(echo.TEXT), trial.venue.person)
    trial.letter = sent["ts"]
    return bool(sent["channel"] == trial.direct)


@assumes("The running bot hears direct messages", EVENT.format("message.im"), needs="letter")
def _hears_direct(trial: Trial) -> bool:
    return trial.heard("message", trial.direct, trial.letter)


@assumes("An invitation can be edited, and found again by its metadata", needs="letter")
def _finds_direct(trial: Trial) -> bool:
    edited = note(f"{echo.TEXT} Nothing is needed from you.")
    trial.slack.update(trial.direct, trial.letter, **edited.arguments())
    found = next((each for each in recent(trial.slack, trial.direct) if each["ts"] == trial.letter), {})
    return found.get("metadata") == trial.metadata and _words(found.get("blocks", [])) == _words(edited.blocks)


@assumes("A private note can be sent in direct messages", needs="letter")
def _whispers(trial: Trial) -> bool:
    trial.slack.whisper(trial.direct, trial.venue.person, trial.letter, text="This is a test, and needs no answer.")
    return True


@assumes("A deleted card leaves a marker, by which its debate is stopped", needs="turn")
def _tombstone(trial: Trial) -> bool:
    trial.slack.web.chat_delete(channel=trial.channel, ts=trial.root)
    trial.posted.remove((trial.channel, trial.root))
    return trial.read(trial.root).get("subtype") == "tombstone"


@assumes("A persona's post can be deleted", "`forget` blanks such posts instead.", needs="turn", otherwise="warn")
def _deletes_turn(trial: Trial) -> bool:
    trial.slack.web.chat_delete(channel=trial.channel, ts=trial.turn)
    trial.posted.remove((trial.channel, trial.turn))
    return True


def _clean_up(trial: Trial) -> Finding:
    posts, reasons = {place: Message() for place in trial.posted} | _still_there(trial), []
    if trial.file and not any(post.get("files") for post in posts.values()):  # no message shows it yet
        with suppress(EffectError), translated():
            trial.slack.web.files_delete(file=trial.file)
    for channel, ts in sorted(posts, reverse=True):
        try:
            erasing.delete(trial.slack, channel, posts[channel, ts] | {"ts": ts}, "This was a test.")
        except EffectError as error:
            reasons += [error.reason] * (error.cause != "gone")
    if reasons:
        return "FAIL", f"Some of the test's posts are still there. {reasons[0]} A workspace admin can delete them."
    if _still_there(trial):
        return (
            "warn",
            "Slack would not delete some of the test's posts, so they were blanked. An admin can delete them.",
        )
    return "ok", "What was posted has been deleted."


def _still_there(trial: Trial) -> dict[tuple[str, str], Message]:
    """Slack is asked, since a post may have landed although its answer was lost."""
    slack, posts = trial.slack, dict[tuple[str, str], Message]()
    for channel in filter(None, [trial.channel, trial.direct]):
        with suppress(EffectError):
            posts |= {(channel, m["ts"]): m for m in recent(slack, channel) if m.get("metadata") == trial.metadata}
    if trial.root:
        with suppress(EffectError):
            found = erasing.posts_of(slack, trial.debate.id, trial.channel, trial.root, its_own=True)
            posts |= {(trial.channel, each["ts"]): each for each in found}
    return posts
