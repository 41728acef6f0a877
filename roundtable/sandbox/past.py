"""What the sandbox's channels said before the visitor came, so that a debate has something to find. It is invented."""

from roundtable.sandbox.slack.model import ADMIN, BERLIN, CHICAGO, COLLEAGUE, GENERAL, MELBOURNE
from roundtable.sandbox.slack.workspace import Workspace

TITLES = {BERLIN: "Finance lead", CHICAGO: "Head of sales", MELBOURNE: "Support lead", COLLEAGUE: "Engineer"}
# What the scripted panel wants to know when asked about the offsite, so that the visitor sees a person named.
OFFSITE, NEED = "offsite", "Can everyone on the offsite travel to Porto?"
# By channel, each thread: how many days ago it was, and who said what.
PAST: dict[str, list[tuple[int, list[tuple[str, str]]]]] = {
    GENERAL: [
        (41, [(MELBOURNE, "The offsite venue in Lisbon is held for us for the week of the product launch.")]),
        (12, [(MELBOURNE, "Lisbon has cancelled our offsite booking. Porto has rooms, at €4,200 for everyone.")]),
    ],
    "C0PRODUCT1": [
        (52, [(CHICAGO, "Three of our ten largest customers have asked for a mobile app.")]),
        (
            30,
            [
                (COLLEAGUE, "A first mobile app would take two of us four months."),
                (BERLIN, "We can fund one engineer on it this year, not two."),
            ],
        ),
        (8, [(CHICAGO, "Two of the three who wanted a mobile app say that the new web layout is enough.")]),
    ],
    "C0LEADERS1": [
        (45, [(BERLIN, "Hiring is frozen until the funding round closes.")]),
        (6, [(ADMIN, "The funding round has closed, so hiring is open again: two roles at most.")]),
    ],
}


def write_past(space: Workspace) -> None:
    """Only in a channel where nothing has been said."""
    for user, title in TITLES.items():
        space.users[user].title = title
    for channel, threads in PAST.items():
        for days, said in [] if space.channels[channel].messages else threads:
            root = None
            for minutes, (user, text) in enumerate(said):
                at = space.settings.now() - days * 86_400 + minutes * 60
                message = space.post(space.channels[channel], user, root, at=at, text=text)
                root = root or message.ts
