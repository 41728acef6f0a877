"""A brief in someone's direct messages, and what the thread says about sending it."""

from collections.abc import Iterator

from roundtable.debate import approval, position, sharing
from roundtable.debate.brief import Brief
from roundtable.debate.commands import BUTTON
from roundtable.debate.people import Share
from roundtable.debate.state import Debate
from roundtable.record import brief_text, language, wording
from roundtable.record.language import Language
from roundtable.slack.blocks import Block, Content, actions, button, context, document, mentions, section, state
from roundtable.slack.text import literal
from roundtable.slack.thread import Post
from roundtable.slack.views import brief
from roundtable.slack.views.prose import past


def share_of(debate: Debate, post: Post) -> Share:
    return debate.outcome.briefs[post.ref - 1].shares[post.item - 1]


def copy(debate: Debate, post: Post) -> Content:
    """The brief and where it stands. It has nothing else of the debate: no question, channel, news or Details."""
    _, version, share = language.of(debate), debate.outcome.briefs[post.ref - 1], share_of(debate, post)
    if share.ended:
        return past(_("A brief was here, and has been taken back."))
    title, decides = wording.title(debate), share.user in debate.setup.deciders
    opening = _("{who} sent you this brief, which a panel of AI personas wrote.", who=literal(share.by_name))
    return Content(
        f"{title}: {brief.gist(version, _)}",
        [
            *context(opening),
            *section(f"*{literal(title)}*", *brief.fate(debate, version, _)),
            *document(brief_text.text_of(debate, version, share.at), version.summary.chart),
            *(section(brief.decided(debate, version, _)) if version.decision else []),
            *state(*_waiting(debate, version, share.user, _)),
            *actions(debate.id, *(_controls(debate, version, share.user, _) if decides else ()), version=post.ref),
        ],
    )


def shared(debate: Debate, post: Post) -> Content:
    _, share = language.of(debate), share_of(debate, post)
    names = {"who": literal(share.by_name), "person": literal(share.name), "number": post.ref}
    text = {
        "": _("{who} sent version {number} of the brief to {person}. That copy is kept up to date.", **names),
        "taken_back": _("{who} sent version {number} of the brief to {person}. It has been taken back.", **names),
        "undelivered": _("Version {number} of the brief could not be delivered to {person}.", **names),
    }[share.ended]
    offers = [button(_("Take it back"), "unshare", share.user)] * (not share.ended)
    return Content(_("Share"), context(text) + actions(debate.id, *offers, version=post.ref))


def outside(debate: Debate, version: int) -> Content:
    _, names = language.of(debate), sharing.unreached(debate, version)
    if not names:
        return past(_("This asked whether to send the brief to a decider outside the channel."))
    text = _(
        "{who}, this waits for someone who is not in this channel: {people}. Send them the brief, and only the brief, "
        "so that they can decide in a direct message?",
        who=f"<@{debate.setup.asker}>",
        people=literal(", ".join(names.values())),
    )
    offers = [button(_("Send it to {person}", person=name), "share", user, "primary") for user, name in names.items()]
    gist = _("A decider cannot see this brief.")
    return Content(gist, section(text) + actions(debate.id, *offers[:25], version=version))


def _waiting(debate: Debate, version: Brief, user: str, _: Language) -> Iterator[str]:
    setup = debate.setup
    if version.decision or version is not debate.outcome.briefs[-1] or debate.outcome.superseded_by:
        return
    if position.dismissed_by(debate):
        yield brief.dismissed(debate, _)
    elif not approval.is_open(debate, version):
        yield _("Reopened: the panel is working on the next version.")
    else:
        yield _("It waits for a decision by {people}.", people=mentions(setup.deciders))
        if user in setup.deciders:
            yield from brief.terms(debate, version, _)
            yield _("Your choice is on record.") * _has_pressed(version, user)


def _controls(debate: Debate, version: Brief, user: str, _: Language) -> Iterator[Block]:
    if version is debate.outcome.standing and not (version.tasks or debate.closed):
        yield button(_("Add next steps…"), "write_steps")
    if _has_pressed(version, user):
        yield button(_("Withdraw"), "withdraw")
    elif version is debate.outcome.briefs[-1] and position.dismissed_by(debate):
        yield button(_("Bring it back"), "bring_back")
    elif approval.is_open(debate, version) and not (version.decision or debate.outcome.superseded_by):
        if approval.subject(version):
            yield button(_("Approve"), "approve", style="primary")
        yield button(_("Reject"), "reject", style="danger")
        yield from brief.choices(version, _)


def _has_pressed(version: Brief, user: str) -> bool:
    return any(mark.active and mark.decides for mark in version.marks if (mark.user, mark.gesture) == (user, BUTTON))
