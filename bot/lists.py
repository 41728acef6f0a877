"""The private answers to `help`, `list`, `search:` and `usage`. None of them shows another channel's questions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bot.services import Services
from roundtable.config.prices import MILLION
from roundtable.config.schema import ChannelDefaults, Config
from roundtable.slack.blocks import Content, context, mentions, note, section
from roundtable.slack.text import literal
from roundtable.store.stored import Stored
from roundtable.text import one_line

SHOWN = 10
CAPS = {
    "day_usd": "Today",
    "month_usd": "This month",
    "follow_ups_day_usd": "Follow-ups today",
    "urgent_month_usd": "Urgent reserve this month",
}


def welcome(*, direct: bool) -> Content:
    """The answer to a greeting."""
    how = "Write it here, where only you will see the debate" if direct else "Put it after `/roundtable`"
    return note(
        f"Give me a question to decide, and a panel of AI personas will debate it. {how}, and end it with a question "
        "mark: _Should we offer unlimited PTO?_\nFor everything else, see `/roundtable help`."
    )


def help_page(bot: Services, channel: str) -> Content:
    catalog, config = bot.settings.catalog(), bot.settings.config

    def names(entries: Mapping[str, Any]) -> str:
        return ", ".join(f"`{literal(name)}`" for name in entries)

    return Content(
        "How to use Roundtable",
        [
            *section(
                "*Start* with `/roundtable Should we offer unlimited PTO?`, or with `/roundtable` alone for a form.",
                "To bring files or a thread, mention @Roundtable with your question there. "
                "To ask in private, write to Roundtable directly, or add `private:yes`.",
                "*Ask colleagues* and wait for them: `with:@one,@two until:friday`",
                "*Options* go before or after the question: `format:board panel:finance,legal rounds:2 budget:0.50 "
                "company:startup decider:@someone`",
                "*In the thread*, reply to steer, or say `pause`, `resume`, `wrap up`, `stop` or `why`. "
                "After the brief: `reopen` and what changed, `export`, `forget`.",
                "*Also* `/roundtable list`, `search:words`, `usage`; admins: `stop-all`, `resume-all`, `urgent:yes`.",
            ),
            *section(
                "*Formats*", *(f"`{literal(key)}` {literal(f.description)}" for key, f in catalog.formats.items())
            ),
            *section(f"*Personas* {names(catalog.personas)}", f"*Companies* {names(catalog.companies)}"),
            *context(f"Defaults here: {_defaults(config, channel)}"),
        ],
    )


def _defaults(config: Config, channel: str) -> str:
    own = config.channels.get(channel, ChannelDefaults())
    company = own.company or config.company
    options = {
        "format": own.format or config.debate.format,
        "panel": ",".join(own.panel),
        "rounds": own.rounds,
        "budget": f"{config.budget.debate_usd if own.budget is None else own.budget:.2f}",
        "company": company and Path(company).stem,
    }
    shown = [f"`{key}:{literal(str(value))}`" for key, value in options.items() if value]
    return " ".join([*shown, f"decider {mentions(own.decider)}"] if own.decider else shown)


def channel_list(bot: Services, channel: str) -> Content:
    engine = bot.engine
    undecided = list(engine.debates.readable(engine.debates.undecided(channel, 5 * SHOWN)))
    groups = {
        "Running": [each for each in undecided if not each.debate.finished and each.thread and each.thread.card_ts],
        "Waiting for a decision": [each for each in undecided if each.debate.finished],
        "Recently decided": list(engine.debates.readable(engine.decisions.recent(channel, SHOWN))),
    }
    blocks = [
        block
        for title, debates in groups.items()
        if debates
        for block in section(f"*{title}*", *(_line(debate) for debate in debates[:SHOWN]))
    ]
    return Content(
        "Debates in this channel", blocks or section("This channel has no debates under way and no decisions.")
    )


def search(bot: Services, channel: str, words: str) -> Content:
    found = bot.engine.debates.readable(bot.engine.decisions.search(channel, words, SHOWN))
    lines = [_line(debate) for debate in found]
    nothing = "No decision in this channel has all those words." if words.strip() else "Add words: `search:vendor`."
    return Content("Decisions in this channel", section(*lines or [nothing]))


def usage(bot: Services) -> Content:
    ledger, budget = bot.engine.ledger, bot.settings.config.budget
    running, waiting = ledger.slots()
    return Content(
        "Roundtable's usage",
        [
            *section(
                ":octagonal_sign: *All debates are stopped* until `resume-all`." if ledger.halted() else "",
                *(
                    f"*{CAPS[name]}* ${ledger.settled_usd(cap):.2f} of ${cap.limit / MILLION:.2f}"
                    for name, cap in ledger.shared_caps().items()
                ),
                f"*Running* {running} of {budget.concurrent_debates}, with {waiting} waiting",
            ),
            *context(
                f"Each debate may spend ${budget.debate_usd:.2f}, and each person may start "
                f"{budget.debates_per_person_per_day} a day. Days and months are in UTC."
            ),
        ],
    )


def _line(stored: Stored) -> str:
    debate, thread = stored.debate, stored.thread
    assert thread
    link = f"<{thread.link(thread.card_ts)}|{literal(one_line(debate.setup.question, 100))}>"
    if decision := debate.standing_decision:
        reopened = "" if debate.status == "approved" else " (since reopened)"
        return f"• {link} → {literal(one_line(decision.text, 120))}{reopened}"
    return f"• {link} ({debate.status})" if debate.status in ("waiting", "paused") else f"• {link}"
