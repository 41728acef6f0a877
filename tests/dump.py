"""Redis's contents as JSON. `python -m tests.dump` writes a dump of the current stored format."""

import json
import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from roundtable.config.asking import Request, setup_for
from roundtable.config.settings import load
from roundtable.debate.state import Debate
from roundtable.record import record_of
from roundtable.sandbox.model import Reply
from roundtable.sandbox.slack import ADMIN, COLLEAGUE
from roundtable.store import keys
from roundtable.store.stored import FORMAT
from tests.files import workbook
from tests.world import reply, until, world_in


def contents(redis):
    """Every key of ours, apart from those that last only seconds."""
    read = {
        "string": redis.get,
        "hash": redis.hgetall,
        "set": lambda key: sorted(redis.smembers(key)),
        "list": lambda key: redis.lrange(key, 0, -1),
        "zset": lambda key: dict(redis.zrange(key, 0, -1, withscores=True)),
    }
    kinds = {key.decode(): redis.type(key).decode() for key in sorted(redis.scan_iter(f"{keys.PREFIX}*"))}
    lasting = {key: kind for key, kind in kinds.items() if kind in read and not re.search(":(lease|alive|pace):", key)}
    return {key: {kind: _text(read[kind](key))} for key, kind in lasting.items()}


def restore(redis, stored):
    write = {
        "string": redis.set,
        "hash": lambda key, value: redis.hset(key, mapping=value),
        "set": lambda key, value: redis.sadd(key, *value),
        "list": lambda key, value: redis.rpush(key, *value),
        "zset": redis.zadd,
    }
    for key, typed in stored.items():
        for kind, value in typed.items():
            write[kind](key, value)


def _text(value):
    if isinstance(value, dict):
        return {_text(name): _text(item) for name, item in value.items()}
    return (
        [_text(item) for item in value]
        if isinstance(value, list)
        else value.decode()
        if isinstance(value, bytes)
        else value
    )


def _fill(world):
    """One debate reopened and approved, one paused and awaiting two people, and a terminal's in mid-call."""
    go = Event()

    def script(asked):
        if asked.kind == "round" and "stipend" not in asked.question:
            return reply(asked, hold=go if "Sundays" in asked.question else Event())
        if (asked.speaker, asked.kind, len(asked.request.body["messages"])) == ("Finance", "opening", 1):
            return Reply(tool_calls=[("calculate", {"expression": "80000 / 12"})])
        return None

    world.script(script)
    files = {"budget.xlsx": workbook({"Budget": [["Item", "Spare"], ["Stipend", 80000]]})}
    mention = f"<@{world.slack.bot_user}> rounds:2 Raise the stipend?"
    decided = world.opened_by(lambda: world.slack.say(mention, channel=world.channel, files=files))
    world.slack.react(decided.brief(), "+1")
    decided.say("reopen Contractors want it too")
    world.slack.react(decided.brief(2), "+1")
    decided.settled()
    checklist = decided.notice("Next steps")
    decided.fill(checklist, "Edit steps…", {"owner-1": COLLEAGUE, "due-1": "2099-01-15"})
    decided.say("object: It is too much", user=COLLEAGUE)
    world.slack.pick_date(decided.brief(2), "2099-01-31")
    decided.say("Finance, why?")
    decided.settled()

    paused = world.ask("Open on Sundays?")
    until(lambda: len(paused.turns) == 4)
    paused.say("option: Only in summer")
    paused.say(f"ask <@{COLLEAGUE}> <@{ADMIN}> Can we staff it?")
    invitation = until(
        lambda: [message for message in world.slack.messages(COLLEAGUE) if message.kind == "invitation"]
    )[0]
    world.slack.say("We can", user=COLLEAGUE, thread=invitation)
    paused.say("pause")
    paused.shows("Paused")
    go.set()
    paused.settled()

    world.env["ROUNDTABLE_LANE"] = "terminal"
    world.start("workers")
    setup = setup_for(load({}), Request(question="Ship it?", format="board"))
    world.engine.open(Debate(id="terminal", setup=setup, created_at=time.time()))
    until(lambda: world.engine.debates.get("terminal").panel.round == 2 and world.engine.redis.hlen(keys.ATTEMPTS))
    world.kill("workers")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, world_in(Path(folder)) as world:
        _fill(world)
        debates = world.engine.debates.readable(world.engine.debates.last_active())
        dump = {
            "records": [record_of(each.debate).model_dump(mode="json") for each in debates],
            "keys": contents(world.engine.redis),
        }
    with (Path(__file__).with_name("data") / f"store-v{FORMAT}.json").open("x", encoding="utf-8") as file:
        json.dump(dump, file, indent=1, ensure_ascii=False)
