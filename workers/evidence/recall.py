"""Earlier decisions, as evidence."""

from roundtable.debate.transcript import Passage, Recollection
from roundtable.record.wording import TURNED_OUT
from roundtable.store.debates import Debates
from roundtable.text import clip


def recall(debates: Debates, earlier: Recollection) -> Passage | None:
    """Only what people decided is recalled, and only while that decision stands."""
    debate = next((stored.debate for stored in debates.readable([earlier.debate])), None)
    if not (debate and debate.standing and (decision := debate.standing.decision)):
        return None
    outcome = TURNED_OUT.get(debate.standing.turned_out, "Not yet reviewed")
    question, decided = clip(debate.setup.question, 400), clip(decision.text, 600)
    text = f"Asked: {question}\nPeople decided: {decided}\nOutcome: {outcome}"
    text += "" if debate.status == "approved" else "\nIt has since been reopened, with no new decision."
    return Passage(address=f"decision {earlier.date} {earlier.debate[:4]}", text=text, link=earlier.link)
