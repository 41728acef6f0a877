"""Having Slack validate each kind of view, without showing any. `bot/specimens.py` lists them."""

from collections.abc import Iterator
from typing import Any

from slack_sdk.errors import SlackApiError

from roundtable import root
from roundtable.cli.doctor_models import REPORT, Finding
from roundtable.cli.live import sample
from roundtable.config.settings import Settings
from roundtable.debate.errors import EffectError
from roundtable.debate.state import Debate
from roundtable.slack.client import Slack, translated

INVALID = ("invalid_blocks", "invalid_view")


def check(slack: Slack, debate: Debate, settings: Settings, redis_url: str) -> Iterator[Finding]:
    """Slack does not say how often it may be asked, so of views that differ only in their words, one is sent."""
    stages = [debate, sample.briefed(debate), sample.decided(debate)]
    kinds, objections, refused = set(), dict[str, str](), dict[str, str]()
    try:
        for kind, view in root.load("bot.specimens").drawn(settings, redis_url, stages, sample.thread(debate)):
            if (layout := repr(_layout(view))) not in objections:
                objections[layout] = _objection(slack, view)
            kinds.add(kind)
            refused |= {kind: objections[layout]} if objections[layout] else {}
    except EffectError as error:
        yield "FAIL", f"Slack did not validate the views. {error.reason} Run this again in a minute."
        return
    for kind, objection in refused.items():
        yield "FAIL", f"Slack refuses the view “{kind}”, at {objection}. {REPORT}"
    if not refused:
        yield "ok", f"Slack accepts all {len(kinds)} kinds of message, form and tab."


def _objection(slack: Slack, view: list[dict[str, Any]] | dict[str, Any]) -> str:
    """Where the fault is and its code. Slack's own sentence may quote the view."""
    with translated():
        try:
            slack.web.blocks_validate(blocks=view) if isinstance(view, list) else slack.web.blocks_validate(view=view)
        except SlackApiError as error:
            if error.response.get("error") not in INVALID:
                raise
            faults = (f"{each.get('pointer')} ({each.get('code')})" for each in error.response.get("errors") or [])
            return ", ".join(faults) or f"/ ({error.response['error']})"
    return ""


def _layout(node: object) -> object:
    if isinstance(node, dict):
        return {key: value if key == "type" else _layout(value) for key, value in node.items()}
    return list(map(_layout, node)) if isinstance(node, list) else bool(node)
