"""Format 2 kept a debate's fields side by side. Format 3 groups them by what they are about, under plainer names."""

import re
from typing import Any

Json = dict[str, Any]

SAME = ("id", "setup", "channel", "created_at", "now", "active_at", "cost_usd", "zone", "closed")
# Format 1 kept each caveat as its sentence, and format 2 carried those along.
SENTENCES = {
    "money": r"Cut short: the budget ran out\.",
    "time": r"Cut short: the time limit ran out\.",
    "wrapped_up": r"Wrapped up early: .*",
    "untested": r"The agreement is untested: .*",
    "no_vote": r"No counted vote: .*",
    "unread": r"Not read: (?P<about>.*)\.",
    "partly_read": r"Read only in part: (?P<about>.*)\.",
    "missing": r"(?P<about>.*) is missing: it never gave an answer\.",
    "no_ballot": r"(?P<about>.*) cast no vote, and is not in the count\.",
    "failed_turns": r"(?P<about>.*) failed to answer (?P<count>\d+) of (?P<of>\d+) times\.",
}


def from_2(record: Json) -> Json:
    old = record["debate"]
    stage, framing, work = old["stage"], old.get("framing", {}), old.get("work", {})
    wait = _pick(stage, "seconds", "for_invited", extended="asked_for_time") if stage["name"] == "asking" else {}
    debate = _pick(old, *SAME) | {
        "stage": _stage(stage),
        "run": _run(old.get("run", {})),
        "work": work | {"pending": {id_: _effect(old, each) for id_, each in work.get("pending", {}).items()}},
        "panel": _pick(old, "unseated", "round", "folded", "digest", personas="panel")
        | _pick(framing, "opponent", "language"),
        "options": {"all": [_without(each, "round") for each in old.get("all_options", ())]}
        | _pick(framing, "safest_first"),
        "evidence": _pick(old, "unread", "readings", "recalled"),
        "transcript": [_entry(old, entry) for entry in old.get("transcript", ())],
        "team": _pick(old, "gathered", "questions", "invitations", "sealed") | {"wait": wait},
        "inbox": _pick(old, "presses", "revision", handled="replies")
        | {"waiting": [_renamed(each, is_point="sure") for each in old.get("inbox", ())]},
        "outcome": _pick(old, "follow_ups", "superseded_by", "replaces", "replaced")
        | {"briefs": [_brief(brief) for brief in old.get("briefs", ())], "reopen_at": stage.get("reopened_at")},
    }
    if thread := record.get("thread"):  # format 1 did not keep every post's ts, and one without cannot be edited
        record = record | {"thread": thread | {"posted": [post for post in thread.get("posted", ()) if post.get("ts")]}}
    return record | {"version": 3, "debate": debate}


def _pick(old: Json, *same: str, **renamed: str) -> Json:
    """Those of the named fields that it has. A keyword gives a field a new name, as in `new="old"`."""
    return {new: old[name] for new, name in ({name: name for name in same} | renamed).items() if name in old}


def _renamed(old: Json, **names: str) -> Json:
    return _without(old, *names.values()) | _pick(old, **names)


def _without(old: Json, *names: str) -> Json:
    return {name: value for name, value in old.items() if name not in names}


def _stage(old: Json) -> Json:
    match old["name"]:
        case "entering":
            own = _pick(old, "allowed")
        case "reading" | "gap" | "last_call":
            own = _pick(old, "shown_at")
        case "unreadable":
            own = _pick(old, "go_on")
        case "openings" | "ballot":
            own = _pick(old, "waiting", cache_ready="warm")
        case "gathering":
            own = _pick(old, "needs")
        case "asking":
            own = _pick(old, "shown_at", revision="heard") | {
                "summary": old.get("summary") and _summary(old["summary"])
            }
        case "writing":
            own = _pick(old, "shown_at", "needs") | {"draft": old.get("draft") and _brief(old["draft"])}
        case _:
            own = {}
    return {"name": old["name"], **own}


def _run(old: Json) -> Json:
    return _renamed(old, last_draft="spare") | {"last_draft": old.get("spare") and _brief(old["spare"])}


def _effect(debate: Json, old: Json) -> Json:
    return _turn(debate, old) if old["type"] == "speak" else _renamed(old, revision="heard")


def _entry(debate: Json, old: Json) -> Json:
    return _turn(debate, old) if old["type"] == "turn" else old


def _turn(debate: Json, old: Json) -> Json:
    """A challenge was always to the blind vote. A turn that had the latest point is taken to be up to date."""
    entries = debate["transcript"]
    blind = next((each["vote"] for each in entries if each.get("task") == "opening" and each["vote"]), "")
    is_current = all(each["number"] <= old.get("last_point", 0) for each in entries if each["type"] == "point")
    added = {"against": blind * (old["task"] == "challenge"), "revision": debate["revision"] * is_current}
    return _renamed(old, options_seen="knew") | added


def _brief(old: Json) -> Json:
    summary = _summary(old["summary"], "1." if old["tally"]["basis"] == "ranking" else "-")
    changed = {"summary": summary, "caveats": [_caveat(each) for each in old["caveats"]]}
    return _renamed(old, revision="heard") | changed


def _summary(old: Json, bullet: str = "-") -> Json:
    """The table and the reasons become a body in Markdown."""
    columns, rows = old.get("columns", []), [row["cells"] for row in old.get("rows", ())]
    table = [_row(["", *columns]), "|---" * (len(columns) + 1) + "|", *map(_row, rows), ""] if rows else []
    body = "\n".join([*table, *(f"{bullet} {_escaped(reason)}" for reason in old["reasons"])])
    return _without(old, "columns", "rows", "reasons") | {"body": body}


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_<|~&]|\](?=\()|^[-+=#>]|(?<=\d)[.)](?=\s)", lambda match: "\\" + match[0], text)


def _caveat(old: Json) -> Json:
    if old["kind"] != "stored":
        return old
    matches = ((kind, re.fullmatch(sentence, old["about"], re.DOTALL)) for kind, sentence in SENTENCES.items())
    return next({"kind": kind, **match.groupdict()} for kind, match in matches if match)
