"""The whole product on real processes and a real Redis, between the local Slack and the local model."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count
from pathlib import Path

from roundtable.config.schema import Budget
from roundtable.engine import Engine
from roundtable.sandbox.model import LocalModel, Reply
from roundtable.sandbox.model.prompt import BYTES_PER_TOKEN
from roundtable.sandbox.model.script import Asked, fields
from roundtable.sandbox.slack import YOU, LocalSlack
from roundtable.store import connect, keys
from roundtable.store.embedded import redis_url
from tests import forking

QUICK = {
    "debate": {"format": "board", "round_gap_seconds": 0, "last_call_seconds": 0},
    "budget": {"debates_per_person_per_day": 1000},
    "workers": {"threads": 8, "post_seconds": 0},
}
ONE_ROUND = {"debate": {"max_rounds": 1}}  # for tests of what comes before the panel speaks, or after its brief
CLI = [sys.executable, "-P", "-c", "from roundtable.cli import main; main()"]
NUMBERS = count(1)


def until(condition, seconds=60):
    """Wait for a condition, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting at {condition.__code__.co_filename}:{condition.__code__.co_firstlineno}")
        time.sleep(0.025)  # any more often, and asking costs a good part of a core
    return found


class World:
    def __init__(self, folder, slack, model, url):
        self.folder, self.slack, self.model = folder, slack, model
        self.engine = Engine(connect(url), Budget())
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "REDIS_URL": url,
            "ROUNDTABLE_METRICS": "127.0.0.1:0",
            "ROUNDTABLE_PARENT": str(os.getpid()),
            **slack.env,
            **model.env,
        }
        self.read = cache(Asked)  # a wait looks at the same requests many times
        self.processes = {"bot": [], "workers": []}
        self.channels = []  # one for each test so far
        self.reset()

    def reset(self):
        """Back to the stock script, a faultless Slack and an empty channel."""
        self.slack.fault = self.slack.after = self.slack.delivery = None
        self.slack.channel_limit = self.slack.workspace_limits = False
        self.channel = self.slack.add_channel(f"channel-{next(NUMBERS)}", bot_is_member=True)
        self.channels.append(self.channel)
        self.script(lambda asked: None)

    def script(self, change):
        """`change(asked)` gives a whole Reply, fields to put over the stock ones, or None."""

        def script(request):
            asked = self.read(request)
            answer = change(asked)
            return answer if isinstance(answer, Reply) else reply(asked, **(answer or {}))

        self.model.script = script

    def start(self, side):
        with (self.folder / f"{side}.log").open("ab") as log:
            command = [sys.executable, "-P", "-m", f"{side}.main"]
            process = forking.popen(command, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, stderr=log)
        self.processes[side].append(process)
        return process

    def kill(self, side, how=signal.SIGKILL):
        processes, self.processes[side] = self.processes[side], []
        for process in processes:
            process.send_signal(how)
        return [process.wait(60) for process in processes]

    def skip(self, seconds):
        """Stop both sides, move every clock on, and start them again."""
        self.stop()
        self.slack.clock_offset += seconds
        self.env |= {"CLOCK_OFFSET": str(self.slack.clock_offset), "PYTHONPATH": str(Path(__file__).with_name("clock"))}
        self.restart()

    def stop(self):
        for side in self.processes:
            self.kill(side, signal.SIGTERM)

    def restart(self):
        self.stop()
        before = {side: len(self.ready(side)) for side in self.processes}
        for side in before:
            self.start(side)
        until(lambda: all(len(self.ready(side)) > count for side, count in before.items()) and self.slack.connected)

    def ready(self, side):
        """The "ready" lines that a side has logged."""
        for process in self.processes[side]:
            assert process.poll() is None, (self.folder / f"{side}.log").read_text()
        return [line for line in self.logs(side) if line["event"] == "ready"]

    def logs(self, side):
        lines = (self.folder / f"{side}.log").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]

    def cli(self, *arguments, **env):
        return forking.run([*CLI, *arguments], cwd=self.folder, env=self.env | env, timeout=120)

    def ask(self, text="Should we offer unlimited PTO?", *, user=YOU, channel=None):
        """Type the command, and return the thread once its card is up."""
        return self.opened_by(lambda: self.slack.command(text, user=user, channel=channel or self.channel), channel)

    def opened_by(self, act, channel=None):
        def cards():
            return [message for message in self.slack.messages(channel or self.channel) if message.kind == "card"]

        first, before = len(self.model.requests), cards()
        act()
        card = until(lambda: [card for card in cards() if card not in before])[0]
        until(lambda: self.engine.debates.owner(card.channel, card.ts))
        return Thread(self, card, first)

    def whisper_after(self, act, user=YOU):
        """The private message that an action brings."""
        before = self.whispers(user)
        act()
        return until(lambda: [message for message in self.whispers(user) if message not in before])[-1]

    def whispers(self, user=YOU):
        """Without those that come in their own time: the offers of setup and of owners, and an earlier test's."""
        offers = ("offered only once", "yours until you give them")
        own = (each for each in self.slack.ephemerals(user) if each.channel not in self.channels[:-1])
        return [each for each in own if not any(offer in each.shown for offer in offers)]


