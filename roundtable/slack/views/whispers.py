"""What one person is told in private: a refusal, a hint or an offer. It is in English, unlike the card and brief."""

from roundtable.debate.facts import Why
from roundtable.debate.intents import LABEL_CHARS
from roundtable.debate.setup import MAX_REPLIES, MAX_REPLY_CHARS
from roundtable.debate.sharing import MAX_SHARES
from roundtable.debate.state import Debate
from roundtable.debate.transcript import MAX_OPEN
from roundtable.slack.blocks import Content, actions, button, mentions, section
from roundtable.slack.text import escape, literal

SETUP_BLOCK = "setup"
NO_PROFILE = (
    "The panel would do better if it knew who you are: what you do, your size, your money and your rules. "
    "This is offered only once, and `/roundtable setup` opens the same form."
)
WHY: dict[Why, str] = {
    "not_a_decider": "Only {deciders} can decide this. A reaction of yours shows as support or objection.",
    "may_not_forget": "Only the asker, a decider or an admin can erase this debate.",
    "may_not_dismiss": "Only the asker or a decider can dismiss this question, or bring it back.",
    "nothing_to_dismiss": "That brief is no longer waiting for a decision.",
    "may_not_share": "Only the asker or a decider can share this brief, or take it back.",
    "already_shared": "That person already has this brief.",
    "shared_enough": f"A brief is sent at most {MAX_SHARES} times. For more readers, reply `export`.",
    "has_unseen_news": "Your choice counts. But people have written in the debate since this brief, which has not "
    "heard them. Ask whoever sent it.",
    "superseded": "There is a later version of that brief. Decide on that one.",
    "reopened": "The panel is working on the next version. Wait for it, or press Stop and then decide on this one.",
    "which_option": "No option leads. Which one? Press a button on the brief.",
    "words_changed": "Those words have been changed or withdrawn. Look at the brief again.",
    "date_passed": "That date has passed. Pick a later one for the review.",
    "not_standing": "That decision no longer stands.",
    "finished": "This debate has finished, and nothing is being spent. `reopen` and what changed runs another round.",
    "held": "This debate is not running. Your reply is kept, and is heard once someone replies `resume`.",
    "too_long": f"That reply was not heard: it is over {MAX_REPLY_CHARS:,} characters. Attach it as a file.",
    "too_many": f"A debate hears at most {MAX_REPLIES} replies. `stop` and `wrap up` still work.",
    "no_room_to_reopen": f"Not reopened: a debate hears at most {MAX_REPLIES} replies, so the panel could not hear "
    "that. Ask again with /roundtable and include it, or delete an earlier reply and send it again.",
    "react_to_decide": "A reply decides nothing. React on the brief with ✅ or ❌.",
    "say_what_changed": "Say what changed, as in `reopen Vendor B halved its price`.",
    "closed": "This debate's card was deleted. Ask again with /roundtable, or reply `forget` to erase it.",
    "no_brief": "There is no brief to export yet. `export` alone gives the debate so far, in Markdown.",
    "not_waiting": "The panel is no longer waiting.",
    "no_such_option": "That number is no option. The brief lists what each number chooses.",
    "no_ballot": "This debate has no ballot, so that was heard as an idea and not as an option.",
    "option_exists": "That is already on the ballot.",
    "option_shortened": f"An option has at most {LABEL_CHARS} characters. The panel has heard all of yours, but the "
    "ballot and the decision will say only this. For other words, delete your reply and write a shorter one:",
    "too_many_options": f"At most {MAX_OPEN} options can be open, so this one was heard as a point and is not on the "
    "ballot. Deleting the reply that added another makes room.",
    "give_a_reason": "Your objection is on record.",
    "no_objection": "You have no objection on record. To take back a rejection, remove your :x:.",
    "still_withdrawn": "You withdrew that objection, and editing it does not bring it back. If you have something "
    "new to say, write a new reply.",
    "decided_first": "Another decider has decided otherwise. Your choice is on record, and counts if they withdraw.",
    "has_news": "Your choice counts. But the brief had not heard this, and Reconsider has the panel weigh it:",
    "private": "This debate is private, so nobody can be invited to it.",
    "already_invited": "That person has already been invited.",
    "whom": "Say whom to ask, as in `ask @someone When does the lease end?`",
    "not_seated": "This persona is not on the panel, so it cannot answer. To seat one, ask with `panel:`.",
    "not_the_owner": "Only a step's owner, or a decider, can report on it.",
    "not_an_answer": "That did not read as an answer, so it was not passed on. If it is one, send it with the "
    "invitation's form. To ask something first, write in the debate's thread.",
    "not_started": "That is kept for the panel, which has not started. Attach a file, or press Go on without.",
    "no_answer": "That could not be answered.",
}


def text(debate: Debate, why: Why, detail: str = "") -> str:
    """As mrkdwn. The detail is a reason, or the person's own words to copy."""
    return f"{WHY[why].format(deciders=mentions(debate.setup.deciders))}\n{literal(detail)}".strip()


def setup_button(why: str) -> Content:
    return Content("Say who you are", section(why) + actions(SETUP_BLOCK, button("Set up…", "setup")))


def barred(debate: Debate, link: str, reason: str) -> str:
    return (
        f"<{escape(link)}|Your debate> in <#{debate.channel}> is held up. {literal(reason)} If it was removed from the "
        "channel, type `/invite @Roundtable` there, and then follow the card."
    )


def posts_remain(link: str, reason: str) -> str:
    return (
        f"Roundtable has erased its copy of <{escape(link)}|the debate>, but could not delete all its posts in Slack. "
        f"{literal(reason)} A workspace admin can delete those that remain."
    )
