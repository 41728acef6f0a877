"""What is asked of the rivals, the colleagues and the judge, and what each is allowed to see."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, create_model

from evals.case import Case, Colleague
from roundtable.config.fields import AnyCase
from roundtable.evidence.readers import read_file
from roundtable.evidence.source import Source
from roundtable.llm.port import Request, Shape, Text

MAX_TOKENS = 8_000
LONG_CHARS = 12_000  # of one file
PLACES = ("first", "second", "third", "fourth")

PLAIN = """\
You are a helpful assistant. A manager has a question, and has attached some files. Today is {today:%A %d %B %Y}.
Put your whole reply in `answer`, in Markdown, just as you would write it in a chat."""

AGENT = f"""\
{PLAIN}
Use the tools to look things up and to check your figures. If a colleague may know something that could change your \
answer, you may ask the team. That interrupts people, so do not ask for what you can find yourself."""
SEARCH_CHANNEL = "The team's earlier messages can be searched, as the source `channel`."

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
A manager asked a question, with files attached, and got one or more answers. Judge them as that manager would, once \
they knew everything in the key. The key is right. <team> is what colleagues knew and would have said if asked, so an \
answer that reports it has not made it up. The same goes for the team's earlier messages, and for details of a file \
that is too long to show you.
The order of the answers means nothing. Give no credit for length, for confidence, or for how an answer was produced.
In `reasoning`, check each answer's decision, figures and dates against the key, in a few sentences. Then, for \
each answer:
- `right_decision`: whether it tells the manager to do, in substance, what the key calls best with everything known. \
Listing that among other options, or as a fallback, is not enough.
- `deadline`: "found" if it gives the key's main deadline, or a slightly earlier date for the same act; "missed" if \
not; "none" if the key has no deadline.
- `easier`: its rank, from 1 for the best, in being easy to read and act on, whether or not it is right.
- `preferred`: its rank among those that the manager would rather have had: first for the right decision, then for \
the deadline and true figures, then for being easy to act on.
Give answers the same rank if there is little to choose between them."""

FINDINGS = """\
Several advisers each gave an opening statement on a manager's question. Count how many different things a reader \
learns from them. Take each statement's main finding: the one fact, sum or risk on which it most rests. A vote is no \
finding. In `findings`, list these in a few words each, and only once if several statements rest on the same one, \
however it is worded."""


class Answer(BaseModel):
    answer: str


class Said(BaseModel):
    say: str


class Marks(BaseModel):
    right_decision: bool
    deadline: Annotated[Literal["found", "missed", "none"], AnyCase]
    easier: int
    preferred: int


class Verdict(BaseModel):
    reasoning: str


class Findings(BaseModel):
    findings: list[str]


def plain(model: str, case: Case) -> Request[Answer]:
    blocks = [*(_file(name, _words(name, data)) for name, data in case.files.items()), _tag("question", case.question)]
    return _request("plain", model, PLAIN.format(today=case.day), blocks, Answer)


def agent(model: str, case: Case, sources: Sequence[Source]) -> Request[Answer]:
    """It is shown what the plain call is, but for the rows of a long table, which it can query."""
    blocks = []
    for (name, data), source in zip(case.files.items(), sources, strict=True):
        words = _words(name, data)
        blocks.append(_file(name, _start(words, "Use the tools for the rest.") if source.tables else words))
    blocks += [*[SEARCH_CHANNEL] * bool(case.history), _tag("question", case.question)]
    return _request("agent", model, AGENT.format(today=case.day), blocks, Answer)


def colleague(model: str, case: Case, who: Colleague, post: str) -> Request[Said]:
    blocks = [_tag("you", _person(who)), _tag("question", case.question), _tag("post", post)]
    return _request("colleague", model, COLLEAGUE, blocks, Said)


def judge(model: str, case: Case, answers: Sequence[str]) -> Request[Verdict]:
    """The verdict has a field of marks for each answer, named for its place."""
    blocks = [
        _tag("question", f"Asked on {case.day:%A %d %B %Y}.\n{case.question}"),
        *(_file(name, _start(_words(name, data), "Go by the key.")) for name, data in case.files.items()),
        _tag("team", "\n\n".join(map(_person, case.team))),
        _tag("key", case.key),
        *map(_tag, PLACES, answers),
    ]
    marks: dict[str, Any] = dict.fromkeys(PLACES[: len(answers)], (Marks, ...))
    return _request("judge", model, JUDGE, blocks, create_model("Verdict", __base__=Verdict, **marks))


def findings(model: str, case: Case, openings: Sequence[str]) -> Request[Findings]:
    blocks = [_tag("question", case.question), *(_tag("statement", opening) for opening in openings)]
    return _request("findings", model, FINDINGS, blocks, Findings)


def _request(kind: str, model: str, rules: str, blocks: list[str], shape: type[Shape]) -> Request[Shape]:
    """Effort follows the purpose, and the brief's rival and its judge get as much as the brief."""
    last = Text(blocks[-1], cached=kind == "agent")  # it sends all this again with each tool's answer
    content = [*map(Text, blocks[:-1]), last, Text(f'<task kind="{kind}">Reply now.</task>')]
    purpose = "turn" if kind == "colleague" else "brief"
    return Request(purpose, model, [Text(rules)], content, shape, MAX_TOKENS)


def _person(who: Colleague) -> str:
    return "\n".join([f"Role: {who.role}", *(f"Knows: {fact}" for fact in who.knows), f"Leans: {who.leans}"])


def _file(name: str, words: str) -> str:
    return _tag("file", f"Name: {name}\n\n{words}")


def _start(words: str, advice: str) -> str:
    """A short text whole, and the first lines of a long one."""
    if len(words) <= LONG_CHARS:
        return words
    start = words[: LONG_CHARS // 8]
    return f"{start.rpartition(chr(10))[0] or start}\n(Too long to show. {advice})"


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
