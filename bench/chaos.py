"""Debates under seeded faults, on real processes: python -m bench.chaos [--debates N] [--seed N].

The seed fixes which faults are drawn and in what order. Where they land depends on timing.
"""

import json
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle, product
from math import ceil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Event, Lock

import click
from redis import Redis, RedisError

from roundtable.sandbox.model import Reply
from roundtable.sandbox.model.script import Asked
from roundtable.sandbox.slack import Fault
from roundtable.store import keys
from roundtable.store.embedded import server_binary
from tests.world import Thread, reply, until, wordy, world_in

AT_ONCE = 20
DAY_USD, LAST_USD, LAST_DEBATES = 100, 0.70, 4  # the last debates compete for what is left of the day
KILLS = ["worker in a call", "worker before a post", "worker after a post", "bot", "redis"]
BLOWS = [*KILLS, "outage", "full Redis", "rolling restart"]
SLACK_FAULTS = {
    "429": Fault.rate_limited(1),
    "5xx": Fault.http(503),
    "lost answer": Fault.lost(),
    "dropped": Fault.dropped(),
}
MODEL_FAULTS = {
    "429": Reply(status=429, retry_after=1),
    "500": Reply(status=500),
    "529": Reply(status=529),
    "overloaded in the stream": Reply(breaks="overloaded"),
    "refusal": Reply(stop_reason="refusal"),
    "cut off": Reply("{", stop_reason="max_tokens"),
    "unreadable": Reply("{"),
    "mid-stream error": Reply("{", breaks="error_event"),
    "cut": Reply("{", breaks="cut"),
    "early close": Reply("{", breaks="early_close"),
}
FAULT_RATE = 0.05
OUTAGE_SECONDS = 6
# Kills come by the clock, so what they cost depends on the machine. They are accounted for call by call instead.
LEDGER, LEDGER_AT_MOST = "ledger over bill, without the calls of killed workers", 1.3
RECOVERY, RECOVERY_SECONDS = "slowest recovery from a worker's death, s", 20


