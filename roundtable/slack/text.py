"""Text in and out of Slack. Whatever people, files and models wrote leaves through `literal` or `mrkdwn`."""

import re
from collections.abc import Callable

from markdown_it.tree import SyntaxTreeNode

from roundtable.markdown import PARSER, TIMES, rows

MARKERS = {"strong": "*", "em": "_", "s": "~"}

# Slack has no escape for its formatting characters, so the ones that could pair up become look-alikes.
FORMATTING = re.compile(r"https?://[^\s*`]+|[*~`]|(?<!\w)_")
LOOK_ALIKES = {"*": "∗", "~": "∼", "`": "ˋ", "_": "ˍ"}

BRACKETED = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def literal(text: str) -> str:
    """Text that shows as written: it pings nobody, links nowhere and formats nothing."""
    return FORMATTING.sub(lambda match: LOOK_ALIKES.get(match[0], match[0]), escape(text))


def mrkdwn(markdown: str) -> str:
    """A model's Markdown in Slack's own format. A link shows where it really goes."""
    # On its own line, "- 5%" and "> 50%" are figures, and not a list or a quotation.
    parse = PARSER.parse if "\n" in markdown else PARSER.parseInline
    return "\n\n".join(map(rendered, SyntaxTreeNode(parse(TIMES.sub(LOOK_ALIKES["*"], markdown))).children))


def readable(text: str, names: Callable[[str], str] | None = None) -> str:
    """An incoming message as its reader sees it. `names` looks up a user id."""

    def expand(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target[0] == "@":
            return "@" + escape(label or (names(target[1:]) if names else "") or "someone")
        if target[0] == "#":
            return f"#{label or 'channel'}"
        if target[0] == "!":
            return label or f"@{target[1:].partition('^')[0]}"
        address = target.removeprefix("mailto:")
        return address if label in (None, address, address.partition("://")[2]) else f"{label} ({address})"

    return unescape(BRACKETED.sub(expand, text))


def rendered(node: SyntaxTreeNode) -> str:
    """A part of a Markdown tree in Slack's own format."""
    inner = [rendered(child) for child in node.children]
    match node.type:
        case "text":
            return literal(node.content)
        case "softbreak" | "hardbreak":
            return "\n"
        case "strong" | "em" | "s":
            return "\n".join(f"{MARKERS[node.type]}{line}{MARKERS[node.type]}" for line in "".join(inner).split("\n"))
        case "heading":
            return f"*{''.join(inner).replace('*', '')}*"
        case "code_inline":
            return f"`{_code(node.content)}`"
        case "fence" | "code_block":
            return f"```\n{_code(node.content.rstrip())}\n```"
        case "table":
            return f"```\n{_code(_table(node))}\n```"
        case "link" | "image":
            return f"{''.join(inner)} ({literal(str(node.attrs.get('href') or node.attrs.get('src') or ''))})"
        case "bullet_list":
            return "\n".join(f"• {item}" for item in inner)
        case "ordered_list":
            return "\n".join(f"{n}. {item}" for n, item in enumerate(inner, int(node.attrs.get("start", 1))))
        case "list_item":
            return "\n".join(inner).replace("\n", "\n    ")
        case "blockquote":
            return "\n".join(f"&gt; {line}" for line in "\n".join(inner).split("\n"))
        case "hr":
            return "———"
    return "".join(inner)


def _code(text: str) -> str:
    return escape(text).replace("`", LOOK_ALIKES["`"])


def _table(node: SyntaxTreeNode) -> str:
    cells = rows(node)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
