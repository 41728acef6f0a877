"""Format 1 was one flat record. Format 2 parts it into the debate and its thread.

A pending effect keeps its id, so a queued job still finds it. One that is left out here is derived again: its job
finds nothing, and ticks the debate instead.
"""

from typing import Any

Json = dict[str, Any]

EXPIRED = ["its text was erased after retention_days"]
SAME = (
    "id", "setup", "created_at", "now", "active_at", "cost_usd", "round", "panel", "recalled", "digest",
    "revision", "follow_ups",
)  # fmt: skip
KINDS = {"room_question": "question", "forgotten": "erased", "not_a_decider": "whisper"}


def from_1(old: Json) -> Json:
    place, effects = old["place"], list(old["pending"].values())
    reading = [effect for effect in effects if effect["type"] == "read"]
    debate: Json = {name: old[name] for name in SAME} | {
        "channel": place["channel"] if place else "",
        "framing": {name: value for name, value in old["framing"].items() if name != "options"},
        "all_options": old["framing"]["options"],
        "closed": old["thread_gone"],
        "stage": _stage(old),
        "run": _run(old),
        "work": {"serial": old["serial"], "pending": {e["id"]: new for e in effects if (new := _effect(old, e))}},
        "unread": [_unread(effect) for effect in reading],
        "readings": [_reading(each) for each in old["readings"]],
        "transcript": [_entry(old, index) for index in range(len(old["transcript"]))],
        "folded": old["folded"] and _turn_id(old, old["folded"]),
        "questions": [
            {"number": n, "asking": n, "text": each["text"]} for n, each in enumerate(old["room_questions"], 1)
        ],
        "inbox": [
            {"reply": _reply(old, effect), "meaning": {"intent": "steer"} if effect["steers"] else None}
            for effect in sorted((e for e in effects if e["type"] == "triage"), key=lambda e: float(e["ts"]))
        ],
        "replies": {ts: _handled(seen) for ts, seen in old["replies"].items()},
        "briefs": [_brief(old, brief) for brief in old["briefs"]],
    }
    thread = _thread(old) if place else None
    if thread and old["draft"] and any(post["kind"] == "brief" for post in thread["outbox"]):
        # It was published when it had been posted, and now is when it is queued.
        debate |= {"briefs": [*debate["briefs"], _brief(old, old["draft"])], "stage": {"name": "finished"}, "run": {}}
        thread["outbox"] += [{"id": "origin", "kind": "origin_outcome"}] * (not old["briefs"])
    if old["forgotten"]:
        setup = old["setup"] | {"question": "", "attachments": []}
        debate = {name: debate[name] for name in ("id", "channel", "created_at", "now", "active_at", "closed")}
        debate |= {"setup": setup, "stage": {"name": "erased"}}
    return {"version": 2, "id": old["id"], "debate": debate, "thread": thread}


def _stage(old: Json) -> Json:
    setup, name = old["setup"], old["stage"]
    waits = {"asking": setup["room_wait_minutes"] * 60, "gap": setup["round_gap_seconds"]}
    seconds = 0 if old["people_had_time"] else waits.get(name, setup["last_call_seconds"])
    timer = next((e["at"] for e in old["pending"].values() if e.get("purpose") == "people"), None)
    return {
        "name": {"opening": "openings", "brief": "writing", "done": "finished"}.get(name, name),
        # Each stage takes those of these that are its own.
        "waiting": old["to_speak"],
        "warm": old["cache_warm"],
        "heard": old["ballot_heard"],
        "knew": len(old["framing"]["options"]),
        "seconds": seconds,
        "shown_at": timer and timer - seconds,
        "draft": old["draft"] and _brief(old, old["draft"]),
    }


def _run(old: Json) -> Json:
    """Its clock is left stopped, so that the time that the upgrade took does not count."""
    if old["stage"] == "done":
        return {}
    return {
        "since": float(old["briefs"][-1]["ts"] or 0) if old["briefs"] else 0,
        "last_round": old["extended_to"],
        "slot": "held" if old["admitted"] else "queued" if old["queued"] else "none",
        "controls": [
            {"at": float(each["ts"]), "kind": each["intent"], "user": each["user"], "reason": each["reason"]}
            for each in old["controls"]
        ],
        "addressed": [{"persona": persona, "reply": ""} for persona in old["addressed"]],
        "cut_short": old["cut_short"],
        "seconds": old["seconds_run"],
        "reballots": old["reballots"],
        "rewrites": old["rewrites"],
        "spare": old["spare_draft"] and _brief(old, old["spare_draft"]),
    }


def _effect(old: Json, effect: Json) -> Json | None:
    kept = {name: effect[name] for name in ("type", "id", "at", "waits")}
    match effect["type"]:
        case "enter" | "admit" | "frame" | "timer":
            return kept
        case "write_brief":
            return kept | {"heard": effect["heard"]}
        case "speak":
            return (
                kept
                | {name: effect[name] for name in ("persona", "task", "scores", "leads")}
                | {"knew": len(old["framing"]["options"]), "replies": [""]}
            )
        case "fold":
            return kept | {"upto": _turn_id(old, effect["upto"])}
        case "read":
            return kept | {"unread": _unread(effect)}
        case "triage" if not effect["steers"]:
            return kept | {"reply": _reply(old, effect)}
        case "answer":
            return kept | {"reply": _reply(old, effect), "persona": effect["persona"]}
    return None


