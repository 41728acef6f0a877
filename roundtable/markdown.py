"""Markdown from models and for people. Nothing that leaves here can hide a link, load a picture or hold HTML."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from roundtable.text import printable

PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable(["reference", "autolink"])

TIMES = re.compile(r"(?<=\d)\*(?=[$€£]?\d)")  # "3*4 and 5*6" has no emphasis in it
MARKUP = re.compile(r"[\\`*_\[\]<>|~#$&]|^[-+=]|(?:(?<=^\d)|(?<=^\d\d))[.)](?=\s)")
# What could make a link, a picture, HTML, a character reference or a code block that swallows what follows.
ACTIVE = re.compile(r"\\*(\](?=[(\[:])|[<`]|~(?=~~)|&(?=#?\w+;))")
HEADING = re.compile(r"^#{1,6} +[* ]*(.*?)[*# ]*$", re.MULTILINE)


def escaped(text: str) -> str:
    """One line of text, to be shown as it is written."""
    return MARKUP.sub(lambda match: "\\" + match[0], " ".join(printable(text).split()))


def tamed(markdown: str) -> str:
    """A model's Markdown with only its emphasis, lists, quotations and tables left working."""
    return HEADING.sub(r"\n**\1**\n", ACTIVE.sub(r"\\\1", TIMES.sub(r"\\*", printable(markdown)))).strip()


@lru_cache(maxsize=64)  # every step compares each brief with what Slack has, and parsing was most of that
def tree(markdown: str) -> SyntaxTreeNode:
    """To read and not to change."""
    return SyntaxTreeNode(PARSER.parse(markdown))


def words(node: SyntaxTreeNode) -> str:
    """A node's text, with no markup."""
    leaves = (part for part in node.walk() if part.type in ("text", "code_inline", "softbreak", "hardbreak"))
    return "".join(part.content or " " * part.type.endswith("break") for part in leaves)


def rows(table: SyntaxTreeNode) -> list[list[str]]:
    return [[words(cell) for cell in row.children] for row in table.walk() if row.type == "tr"]


def paragraphs(markdown: str) -> list[str]:
    """The text of each paragraph and each item of a list."""
    return [words(node) for node in tree(markdown).walk() if node.type == "paragraph"]


def first_table(markdown: str) -> list[list[str]]:
    return next((rows(node) for node in tree(markdown).walk() if node.type == "table"), [])
