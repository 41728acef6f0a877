"""A debate driven by hand: the rules and the presenter alone, with the test playing Slack, the model and the clock."""

from hashlib import sha256

from roundtable.debate import commands, effects, results, team
from roundtable.debate.brief import Summary
from roundtable.debate.people import Reached
from roundtable.debate.setup import Format, Persona, Setup
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Claim, Meaning, Need, Option, Reading, Reply, Speech
from roundtable.engine.step import step
from roundtable.record import wording
from roundtable.sandbox.slack import sdk_models
from roundtable.slack import thread as slack
from roundtable.slack import views
from roundtable.slack.incoming import button_command, reaction_command
from roundtable.slack.presenter import may_send
from roundtable.store.stored import Stored

ASKER = "UASKER"
KEYWORDS = {"finance": ("cost", "budget"), "legal": ("contract", "law"), "people": ("staff",), "founder": ("growth",)}
FRAMING = {"safest_first": ("B", "C", "A")}
OPTIONS = tuple(Option(letter=letter, label=f"Plan {letter}") for letter in "ABC")


def persona(name):
    return Persona(id=name, name=name.title(), prompt="", model="model", keywords=KEYWORDS.get(name, ()))


def cites(source, vote, **more):
    return Speech(
        say=f"See {source}.", vote=vote, claims=(Claim(text="A fact", source=source, grade="sourced"),), **more
    )


def in_stage(name):
    return lambda debate: debate.stage.name == name


