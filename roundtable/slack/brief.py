"""The brief, on one phone screen. The count, the dissent and the cost come from code, never from the moderator."""

from collections import Counter

from roundtable.debate.approval import is_open, proposals
from roundtable.debate.brief import Brief, Tally
from roundtable.debate.commands import BUTTON
from roundtable.debate.state import Debate
from roundtable.record import wording
from roundtable.slack.blocks import Block, Content, actions, button, context, mentions, modal, plain, section, state
from roundtable.slack.text import escape, literal, mrkdwn
from roundtable.text import date_of, one_line

NUMBERS = ("one", "two", "three", "four", "five")  # the reactions that choose options A, B and so on
ASSUMPTIONS_SHOWN = 2


def brief(debate: Debate, version: Brief) -> Content:
    summary, tally = version.summary, version.tally
    superseded = version.version < len(debate.briefs)
    headline, _, rest = summary.headline.partition("\n")
    ranked = tally.basis == "ranking"
    caveats, assumptions = wording.caveats(version.caveats), wording.assumptions(version)
    assumed = assumptions[:ASSUMPTIONS_SHOWN]
    more = f" (+{len(assumptions) - len(assumed)} in Details)" if assumed != assumptions else ""
    return Content(
        " ".join([*caveats[:1], gist(version)]),
        [
            *section(
                f":no_entry_sign: *Superseded by version {len(debate.briefs)}.*" if superseded else "",
                *(f":warning: {literal(caveat)}" for caveat in caveats),
                f"*Version {version.version}.* {prose(debate, summary.difference)}" if version.version > 1 else "",
                f"*{prose(debate, headline).replace('*', '')}*" if headline else "",
                prose(debate, rest),
                *(f"{f'{n}.' if ranked else '•'} {prose(debate, line)}" for n, line in enumerate(summary.reasons, 1)),
            ),
            *section(
                *_verdict(debate, version),
                _labelled(debate, "What would settle it", summary.missing_fact),
                *_dissent(debate, tally),
                _labelled(debate, "Choose otherwise if", *summary.otherwise),
                _labelled(debate, "Assumed, not checked", *assumed) + more,
                _points(debate, version),
            ),
            *section(prose(debate, summary.extra)),
            *context(_count(debate, version), *_onlookers(version)),
            *(section(decided(version)) if version.decision else [] if superseded else state(_prompt(debate, version))),
            *actions(debate.id, *_controls(debate, version), version=version.version),
        ],
        speaker=None,  # the app's own name, because an edit can reset a custom one
    )


def details(debate: Debate, version: Brief) -> Block:
    """What the brief leaves out: every claim with its grade, every assumption, and every vote."""
    tally = version.tally
    claims = [
        f"• _{claim.grade}_ · {name(debate, turn.persona)}: {prose(debate, claim.text)}"
        + (f" {prose(debate, f'[{claim.source}]')}" if claim.source else "")
        for turn in debate.spoken
        if turn.round <= version.rounds
        for claim in turn.claims
    ]
    votes = [
        f"• {literal(persona.label)}: {tally.blind.get(persona.id, 'none')} → {tally.final.get(persona.id, 'none')}"
        for persona in debate.panel
    ]
    return modal(
        "Details",
        [
            *section("*Votes, blind → final*", *votes),
            *section(
                "*Assumed, not checked*",
                *(f"• {prose(debate, a)}" for a in wording.assumptions(version) or ["Nothing"]),
            ),
            *section("*Evidence, graded by code*", *claims or ["None was offered."]),
            *context(
                "The transcript is the thread itself. Reply `export` there for a copy, or `why` for who spoke when."
            ),
        ],
        close=plain("Close"),
    )


def gist(version: Brief) -> str:
    """The outcome in one plain line."""
    return version.summary.headline or version.options.get(version.tally.option) or "The brief is in the thread."


def decided(version: Brief) -> str:
    decision = version.decision
    assert decision
    if not decision.approved:
        return f":x: *Rejected by {mentions(decision.by)}*"
    what = literal(one_line(decision.text, 500))
    word = "Decided" if any(mark.words == decision.text for mark in version.marks) else "Approved"
    review = f"\nReview on {date_of(version.review_at)}." if version.review_at else ""
    review = f"\nReviewed: {wording.TURNED_OUT[version.turned_out].lower()}." if version.turned_out else review
    return f":white_check_mark: *{word} by {mentions(decision.by)}:* {what}{review}"


def prose(debate: Debate, markdown: str) -> str:
    """A model's text, with its citations of Slack messages made into links."""
    text = mrkdwn(markdown)
    links = {claim.source: claim.link for turn in debate.turns for claim in turn.claims if claim.link}
    for address, link in links.items():
        text = text.replace(f"[{literal(address)}]", f"[<{escape(link)}|{literal(address)}>]")
    return text


def name(debate: Debate, persona: str) -> str:
    return literal(debate.persona(persona).label)


def option(version: Brief, letter: str) -> str:
    return f"{letter}: {literal(version.options[letter])}"


def votes(ballots: dict[str, str]) -> str:
    return ", ".join(f"{letter} {count}" for letter, count in sorted(Counter(ballots.values()).items())) or "none"


