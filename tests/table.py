"""A debate driven by hand: the rules alone, with the test playing Slack, the model and the clock."""

from hashlib import sha256

from roundtable.debate import effects as fx
from roundtable.debate import events as ev
from roundtable.debate.brief import Summary
from roundtable.debate.decide import decide
from roundtable.debate.outbox import may_post
from roundtable.debate.setup import Format, Persona, Place, Setup
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Claim, Framing, Option, Speech

ASKER = "UASKER"
KEYWORDS = {"finance": ("cost", "budget"), "legal": ("contract", "law"), "people": ("staff",), "founder": ("growth",)}
FRAMING = Framing(
    options=tuple(Option(letter=letter, label=f"Plan {letter}") for letter in "ABC"), safest_first=("B", "C", "A")
)


def persona(name):
    return Persona(id=name, name=name.title(), prompt="", model="model", keywords=KEYWORDS.get(name, ()))


def cites(source, vote, **more):
    return Speech(
        say=f"See {source}.", vote=vote, claims=(Claim(text="A fact", source=source, grade="sourced"),), **more
    )


class Table:
    """`votes` gives each persona its standing vote; `speech(call, round)` may answer for it instead."""

    def __init__(self, votes="AABC", speech=lambda call, round_: None, *, question="What now?", setup=None, **rules):
        self.votes = dict(zip(KEYWORDS, votes, strict=False))
        self.speech, self.now, self.posts, self.framing, self.audit = speech, 1000.0, [], FRAMING, []
        rules = {"panel": tuple(map(persona, self.votes)), "early_exit": True} | rules
        rules = Format(name="test", moderator=persona("moderator"), **rules)
        setup = {"budget_usd": 1, "triage_model": "model", "asker": ASKER, "deciders": (ASKER,)} | (setup or {})
        setup = Setup(question=question, format=rules, **setup)
        self.debate = Debate(id="d", setup=setup, place=Place(channel="C"), created_at=self.now)
        self.apply(ev.Nudged())

    def apply(self, event):
        self.now += 0.001
        decide(self.debate, event, self.now, 0)
        self.audit += self.debate.audit
        self.debate = Debate.model_validate_json(self.debate.model_dump_json())
        return self

    def stamp(self):
        self.now += 0.001
        return f"{self.now:.6f}"

    def say(self, text, user=ASKER, ts=None):
        return self.apply(ev.Replied(ts or self.stamp(), user, text))

    def react(self, emoji, user=ASKER, *, added=True, version=-1, **more):
        return self.apply(ev.Reacted(self.debate.briefs[version].ts, user, emoji, added, float(self.stamp()), **more))

    def press(self, action, value="", user=ASKER):
        return self.apply(ev.Pressed(action, user, self.stamp(), value, len(self.debate.briefs)))

    def due(self):
        """The pending effects, soonest first, apart from the watchdog and review dates."""
        pending = self.debate.pending.values()
        return sorted((e for e in pending if getattr(e, "purpose", "people") == "people"), key=lambda e: e.at)

    def run(self, until=lambda debate: False):
        for _ in range(5000):
            if until(self.debate) or not self.due():
                return self
            self.finish(self.due()[0])
        raise AssertionError("The debate never came to rest.")

    def finish(self, effect):
        self.now = max(self.now, effect.at)
        return self.apply(self.result(effect))

    def result(self, effect):
        match effect:
            case fx.Read():
                return ev.WasRead(effect.id, ())
            case fx.Frame():
                return ev.Framed(effect.id, self.framing)
            case fx.Speak():
                stock = Speech(
                    say=sha256(effect.id.encode()).hexdigest(), vote=self.votes.get(effect.persona, "").strip()
                )
                answer = self.speech(effect, self.debate.round) or stock
                return (
                    ev.Spoke(effect.id, answer) if isinstance(answer, Speech) else ev.Failed(effect.id, answer, "No.")
                )
            case fx.Fold() | fx.Answer():
                return ev.Spoke(effect.id, Speech(say="In short."))
            case fx.WriteBrief():
                return ev.Summarised(effect.id, Summary(headline="Do it."))
            case fx.Triage():
                return ev.Triaged(effect.id, "steer", "Someone")
            case fx.Post() if may_post(self.debate, effect.message):
                self.posts.append(effect.message)
                return ev.Posted(effect.id, self.stamp())
        return ev.Done(effect.id)

    @property
    def brief(self):
        return self.debate.briefs[-1]

    def speakers(self, round_):
        return [turn.persona for turn in self.debate.turns if turn.round == round_ and turn.task != "ballot"]

    def posted(self, kind):
        return [message for message in self.posts if message.kind == kind]
