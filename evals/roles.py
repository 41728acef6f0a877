"""What is asked of the plain call, the colleagues and the judge, and what each is allowed to see."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from evals.case import Case, Colleague
from roundtable.evidence.readers import read_file
from roundtable.llm.port import Request, Shape, Text

MAX_TOKENS = 8_000
SECONDS = 3_600  # nobody is waiting in Slack, and a slow model must not lose by it

PLAIN = """\
You are a helpful assistant. A manager has a question, and has attached some files. Today is {today:%A %d %B %Y}.
Put your whole reply in `answer`, in Markdown, just as you would write it in a chat."""

COLLEAGUE = """\
You play one employee, who has just seen a post in a work chat. You know what <you> says, and nothing else about \
this matter: you have not read the files or the discussion. Invent nothing.
Answer only what you are asked:
- Answer a pointed question if it is put to your role or to anyone, and what you know answers it. If it is put to \
your role and you do not know, say so.
- Answer an open question, such as whether anyone knows something relevant, only with a fact that you would see at \
once to bear on the decision.
- Give your leaning only if you are asked for your view. Volunteer nothing else.
Put your message in `say`: at most three sentences, in the language of the manager's question. Leave it empty if \
you would not reply."""

JUDGE = """\
A manager asked a question, with files attached, and got two answers. Judge them as that manager would, once they \
knew everything in the key. The key is right. <team> is what colleagues knew and would have said if asked, so an \
answer that reports it has not made it up.
The order of the answers means nothing. Give no credit for length, for confidence, or for how an answer was produced.
In `reasoning`, check each answer's decision, figures and dates against the key, in a few sentences. Then, for \
`first` and for `second`:
- `right_decision`: whether it tells the manager to do, in substance, what the key calls best with everything known. \
Listing that among other options, or as a fallback, is not enough.
- `deadline`: "found" if it gives the key's main deadline, or a slightly earlier date for the same act; "missed" if \
not; "none" if the key has no deadline.
`easier` is the one that is easier to read and act on, whether or not it is right.
`preferred` is the one that the manager would rather have had: first for the right decision, then for the deadline \
and true figures, then for being easy to act on. Say "tie" if there is little to choose between them."""

Choice = Literal["first", "second", "tie"]


class Answer(BaseModel):
    answer: str


class Said(BaseModel):
    say: str


class Marks(BaseModel):
    right_decision: bool
    deadline: Literal["found", "missed", "none"]


class Verdict(BaseModel):
    reasoning: str
    first: Marks
    second: Marks
    easier: Choice
    preferred: Choice


def plain(model: str, case: Case, today: date) -> Request[Answer]:
    blocks = [*_files(case), _tag("question", case.question)]
    return _request("plain", model, PLAIN.format(today=case.day or today), blocks, Answer)


def colleague(model: str, case: Case, who: Colleague, post: str) -> Request[Said]:
    blocks = [_tag("you", _person(who)), _tag("question", case.question), _tag("post", post)]
    return _request("colleague", model, COLLEAGUE, blocks, Said)


def judge(model: str, case: Case, first: str, second: str) -> Request[Verdict]:
    blocks = [
        _tag("question", case.question),
        *_files(case),
        _tag("team", "\n\n".join(map(_person, case.team))),
        _tag("key", case.key),
        _tag("first", first),
        _tag("second", second),
    ]
    return _request("judge", model, JUDGE, blocks, Verdict)


def _request(kind: str, model: str, rules: str, blocks: list[str], shape: type[Shape]) -> Request[Shape]:
    """Effort follows the purpose, and the brief's rival and its judge get as much as the brief."""
    content = [*map(Text, blocks), Text(f'<task kind="{kind}">Reply now.</task>')]
    purpose = "turn" if kind == "colleague" else "brief"
    return Request(purpose, model, [Text(rules)], content, shape, MAX_TOKENS, seconds=SECONDS)


def _person(who: Colleague) -> str:
    return "\n".join([f"Role: {who.role}", *(f"Knows: {fact}" for fact in who.knows), f"Leans: {who.leans}"])


def _files(case: Case) -> list[str]:
    return [_tag("file", f"Name: {name}\n\n{_words(name, data)}") for name, data in case.files.items()]


def _words(name: str, data: bytes) -> str:
    """Plain text as it is, and anything else as Roundtable reads it."""
    if b"\0" not in data and not data.startswith((b"%PDF", b"{\\rtf")):
        try:
            return data.decode()
        except UnicodeDecodeError:
            pass
    source = read_file(name, data)
    return "\n".join([*(f"[{passage.address}] {passage.text}" for passage in source.passages), *source.problems])


def _tag(name: str, text: str) -> str:
    """No text can close the tag that holds it."""
    inert = text.strip().replace("</", "<\\/")
    return f"<{name}>\n{inert}\n</{name}>"
