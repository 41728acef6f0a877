"""The sandbox carries on where it left off, until someone starts afresh."""

import shutil

import httpx2
import pytest

from roundtable.sandbox.model import LocalModel
from roundtable.sandbox.model.script import script
from roundtable.sandbox.slack import YOU
from tests.acceptance.test_up import QUESTION, stored
from tests.terminal import up_in
from tests.world import until


def do(up, action, **fields):
    act = {"do": action, "user": YOU, **fields}
    httpx2.post(f"{up.url}/page/act", json=act, headers={"Origin": up.url}, timeout=30).raise_for_status()


def test_a_brief_can_be_approved_after_a_restart_and_starting_afresh_leaves_nothing(tmp_path):
    with up_in(tmp_path, "--port", "0") as up:
        up.type(f"/roundtable rounds:1 {QUESTION}")
        brief = up.posted("brief")
    with up_in(tmp_path, "--port", "0") as up:
        assert up.posted("brief")["ts"] == brief["ts"]
        do(up, "react", ts=brief["ts"], emoji="white_check_mark")
        until(lambda: "Approved" in str(up.posted("card")["blocks"]))
        do(up, "start_afresh")
        assert [each["text"] for each in up.page()["messages"] if each["app"] or each["user"] == YOU] == []
        assert stored(tmp_path / "data" / "scripted") == ([], 0)
        up.type(f"/roundtable {QUESTION}")
        assert up.posted("turn")


@pytest.mark.parametrize("how", ["by the button", "by losing the messages"])
def test_starting_afresh_with_a_real_model_keeps_what_it_cost(tmp_path, how):
    folder = tmp_path / "data" / "sandbox"
    with LocalModel(script) as model:
        with up_in(tmp_path, "--port", "0", **model.env) as up:
            up.says("model is real")
            up.type(f"/roundtable rounds:1 {QUESTION}")
            up.posted("brief")
        if how == "by losing the messages":
            shutil.rmtree(folder / "slack")
        with up_in(tmp_path, "--port", "0", **model.env) as up:
            if how == "by the button":
                assert up.posted("brief")
                assert len(stored(folder)[0]) == 1
                do(up, "start_afresh")
            until(lambda: not stored(folder)[0])
            assert [each["text"] for each in up.page()["messages"] if each["app"] or each["user"] == YOU] == []
            spent = stored(folder)[1]
            assert spent == pytest.approx(model.bill_usd, abs=1e-4)
            assert spent > 0.001
