"""A strict Slack on loopback, which the unmodified SDKs talk to over the real protocol."""

from roundtable.sandbox.slack.local import LocalSlack
from roundtable.sandbox.slack.model import (
    ADMIN,
    BERLIN,
    CHICAGO,
    COLLEAGUE,
    GENERAL,
    GUEST,
    MELBOURNE,
    OTHER_BOT,
    OUTSIDER,
    YOU,
    File,
    Message,
    View,
)
from roundtable.sandbox.slack.settings import Call, Fault

__all__ = [
    "ADMIN",
    "BERLIN",
    "CHICAGO",
    "COLLEAGUE",
    "GENERAL",
    "GUEST",
    "MELBOURNE",
    "OTHER_BOT",
    "OUTSIDER",
    "YOU",
    "Call",
    "Fault",
    "File",
    "LocalSlack",
    "Message",
    "View",
]
