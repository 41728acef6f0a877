"""One of each kind of view, drawn from a made-up debate, for `roundtable doctor --live` to have Slack validate.

Every kind of post in `thread.Kind`, and every form in `dialogs.DIALOGS`, is here by itself. Any other view takes one
line in `_others`. So does a block that the made-up debate does not bring out.
"""

from collections.abc import Iterator
from typing import get_args

from bot import choices, dialogs, direct, exporting, forms, home, lists, offers, setup
from bot.services import Services
from bot.usage import usage
from roundtable.config.settings import Settings
from roundtable.config.team import Team
from roundtable.debate.state import Debate
from roundtable.slack import views
from roundtable.slack.blocks import Block, Content
from roundtable.slack.thread import Kind, Place, Post, Thread
from roundtable.slack.views.details import details

View = Content | list[Block] | Block  # a message, its blocks, or a whole form or tab


def _others(bot: Services, debate: Debate) -> dict[str, View]:
    user, channel, question = debate.setup.asker, debate.channel, debate.setup.question
    asked = choices.Asked(id=debate.id, user=user, place=Place(channel=channel))
    return {
        "opening form": forms.form(bot, Place(channel="")),
        "setup form": setup.form(bot, Team(), Place(channel=channel), admin=True),
        "details": details(debate, debate.outcome.briefs[0]),
        "home": {"type": "home", "blocks": home.page(bot, user, [], admin=True)},
        "help": lists.help_page(bot, channel),
        "usage": usage(bot, user, channel),
        "export offer": exporting.offer(channel),
        "export form": exporting.form(channel),
        "which reading": choices.offer(bot, choices.Choice(asked=asked, text=question, command="help", questions=[])),
        "where to send": direct.where_to(bot, "1.1", question, [debate]),
        "missed question": offers.offer(bot.slack, channel, {"ts": "1.1"}),
    }


def drawn(
    settings: Settings, redis_url: str, stages: list[Debate], thread: Thread
) -> Iterator[tuple[str, list[Block] | Block]]:
    """`stages` is one debate under way, with its brief, and decided."""
    for kind, view in _all(Services(settings, redis_url), stages, thread):
        yield kind, view.arguments()["blocks"] if isinstance(view, Content) else view


def _all(bot: Services, stages: list[Debate], thread: Thread) -> Iterator[tuple[str, View]]:
    under_way, briefed, decided = stages
    user, words = decided.setup.asker, decided.outcome.briefs[0].tasks_for
    yield "card", views.of(under_way, thread, Post(id="1", kind="card"))
    for kind in get_args(Kind):
        post = Post(id="1", kind=kind, ref=1, item=1, text=words, owner=user)
        for debate in (briefed, decided):
            yield kind.replace("_", " "), views.of(debate, thread.model_copy(update={"posted": [post]}), post)
    for action, dialog in dialogs.DIALOGS.items():
        yield action.replace("_", " "), dialog.view(decided, 1)
    yield from _others(bot, decided).items()