def _labelled(debate: Debate, label: str, *items: str) -> str:
    shown = [prose(debate, item) for item in items if item]
    if len(shown) > 1:
        return "\n".join([f"*{label}*", *(f"• {item}" for item in shown)])
    return f"*{label}* {shown[0]}" if shown else ""


def _verdict(debate: Debate, version: Brief) -> list[str]:
    tally = version.tally
    match tally.basis:
        case "agreed":
            return [f"*Recommended* {option(version, tally.option)}"]
        case "majority":
            most = Counter(tally.final.values())[tally.option] * 2 > len(tally.final)
            return [f"*Recommended {'by majority' if most else 'on the most votes'}* {option(version, tally.option)}"]
        case "cautious":
            return [f"*Recommended as the safer side of a split* {option(version, tally.option)}"]
        case "split" if tally.option:
            return [
                f"*Split.* Leading is {option(version, tally.option)}. The other is {option(version, tally.runner_up)}."
            ]
        case "split":
            return ["*Tied:* " + "; ".join(option(version, letter) for letter in sorted(set(tally.final.values())))]
        case "conditions":
            return [
                "*Evidence by side*",
                *(f"• {name(debate, side.id)}: {_grades(debate, side.id)}" for side in debate.panel),
            ]
    return []


def _grades(debate: Debate, persona: str) -> str:
    grades = Counter(claim.grade for turn in debate.spoken if turn.persona == persona for claim in turn.claims)
    return ", ".join(f"{count} {grade}" for grade, count in grades.most_common()) or "none offered"


def _dissent(debate: Debate, tally: Tally) -> list[str]:
    return [
        *(
            f"*{'Dissent' if tally.option else 'View'}* {name(debate, dissent.persona)}, for {dissent.vote}: "
            + prose(debate, one_line(dissent.say, 240))
            for dissent in tally.dissent
        ),
        *(
            f":warning: {name(debate, move.persona)} moved from {move.before} to {move.after} and gave no cause."
            for move in tally.moves
            if not move.because
        ),
    ]


def _points(debate: Debate, version: Brief) -> str:
    points = [
        f"✓ {text}" if point.number in version.summary.answered else f"○ {text} (open)"
        for point in debate.points
        if point.after < version.version or version is debate.briefs[-1]
        if (text := literal(one_line(point.text, 60)))
    ]
    return f"*Your points* {' · '.join(points)}" if points else ""


def _count(debate: Debate, version: Brief) -> str:
    tally = version.tally
    count = [f"Blind vote {votes(tally.blind)} → final {votes(tally.final)}"] if tally.final else []
    moved = {move.persona: move for move in tally.moves if move.because}
    count += [
        f"{name(debate, m.persona)} moved to {m.after}: {prose(debate, one_line(m.because, 100))}"
        for m in moved.values()
    ]
    return " · ".join([*count, f"{version.rounds} round{'s' * (version.rounds != 1)}", f"${version.cost_usd:.2f}"])


def _onlookers(version: Brief) -> list[str]:
    stances = {mark.user: mark for mark in sorted(version.marks, key=lambda mark: mark.at) if mark.active}
    groups: dict[str, list[str]] = {}
    for user, mark in stances.items():
        if not (version.decision and user in version.decision.by):
            own = f"For “{literal(one_line(mark.words, 1_000))}”"
            label = {"approve": "Support", "reject": "Objection", "own": own}.get(mark.choice)
            groups.setdefault(label or f"Support for {mark.choice}", []).append(user)
    return [f"{label}: {mentions(users)}" for label, users in groups.items()]


def _prompt(debate: Debate, version: Brief) -> str:
    setup, tally = debate.setup, version.tally
    if not is_open(debate, version):
        return "Reopened: the panel is working on the next version. To decide on this one, stop it first."
    quorum = f" {setup.quorum} of you must agree." if setup.quorum > 1 else ""
    if not (tally.needs_person and version.options):
        return f"{mentions(setup.deciders)} react :white_check_mark: to approve, :x: to reject.{quorum}"
    numbers = ", ".join(f":{number}: for {letter}" for number, letter in zip(NUMBERS, version.options, strict=False))
    return f"{mentions(setup.deciders)} pick an option below, or react {numbers}, or :x: to reject.{quorum}"


def _controls(debate: Debate, version: Brief) -> list[Block]:
    controls = [button("Details", "details")]
    if any(mark.gesture == BUTTON and mark.active and mark.decides for mark in version.marks):
        controls.append(button("Withdraw", "withdraw"))
    if not version.decision and is_open(debate, version):
        choices = version.options if version.tally.needs_person else {}
        picks = [button(f"{letter}: {label}", "choose", letter) for letter, label in choices.items()]
        proposed = list(proposals(version).items())[:10]
        picks += [button(f"Agree: {one_line(words, 60)}", "agree", digest) for digest, words in proposed]
        return [*picks, button("Decide otherwise…", "write_decision"), *controls]
    if version is not debate.standing:
        return controls
    picker = {"type": "datepicker", "action_id": "review", "placeholder": plain("Set a review date")}
    if version.review_at:
        picker["initial_date"] = date_of(version.review_at)
    return [picker, *controls]
