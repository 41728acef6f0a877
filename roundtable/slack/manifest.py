"""The Slack app, as the manifest that creates it."""

from typing import Any

SCOPES = {
    "commands": "Offer /roundtable and the message shortcut",
    "app_mentions:read": "Hear a question put to @Roundtable",
    "chat:write": "Post the card, the turns and the brief",
    "chat:write.customize": "Post each turn under its persona's name and icon",
    "channels:join": "Join a public channel when someone asks a question there",
    "channels:history": "Hear replies, and read a thread given as evidence, in public channels",
    "channels:read": "Tell whether a public channel is archived or shared with another organisation",
    "groups:history": "Hear replies, and read a thread given as evidence, in private channels it is invited to",
    "groups:read": "Tell whether a private channel is archived or shared with another organisation",
    "reactions:read": "See approvals and rejections",
    "reactions:write": "Mark a reply as heard",
    "users:read": "Name people, and tell admins, members, guests and bots apart",
    "files:read": "Read files attached as evidence",
    "files:write": "Upload an exported decision record",
}
# An app that was installed without these still works. Each says what it is for, and what people do without it.
OPTIONAL_SCOPES = {
    "im:history": ("Hear questions and answers in direct messages", "people ask and answer in channels"),
    "im:read": ("Recognise its own direct messages with a person", "people ask and answer in channels"),
    "im:write": ("Open direct messages, for invitations and private debates", "debates run in channels"),
    "canvases:read": ("Read a canvas given as evidence", "files and threads are still read"),
}
DIRECT_SCOPES = ("im:write", "im:read", "im:history")
EVENTS = (
    "app_home_opened",
    "app_mention",
    "message.channels",
    "message.groups",
    "message.im",
    "reaction_added",
    "reaction_removed",
)


def manifest() -> dict[str, Any]:
    return {
        "display_information": {"name": "Roundtable", "description": "AI personas debate your question; you decide."},
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,  # without it, Slack refuses every message to a person
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "Roundtable", "always_online": False},
            "slash_commands": [
                {
                    "command": "/roundtable",
                    "description": "Start a roundtable",
                    "usage_hint": "your question, or help",
                    "should_escape": True,  # mentions then arrive with their ids
                }
            ],
            "shortcuts": [
                {
                    "name": "Debate this thread",
                    "type": "message",
                    "callback_id": "debate_thread",
                    "description": "Start a roundtable with this thread as evidence",
                }
            ],
        },
        "oauth_config": {"scopes": {"bot": [*SCOPES, *OPTIONAL_SCOPES]}},
        "settings": {
            "event_subscriptions": {"bot_events": list(EVENTS)},
            "interactivity": {"is_enabled": True},
            "socket_mode_enabled": True,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }
