"""What must hold whatever people, personas, Slack and the models do, and in whatever order."""

import re
from copy import deepcopy
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from bot.dialogs import DIALOGS
from roundtable.debate import commands, effects, facts, results, voting
from roundtable.debate.brief import NextStep, Summary
from roundtable.debate.people import Task
from roundtable.debate.setup import Attachment
from roundtable.debate.transcript import MAX_OPEN, Claim, Meaning, Need, Passage, Reply, Speech
from roundtable.record import record_of
from roundtable.record.madr import madr
from roundtable.slack import thread as slack
from roundtable.slack import views
from roundtable.slack.incoming import button_command
from roundtable.slack.views.details import details
from tests.table import ASKER, Table

SAID, IN_A_FILE = "zanzibar", "timbuktu"
PEOPLE = st.sampled_from([ASKER, ASKER, "UTWO", "UTHREE"])
TEXTS = st.sampled_from(
    [
        *("stop", "pause", "resume", "resume", "continue", "wrap up", "why", "export", "forget", "Cancel."),
        *("one sec", "nobody knows", "nothing to add", "withdraw my objection", "approve", "reopen", "x" * 4001),
        *(f"{start} {SAID}" for start in ("It is", "Legal,", "option:", "object:", "reopen", "reopen", "ask @two")),
    ]
)
MEANINGS = st.sampled_from(
    [
        *(Meaning(intent=intent) for intent in ("steer", "steer", "steer", "stop", "wait", "invite", "retract")),
        Meaning(intent="steer", option=f"Rent in {SAID}", answers=(1,)),
        Meaning(intent="steer", objects=True),
    ]
)
SPEECHES = st.builds(
    Speech,
    say=st.integers(0, 10**9).map(lambda n: f"{n} {SAID}"),
    vote=st.sampled_from("AAABDE"),
    ask=st.sampled_from(["", "", f"{SAID}?"]),
    proposes=st.sampled_from(["", "", "", "Lease it", "Sell it"]),
    rules_out=st.sampled_from(["", "", "", "B", "D"]),
    claims=st.just((Claim(text=SAID, source="p.1", quote=IN_A_FILE),)),
    findings=st.just((Passage(address="p.1", text=IN_A_FILE, origin="a.txt"),)),
)
SUMMARIES = st.builds(
    Summary,
    headline=st.just(SAID),
    overtaken=st.sampled_from(["", "", "", SAID]),
    claims=st.just((Claim(text=SAID, source="p.1", quote=IN_A_FILE),)),
    assumptions=st.just((SAID,)),
    steps=st.just((NextStep(text=SAID, due="1970-01-03"),)),
    deadline=st.just(SAID),
    deadline_on=st.just("1970-01-04"),
)
HINTS = (
    "has_news",
    "option_exists",
    "too_many_options",
    "not_seated",
    "option_shortened",
)  # these come beside what was done
FILE = Attachment(kind="text", name="a.txt", ref=f"the text of {IN_A_FILE}")


