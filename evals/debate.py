"""One case's debate, from the question in the channel to the brief, with colleagues who answer when asked."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from evals import roles
from evals.case import Case
from evals.meter import Bill, Meter
from evals.product import Product
from evals.reading import markdown
from roundtable.debate.commands import Halt
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.state import Debate
from roundtable.record import record_of, wording
from roundtable.record.madr import madr
from roundtable.sandbox.slack import Message
from roundtable.sandbox.slack.text import controls
from roundtable.slack.text import escape
from roundtable.store import keys
from roundtable.store.stored import Stored

POLL_SECONDS = 0.2
PATIENCE_SECONDS = 120  # for what needs no model
GO_ON = "carry_on:"  # the button's label follows the asker's language

T = TypeVar("T")


class Debated(BaseModel):
    brief: str
    status: str
    questions: list[str]  # the pointed ones
    failures: int  # steps that the debate went on without
    bill: Bill
    colleagues: Bill


class Conversation:
    """Each case has a channel and people of its own, so that none can learn from another."""

    def __init__(self, product: Product, meter: Meter, case: Case, colleagues_model: str) -> None:
        self.product, self.meter, self.case, self.model = product, meter, case, colleagues_model
        self.slack = product.slack
        self.asker = self.slack.add_user("manager")
        self.team = {self.slack.add_user(who.role): who for who in case.team}
        self.channel = self.slack.add_channel(case.name, bot_is_member=True)
        self.colleagues = Bill()
        self.answered: set[str] = set()  # the posts that the team has seen

    def hold(self, today: date, folder: Path) -> Debated:
        """The thread is saved however it ends."""
        if self.product.stopping.is_set():
            raise CancelledError
        card = self._ask(today)
        try:
            while (debate := self._until(lambda: self._waiting(card))).stage.name == "asking" and not debate.run.brake:
                self._answer(card)
                self._go_on(card)
        finally:
            (folder / "thread.md").write_text(self._thread(card), "utf-8")
            if (left := self._stored(card).debate).live:
                self.product.engine.apply(left.id, Halt("The evaluation has given it up."))
        if not debate.finished:
            raise EffectError("error", f"The debate is {debate.status}. {wording.reason(debate)}")
        brief = self._read([post for post in self.slack.thread(card) if post.kind == "brief"][-1])
        record, audit = record_of(debate), self.product.engine.debates.audit(debate.id)
        (folder / "brief.md").write_text(brief + "\n", "utf-8")
        (folder / "export.md").write_text(madr(record, self._name), "utf-8")
        (folder / "record.json").write_text(record.model_dump_json(indent=2), "utf-8")
        return Debated(
            brief=brief,
            status=debate.status,
            questions=[question.text for question in debate.team.questions],
            failures=sum(line["action"] == "failure" or bool(line.get("failure")) for line in audit),
            bill=Bill.of(audit),
            colleagues=self.colleagues,
        )

    def _ask(self, today: date) -> Message:
        self._until(lambda: self.product.engine.agenda.has_workers(keys.SLACK))  # or the bot would whisper of it
        text = f"<@{self.slack.bot_user}> {escape(self.case.asked_on(today))}"
        self.slack.say(text, user=self.asker, channel=self.channel, files=self.case.files)

        def card() -> Message | None:
            for post in self.slack.messages(self.channel):
                if post.kind == "card" and self.product.engine.debates.owner(self.channel, post.ts):
                    return post
            for refusal in self.slack.ephemerals(self.asker):
                raise EffectError("error", f"The question was refused. {self._read(refusal)}")
            return None

        return self._until(card, "No card was posted.")

    def _waiting(self, card: Message) -> Debate | None:
        """The debate, once it waits for people and they can read all that it has to say."""
        stored = self._stored(card)
        debate, posted = stored.debate, stored.thread and not stored.thread.outbox
        return debate if debate.run.brake or (posted and (debate.finished or debate.stage.name == "asking")) else None

    def _answer(self, card: Message) -> None:
        """All replies are written before any is posted, so that the debate cannot move on without the slowest."""
        posts = [post for post in self.slack.thread(card) if post.kind == "notice" and post.ts not in self.answered]
        self.answered |= {post.ts for post in posts}
        asked = "\n\n".join(map(self._read, posts))
        requests = [roles.colleague(self.model, self.case, who, asked) for who in self.team.values()] if posts else []
        with ThreadPoolExecutor() as pool:
            replies = list(pool.map(self.meter.ask, requests))
        self.colleagues = sum((bill for _, bill in replies), self.colleagues)
        sent = {
            self.slack.say(escape(said.say), thread=card, user=user).ts
            for user, (said, _) in zip(self.team, replies, strict=False)
            if said.say.strip()
        }
        self._until(
            lambda: sent <= self._stored(card).debate.inbox.handled.keys(), "A colleague's reply was not heard."
        )
        self._until(lambda: (debate := self._stored(card).debate).run.brake or not debate.inbox.waiting)

    def _go_on(self, card: Message) -> None:
        def moved_on() -> bool:
            debate, thread = self._stored(card).debate, self.slack.thread(card)
            unseen = any(post.kind == "notice" and post.ts not in self.answered for post in thread)
            return debate.stage.name != "asking" or bool(debate.run.brake) or unseen

        def pressed() -> bool:
            for post in (card, *self.slack.thread(card)):
                for _, control in controls(post.blocks):
                    if control["action_id"].startswith(GO_ON):
                        with suppress(ValueError):  # it has just gone
                            self.slack.press(post, control["text"]["text"], user=self.asker)
                            return True
            return False

        self._until(lambda: moved_on() or pressed(), "The debate waits for the team, with no button to go on.")
        self._until(moved_on)

    def _until(self, condition: Callable[[], T | None], otherwise: str = "") -> T:
        """With no `otherwise` it waits for as long as it takes: a debate that stalls fails by itself."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            if otherwise and time.monotonic() > deadline:
                raise EffectError("error", otherwise)
            if self.product.stopping.wait(POLL_SECONDS):
                raise CancelledError
        return found

    def _stored(self, card: Message) -> Stored:
        stored = self.product.engine.debates.load((card.metadata or {})["event_payload"]["debate_id"])
        assert stored
        return stored

    def _thread(self, card: Message) -> str:
        posts = (card, *self.slack.thread(card))
        return "\n".join(f"## {p.username or self._name(p.user or '')}\n\n{self._read(p)}\n" for p in posts)

    def _read(self, post: Message) -> str:
        return markdown(post, self._name)

    def _name(self, user: str) -> str:
        return self.slack.users[user].name if user in self.slack.users else user