class Thread:
    """One debate, as the people in Slack see it."""

    def __init__(self, world, card, first_request):
        self.world, self.card, self.first_request = world, card, first_request
        self.id = card.metadata["event_payload"]["debate_id"]

    @property
    def state(self):
        return self.world.engine.debates.get(self.id)

    @property
    def turns(self):
        return self.posts("turn")

    def posts(self, kind):
        return [message for message in self.world.slack.thread(self.card) if message.kind == kind]

    def asked(self, kind=None):
        """The model calls made since it was asked."""
        calls = map(self.world.read, self.world.model.requests[self.first_request :])
        return [asked for asked in calls if kind in (None, asked.kind)]

    def say(self, text, **how):
        return self.world.slack.say(text, thread=self.card, **how)

    def press(self, label, user=YOU):
        until(lambda: label in self.card.buttons)
        self.world.slack.press(self.card, label, user=user)

    def shows(self, text):
        return until(lambda: text in self.card.shown)

    def brief(self, version=1):
        until(lambda: len(self.posts("brief")) >= version)  # which costs far less to ask than what is stored
        until(lambda: self.world.engine.debates.load(self.id).thread.ts_of("brief", version))
        return self.posts("brief")[version - 1]

    def details(self, version=1):
        self.world.slack.press(self.brief(version), "Details")
        return self.world.slack.views[-1].shown

    def fill(self, message, label, values, user=YOU):
        """Press a button, and submit the form that it opens. Returns the form."""
        until(lambda: label in message.buttons)
        self.world.slack.press(message, label, user=user)
        form = self.world.slack.views[-1]
        self.world.slack.submit(form, values)
        return form

    def notice(self, text):
        return until(lambda: [post for post in self.posts("notice") if text in post.shown])[-1]

    def settled(self):
        """Wait until nothing more will happen by itself, and return the state."""

        def at_rest():
            stored = self.world.engine.debates.load(self.id)
            resting = all(effect.type == "timer" for effect in stored.pending.values()) and not stored.debate.wants_slot
            return resting and stored.debate

        return until(at_rest)

    def audit(self, action):
        return [line for line in self.world.engine.debates.audit(self.id) if line["action"] == action]


def reply(asked, *, hold=None, **changes):
    """The stock reply with some fields changed, held back until `hold` is set."""
    return Reply(asked.answer(fields(asked) | changes), hold=hold)


def wordy(asked, most=None, **changes):
    """The stock reply, padded to nearly all the room that it was given, or to `most` tokens."""
    room = asked.request.body["max_tokens"]
    return Reply(reply(asked, **changes).text.ljust(BYTES_PER_TOKEN * min(room, most or room) - 50))


@contextmanager
def world_in(folder, config=None, *, files=None, env=None, sides=("bot", "workers"), base=QUICK):
    merged = {**base, **{k: {**base[k], **v} if k in base else v for k, v in (config or {}).items()}}
    for name, text in {"config.yaml": json.dumps(merged), **(files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with ExitStack() as stack:
        url = stack.enter_context(redis_url((env or {}).get("REDIS_URL"), folder / "data"))
        slack, model = stack.enter_context(LocalSlack()), stack.enter_context(LocalModel(lambda request: Reply()))
        world = World(folder, slack, model, url)
        world.env |= env or {}
        for side in world.processes:
            stack.callback(world.kill, side)
        for side in sides:
            world.start(side)
        until(lambda: all(world.ready(side) for side in sides))
        until(lambda: "bot" not in sides or slack.connected)
        until(lambda: "workers" not in sides or world.engine.agenda.has_workers(keys.SLACK))
        yield world