class Table:
    """`votes` gives each persona its standing vote; `speech(call, round)` may answer for it instead."""

    def __init__(self, votes="AABC", speech=lambda call, round_: None, *, question="What now?", setup=None, **rules):
        self.votes = dict(zip(KEYWORDS, votes, strict=False))
        self.speech, self.now, self.framing = speech, 1000.0, FRAMING
        self.options = OPTIONS
        self.meaning, self.summary = lambda reply: Meaning(intent="steer"), lambda debate: Summary(headline="Do it.")
        self.outside = {}  # the deciders who are not in the channel, with their names
        self.posts, self.screen, self.receipts, self.facts, self.audit = [], {}, [], [], []
        rules = {"panel": tuple(map(persona, self.votes)), "early_exit": True, "min_rounds": 2} | rules
        rules = Format(name="test", moderator=persona("moderator"), **rules)
        setup = {"budget_usd": 1, "triage_model": "model", "asker": ASKER, "deciders": (ASKER,)} | (setup or {})
        debate = Debate(id="d", setup=Setup(question=question, format=rules, **setup), channel="C", created_at=self.now)
        self.stored = Stored(id="d", debate=debate, thread=slack.Thread(place=slack.Place(channel="C")))
        self.apply(commands.Tick())

    @property
    def debate(self):
        return self.stored.debate

    @property
    def thread(self):
        return self.stored.thread

    def apply(self, event):
        self.now += 0.001
        told = step(self.stored, event, self.now, 0)
        self.facts += told
        self.audit += filter(None, (fact.audit() for fact in told))
        self.stored = Stored.model_validate_json(self.stored.model_dump_json())
        return self

    def stamp(self):
        self.now += 0.001
        return f"{self.now:.6f}"

    def actor(self, user=ASKER, **more):
        return commands.Actor(user, float(self.stamp()), **more)

    def say(self, text, user=ASKER, ts=None, **more):
        ts = ts or self.stamp()
        return self.apply(commands.Hear(Reply(id=ts, at=float(ts), user=user, name=user.title(), text=text, **more)))

    def react(self, emoji, user=ASKER, *, added=True, version=-1, **more):
        return self.apply(
            reaction_command(self.actor(user, **more), self.debate.outcome.briefs[version].version, emoji, added=added)
        )

    def press(self, action, value="", user=ASKER, **more):
        return self.apply(button_command(self.actor(user, **more), len(self.debate.outcome.briefs), action, value))

    def share(self, to, user=ASKER):
        version = len(self.debate.outcome.briefs)
        return self.apply(commands.ShareBrief(self.actor(user), version, to, to.title(), user.title()))

    def review(self, day):
        return self.apply(commands.SetReview(self.actor(), len(self.debate.outcome.briefs), day))

    def wait(self, seconds):
        """Let time pass, with each timer ringing when it is due."""
        end = self.now + seconds
        while (timers := self.run().pending(effects.Timer)) and timers[0].at <= end:
            self.finish(timers[0])
        self.now = max(self.now, end)
        return self

    def decide(self, words, user=ASKER):
        return self.apply(commands.Decide(self.actor(user), len(self.debate.outcome.briefs), words))

    def pending(self, kind, **fields):
        return self.debate.work.of(kind, **fields) + self.thread.work.of(kind, **fields)

    def due(self):
        """The pending effects, soonest first. The timer is among them only when people's time is all that is left."""
        work = [effect for effect in self.stored.pending.values() if not isinstance(effect, effects.Timer)]
        if not work and self.debate.live and self.debate.wait_ends and not self.debate.team.awaited:
            return self.pending(effects.Timer)
        return sorted(work, key=lambda effect: effect.at)

    def run(self, until=lambda debate: False):
        for _ in range(5000):
            if until(self.debate) or not self.due():
                return self
            self.finish(self.due()[0])
        raise AssertionError("The debate never came to rest.")

    def finish(self, effect):
        self.now = max(self.now, effect.at)
        return self.apply(self.result(effect))

    def fail(self, kind, cause, reason="No.", wait=0, **fields):
        return self.apply(results.Failed(self.pending(kind, **fields)[0].id, cause, reason, wait))

    def result(self, effect):
        match effect:
            case effects.Read(unread=unread):
                readings = [Reading(name=each.name, source=each.ref, reply=unread.reply) for each in unread.attachments]
                return results.WasRead(effect.id, tuple(readings))
            case effects.Frame():
                return results.Framed(effect.id, self.options, **self.framing)
            case effects.Speak():
                say = sha256(effect.id.encode()).hexdigest()
                answer = self.speech(effect, self.debate.panel.round)
                answer = answer or Speech(say=say, vote=self.votes.get(effect.persona, "").strip())
                if isinstance(answer, Speech):
                    return results.Spoke(effect.id, answer)
                return results.Failed(effect.id, answer, "No.")
            case effects.Enter():
                return results.Allowed(effect.id, "UTC")
            case effects.Gather():
                return results.Gathered(
                    effect.id, tuple(Need(text=text) for text in dict.fromkeys(team.needs(self.debate)))
                )
            case effects.Invite():
                return results.LookedUp(effect.id, Reached(nudge_at=self.now + 4 * 3600))
            case effects.FindOutside():
                return results.FoundOutside(effect.id, self.outside)
            case effects.Fold():
                return results.Spoke(effect.id, Speech(say="In short."))
            case effects.Answer():
                return results.Answered(effect.id, "In short.")
            case effects.WriteBrief():
                return results.Summarised(effect.id, self.summary(self.debate))
            case effects.Triage():
                return results.Triaged(effect.id, self.meaning(effect.reply))
            case slack.Send() if may_send(self.debate, self.thread, effect.post):
                self.posts.append(effect.post)
                return self.show(effect, effect.post, self.stamp())
            case slack.Edit():
                for post in self.thread.posted:
                    if post.id == effect.post:
                        return self.show(effect, post, post.ts)
            case slack.React():
                self.receipts.append((effect.ts, effect.emoji))
        return results.Done(effect.id)

    def show(self, effect, post, ts):
        self.screen[post.id] = content = views.of(self.debate, self.thread, post)
        assert sdk_models.objections(content.blocks) == []
        return slack.Sent(effect.id, ts, content.digest(), f"D{post.to}" * bool(post.to))

    @property
    def brief(self):
        return self.debate.outcome.briefs[-1]

    @property
    def caveats(self):
        return wording.caveats(self.brief.caveats)

    def speakers(self, round_):
        return [turn.persona for turn in self.debate.transcript.turns if turn.round == round_ and turn.task != "ballot"]

    def posted(self, kind):
        return [post for post in self.posts if post.kind == kind]

    def shown(self, kind, index=-1):
        """What Slack now shows in a post, with its buttons."""
        return str(self.screen[self.posted(kind)[index].id].blocks)

    def whispers(self):
        return [post.text for post in self.posted("whisper")]
