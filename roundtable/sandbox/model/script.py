"""The scripted model: stock lines in the right shape, for trying the product with no key. It reasons about nothing."""

import json
import re
from typing import Any

from roundtable.sandbox.model.exchange import Reply, Request
from roundtable.text import one_line

LABEL = "(scripted)"
OPTIONS = ["Go ahead in full", "Keep things as they are", "Run a small trial first"]
# By seat: its vote, its opening and its later line.
SEATS = [
    (
        "A",
        "Go ahead. Waiting has a cost too, and nobody here will put it on a spreadsheet.",
        "A trial is a polite way to decide nothing. I want a date on which it ends and a rule for what happens then.",
    ),
    (
        "C",
        "Try it with one team first. They will show us within a quarter what we got wrong.",
        "Speed is no use if we have to take it back. People remember a withdrawal far longer than a delay.",
    ),
    (
        "C",
        "Nobody has priced the downside. Cap what we can lose, and agree now on the number that would stop it.",
        "I can fund a trial from this year's budget. I cannot fund the whole thing on a hunch.",
    ),
    (
        "B",
        "Not yet. This is far easier to promise than to withdraw, and we have not checked what it commits us to.",
        "A trial with an end date in writing answers my objection, so I can support that.",
    ),
]
REASONS = ["It is far easier to promise than to withdraw.", "One team will show within a quarter what is wrong."]
DISPUTES = {0: 2, 3: 1}  # the seats that are against a trial, and whom each takes on
PASS = {
    "kind": "turn", "figures": [], "say": "", "vote": "", "evidence": [], "because": "", "disputes": "",
    "concedes": False, "ask": "", "propose": "", "rule_out": "", "restate": "", "new_label": "", "deadline": "",
    "deadline_date": "",
}  # fmt: skip


class Asked:
    """What a request asks for, read from its closing <task>."""

    def __init__(self, request: Request) -> None:
        self.request, self.text = request, request.text
        tasks = re.findall(r"<task ([^>]*)>", self.text)
        task = dict(re.findall(r'(\w+)="([^"]*)"', tasks[-1] if tasks else ""))
        self.kind, self.speaker, self.round = task.get("kind", ""), task.get("as", ""), int(task.get("round", 0))
        self.basis, self.option = task.get("basis", ""), task.get("option", "")
        self.question = "".join(re.findall(r"<question>(.*?)</question>", self.text, re.DOTALL)[:1]).strip()
        self.options = dict(re.findall(r"^Option ([A-Z]): (.*?)(?: \(added by .*)?$", self.text, re.MULTILINE))
        self.questions = [int(number) for number in re.findall(r"^The panel's question (\d+)", self.text, re.MULTILINE)]
        self.members = re.findall(r'<member name="([^"]*)"', self.text)
        self.points = re.findall(r'<person name="[^"]*" address="reply (\d+)">(.*?)</person>', self.text, re.DOTALL)
        self.passages = re.findall(r"<source [^>]*>\n(?:[^\[\n].*\n)?\[([^\]]+)\] (.*)", self.text)  # each one's first

    def answer(self, fields: dict[str, Any]) -> str:
        """The fields as JSON, inside an `answer` where the schema offers several kinds."""
        wrapped = "answer" in (self.request.schema or {}).get("properties", ())
        return json.dumps({"answer": fields} if wrapped else fields, ensure_ascii=False)


def script(request: Request) -> Reply:
    asked = Asked(request)
    return Reply(asked.answer(fields(asked)))


def fields(asked: Asked) -> dict[str, Any]:
    match asked.kind:
        case "frame":
            return {
                "kind": "frame",
                "answer_instead": "",
                "ask_back": "",
                "title": one_line(asked.question, 50),
                "figures": [],
                "options": OPTIONS,
                "named_by_asker": [],
                "safest_first": ["B", "C", "A"],
                "language": "English",
                "seats": [],
                "specialist_name": "",
                "specialist": "",
                "opponent": "",
                "search": [],
                "leans_on_channel": bool(re.search(r"\bwe (discussed|said|wrote)\b", asked.question)),
                "deadline": "",
                "deadline_date": "",
            }
        case "triage":
            return {"intent": "steer", "option": "", "objects": False, "answers": asked.questions, "concerns": []}
        case "gather":
            needs = dict.fromkeys(
                re.findall(
                    r"^- (.*)", asked.text.rpartition("would like to know:")[2].partition("\n\n")[0], re.MULTILINE
                )
            )
            questions = [{"question": need, "who": ""} for need in needs]
            return {"kind": "gather", "weighing": "", "channel_answered": False, "questions": questions}
        case "judge":  # it cannot, so it vouches for nothing
            return {"verdicts": []}
        case "transcribe":
            return {"text": f"A real model would transcribe this picture. {LABEL}"}
        case "brief":
            return _brief(asked)
        case "follow_up":
            return {
                "kind": "follow_up",
                "remark": False,
                "news": False,
                "draft": False,
                "figures": [],
                "say": f"A real model would answer this from the debate's record. {LABEL}",
            }
        case "fold":
            return PASS | {"say": f"The panel differs on how far to go. {LABEL}"}
    return _turn(asked)


def _turn(asked: Asked) -> dict[str, Any]:
    seat = asked.members.index(asked.speaker) if asked.speaker in asked.members else 0
    vote, opening, later = SEATS[seat % len(SEATS)]
    moves = vote == "B" and asked.kind != "opening"
    rebuts = (asked.kind, asked.round) == ("round", 2)
    say = opening if asked.kind == "opening" else later
    if asked.points and asked.kind != "ballot" and "Take account of" in asked.request.blocks[-1]:
        say = f"You said “{one_line(asked.points[-1][1], 80)}”. {say}"
    cites = asked.passages[seat : seat + 1] if asked.kind == "opening" else []
    return PASS | {
        "say": f"{say} {LABEL}",
        "vote": "C" if moves else vote,
        "evidence": [
            {"claim": one_line(text, 120), "source": address, "quote": one_line(text, 120)} for address, text in cites
        ],
        "disputes": "".join(asked.members[DISPUTES[seat] :][:1]) if seat in DISPUTES and rebuts else "",
        "because": "a trial with an end date can be undone" if moves else "",
    }


def _brief(asked: Asked) -> dict[str, Any]:
    recommends = asked.basis in ("agreed", "majority", "cautious")
    headline = asked.options[asked.option] if recommends else "It turns on how easily this can be undone"
    rows = [f"| {label} | {'Hardly' if letter == 'A' else 'Yes'} |" for letter, label in asked.options.items()]
    table = "\n".join(["| Option | Can be undone |", "|---|---|", *rows]) if rows else ""
    return {
        "kind": "brief",
        "figures": [],
        "overtaken": "",
        "deadline": "",
        "deadline_date": "",
        "team": [],
        "steps": [{"step": "Pick the team for the trial", "role": "", "date": ""}],
        "settled": [],
        "against": "",
        "ask_first": [],
        "headline": f"{headline}. {LABEL}",
        "option": asked.option if recommends else "",
        "body": "\n\n".join([REASONS[0], table, REASONS[1]]),
        "missing_fact": "" if recommends else "What it would cost to take back.",
        "otherwise": ["a rival moves first → go ahead in full"],
        "assumptions": ["that one team is typical of the rest."],
        "answered": [int(number) for number, _ in asked.points],
        "difference": "The new point was heard.",
        "extra": "",
    }