class Life(RuleBasedStateMachine):
    @initialize(
        quorum=st.sampled_from([1, 1, 2]),
        rounds=st.integers(1, 3),
        invited=st.sampled_from([(), (), ("UTWO", "UTHREE")]),
        outcome=st.sampled_from(["decision", "decision", "conditions"]),
        head_start=st.sampled_from([6, 20, 40, 400, 400]),
    )
    def begin(self, quorum, rounds, invited, outcome, head_start):
        setup = {"deciders": (ASKER, "UTWO"), "quorum": quorum, "invited": invited, "last_call_seconds": 12}
        setup |= {"room_questions": 2, "room_wait_minutes": 3}
        self.table = Table("AAAB", question=f"{SAID}?", setup=setup, max_rounds=rounds, outcome=outcome)
        self.table.outside = {"UTWO": "Two"} if rounds == 2 else {}
        self.sent, self.history = {}, [commands.Tick()]
        self.work(head_start)

    @property
    def debate(self):
        return self.table.debate

    def give(self, event):
        """Apply an event, and check what it may start."""
        table, before = self.table, set(self.debate.work.pending)
        self.history.append(event)
        table.apply(event)
        started = [call for call in table.pending(effects.Call) if call.id not in before]
        if self.debate.status == "stopped" or isinstance(event, commands.Halt):
            assert all(isinstance(call, effects.Answer) and call.waits + len(call.errors) for call in started)
        assert self.debate.live or not any(isinstance(call, effects.Step) and not call.errors for call in started)

    def pick(self, data, items):
        return items[data.draw(st.integers(0, len(items) - 1))]

    @rule(steps=st.sampled_from([1, 3, 10, 40]))
    def work(self, steps):
        for _ in range(steps):
            if due := self.table.due():
                self.table.finish(due[0])

    @precondition(lambda self: self.table.due())
    @rule(data=st.data(), speech=SPEECHES, meaning=MEANINGS, summary=SUMMARIES, asks=st.booleans())
    def finish_any(self, data, speech, meaning, summary, asks):
        effect = self.pick(data, self.table.due())
        self.table.now = max(self.table.now, effect.at)
        match effect:
            case effects.Speak():
                self.give(results.Spoke(effect.id, speech))
            case effects.Triage():
                self.give(results.Triaged(effect.id, meaning))
                if meaning.intent != "steer":
                    self.sent.pop(effect.reply.id, None)
            case effects.WriteBrief():
                self.give(results.Summarised(effect.id, summary, (Need(text=SAID),) * asks))
            case _:
                self.give(self.table.result(effect))

    @precondition(lambda self: self.table.due())
    @rule(data=st.data(), cause=st.sampled_from(["busy", "error", "fatal", "barred", "money", "halted"]))
    def fail(self, data, cause):
        effect = self.pick(data, self.table.due())
        direct = {post.id for post in self.table.thread.posted if post.to}
        if isinstance(effect, slack.Edit) and effect.post in direct and cause == "barred":
            return  # someone's direct messages may be closed for good, so that edit is given up on
        if not isinstance(effect, slack.Send | slack.Edit | slack.React) or cause in ("busy", "barred"):
            self.give(results.Failed(effect.id, cause, "A fault."))

    @rule(user=PEOPLE, text=TEXTS, late=st.sampled_from([0, 0, 0, 5]), file=st.booleans(), private=st.booleans())
    def reply(self, user, text, late, file, private):
        if not self.table.thread.card_ts or self.debate.erased:
            return
        at, told = float(self.table.stamp()) - late + 0.0005, len(self.table.facts)
        private = private and any(
            each.user == user and each.state != "checking" for each in self.debate.team.invitations
        )
        reply = Reply(
            id=f"{at:.6f}", at=at, user=user, text=text, mentions=("UTWO",) * ("@" in text),
            attachments=(FILE,) * file, via="private" if private else "thread",
        )  # fmt: skip
        before = self.debate.model_dump(exclude={"now", "active_at", "replies", "run"})
        self.give(commands.Hear(reply))
        if self.table.facts[told:] == [] and text not in (
            "one sec",
            "nobody knows",
            "nothing to add",
            "withdraw my objection",
        ):
            assert self.debate.model_dump(exclude={"now", "active_at", "replies", "run"}) != before
        if text.startswith("It is") and not any(isinstance(fact, facts.Refused) for fact in self.table.facts[told:]):
            self.sent[reply.id] = reply

    @precondition(lambda self: self.debate.transcript.points)
    @rule(data=st.data(), text=st.sampled_from([None, f"Now {SAID}", f"option: Other {SAID}"]))
    def edit_or_delete(self, data, text):
        point = self.pick(data, self.debate.transcript.points)
        if text is None:
            self.sent.pop(point.reply, None)
            self.give(slack.Deleted(point.reply))
        else:
            self.give(
                commands.Hear(Reply(id=point.reply, at=point.at, user=point.user, text=text, edited=self.table.now))
            )

    @precondition(lambda self: self.debate.outcome.briefs)
    @rule(user=PEOPLE, emoji=st.sampled_from(["+1", "+1", "x", "two", "nine"]), added=st.booleans(), data=st.data())
    def react(self, user, emoji, added, data):
        self.table.react(
            emoji, user, added=added or emoji == "x", version=self.pick(data, self.debate.outcome.briefs).version - 1
        )

    @precondition(lambda self: self.buttons(self.table))
    @rule(data=st.data(), user=PEOPLE)
    def press(self, data, user):
        """Any button on the screen, stale or not."""
        version, action, value, _ = self.pick(data, self.buttons(self.table))
        by = self.table.actor(user)
        match action:
            case "write_decision":
                self.give(commands.Decide(by, version, f"Move to {SAID}"))
            case "write_wording":
                self.give(commands.Reword(by, version, f"Go to {SAID}"))
            case "write_invitation":
                self.give(commands.AskPeople(by, ("UTHREE",), SAID))
            case "write_steps":
                self.give(commands.Plan(by, version, (Task(id=1, text=SAID, owner="UTHREE", due="1970-01-03"),)))
            case "share" | "write_share":
                self.give(commands.ShareBrief(by, version, value or data.draw(PEOPLE), SAID, SAID))
            case "review":
                self.give(commands.SetReview(by, version, "1970-01-05"))
            case _ if action not in (*DIALOGS, "details"):
                self.give(button_command(by, version, action, value))

    @rule(data=st.data())
    def deliver_again(self, data):
        self.table.apply(self.pick(data, self.history))

    @rule(seconds=st.sampled_from([200, 5 * 3600, 2 * 86_400]))
    def time_passes(self, seconds):
        self.table.wait(seconds)

    @rule(event=st.sampled_from([commands.Halt("All stopped."), slack.Reconnected(), slack.CardOverwritten()]))
    def from_outside(self, event):
        self.give(event)

    @invariant()
    def nothing_is_spent_unless_it_runs(self):
        debate = self.debate
        assert (debate.status in ("running", "paused") and debate.run.slot == "held") or not debate.work.of(
            effects.Step
        )
        assert debate.wants_slot or debate.run.slot == "none"
        assert debate.status != "stopped" or not debate.work.of(effects.Triage)
        assert self.table.stored.pending or not debate.live, "nothing would ever move it on"

    @invariant()
    def replies_are_kept_and_heard_in_order(self):
        debate = self.debate
        assert [point.at for point in debate.transcript.points] == sorted(
            point.at for point in debate.transcript.points
        )
        kept = {*(point.reply for point in debate.transcript.points), *(each.reply.id for each in debate.inbox.waiting)}
        assert debate.erased or self.sent.keys() <= kept | {reply.id for reply in debate.team.sealed}
        assert not debate.team.sealed or debate.team.awaited

    @invariant()
    def the_count_is_of_the_options_as_they_stand(self):
        debate = self.debate
        assert len(debate.options.open) <= MAX_OPEN
        assert all(option.open or option.withdrawn for option in debate.options.all if option.user)
        assert (
            debate.panel.round
            <= debate.setup.format.max_rounds + sum(isinstance(f, facts.Reopened) for f in self.table.facts)
            or debate.erased
        )
        for turn in {turn.persona: turn for turn in debate.transcript.turns if turn.vote}.values():
            if turn.persona in voting.final_votes(debate):
                assert not any(option.open for option in debate.options.all[turn.options_seen :])
        for brief in debate.outcome.briefs:
            assert brief.tally.needs_person or len(brief.tally.final) * 2 > len(debate.panel.personas)
            assert brief.tally.needs_person or not brief.summary.overtaken

    def teardown(self):
        if not hasattr(self, "table") or not self.table.thread.card_ts or self.debate.erased:
            return
        self.can_be_decided_with_no_call(deepcopy(self.table))
        self.can_be_erased(deepcopy(self.table))
        self.table.run()
        self.posts_are_true(self.table)
        self.expires(deepcopy(self.table))

    def can_be_decided_with_no_call(self, table):
        steps = set(table.debate.work.pending)
        for user in table.debate.setup.deciders:
            for emoji in ("+1", "x", "two") if table.debate.outcome.briefs else ():
                table.react(emoji, user, added=False)
            table.decide("The last word.", user)
        assert table.debate.outcome.standing_decision.statement == "The last word."
        assert [step for step in table.pending(effects.Step) if step.id not in steps] == []

    def can_be_erased(self, table):
        table.apply(commands.Forget(table.actor()))
        assert not re.search(f"{SAID}|{IN_A_FILE}|last word", table.stored.model_dump_json(), re.IGNORECASE)
        assert table.run().stored.pending == {}

    def expires(self, table):
        if not table.debate.live:
            table.apply(commands.Expire(table.now + 1))
            gone = f"{SAID}|{IN_A_FILE}" if table.debate.erased else IN_A_FILE
            assert table.debate.erased or table.debate.outcome.last_approved or table.debate.outcome.warned_at
            assert not re.search(gone, table.stored.model_dump_json(), re.IGNORECASE)

    def posts_are_true(self, table):
        debate = table.debate
        assert madr(record_of(debate))
        assert all(details(debate, brief) for brief in debate.outcome.briefs)
        for post in table.posts:
            if post.kind in slack.KEPT_TRUE and not post.user:
                (kept,) = [kept for kept in table.thread.posted if kept.id == post.id]
                assert table.screen[post.id].digest() == views.of(debate, table.thread, kept).digest()
        says_decided = [post for post in table.posted("announcement") if "*Decided:*" in str(table.screen[post.id])]
        assert len(says_decided) == bool(debate.outcome.standing)
        assert len(table.posted("brief")) == len(debate.outcome.briefs)
        posted = [post.ref for post in table.posted("turn")]
        assert posted == [turn.id for turn in debate.transcript.spoken][: len(posted) if debate.run.brake else None]
        for version, action, value, post in self.buttons(table):
            if action not in (*DIALOGS, "details", "review", "share") and not post.user:
                assert any(
                    self.does_something(table, user, version, action, value) for user in (ASKER, "UTWO", "UTHREE")
                ), action

    def does_something(self, table, user, version, action, value):
        table, quiet = deepcopy(table), {"now", "active_at", "presses"}
        before, told = table.debate.model_dump(exclude=quiet), len(table.facts)
        table.apply(button_command(table.actor(user), version, action, value))
        refused = any(isinstance(fact, facts.Refused) and fact.why not in HINTS for fact in table.facts[told:])
        return not refused and table.debate.model_dump(exclude=quiet) != before

    @staticmethod
    def buttons(table):
        return [
            (int(block["block_id"].partition(":")[2]), *element["action_id"].partition(":")[::2], post)
            for post in table.posts
            if post.kind != "confirm_forget" and not table.debate.erased
            for block in table.screen[post.id].blocks
            if block["type"] == "actions"
            for element in block["elements"]
        ]


TestLife = Life.TestCase
TestLife.settings = settings(max_examples=60, stateful_step_count=40, phases=[Phase.generate])


def test_only_the_machine_changes_the_stage():
    source = [
        path
        for folder in ("bot", "workers", "roundtable")
        for path in (Path(__file__).parents[2] / folder).rglob("*.py")
    ]
    assert [path.name for path in source if re.search(r"\.stage(, [\w.]+)* = ", path.read_text("utf-8"))] == [
        "machine.py"
    ]
