"""One debate of a fixed length, by Roundtable or by the peer, and what the model's server saw of it."""

import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

import anthropic

from roundtable.config.settings import load
from roundtable.sandbox.model import LocalModel, Reply
from roundtable.sandbox.model.billing import Cache
from roundtable.sandbox.model.script import Asked
from tests.files import pdf
from tests.world import until

QUESTION = "Should we raise the home-office stipend?"
PANEL = ["founder", "people", "finance", "legal"]
PEER_PINS = ["autogen-agentchat==0.7.5", "autogen-ext==0.7.5", "anthropic==0.125.0", "tiktoken"]
PEER_HOME = Path(__file__).parents[1] / ".tools/peer"
OUTPUT_PRICE = 10e-6  # Sonnet 5.6, a token
WORDS = re.findall(
    r"\w+",
    "the plan costs more than it saves because staff will leave unless we change our budget before next year "
    "and review every contract with legal",
)
FILES = {
    f"personas/formats/turns{turns}.yaml": json.dumps(
        {"participants": PANEL, "min_rounds": turns // 4, "max_rounds": turns // 4}
    )
    for turns in (12, 120)
}


def words(how_many, seed):
    return " ".join(Random(str(seed)).choices(WORDS, k=how_many)) + "."


PAGES = [words(500, page) for page in range(50)]


@dataclass
class Run:
    requests: list
    turns: int
    seconds: float

    @property
    def input_usd(self):
        return sum(request.cost_usd - request.usage.output_tokens * OUTPUT_PRICE for request in self.requests)

    @property
    def usd(self):
        return sum(request.cost_usd for request in self.requests)

    @property
    def characters(self):
        return sum(len(block) for request in self.requests for block in request.blocks)


def script(asked, turn_words=120, **more):
    """Turns of a fixed length, a 25-word ballot, and a digest and a brief of 300 words. Nobody passes."""
    length = {"ballot": 25, "fold": 300, "brief": 300}.get(asked.kind, turn_words)
    said = words(length, (asked.speaker, asked.round, asked.kind, len(asked.text)))
    return {"say": said, **more} if asked.speaker else {"body": said} if asked.kind == "brief" else None


def ours(world, turns, latency, *, document=False):
    """With no `turns`, the default debate: its turns are as long as it allows, and its seats agree."""
    world.reset()
    world.slack.channel_limit = world.slack.workspace_limits = True
    world.model.latency = latency
    world.script(script if turns else partial(script, turn_words=90, vote="C"))
    world.model.cache = Cache()  # no debate reads what an earlier one wrote
    text = f"format:{f'turns{turns}' if turns else 'panel'} {QUESTION}"
    files = {"terms.pdf": pdf(PAGES)} if document else None
    started = time.time()
    if files:
        thread = world.opened_by(
            lambda: world.slack.say(f"<@{world.slack.bot_user}> {text}", channel=world.channel, files=files)
        )
    else:
        thread = world.ask(text)
    until(lambda: thread.posts("brief"), 600)
    seconds = time.time() - started
    assert len(thread.turns) == (turns or 6)
    return Run([each.request for each in thread.asked()], len(thread.turns), seconds)


def critical_path(run):
    """The model's own time: the length of the union of the calls' spans."""
    total = end = 0
    for request in sorted(run.requests, key=lambda request: request.received_at):
        total += max(request.finished_at - max(request.received_at, end), 0)
        end = max(end, request.finished_at)
    return total


def paid_in_full(run):
    """How many calls were billed for at least half the document as fresh or newly cached input."""
    half = sum(map(len, PAGES)) / 4 / 2
    return sum(r.usage.input_tokens + r.usage.cache_creation_input_tokens > half for r in run.requests)


def kinds(run):
    return [Asked(request).kind for request in run.requests]


def peer(team, turns, latency, *, document=False):
    """The same personas, question and turn length, on a server of the same kind."""
    personas, serial = load({}).catalog().personas, count()

    def answer(request):
        if choice := re.search(r"select the next role from \['(\w+)'", request.text):
            return Reply(choice[1])
        return Reply(words(120, next(serial)))

    with LocalModel(answer, latency=latency, lenient=True) as model:
        job = {
            "team": team,
            "turns": turns,
            "question": QUESTION,
            "document": "\n".join(PAGES) if document else "",
            "agents": {name: personas[name].persona.prompt for name in PANEL},
            "model": "claude-sonnet-5-6",
            "url": model.url,
            "key": model.env["ANTHROPIC_API_KEY"],
        }
        command = [_peer_python(), "-P", Path(__file__).with_name("peer.py")]
        subprocess.run(command, input=json.dumps(job), text=True, check=True, env={"PATH": os.environ["PATH"]})
        requests = model.requests
    return Run(requests, turns, requests[-1].finished_at - requests[0].received_at)


def plain(latency, *, document=False):
    """One call, with a 400-word answer."""
    with LocalModel(lambda request: Reply(words(400, 0)), latency=latency) as model:
        client = anthropic.Anthropic(base_url=model.url, api_key=model.env["ANTHROPIC_API_KEY"])
        content = "\n".join([QUESTION, *(PAGES if document else [])])
        client.messages.create(
            model="claude-sonnet-5-6", max_tokens=2_000, messages=[{"role": "user", "content": content}]
        )
        (request,) = model.requests
    return Run([request], 1, request.finished_at - request.received_at)


def _peer_python():
    python = PEER_HOME / "bin/python"
    if not (PEER_HOME / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", PEER_HOME], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER_PINS], check=True)
        (PEER_HOME / "installed").touch()
    return python
