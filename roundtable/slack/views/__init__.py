"""Every kind of post, as a pure function of the debate."""

from typing import assert_never

from roundtable.debate import position, retention, stages
from roundtable.debate.sharing import unreached
from roundtable.debate.state import Debate
from roundtable.record import language
from roundtable.slack.blocks import Content, actions, button, context, note, section
from roundtable.slack.text import escape, literal
from roundtable.slack.thread import Post, Thread
from roundtable.slack.views import brief, card, decision, panel, sharing, team, whispers
from roundtable.slack.views.prose import past, short

FORGET = "Erase this debate and its decision, and delete Roundtable's posts and exports of it? It cannot be undone."
OUT_OF_REACH = (
    "It cannot reach people's own messages and files, copies that were downloaded or sent to the model's provider, "
    "what later debates have quoted, or backups. Webhooks are asked to erase theirs."
)


def of(debate: Debate, thread: Thread, post: Post) -> Content:
    _, current = language.of(debate), is_current(debate, thread, post)
    match post.kind:
        case "card":
            return card.card(debate, thread)
        case "whole_question":
            return Content(debate.setup.question, section(literal(debate.setup.question)))
        case "brief":
            return brief.brief(debate, debate.outcome.briefs[post.ref - 1])
        case "copy":
            return sharing.copy(debate, post)
        case "shared":
            return sharing.shared(debate, post)
        case "outside":
            return sharing.outside(debate, post.ref)
        case "turn":
            return panel.turn(debate, post.ref)
        case "follow_up":
            return panel.follow_up(debate, post.ref)
        case "unconvened":
            return panel.unconvened(debate)
        case "why":
            return panel.why(debate)
        case "stopped" | "failed":
            return (
                panel.braked(debate, thread, post)
                if current
                else past(_("The debate halted here, and has since moved on."))
            )
        case "question":
            return team.questions(debate, post.ref, waiting=current and debate.live)
        case "unreadable":
            return team.unreadable(debate) if current else past("What came with the question could not be read.")
        case "invitation":
            return team.invitation(debate, thread, debate.team.invitations[post.ref - 1], in_private=bool(post.to))
        case "nudge":
            return team.nudge(debate, debate.team.invitations[post.ref - 1])
        case "left_out":
            return team.left_out(debate, debate.team.invitations[post.ref - 1])
        case "point":
            return team.point(debate, post)
        case "announcement":
            return decision.announcement(debate, post, stands=current)
        case "reminder" | "checklist" | "owners" if not current:
            return past(_("This was about a decision that no longer stands."))
        case "reminder":
            return decision.review(debate, debate.outcome.briefs[post.ref - 1])
        case "checklist":
            return decision.checklist(debate, debate.outcome.briefs[post.ref - 1])
        case "owners":
            return decision.owners(debate, debate.outcome.briefs[post.ref - 1], in_private=bool(post.to))
        case "deadline":
            return (
                decision.deadline(debate, debate.outcome.briefs[post.ref - 1])
                if current
                else past(_("A reminder of the deadline was here."))
            )
        case "assigned" | "due" | "overdue" | "declined":
            return decision.task(debate, thread, post)
        case "origin_link":
            link = f"<{escape(thread.link(thread.card_ts))}|its own thread>"
            return Content("A roundtable has opened.", section(f"A roundtable is debating this in {link}."))
        case "origin_outcome":
            gist = brief.gist(debate.outcome.briefs[-1], _)
            link = f"<{escape(thread.link(thread.card_ts))}|{_('The brief, and what people decide')}>"
            return Content(gist, section(_("The panel has finished: {gist}", gist=short(gist, 300)) + f" {link}"))
        case "refusal":
            asked = f"Your question, to copy:\n{literal(debate.setup.question)}"
            return Content(post.text, section(f"No debate was started. {literal(post.text)}") + context(asked))
        case "confirm_forget":
            erase = actions(debate.id, button("Erase it", "forget", style="danger"))
            return Content(FORGET, section(FORGET, OUT_OF_REACH) + erase)
        case "give_a_reason":
            why = "Your :x: is on record as an objection, under your name. It blocks nothing."
            return Content(why, section(why) + actions(debate.id, button("Give a reason…", "write_objection")))
        case "offer_setup":
            return whispers.setup_button(whispers.NO_PROFILE)
        case "erased":
            return note(f"Roundtable has erased this debate, and deleted its own posts and exports. {OUT_OF_REACH}")
        case "expiring":
            return decision.expiring(debate, thread) if current else past(_("A reminder of the deadline was here."))
        case "whisper":
            return note(post.text)
        case "notice" | "export":
            return Content(post.text, section(escape(post.text)))
        case _:
            assert_never(post.kind)


def is_current(debate: Debate, thread: Thread, post: Post) -> bool:
    """Whether what a post was sent to say still holds."""
    stage, standing = debate.stage, debate.outcome.standing
    match post.kind:
        case "stopped" | "failed":
            return debate.status == post.kind and post.id == thread.posts("stopped", "failed")[-1].id
        case "unreadable":
            return isinstance(stage, stages.Unreadable) and debate.live and post.id == thread.posts("unreadable")[-1].id
        case "question":
            return isinstance(stage, stages.Asking) and post.ref == debate.team.questions[-1].asking
        case "invitation" | "nudge":
            return debate.team.invitations[post.ref - 1].awaited
        case "deadline" if post.to and not debate.outcome.briefs[post.ref - 1].sent_to(post.to):
            return False
        case "deadline":
            return post.ref == len(debate.outcome.briefs) and not (
                debate.outcome.decision or position.dismissed_by(debate)
            )
        case "copy":
            return not sharing.share_of(debate, post).ended
        case "outside":
            return bool(unreached(debate, post.ref))
        case "expiring":
            return bool(retention.due_at(debate)) and post.ref == int(debate.outcome.warned_at)
        case "announcement" | "reminder" | "checklist" | "owners":
            return bool(
                standing
                and standing.decision
                and standing.version == post.ref
                and post.text in ("", standing.decision.text)
            )
        case "assigned" | "due" | "overdue" | "declined":
            return decision.task_of(debate, post) is not None
    return True