class KillableRedis:
    def __init__(self, folder):
        self.folder, self.url = folder, f"unix://{folder}/r.sock"

    def start(self):
        command = [server_binary(), "--port", "0", "--unixsocket", f"{self.folder}/r.sock", "--appendonly", "yes"]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        until(self.answers)

    def answers(self):
        with suppress(RedisError), Redis.from_url(self.url) as redis:
            return redis.ping()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Chaos:
    def __init__(self, world, redis, seed):
        self.world, self.redis, self.seed, self.random = world, redis, seed, Random(seed)
        self.faults, self.recoveries, self.lock = Counter(), [], Lock()
        self.aimed, self.struck = None, Event()
        self.broken, self.killed = Counter(), {}  # streams, by question; and the calls that were out when a worker died
        world.model.latency = 0.4
        world.script(self.model)
        world.slack.fault, world.slack.after, world.slack.delivery = self.before_slack, self.after_slack, self.delivery

    def draw(self, side, faults):
        if self.random.random() >= FAULT_RATE:
            return None
        name = self.random.choice(list(faults))
        self.faults[f"{side} {name}"] += 1
        return faults[name]

    def model(self, asked):
        self.strike("worker in a call")
        say = {"say": f"{asked.speaker} in {asked.kind} {asked.round}: {self.random.random()}"} if asked.speaker else {}
        is_wordy = "wordy" in asked.question and asked.kind != "triage"
        fault = self.draw("model", MODEL_FAULTS)
        self.broken[asked.question] += bool(fault and fault.breaks not in (None, "overloaded"))
        return fault or (wordy(asked, 1_850, **say) if is_wordy else reply(asked, **say))

    def before_slack(self, method, args):
        if method == "chat.postMessage" and self.strike("worker before a post"):
            return Fault.http(503)
        if method == "chat.postMessage" and args.get("blocks"):
            return self.draw("Slack", SLACK_FAULTS | {"refused blocks": Fault.error("invalid_blocks")})
        # A bot that cannot sign in exits, for its supervisor to start again.
        return None if method in ("auth.test", "apps.connections.open") else self.draw("Slack", SLACK_FAULTS)

    def after_slack(self, method, args):
        if method == "chat.postMessage":
            self.strike("worker after a post")

    def delivery(self, payload):
        return self.draw("event", {"duplicated": [0, 0.2, 1], "reordered": [1.5]}) or [0]

    def strike(self, moment):
        """Kill the worker, if this is the moment aimed at."""
        with self.lock:
            if self.aimed != moment:
                return False
            self.aimed = None
        self.world.kill("workers")
        calls = map(json.loads, self.world.engine.redis.hvals(keys.ATTEMPTS))
        self.killed |= {call["attempt"]: call for call in calls if not call.get("unsent")}
        self.struck.set()
        return True

    def deal(self, blow, over):
        world = self.world
        if blow.startswith("worker"):
            self.struck.clear()
            self.aimed = blow
            until(lambda: self.struck.is_set() or over.is_set(), 300)
            with self.lock:
                missed, self.aimed = self.aimed, None
            if missed:
                return
            self.struck.wait()
            killed, leased = time.monotonic(), self.leased()
            self.restart("workers")
            until(lambda: not any(world.engine.redis.zmscore(keys.agenda(keys.SLACK), leased or ["none"])), 120)
            self.recoveries.append(time.monotonic() - killed)
        elif blow == "bot":
            world.kill("bot")
            over.wait(7)  # longer than the local Slack goes on resending, so that events are really lost
            self.restart("bot")
        elif blow == "redis":
            self.redis.kill()
            over.wait(2)
            self.redis.start()
        elif blow == "full Redis":
            world.engine.redis.config_set("maxmemory", 1)
            over.wait(2)
            world.engine.redis.config_set("maxmemory", 0)
        elif blow == "outage":
            world.model.fault = Reply(status=self.random.choice([500, 502, 529]))
            over.wait(OUTAGE_SECONDS)
            world.model.fault = None
        else:
            for side, processes in world.processes.items():
                old = processes[0]
                self.restart(side)
                old.send_signal(signal.SIGTERM)
                assert old.wait(60) == 0
                processes.remove(old)
        self.faults[f"SIGKILL {blow}" if blow in KILLS else blow] += 1

    def leased(self):
        return [
            key.decode().removeprefix(keys.lease(""))
            for key in self.world.engine.redis.scan_iter(keys.lease("*"), 10_000)
        ]

    def restart(self, side):
        before = len(self.world.ready(side))
        self.world.start(side)
        until(lambda: len(self.world.ready(side)) > before, 300)

    def rain(self, over):
        for blow in cycle(BLOWS):
            if over.wait(self.random.uniform(0.5, 2)):
                return
            self.deal(blow, over)

    def person(self, number):
        """Ask, steer, sometimes invite, stop and resume, and approve. Returns the channel and the steers."""
        world, random = self.world, Random(f"{self.seed} {number}")
        channel = world.slack.add_channel(f"chaos-{number}", bot_is_member=True)
        text = f"budget:0.35 Question {number}, wordy?" if number % 5 == 0 else f"Question {number}?"
        invited = world.slack.add_user(f"Colleague {number}") if number % 4 == 1 else None
        text = f"with:<@{invited}> {text}" if invited else text

        def answered():
            return world.slack.messages(channel) or [
                m for m in world.slack.ephemerals() if m.channel == channel and "No debate" in m.shown
            ]

        def accepted():
            with suppress(TimeoutError):
                return world.slack.connected and "Redis" not in str(world.slack.command(text, channel=channel))

        until(lambda: answered() or accepted(), 120)
        card = until(answered, 120)[0]
        if card.kind != "card":
            return channel, []
        thread = Thread(world, card, 0)
        steers = [thread.say(f"Point {n} about question {number}") for n in range(random.randint(1, 2))]
        if random.random() < 0.2:
            until(lambda: thread.turns or not thread.state.live, 180)
            thread.say(random.choice(["stop", "pause"]))
            time.sleep(random.uniform(0, 3))  # so that calls end, and blows land, under the brake
            thread.say("resume")
        if invited and until(
            lambda: world.slack.messages(invited) or thread.posts("brief") or "Failed" in card.shown, 300
        ):
            for invitation in world.slack.messages(invited)[:1]:
                time.sleep(random.uniform(0, 8))  # so that blows land on a debate that waits
                self.faults["invitation answered"] += 1
                steers.append(world.slack.say(f"Answer to question {number}", user=invited, thread=invitation))
        until(lambda: thread.posts("brief") or "Failed" in card.shown or "set aside" in card.shown, 300)
        if briefs := thread.posts("brief"):
            world.slack.react(
                briefs[0], "+1" if not until(lambda: thread.state.outcome.briefs)[0].tally.needs_person else "x"
            )
        return channel, steers


