"""One case's debate, from the question in the channel to the brief, with colleagues who answer when asked."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from evals.case import Case
from evals.meter import Bill
from evals.product import Product, hour_of
from evals.reading import markdown
from evals.sides import Debated, Team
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
ASKER = "the manager"
GO_ON = "carry_on:"  # the button's label follows the asker's language

T = TypeVar("T")


class Conversation:
    """Each case has a channel and people of its own, so that none can learn from another."""

    def __init__(self, product: Product, case: Case, team: Team) -> None:
        self.product, self.case, self.team, self.slack = product, case, team, product.slack
        writers = [each.role for post in case.history for each in (post, *post.replies)]
        roles = dict.fromkeys([ASKER, *(who.role for who in case.team), *writers])
        self.users = {role: self.slack.add_user(role) for role in roles}
        self.asker = self.users[ASKER]
        self.channel = self.slack.add_channel("team", members=self.users.values())
        self.answered: set[str] = set()  # the posts that the team has seen

    def hold(self, folder: Path) -> Debated:
        """The thread is saved however it ends."""
        if self.product.stopping.is_set():
            raise CancelledError
        card = self._ask()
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
        (folder / "export.md").write_text(madr(record, self._name), "utf-8")
        (folder / "record.json").write_text(record.model_dump_json(indent=2), "utf-8")
        return Debated(
            answer=brief,
            status=record.status,
            openings=[turn.say for turn in debate.transcript.spoken if turn.task == "opening"],
            calls=Counter(str(line["purpose"]) for line in audit if line["action"] == "charge"),
            questions=[question.text for question in debate.team.questions],
            failures=sum(line["action"] == "failure" or bool(line.get("failure")) for line in audit),
            bill=Bill.of(audit),
            colleagues=self.team.bill,
        )

    def _ask(self) -> Message:
        self._until(lambda: self.product.engine.agenda.has_workers(keys.SLACK))  # or the bot would whisper of it
        self.write_history()
        text = f"<@{self.slack.bot_user}> {escape(self.case.question)}"
        self.slack.say(text, user=self.asker, channel=self.channel, files=self.case.files)

        def card() -> Message | None:
            for post in self.slack.messages(self.channel):
                if post.kind == "card" and self.product.engine.debates.owner(self.channel, post.ts):
                    return post
            for refusal in self.slack.ephemerals(self.asker):
                raise EffectError("error", f"The question was refused. {self._read(refusal)}")
            return None

        return self._until(card, "No card was posted.")

    def write_history(self) -> None:
        """The bot joins only with the question, so it hears none of this as it is said."""
        for number, post in enumerate(sorted(self.case.history, key=lambda post: post.date)):
            root = None
            for reply, each in enumerate((post, *post.replies)):
                at, user = hour_of(each.date, 8) + number + reply / 1000, self.users[each.role]
                said = self.slack.say(escape(each.text), user=user, channel=self.channel, thread=root, at=at)
                root = root or said

    def _waiting(self, card: Message) -> Debate | None:
        """The debate, once it waits for people and they can read all that it has to say."""
        stored = self._stored(card)
        debate, posted = stored.debate, stored.thread and not stored.thread.outbox
        return debate if debate.run.brake or (posted and (debate.finished or debate.stage.name == "asking")) else None

    def _answer(self, card: Message) -> None:
        """All replies are written before any is posted, so that the debate cannot move on without the slowest."""
        posts = [post for post in self.slack.thread(card) if post.kind == "notice" and post.ts not in self.answered]
        self.answered |= {post.ts for post in posts}
        replies = self.team.ask("\n\n".join(map(self._read, posts))) if posts else []
        sent = {self.slack.say(escape(said), thread=card, user=self.users[role]).ts for role, said in replies}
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
