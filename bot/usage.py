"""`/roundtable usage`: the spend against each cap, and by month in the channels that the person is in."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from bot.listing import visible_to
from bot.services import Services
from roundtable.config.prices import MILLION
from roundtable.debate.errors import EffectError
from roundtable.slack.blocks import Block, Content, context, section

MONTHS = 13  # so that this month can be set beside the same one last year
CAPS = {
    "day_usd": "Today",
    "month_usd": "This month",
    "follow_ups_day_usd": "Follow-ups today",
    "urgent_month_usd": "Urgent reserve this month",
}


def usage(bot: Services, user: str, channel: str) -> Content:
    return Content("Roundtable's usage", against_caps(bot) + section(*_months(bot, user, channel)))


def against_caps(bot: Services) -> list[Block]:
    ledger, budget = bot.engine.ledger, bot.settings.config.budget
    running, waiting = ledger.slots()
    return [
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
    ]


def _months(bot: Services, user: str, channel: str) -> Iterator[str]:
    """A month's total is the workspace's. Where the rest of it went is not this person's to see."""
    channels = {channel}
    with suppress(EffectError):
        channels |= visible_to(bot, user)
    for month, (total, by_channel) in bot.engine.ledger.months(MONTHS).items():
        theirs = sorted(channels & by_channel.keys(), key=lambda each: -by_channel[each])
        parts = [f"{'here' if each.startswith('D') else f'<#{each}>'} ${by_channel[each]:.2f}" for each in theirs]
        line = f"*{date.fromisoformat(f'{month}-01'):%B %Y}* ${total:.2f}"
        yield f"{line}, of which {', '.join(parts)}" if parts else line
