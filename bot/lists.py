"""The private answers to `help`, `list` and `search:`. They show only what the person may see."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from bot.listing import group, line, visible_to
from bot.services import Services
from roundtable.config.asking import usual_profile
from roundtable.config.schema import ChannelDefaults, Config
from roundtable.config.team import Profile, Team
from roundtable.debate.errors import EffectError
from roundtable.slack.blocks import Content, context, mentions, note, section
from roundtable.slack.text import literal
from roundtable.store import entries

SHOWN = 10
SHELVES = {  # and how many of each fit in one message
    "Running": (entries.UNDER_WAY, 6),
    "Waiting for a decision": (entries.UNDECIDED, 10),
    "Recently decided": (entries.STANDING, 10),
    "Rejected, dismissed or superseded": (entries.SET_ASIDE, 4),
    "Stopped or failed": (entries.ENDED, 4),
}


def welcome(*, direct: bool) -> Content:
    """The answer to a greeting."""
    how = "Write it here, where only you will see the debate" if direct else "Put it after `/roundtable`"
    return note(
        f"Give me a question to decide, and a panel of AI personas will debate it. {how}, and end it with a question "
        "mark: _Should we offer unlimited PTO?_\nFor everything else, see `/roundtable help`."
    )


def help_page(bot: Services, channel: str) -> Content:
    team, config = bot.team_to_show(channel), bot.settings.config
    catalog = bot.settings.catalog().with_personas(team.personas)
    fictional = [name for name, company in catalog.companies.items() if company.fictional]
    real = [name for name in catalog.companies if name not in fictional]

    def names(known: Iterable[str]) -> str:
        return ", ".join(f"`{literal(name)}`" for name in known)

    return Content(
        "How to use Roundtable",
        [
            *section(
                "*Start* with `/roundtable Should we offer unlimited PTO?`, or with `/roundtable` alone for a form.",
                "To bring files or a thread, mention @Roundtable with your question there. "
                "To ask in private, write to Roundtable directly, or add `private:yes`.",
                "*Say who you are*, and add your own personas: `/roundtable setup`",
                "*Ask colleagues* and wait for them: `with:@one,@two until:friday`",
                "*Options* go before or after the question: `format:board panel:finance,legal rounds:2 budget:0.50 "
                "company:startup decider:@someone`",
                "*In the thread*, reply to steer, or say `pause`, `resume`, `wrap up`, `stop` or `why`. "
                "After the brief: `reopen` and what changed, `export word`, `forget`.",
                "*Also* `/roundtable list`, `search:words`, `export`, `usage`; "
                "admins: `stop-all`, `resume-all`, `urgent:yes`.",
            ),
            *section(
                "*Formats*", *(f"`{literal(key)}` {literal(f.description)}" for key, f in catalog.formats.items())
            ),
            *section(
                f"*Personas* {names(catalog.personas)}",
                f"*Companies* {names(real)}" * bool(real),
                f"*Fictional companies* {names(fictional)}" * bool(fictional),
            ),
            *context(f"Defaults here: {_defaults(config, team, channel)}"),
        ],
    )


def _defaults(config: Config, team: Team, channel: str) -> str:
    own = config.channels.get(channel, ChannelDefaults())
    company = usual_profile(config, team, channel)
    options = {
        "format": own.format or config.debate.format,
        "panel": ",".join(own.panel),
        "rounds": own.rounds,
        "budget": f"{config.budget.debate_usd if own.budget is None else own.budget:.2f}",
        "company": isinstance(company, str) and Path(company).stem,
    }
    shown = [f"`{key}:{literal(str(value))}`" for key, value in options.items() if value]
    shown += ["with the profile from `setup`"] * isinstance(company, Profile)
    return " ".join([*shown, f"decider {mentions(own.decider)}"] if own.decider else shown)


def channel_list(bot: Services, channel: str) -> Content:
    shelves = {title: bot.engine.decisions.shelf([channel], name, most) for title, (name, most) in SHELVES.items()}
    show = partial(line, here=channel)
    blocks = [block for title, found in shelves.items() for block in group(bot, title, found, show)]
    cut = any(found.total > len(found.ids) for found in shelves.values())
    more = context("Only the newest are shown. Find the others with `/roundtable search:words`." if cut else "")
    return Content("Debates in this channel", blocks + more or section("This channel has no debates."))


def search(bot: Services, user: str, channel: str, words: str) -> Content:
    """The channel that it is typed in always counts, since the person is plainly there."""
    if not words.strip():
        return note("Add words: `search:vendor`.")
    try:
        channels, caveat = {channel, *visible_to(bot, user)}, ""
    except EffectError:
        channels, caveat = {channel}, "Slack did not say which channels you are in, so only this one was searched."
    found = bot.engine.decisions.search(channels, words, SHOWN)
    title = "Nothing has all those words. These have some" if found.partial else "Best matches"
    blocks = group(bot, title, found, partial(line, here=channel))
    return Content("Search", (blocks or section("No debate in your channels has those words.")) + context(caveat))
