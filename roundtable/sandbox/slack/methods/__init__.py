"""The Web API methods that Roundtable calls. Each takes the call's arguments and returns its answer."""

from roundtable.sandbox.slack.methods import chat, conversations, files, users, views
from roundtable.sandbox.slack.methods.chat import content, respond
from roundtable.sandbox.slack.methods.common import METHODS, require

__all__ = ["METHODS", "chat", "content", "conversations", "files", "require", "respond", "users", "views"]
