"""Putting a captured debate back: its keys, its queued jobs and its Slack channel."""

import json
import re
from base64 import b64decode
from copy import deepcopy

from roundtable.sandbox.slack.model import Channel, File, Message
from tests.dump import restore

# Keys are spelled out, because they are those of the version that was captured.
BY_OUR_CLOCK = re.compile(r"roundtable:(agenda:.*|debates|waiting|undecided:.*)")


def restore_state(world, state):
    """Add one state to a world, beside any others. Start the bot and the workers afterwards."""
    redis, stored = world.engine.redis, deepcopy(state["keys"])
    if state["slack"]:
        _restore_slack(world.slack.space, state["slack"])
        _redirect(world.slack.space, stored[f"roundtable:debate:{state['id']}"])
    for status, count in stored.pop("roundtable:statuses")["hash"].items():
        redis.hincrby("roundtable:statuses", status, int(count))
    for key in [key for key in stored if key.startswith("roundtable:spend:")]:
        redis.incrby(key, int(stored.pop(key)["string"]))
    restore(redis, stored)
    for key, fields in state["jobs"]["hashes"].items():
        redis.hset(key, mapping={name: b64decode(value) for name, value in fields.items()})
    for key, jobs in state["jobs"]["queues"].items():
        redis.sadd("rq:queues", key.removesuffix(":intermediate"))
        redis.rpush(key, *jobs)


def aged(state, seconds):
    """A copy with our own clock's times moved later. `time.time() - state["captured_at"]` makes it fresh.

    Slack's times stay, and so do review dates, which people chose. `record` and `markdown` stay as captured.
    """
    state = deepcopy(state)
    stored = state["keys"][f"roundtable:debate:{state['id']}"]
    debate = json.loads(stored["string"])
    for name in ("created_at", "now", "active_at", "progress_at"):
        debate[name] += seconds if debate[name] else 0
    reviews = set()
    for effect in debate["pending"].values():
        if effect.get("purpose") == "review":
            reviews.add(f"{state['id']}/{effect['id']}")
        elif effect["at"]:
            effect["at"] += seconds
    stored["string"] = json.dumps(debate, ensure_ascii=False, separators=(",", ":"))
    for key in filter(BY_OUR_CLOCK.fullmatch, state["keys"]):
        scores = state["keys"][key]["zset"]
        scores.update({name: score + seconds for name, score in scores.items() if name not in reviews})
    state["captured_at"] += seconds
    return state


def _restore_slack(space, stored):
    channel = Channel(stored["channel"], stored["name"], bot_is_member=True)
    with space.changing():
        for fields in deepcopy(stored["messages"]):
            del fields["bot"]
            files = [File(**file | {"content": b64decode(file["content"])}) for file in fields.pop("files")]
            space.files.update({file.id: file for file in files})
            channel.add(Message(channel=channel.id, files=files, **fields))
        space.channels[channel.id] = channel


def _redirect(space, stored):
    """A captured response URL names a port that is no longer ours, so this Slack issues one in its place."""
    debate = json.loads(stored["string"])
    if old := debate["place"]["response_url"]:
        with space.changing():
            new = space.new_response_url(debate["setup"]["asker"], debate["place"]["channel"])
        stored["string"] = stored["string"].replace(old, new)
