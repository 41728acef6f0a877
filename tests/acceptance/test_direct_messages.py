"""No text from a direct message reaches a channel unless its author sent it there, whatever people do."""

import re
from contextlib import suppress
from itertools import count
from random import Random

import pytest

from tests.world import until

WORDINGS = (
    "{}",
    "I am thinking of resigning, {}",
    "Should I tell them {}?",
    "stop {}",
    "private:yes {}",
    "ok {} later",
)


class People:
    """Two people, each invited to two debates. Every text has a word of its own, so that it can be traced."""

    def __init__(self, world, seed):
        self.world, self.slack, self.random = world, world.slack, Random(seed)
        self.words = (f"secret{seed}x{n}z" for n in count())
        self.users = [self.slack.add_user(name) for name in ("One", "Two")]
        self.debates, self.invitations = {}, []
        for question in ("First?", "Second?"):
            channel = self.slack.add_channel(f"{question[:-1].lower()}-{seed}", bot_is_member=True)
            thread = world.ask(f"with:<@{self.users[0]}>,<@{self.users[1]}> rounds:1 {question}", channel=channel)
            thread.settled()
            self.debates[channel] = thread
            self.invitations += [(user, self.slack.messages(user)[-1], channel) for user in self.users]
        self.written = []  # each message, its word, and the channel that its author has sent it to

    def text(self):
        word = next(self.words)
        return word, self.random.choice(WORDINGS).format(word)

    def reply_to_an_invitation(self):
        (user, invitation, channel), (word, text) = self.random.choice(self.invitations), self.text()
        self.written.append((self.slack.say(text, user=user, thread=invitation), word, channel))

    def write(self, thread=None):
        user, (word, text) = thread.user if thread else self.random.choice(self.users), self.text()
        before = self.slack.ephemerals(user)
        message = self.slack.say(text, user=user, channel=self.slack.dm(user), thread=thread)
        channel = None
        for choice in [each for each in self.slack.ephemerals(user) if each not in before and each.buttons]:
            if label := self.random.choice([*choice.buttons, None]):
                named = [place for place, debate in self.debates.items() if debate.state.setup.question in label]
                if label.startswith("Send"):
                    (channel,) = named or re.findall(r"<#(\w+)>", str(choice.blocks))
                self.slack.press(choice, label)
        self.written.append((message, word, channel))

    def reply_to_their_own(self):
        if own := [message for message, *_ in self.written if not (message.thread_ts or message.deleted)]:
            self.write(self.random.choice(own))

    def edit_or_delete(self):
        if there := [each for each in self.written if not each[0].deleted]:
            (message, _, channel), (word, text) = self.random.choice(there), self.text()
            self.slack.edit(message, text) if self.random.random() < 0.7 else self.slack.delete(message)
            self.written.append((message, word, channel))

    def steer(self):
        thread = self.random.choice([*self.debates.values()])
        with suppress(ValueError):  # the card may just have changed
            self.slack.press(thread.card, self.random.choice(["Stop", "Resume", "Resume", "Go on now"]))

    def reconnect(self):
        self.slack.disconnect()
        until(lambda: self.slack.connected)


@pytest.mark.parametrize("seed", range(3))
def test_a_channel_is_shown_only_what_was_sent_to_it(world, seed):
    people = People(world, seed)
    steps = [people.write] * 12 + [people.edit_or_delete] * 5 + [people.reply_to_their_own] * 3 + [people.steer] * 3
    steps += [people.reply_to_an_invitation] * 3 + [people.reconnect]
    for step in people.random.sample(steps, len(steps)):
        step()
    arrived = set()
    for channel, thread in people.debates.items():
        thread.say("resume")
        thread.say("wrap up")
        thread.brief()
        stored = thread.settled().model_dump_json()
        posted = str([call.args for call in world.slack.calls if call.args.get("channel") == channel])
        seen = set(re.findall(r"secret\d+x\d+z", posted + stored))
        assert seen <= {word for _, word, sent_to in people.written if sent_to == channel}
        arrived |= seen
    assert arrived
