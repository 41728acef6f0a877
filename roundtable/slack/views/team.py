"""The posts that ask people something, and that show what they answered."""

from roundtable.debate import team
from roundtable.debate.people import Invitation, LeftOut
from roundtable.debate.setup import MAX_INVITED
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Question
from roundtable.record import language
from roundtable.record.language import Language
from roundtable.slack.blocks import Content, actions, button, context, section, state
from roundtable.slack.text import escape, literal
from roundtable.slack.thread import Post, Thread
from roundtable.slack.views.prose import author, past, prose, short

LEFT_OUT: dict[LeftOut, str] = {
    "not_in_channel": "they are not in this channel, and an invitation shows what is in it",
    "bot": "an app cannot be invited",
    "too_many": f"a debate invites at most {MAX_INVITED} people",
    "pinged_enough": "they have had enough invitations for one day, but can still answer in this thread",
    "no_scopes": "an admin must give the app im:history, im:read and im:write, and the event message.im",
    "unreachable": "Slack would not say who they are",
    "went_on": "the debate went on first",
}


def questions(debate: Debate, asking: int, *, waiting: bool) -> Content:
    _, asked = language.of(debate), [question for question in debate.team.questions if question.asking == asking]
    lines = [
        f"{n}. {_question(debate, question, _)}" + " :ballot_box_with_check:" * (question not in debate.open_questions)
        for n, question in enumerate(asked, 1)
    ]
    blocks = section(
        _("{who} the answers could change the recommendation:", who=f"<@{debate.setup.asker}>"),
        *lines,
        _("Does anyone know something else that bears on this?"),
    )
    unanswered = any(question in debate.open_questions for question in asked)
    if waiting:
        blocks += context(_("Anyone can answer here. What stays unanswered becomes a stated assumption."))
    elif unanswered:
        blocks += context(_("The panel has gone on. Anyone can still answer here."))
    likely = team.suggested(debate, asked)
    offers = [button(_("Ask {who}", who=", ".join(likely.values())), "invite", ",".join(likely))] * bool(likely)
    offers += [button(_("Ask someone"), "write_invitation")]
    offers *= debate.may_invite and unanswered and not debate.outcome.decision
    return Content(asked[0].text, blocks + actions(debate.id, *offers, *[button(_("Go on now"), "carry_on")] * waiting))


def unreadable(debate: Debate) -> Content:
    problems = [
        f"• {short(r.name, 80)}: {short('; '.join(r.problems), 300)}" for r in debate.evidence.readings if not r.source
    ]
    ask = "Attach another file here. To go on without one, paste any text that matters and press the button."
    blocks = section(f"<@{debate.setup.asker}> what came with the question could not be read.", *problems, ask)
    return Content(ask, blocks + actions(debate.id, button("Go on without", "carry_on")))


def invitation(debate: Debate, thread: Thread, invited: Invitation, *, in_private: bool) -> Content:
    """It shows no vote and no turn, so that the answer is the person's own."""
    _ = language.of(debate)
    link = f"<{escape(thread.link(thread.card_ts))}|{short(debate.setup.question, 1_000)}>"
    opening = _("{who}, {by} would like to know what you think.", who=f"<@{invited.user}>", by=f"<@{invited.by}>")
    asked = [literal(invited.question), *(_question(debate, question, _) for question in debate.team.questions)]
    time = _.moment(invited.until, invited.reached.zone)
    channel, stopped = f"<#{debate.channel}>", debate.closed or debate.status == "stopped"
    standing = {
        "awaited": _(
            "Please answer by {time}. Use the form, or reply in this message's thread, with files if you like. Nobody "
            "sees your answer until all are in or time is up. It then appears in {channel} under your name.",
            time=time,
            channel=channel,
        )
        if in_private
        else _("Please answer by {time}. Only an answer through the form stays unseen until all are in.", time=time),
        "silent": _(
            "The debate has gone on. You can still answer, and it will appear in {channel} under your name.",
            channel=channel,
        ),
        "nothing": _("You have nothing to add. Thank you."),
        "answered": _("Thank you. Your answer appears in the thread under your name once all are in.")
        if debate.team.sealed
        else _("Thank you. Your answer is in the thread."),
    }[invited.state]
    if stopped and invited.state in ("awaited", "silent"):
        standing = _("The debate was stopped, so no answer is needed.")
    offers = [button(_("Answer…"), "write_answer", style="primary")] * (invited.state != "answered")
    offers += [button(_("Nothing to add"), "decline")] * (invited.state == "awaited")
    return Content(
        _("You are asked about: {question}", question=debate.setup.question),
        [
            *section(opening, f"*{link}*"),
            *context(*(f"*{letter}* {literal(label)}" for letter, label in debate.options.open.items())),
            *section(*(f"• {line}" for line in asked if line), "• " + _("What do you know that bears on this?")),
            *state(standing),
            *actions(debate.id, *offers * (not stopped)),
        ],
    )


def nudge(debate: Debate, invited: Invitation) -> Content:
    _ = language.of(debate)
    time = _.moment(invited.until, invited.reached.zone)
    text = _("{who}, one reminder: your answer is wanted by {time}.", who=f"<@{invited.user}>", time=time)
    return Content(_("Your answer is still wanted."), section(text))


def left_out(debate: Debate, first: Invitation) -> Content:
    """Everyone who was named together, and could not be invited."""
    lines = [
        f"{literal(each.reached.name) or f'<@{each.user}>'} was not invited: {LEFT_OUT[each.reached.left_out]}."
        for each in debate.team.invitations
        if each.at == first.at and each.reached.left_out
    ]
    return Content("Someone was not invited.", context(*lines))


def point(debate: Debate, post: Post) -> Content:
    """What a person wrote in a form or in private, under their name."""
    _ = language.of(debate)
    made = next((point for point in debate.transcript.points if point.number == post.ref), None)
    if made is None:
        return past(_("An answer was here, and its author has taken it back."))
    label = debate.options.labels.get(made.choice)
    choice = _("Would choose “{option}”", option=literal(label)) if label else ""
    notes = context(choice, _("Withdrawn") * made.retracted)
    return Content(f"{made.name}: {made.text}", section(f"*{author(made)}*", literal(made.text)) + notes)


def _question(debate: Debate, question: Question, _: Language) -> str:
    """A person is given by name, since a mention would ping them."""
    who = literal(question.name or question.who)
    return prose(debate, question.text) + (" " + _("(Likely to know: {who})", who=who) if who else "")