def _unread(effect: Json) -> Json:
    return {"attachments": effect["attachments"], "reply": effect["reply_ts"]}


def _reply(old: Json, effect: Json) -> Json:
    ts = effect.get("ts", "")
    edited = float(old["replies"].get(ts, {}).get("edited") or 0)
    return {"id": ts, "at": float(ts or old["now"]), "user": effect["user"], "text": effect["text"], "edited": edited}


def _handled(seen: Json) -> Json:
    became = {"steer": "point", "request": "request", "deleted": "deleted"}.get(seen["intent"], "nothing")
    return {"edited": float(seen["edited"] or 0), "became": became}


def _reading(reading: Json) -> Json:
    expired = reading["problems"] == EXPIRED
    kept = {name: reading[name] for name in ("name", "source", "in_prompt")}
    return kept | {"reply": reading["reply_ts"], "problems": [] if expired else reading["problems"], "expired": expired}


def _turn_id(old: Json, index: int) -> int:
    return 1 + sum(entry["type"] == "turn" for entry in old["transcript"][:index])


def _entry(old: Json, index: int) -> Json:
    entry = dict(old["transcript"][index])
    if entry["type"] == "turn":
        return entry | {"id": _turn_id(old, index), "knew": len(old["framing"]["options"])}
    ts, is_last = entry.pop("ts"), all(later["type"] == "turn" for later in old["transcript"][index + 1 :])
    return entry | {
        "reply": ts,
        "at": float(ts),
        "after": sum(float(brief["ts"] or 0) < float(ts) for brief in old["briefs"]),
        "answers": [n for n, asked in enumerate(old["room_questions"], 1) if asked["answered"] and is_last],
    }


def _brief(old: Json, brief: Json) -> Json:
    due = any(effect.get("purpose") == "review" for effect in old["pending"].values())
    decision = brief["decision"]
    own_words = bool(decision) and any(mark["words"] == decision["text"] != "" for mark in brief["marks"])
    same = ("version", "summary", "tally", "rounds", "heard", "cost_usd", "review_at", "turned_out")
    return {name: brief[name] for name in same} | {
        "options": {option["letter"]: option["label"] for option in old["framing"]["options"]},
        "decision": decision and decision | {"statement": decision["text"], "own_words": own_words},
        "tasks_for": decision["text"] if decision else "",
        "caveats": [{"kind": "stored", "about": text} for text in brief["caveats"]],
        "marks": [
            {name: mark[name] for name in ("user", "choice", "at", "decides", "words")}
            | {"gesture": mark["key"], "active": mark["standing"]}
            for mark in brief["marks"]
        ],
        "reminded_of": None if due or (brief["review_at"] or 0) > old["now"] else brief["review_at"],
    }


def _thread(old: Json) -> Json:
    outbox = [_post(old, message) for message in old["outbox"]]
    posted = [{"id": "card", "kind": "card", "ts": old["card_ts"]}] * bool(old["card_ts"] and not old["thread_gone"])
    for brief in old["briefs"]:
        version = brief["version"]
        posted.append({"id": f"brief {version}", "kind": "brief", "ref": version, "ts": brief["ts"]})
        if brief["announced"]:
            posted.append({"id": f"told {version}", "kind": "announcement", "ref": version, "text": brief["announced"]})

    pending = {}
    for effect in old["pending"].values():
        kept = {name: effect[name] for name in ("id", "at", "waits")}
        match effect["type"]:
            case "post":
                pending[effect["id"]] = kept | {"type": "send", "post": _post(old, effect["message"])}
            case "react" | "reread":
                pending[effect["id"]] = {name: value for name, value in effect.items() if name != "failures"}
            case "erase":
                pending[effect["id"]] = kept | {"type": "retire"}
    return {
        "place": old["place"],
        "card_ts": old["card_ts"],
        "outbox": outbox,
        "told": [[p["kind"], p["ref"], p["text"]] for p in (*posted, *outbox) if p["kind"] == "announcement"]
        * (not old["forgotten"]),
        "posted": [] if old["forgotten"] else posted,
        "work": {"prefix": "s", "pending": pending},
    }


def _post(old: Json, message: Json) -> Json:
    kind, index, text = message["kind"], message["index"], message["text"]
    refs = {
        "turn": _turn_id(old, index),
        "brief": len(old["briefs"]) + 1,
        "room_question": index + 1,
        "follow_up": index + 1,
    }
    if kind == "whisper":
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    elif kind == "not_a_decider":
        text = f"Only {', '.join(f'<@{user}>' for user in old['setup']['deciders'])} can decide this."
    ref = refs.get(kind, index)
    return {"id": message["id"], "kind": KINDS.get(kind, kind), "ref": ref, "text": text, "user": message["user"]}