def problems_in(world, channel, steers, bills):
    """What went wrong in one channel, as its people and the model's own bill show it."""
    cards = [message for message in world.slack.messages(channel) if message.kind == "card"]
    if len({card.metadata["event_payload"]["debate_id"] for card in cards}) < len(cards):
        yield "card repeated"
    for card in cards[:1]:
        thread = Thread(world, card, 0)
        state = thread.state
        spoken = [turn.say for turn in state.transcript.spoken]
        # A turn whose blocks were refused has other markup, so it is known by the random digits in it.
        by_digits = {re.sub(r"\D", "", say): say for say in spoken}
        posted = [turn.text if turn.blocks else by_digits.get(re.sub(r"\D", "", turn.text)) for turn in thread.turns]
        if posted != (spoken if state.outcome.briefs else spoken[: len(posted)]):
            yield "turn lost, repeated or out of order"
        if len({(turn.persona, turn.round) for turn in state.transcript.spoken}) < len(spoken):
            yield "turn taken twice"
        rules, taken = state.setup.format, {(turn.persona, turn.round) for turn in state.transcript.turns}
        owed = set(product(state.panel.seats, range(rules.opening_round, rules.min_rounds + 1)))
        if state.outcome.briefs and not _cut_short(state) and owed - taken:
            yield "turn never taken"
        if len(thread.posts("brief")) != len(state.outcome.briefs):
            yield "brief repeated"
        for invitation in state.team.invitations:  # they may also be told that a stopped debate holds their answer
            sent = [(message.kind, message.text) for message in world.slack.messages(invitation.user)]
            yield from (f"{kind} repeated in direct messages" for (kind, _), n in Counter(sent).items() if n > 1)
        heard = [point.reply for point in state.transcript.points] + [each.reply.id for each in state.inbox.waiting]
        if [reply.rpartition("/")[2] for reply in heard] != [steer.ts for steer in steers]:
            yield "reply lost, heard twice or out of order"
        if state.outcome.briefs and not state.outcome.decision:
            yield "reaction lost"
        if not state.outcome.briefs and not _explained(thread):
            yield "ended with no brief"
        if state.live or (state.outcome.decision and " by <@" not in card.shown):
            yield "left hanging"
        if len(cards) == 1 and bills[state.setup.question] > min(state.setup.budget_usd, state.cost_usd + 1e-4):
            yield "debate's cap passed, or a call uncounted"


def wrong_charges(chaos, states):
    """Each charge is what the model billed for one call, or is for a call that broke, was aborted or was killed."""
    world = chaos.world
    billed = Counter(ceil(round(request.cost_usd * 1e6, 6)) for request in world.model.requests)
    cut_off = Counter(call["debate"] for call in chaos.killed.values())
    cut_off.update(line["debate"] for line in world.logs("workers") if line.get("outcome") == "cancelled")
    for state in states:
        charges = [line for line in world.engine.debates.audit(state.id) if line["action"] == "charge" and line["usd"]]
        for charge in (each for each in charges if each["usage_known"]):
            billed[amount := round(charge["usd"] * 1e6)] -= 1
            if billed[amount] < 0:
                yield f"{charge['purpose']} charged twice, or not as billed"
        if sum(not each["usage_known"] for each in charges) > cut_off[state.id] + chaos.broken[state.setup.question]:
            yield "worst case charged for a call that nothing cut off"
        if abs(sum(each["usd"] for each in charges) - state.cost_usd) > 1e-6:
            yield "cost is not the sum of its charges"


def _cut_short(state):
    return any(caveat.kind in ("money", "time") for brief in state.outcome.briefs for caveat in brief.caveats)


def _explained(thread):
    """A debate may fail only for want of money, or because one step drew a broken answer three times."""
    causes = [line.get("cause") for line in thread.audit("failure")]
    return thread.state.status == "failed" and (causes[-1:] == ["money"] or causes[-3:] == ["error"] * 3)


def _unmeasured(engine, states):
    lines = [line for state in states for line in engine.debates.audit(state.id) if line.get("usage_known") is False]
    return len(lines), round(sum(line["usd"] for line in lines), 2)


