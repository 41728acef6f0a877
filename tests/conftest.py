import gc
import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from roundtable.debate.commands import Halt
from roundtable.sandbox.slack import sdk_models
from tests import forking, warming
from tests.world import world_in

gc.set_threshold(50_000)  # at the default, collecting garbage takes a large share of the run
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
warming.parse_each_text_once()


def pytest_configure(config):
    """No test may pick up a credential or a proxy from the machine that runs it."""
    for name in list(os.environ):
        if name.startswith(
            ("SLACK_", "ANTHROPIC_", "ROUNDTABLE_", "REDIS_", "AWS_", "GOOGLE_", "OPENAI_")
        ) or name.lower().endswith("_proxy"):
            del os.environ[name]
    if forking.ADDRESS not in os.environ:  # xdist's workers share their controller's
        config.add_cleanup((stack := ExitStack()).close)
        stack.enter_context(forking.serving())


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def blocks_pass_the_sdk(monkeypatch):
    """The product gets round a refused message by sending a plainer one, so a refusal alone would fail no test."""
    raised, objections = [], sdk_models.objections

    def noted(content):
        raised.extend(found := objections(content))
        return found

    monkeypatch.setattr(sdk_models, "objections", noted)
    yield
    assert raised == []


@pytest.fixture(scope="module")
def browser():
    from tests.browsing import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def running_world(request, tmp_path_factory):
    """One set of processes for a module, configured by its CONFIG and FILES."""
    config, files = getattr(request.module, "CONFIG", None), getattr(request.module, "FILES", None)
    with world_in(tmp_path_factory.mktemp("world"), config, files=files) as world:
        yield world


@pytest.fixture
def world(running_world):
    """The running product. Whatever a test does, no process may crash and the model may refuse no request."""
    world = running_world
    world.reset()
    seen = {side: len(world.logs(side)) for side in world.processes}
    world.model.refused.clear()
    yield world
    for debate_id in world.engine.debates.unfinished():
        world.engine.apply(debate_id, Halt("The test is over."))
    assert [line for side, n in seen.items() for line in world.logs(side)[n:] if line["level"] == "error"] == []
    assert world.model.refused == []
