"""A request that can be read in more than one way is shown back to its author, with a button for each reading."""

from hashlib import sha256
from typing import cast

from bot.services import Services
from roundtable.config.asking import BadRequest, setup_for
from roundtable.debate.days import HOUR
from roundtable.debate.setup import Attachment, Frozen
from roundtable.slack.blocks import Content, button, context, section
from roundtable.slack.text import escape, literal, readable
from roundtable.slack.thread import Place
from roundtable.store import keys
from roundtable.text import clip

BLOCK = "choice:"  # begins the id of the buttons' block
GONE = "That was already answered, or is over an hour old. Ask again."


class Asked(Frozen):
    """Who typed something, and where. `id` is the same however often Slack delivers it."""

    id: str
    user: str
    place: Place
    attachments: tuple[Attachment, ...] = ()

    @property
    def in_direct_message(self) -> bool:
        return self.place.channel.startswith("D") and bool(self.place.mention_ts)


class Choice(Frozen):
    asked: Asked
    text: str
    command: str  # the subcommand that it may be, if any
    questions: list[str]  # its readings as a question


def offer(bot: Services, choice: Choice) -> Content:
    """A reading that could not be run gets its reason in place of a button."""
    asked, command, team = choice.asked, choice.command, bot.engine.teams.of(choice.asked.place.channel)
    buttons, problems = [button(command if ":" in command else command.capitalize(), "command")] * bool(command), []
    for number, reading in enumerate(choice.questions):
        try:
            request = bot.request(reading)
            setup_for(bot.settings, request, asker=asked.user, channel=asked.place.channel, team=team)
        except BadRequest as error:
            problems.append(error)
            continue
        where = "privately" if request.private or asked.in_direct_message else "here"
        options = readable(reading.partition("\n")[0], bot.slack.name_of)
        how = f"with {options}" if number < len(choice.questions) - 1 else f"it {where}, as written"
        buttons.append(button(f"Debate {how}", "question", str(number)))
    if not buttons:
        raise problems[0]
    name = BLOCK + sha256(f"{asked.place.channel} {asked.id}".encode()).hexdigest()[:16]
    bot.engine.redis.set(keys.choice(name), choice.model_dump_json(), ex=HOUR)
    return Content(
        "What did you mean?",
        [
            *section("Nothing has started. What did you mean by this?"),
            *context(literal(clip(readable(choice.text, bot.slack.name_of), 5_000))),
            *section(*(escape(str(problem)) for problem in problems[:1])),
            {"type": "actions", "block_id": name, "elements": [*buttons, button("Never mind", "nothing")]},
        ],
    )


def take(bot: Services, name: str) -> Choice | None:
    """Only the first press finds it."""
    raw = cast(bytes | None, bot.engine.redis.getdel(keys.choice(name)))
    return Choice.model_validate_json(raw) if raw else None
