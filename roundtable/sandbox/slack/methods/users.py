"""Who the bot is, and who else is there."""

from roundtable.sandbox.slack.methods.common import (
    method,
    paged,
)
from roundtable.sandbox.slack.model import (
    BOT_ID,
    BOT_USER,
    TEAM,
    Refusal,
)
from roundtable.sandbox.slack.shapes import user_json
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace


@method("auth.test", None, 600)
def auth_test(space: Workspace, args: Json) -> Json:
    names = {"url": f"{space.url}/", "team": "Sandbox", "user": "roundtable"}
    return names | {"team_id": TEAM, "user_id": BOT_USER, "bot_id": BOT_ID, "is_enterprise_install": False}


@method("users.info", "users:read", 100)
def user_info(space: Workspace, args: Json) -> Json:
    if not (user := space.users.get(args["user"])):
        raise Refusal("user_not_found")
    return {"user": user_json(user, space.settings.now())}


@method("users.list", "users:read", 20)
def list_users(space: Workspace, args: Json) -> Json:
    page, paging = paged(space, args, [user for user in space.users.values() if user.team == TEAM])
    return {"members": [user_json(user, space.settings.now()) for user in page]} | paging