def _left_behind(engine):
    """What has yet to come to rest. A restarted bot rereads every thread, so this is waited for and not sampled."""
    debates = [stored.debate for stored in engine.debates.readable(engine.debates.last_active())]
    undecided = ["brief undecided" for debate in debates if debate.outcome.briefs and not debate.outcome.decision]
    held = {"work": keys.agenda(keys.SLACK), "call": keys.ATTEMPTS, "money": keys.HOLDS, "queue place": keys.WAITING}
    return [*undecided, *(f"{name} left behind" for name, key in held.items() if engine.redis.exists(key))]


@contextmanager
def chaos_in(folder, seed):
    redis = KillableRedis(folder)
    redis.start()
    config = {"budget": {"day_usd": DAY_USD}, "workers": {"threads": 32, "post_seconds": 0.2}}
    try:
        with world_in(folder, config, env={"REDIS_URL": redis.url}) as world:
            yield Chaos(world, redis, seed)
    finally:
        redis.kill()


def run(debates, seed):
    """The figures of one run. `problems` is empty if every promise held."""
    started = time.monotonic()
    with TemporaryDirectory(dir="/tmp") as folder, chaos_in(Path(folder), seed) as chaos:
        world, over = chaos.world, Event()
        with ThreadPoolExecutor(1) as sky, ThreadPoolExecutor(AT_ONCE) as people:
            rain = sky.submit(chaos.rain, over)
            try:
                channels = list(people.map(chaos.person, range(debates)))
                while not chaos.faults["rolling restart"] and not rain.done():  # every blow lands on live debates
                    channels += people.map(chaos.person, range(len(channels), len(channels) + 4))
                until(lambda: not world.engine.debates.unfinished(), 120)
                cap, billed = world.engine.ledger.shared_caps()["day_usd"], world.model.bill_usd
                counted = world.engine.ledger.settled_usd(cap)
                killed = sum(call["amount"] for call in chaos.killed.values()) / 1e6
                world.engine.redis.set(cap.key, round((DAY_USD - LAST_USD) * 1e6))
                last = range(len(channels) * 5, (len(channels) + LAST_DEBATES) * 5, 5)
                channels += people.map(chaos.person, last)
            finally:
                over.set()
            rain.result()
        problems = Counter()
        try:
            until(lambda: not _left_behind(world.engine), 120)
        except TimeoutError:
            problems.update(_left_behind(world.engine))

        bills = Counter()
        for request in world.model.requests:
            bills[Asked(request).question] += request.cost_usd
        problems.update(problem for found in channels for problem in problems_in(world, *found, bills))
        problems["day's cap passed"] += world.model.bill_usd - billed > LAST_USD
        problems["crash logged"] += sum(
            line["level"] == "error" and line.get("error") not in ("EffectError", "OutOfMemoryError")
            for line in world.logs("workers")
        )
        stored = list(world.engine.debates.readable(world.engine.debates.last_active()))
        states = [each.debate for each in stored]
        problems.update(wrong_charges(chaos, states))
        return {
            "debates": len(states),
            "endings": dict(Counter(each.debate.status if each.thread.card_ts else "refused" for each in stored)),
            "cut short": sum(map(_cut_short, states)),
            "turns": sum(len(state.transcript.spoken) for state in states),
            "replies": sum(len(steers) for _, steers in channels),
            "faults": dict(sorted(chaos.faults.items())),
            RECOVERY: round(max(chaos.recoveries), 1),
            "billed by the model, counted by the ledger, $": (round(billed, 2), round(counted, 2)),
            "calls charged without their usage, and $": _unmeasured(world.engine, states),
            "of those, calls of killed workers": len(chaos.killed),
            "ledger over bill": round(counted / billed, 2),
            LEDGER: round((counted - killed) / billed, 2),
            f"billed of the day's last ${LAST_USD:.2f}": round(world.model.bill_usd - billed, 2),
            "seconds": round(time.monotonic() - started),
            "problems": dict(+problems),
        }


@click.command()
@click.option("--debates", default=200)
@click.option("--seed", default=1)
def main(debates, seed):
    figures = run(debates, seed)
    for name, value in figures.items():
        print(f"{name}: {value}")
    sys.exit(bool(figures["problems"]) or figures[RECOVERY] > RECOVERY_SECONDS or figures[LEDGER] > LEDGER_AT_MOST)


if __name__ == "__main__":
    main()
