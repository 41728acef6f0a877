"""The pieces that several views share."""

from collections import Counter
from collections.abc import Mapping

from roundtable.debate.state import Debate
from roundtable.debate.transcript import FollowUp, Point
from roundtable.slack.blocks import Content, context
from roundtable.slack.text import escape, literal, mrkdwn
from roundtable.text import one_line


def prose(debate: Debate, markdown: str) -> str:
    """A model's text, with its citations of Slack messages made into links."""
    text = mrkdwn(markdown)
    links = {claim.source: claim.link for turn in debate.transcript.turns for claim in turn.claims if claim.link}
    links |= {each.address: each.link for each in debate.evidence.history.used}
    for address, link in links.items():
        text = text.replace(f"[{literal(address)}]", f"[<{escape(link)}|{literal(address)}>]")
    return text


def name(debate: Debate, persona: str) -> str:
    return literal(debate.persona(persona).label)


def author(point: Point | FollowUp) -> str:
    """By name where it is known, since a mention would ping them."""
    return literal(point.name) or f"<@{point.user}>"


def short(text: str, most: int) -> str:
    return literal(one_line(text, most))


def votes(ballots: Mapping[str, str]) -> str:
    return ", ".join(f"{letter} {count}" for letter, count in sorted(Counter(ballots.values()).items())) or "none"


def labelled(label: str, items: list[str]) -> str:
    shown = [item for item in items if item]
    if len(shown) > 1:
        return "\n".join([f"*{label}*", *(f"• {item}" for item in shown)])
    return f"*{label}* {shown[0]}" if shown else ""


def local_time(seconds: float, fallback: str) -> str:
    """Slack shows it in each reader's own time zone."""
    return f"<!date^{int(seconds)}^{{date_short_pretty}} {{time}}|{fallback}>"


def past(text: str) -> Content:
    """What is left of a post that no longer holds."""
    return Content(text, context(text))
