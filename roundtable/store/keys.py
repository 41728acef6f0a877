"""Every Redis key, apart from RQ's own."""

PREFIX = "roundtable:"
SLACK = "slack"  # the lane of every debate in Slack; one in a terminal has a lane to itself, named by its id

SWITCH = "kill-switch"  # takes the place of a debate's id in the audit trail of stop-all and resume-all
SETUP = "setup"  # likewise, for changes made with /roundtable setup

DEBATES = PREFIX + "debates"  # sorted set: debate, by when it was last active
UNFINISHED = PREFIX + "unfinished"  # set: debates that are waiting, running or paused
MESSAGES = PREFIX + "messages"  # hash: "channel/ts" of a card or a brief -> debate
USED = PREFIX + "used"  # sorted set, by name: "channel/ts/debate" of each earlier message that a debate uses
TEAMS = PREFIX + "teams"  # hash: channel, or "workspace" -> JSON of its profile and personas
OFFERED = PREFIX + "offered"  # hash: channel -> the debate whose brief offered /roundtable setup
HALTED = PREFIX + "halted"  # string, present while stop-all is in force
HEARD_UNTIL = PREFIX + "heard-until"  # string: no message to Roundtable from before this time has been missed
HOLDS = PREFIX + "holds"  # hash: debate that has a slot -> JSON of the money held for it
WAITING = PREFIX + "waiting"  # sorted set: debate that wants a slot, by arrival
ANSWERED = PREFIX + "answered"  # set: a digest of each server and model that has ever answered
INDEX = PREFIX + "index:"  # what every key of the search index begins with
INDEXED = INDEX + "debates:2"  # set: debates that are indexed. A new number here has them all indexed afresh
LANGUAGES = INDEX + "languages"  # set: those in which any debate's words were stemmed
OLD_INDEXES = (PREFIX + "word:*", PREFIX + "decided:*", PREFIX + "undecided:*", INDEX + "debates:1")  # to delete
STILL_ON_DISK = PREFIX + "still-on-disk"  # set: debates whose erased text the append-only file may still hold
ATTEMPTS = PREFIX + "attempts"  # hash: call in flight -> JSON of its reservation
STATUSES = PREFIX + "statuses"  # hash: status -> how often a debate has taken it
DELIVERIES = PREFIX + "deliveries"  # hash: "webhook outcome" -> how often


def debate(debate_id: str) -> str:
    """String: the debate without its transcript, as JSON."""
    return f"{PREFIX}debate:{debate_id}"


def transcript(debate_id: str) -> str:
    """String: the debate's turns and points, a JSON object a line."""
    return f"{PREFIX}transcript:{debate_id}"


def sources(debate_id: str) -> str:
    """Hash: key -> the text read from an attachment, as JSON."""
    return f"{PREFIX}sources:{debate_id}"


def pages(debate_id: str) -> str:
    """Hash, while files are being read: a picture's digest -> its transcription."""
    return f"{PREFIX}pages:{debate_id}"


def erased(channel: str, ts: str) -> str:
    """String, kept a year: this message was the card of a debate that has been erased."""
    return f"{PREFIX}erased:{channel}/{ts}"


def deleted(channel: str, ts: str) -> str:
    """String, kept an hour: this message was deleted, though a search that is under way may have read it."""
    return f"{PREFIX}deleted:{channel}/{ts}"


def taken(channel: str, ts: str) -> str:
    """String, kept a month: this message to Roundtable was heard, or was missed and has been offered back."""
    return f"{PREFIX}taken:{channel}/{ts}"


def echo(event: str, channel: str, ts: str) -> str:
    """String, kept a minute: the bot heard a message or a reaction of the live check's."""
    return f"{PREFIX}echo:{event}:{channel}/{ts}"


def choice(name: str) -> str:
    """String, kept an hour or until a button is pressed: a typed request whose readings are on offer."""
    return f"{PREFIX}{name}"


def audit(debate_id: str) -> str:
    """List: the audit trail, a JSON object a line."""
    return f"{PREFIX}audit:{debate_id}"


def sent(debate_id: str) -> str:
    """Set: the messages that may have reached Slack."""
    return f"{PREFIX}sent:{debate_id}"


def exports(debate_id: str) -> str:
    """Set: the files in Slack that hold this decision among others."""
    return f"{PREFIX}exports:{debate_id}"


def billed(debate_id: str) -> str:
    """String: what the debate's finished calls cost."""
    return f"{PREFIX}billed:{debate_id}"


def unmetered(debate_id: str) -> str:
    """String: set once a call has been charged its worst case, because its usage is unknown."""
    return f"{PREFIX}unmetered:{debate_id}"


def spend(scope: str) -> str:
    """String: what counts against a cap, reservations included."""
    return f"{PREFIX}spend:{scope}"


def by_channel(month: str) -> str:
    """Hash: channel -> what its finished calls cost in a month."""
    return f"{PREFIX}by-channel:{month}"


def asked(day: str, user: str) -> str:
    """Set, kept two days: the debates that a person started."""
    return f"{PREFIX}asked:{day}:{user}"


def warned(month: str) -> str:
    """Set: the admins who have been told that the month's money is running low."""
    return f"{PREFIX}warned:{month}"


def retained(scope: str) -> str:
    """String: retention has dealt with every debate last active before this time. The scope is slack or terminal."""
    return f"{PREFIX}retained:{scope}"


def retrying(webhook: str) -> str:
    """Hash: debate whose message waits for another try -> why."""
    return f"{PREFIX}retrying:{webhook}"


def given_up(webhook: str) -> str:
    """String, kept a week: why a message was last given up on."""
    return f"{PREFIX}given-up:{webhook}"


def agenda(lane: str) -> str:
    """Sorted set: "debate/effect" of each pending effect, by when to enqueue it (again)."""
    return f"{PREFIX}agenda:{lane}"


def lease(name: str) -> str:
    """String, short-lived: who is carrying out an effect or a chore."""
    return f"{PREFIX}lease:{name}"


def alive(lane: str) -> str:
    """String, short-lived: a worker is serving the lane, or is starting to."""
    return f"{PREFIX}alive:{lane}"


def pace(name: str) -> str:
    """String, short-lived: a channel was just posted to, or a message edited."""
    return f"{PREFIX}pace:{name}"


def invited(day: str, user: str) -> str:
    """Sorted set, kept two days: the invitations that a person was sent."""
    return f"{PREFIX}invited:{day}:{user}"


def outage(scope: str) -> str:
    """String, short-lived: how many trials of a busy endpoint or model have failed."""
    return f"{PREFIX}outage:{scope}"


def outage_pause(scope: str) -> str:
    """String, short-lived: no call may try it yet."""
    return f"{PREFIX}outage-pause:{scope}"


def index_of(channel: str) -> str:
    """What all of a channel's sets in the index begin with. The next two follow it."""
    return f"{INDEX}{channel}:"


def shelf(name: str) -> str:
    """Sorted set: a channel's debates that are on one of the shelves of `entries`, by time."""
    return f"shelf:{name}"


def word(language: str, stem: str) -> str:
    """Sorted set: a channel's debates that use a word, by how much it matters in them, and then by age."""
    return f"{language}:{stem}"


def holders(debate_id: str) -> str:
    """String: the sets that hold a debate, one to a line."""
    return f"{INDEX}of:{debate_id}"
