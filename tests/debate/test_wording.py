"""A capable model's recorded readings of what people write, through the product's own parsing and rules."""

import json

import pytest

from roundtable.debate import team
from roundtable.llm.port import Reply
from tests.wording import CASES, PERSON, RECORDING, digest, heard
from workers.handlers.calls import read_reply
from workers.handlers.moderating import triaged


def outcome(debate):
    if debate.run.brake:
        return debate.status
    if debate.run.wrapped_by:
        return "wrapped up"
    if debate.stage.name == "unreadable":
        return "not started"
    if invited := team.invitation_of(debate, PERSON):
        return {"awaited": "still awaited", "nothing": "nothing to add"}.get(invited.state, invited.state)
    for point in debate.transcript.points:
        return "objection" if point.objects else "option" if point.option else "point"
    return "nothing"


@pytest.mark.parametrize(("situation", "text"), [(situation, text) for situation in CASES for text in CASES[situation]])
def test_what_a_person_writes_does_what_they_meant(situation, text):
    table, call, request = heard(situation, text)
    recorded = json.loads(RECORDING.read_text("utf-8"))["exchanges"][text]
    assert recorded["prompt"] == digest(request), "The prompt has changed. Record again: see tests/wording.py."
    table.apply(triaged(table.debate, call, read_reply(Reply(recorded["reply"], "done", None), request.shape)))
    assert outcome(table.debate) == CASES[situation][text]
