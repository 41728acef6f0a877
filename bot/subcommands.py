"""Which subcommand a text is, or looks like."""

import re

from rapidfuzz.distance import OSA

from roundtable.debate.intents import bare
from roundtable.slack.text import readable

# What people type, longest first, and the subcommand that it means. From `stop` on, they belong in a debate's thread.
WORDS = {
    "stop all": "stop-all",
    "stopall": "stop-all",
    "resume all": "resume-all",
    "resumeall": "resume-all",
    "help": "help",
    "list": "list",
    "usage": "usage",
    "export": "export",
    "search": "search:",
    **dict.fromkeys(("stop", "cancel", "halt", "abort"), "stop"),
    **dict.fromkeys(("wrap it up", "wrap up", "wrapup"), "wrap up"),
    **{word: word for word in ("pause", "resume", "reopen", "forget")},
}
SEARCH = re.compile(r"search\s*[:：]\s*(.*)", re.IGNORECASE | re.DOTALL)
GREETING = re.compile(
    r"(\W*\b(hi|hello|hey|hiya|yo|hola|hallo|bonjour|ciao|ol[aá]|good (morning|afternoon|evening)|thanks|thank you|"
    r"there|roundtable|please|test(ing)?|how are you|(who|what) are you|what is this|what (can|do) you do|"
    r"how does (this|it) work|how (do i|to) (use (this|it|you|roundtable)|start)|(can you |i need )?help( me)?)\b)*\W*"
)
QUESTION_MARK = re.compile("[?？؟]")
FEW_WORDS = 3
UNSPACED_WORD = re.compile("[\u0e00-\u0eff]{5}|[\u3040-\u9fff]{3}")  # about one, in Thai, Lao, Japanese or Chinese


def exact(text: str) -> str:
    """The subcommand that the whole text is, whatever its case, punctuation and "please"."""
    if search := SEARCH.fullmatch(readable(text)):
        return f"search:{search[1].casefold()}"
    if text in ("?", "-h") or (is_greeting(text) and "help" in bare(text)):
        return "help"
    if bare(readable(text)) in ("setup", "set up"):  # not in WORDS, since many a question opens or closes with it
        return "setup"
    command = WORDS.get(bare(readable(text)), "")
    return "" if command.endswith("-all") and QUESTION_MARK.search(text) else command


def resembled(text: str) -> str:
    """The subcommand that a text opens or closes with, give or take a letter."""
    words = bare(readable(text)).split()
    slack_at_end = 0 if QUESTION_MARK.search(text) else 1  # many a question ends a letter away from "stop" or "list"
    for opening in (True, False):
        for spelling, command in WORDS.items():
            n = len(spelling.split())
            edge, rest = (words[:n], words[n:]) if opening else (words[-n:], words[:-n])
            if OSA.distance(" ".join(edge), spelling) <= (1 if opening else slack_at_end):
                return command + " ".join(rest) * (command == "search:")
    return ""


def is_greeting(text: str) -> bool:
    return len(text) < 100 and bool(GREETING.fullmatch(readable(text).casefold()))


def may_be_chat(text: str, *, direct: bool) -> bool:
    """With no question mark, a few words may be anything. So may any number in direct messages, where people chat."""
    words = len(text.split()) + len(UNSPACED_WORD.findall(text))
    return not QUESTION_MARK.search(text) and (direct or words <= FEW_WORDS)
