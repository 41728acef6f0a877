"""Reading the words of a model's reply."""

import re
from collections.abc import Iterable, Mapping
from datetime import date

from roundtable.debate.days import LAST_YEAR
from roundtable.debate.setup import Persona

TAGS = "turn|task|person|member|question|source|earlier"  # every tag that the templates use
TAG = re.compile(rf"</?(?:{TAGS})\b[^>]*>")
LETTERED = re.compile(r"^(?:option\s+)?\(?([A-Z])(?:\s*$|[).:;]\s*|,\s+|\s+[-–—]\s+|\s+(?=\())", re.IGNORECASE)
ALSO = re.compile(r"(?:(?:or|and)\s+)?[A-Z]\b(?!\s+[a-z]{2})")  # "A, B" and "A, or B" name no one option
LIST_ITEM = re.compile(r"[ \t]*(?:[-•]|\*(?!\*)|\d+[.)])[ \t]")
FIRST_PERSON = re.compile(r"[\s*_\"“]*(?:I|I['’]\w+|My|Agreed)\b")


def letter(options: Mapping[str, str], vote: str) -> str:
    """The option that a field names ("B", "option b", "B, with conditions", or its label). It is never guessed."""
    vote = vote.strip('*_`"“”. \n')
    if named := next((key for key, label in options.items() if label.casefold().rstrip(".") == vote.casefold()), ""):
        return named
    match = LETTERED.match(vote)
    if not match or match[1].upper() not in options or ("," in match[0] and ALSO.match(vote, match.end())):
        return ""
    return match[1].upper()


def day(text: str) -> str:
    try:
        when = date.fromisoformat(text.strip())
    except ValueError:
        return ""
    return when.isoformat() if 1970 < when.year <= LAST_YEAR else ""


def seat_named(name: str, personas: Iterable[Persona]) -> str:
    """The id of the persona that a field names, by its id or its name."""
    name = name.strip(" @*").removesuffix(" (AI)").casefold()
    return next((each.id for each in personas if name in (each.id, each.name.casefold()) and name), "")


def own_words(text: str, speaker: Persona, everyone: Iterable[Persona]) -> str:
    """What the speaker said for itself, without its name in front or the lines that it wrote for others.

    An item of its own list may begin with a colleague's name, as in "- Legal: the notice period is unread". That is a
    heading, unless what follows is in the first person.
    """
    names = {name.casefold(): persona.id for persona in (*everyone, speaker) for name in (persona.id, persona.name)}
    label = re.compile(
        rf"[ \t>#*_•-]*(?:\d+[.)] )?[*_]*({'|'.join(map(re.escape, names))})( \(AI\))?[*_]*[ \t]*[:：][*_]*",
        re.IGNORECASE,
    )
    untagged = next((part for part in TAG.split(text) if part.strip()), "")
    passages, previous = [(speaker.id, list[str]())], ""
    for line in untagged.splitlines():
        found = label.match(line)
        listed = LIST_ITEM.match(line) or previous.endswith((":", "："))
        if found and not (listed and not found[2] and not FIRST_PERSON.match(line, found.end())):
            passages.append((names.get(found[1].casefold(), ""), [line[found.end() :]]))
        else:
            passages[-1][1].append(line)
        # A list with no bullets goes on for as long as its lines have headings.
        previous = (
            previous if listed and (found or not line.strip() or re.match(r"[\w ]{1,30}:", line)) else line.strip()
        )
    own = ("\n".join(lines).strip() for who, lines in passages if who == speaker.id)
    return next(filter(None, own), "")
