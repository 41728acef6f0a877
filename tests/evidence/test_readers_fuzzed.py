"""Seeded damage to real files. What their format's library still accepts, our own code must get through."""

import random
import re
import zipfile
from pathlib import Path

import pytest
from lxml import etree

from roundtable.evidence.blocks import has_pictures, markup_of
from roundtable.evidence.readers import contents_of
from tests.files import archive, drawn_pdf

DATA = Path(__file__).parents[1] / "data/documents"
ROUNDS = 60
VALUES = ["", "0", "-1", "7", "999999999", "1e9", "x", "²", "%9%1", "continue", "true", "Normal", "90"]


def check(name, data):
    contents = contents_of(name, data)
    addresses = [passage.address for passage in contents.source.passages]
    assert not contents.error, data[:2000]
    assert len(set(addresses)) == len(addresses)
    assert addresses or contents.source.problems or contents.pictures
    contents.model_dump_json()


def shuffled_xml(chance, xml):
    root = etree.fromstring(xml)
    for _ in range(8):
        elements = list(root.iter())[1:] or [root]
        one, other = chance.choice(elements), chance.choice(elements)
        if one.attrib and chance.random() < 0.6:
            one.set(chance.choice(one.keys()), chance.choice(VALUES))
        elif chance.random() < 0.5:
            one.tag = other.tag
        elif one is not other and one not in other.iterancestors():
            other.append(one)
    return etree.tostring(root)


def spliced(chance, data):
    pieces = re.findall(rb"\\?\w+|\s+|.", data, re.DOTALL)
    for _ in range(12):
        at = chance.randrange(len(pieces))
        pieces[at] = chance.choice([b"", chance.choice(pieces), chance.choice(VALUES).encode(), chance.randbytes(2)])
    return b"".join(pieces)


@pytest.mark.parametrize("name", ["lease.docx", "lease.odt"])
def test_a_rearranged_document(name):
    chance = random.Random(name)
    with zipfile.ZipFile(DATA / name) as file:
        fixed = {part: file.read(part) for part in file.namelist() if part == "mimetype"}
        parts = {
            part: file.read(part) for part in file.namelist() if re.search(r"(document|numbering|content)\.xml$", part)
        }
    for _ in range(ROUNDS):
        check(name, archive(fixed | {part: shuffled_xml(chance, xml) for part, xml in parts.items()}))


@pytest.mark.parametrize("name", ["lease.html", "lease.rtf", "../files/email.eml"])
def test_garbled_markup(name):
    chance, data = random.Random(name), (DATA / name).read_bytes()
    data = data if len(data) < 9000 else b"{\\rtf1" + data[data.index(b"Rent") :][:6000]
    for _ in range(ROUNDS):
        check(name, data[:6] + spliced(chance, data[6:]))


def test_text_scattered_over_a_page():
    chance = random.Random(1)
    words = ["$", "1.", "12,000", "and so on for some time to come", "Total", "•", "|", " ", "x"]
    for _ in range(ROUNDS):
        page = ""
        for _ in range(chance.randint(0, 60)):
            x, y, turn = chance.randrange(0, 600, 20), chance.randrange(600, 790, 6), chance.choice([0, 0, 0, 1, -9])
            size = chance.choice([0, 6, 10, 10, 10, 90])
            page += f"BT /F {size} Tf 1 {turn} {-turn} 1 {x} {y} Tm ({chance.choice(words)}) Tj ET "
            page += f"{x} {y + 3} m {x + 25} {y + 3} l S " * (chance.random() < 0.1)
        check("a.pdf", drawn_pdf(page + "BT /F 9 Tf 9 9 Td (End) Tj ET"))


def test_blocks_of_any_shape():
    chance = random.Random(1)
    kinds = ["rich_text", "rich_text_list", "context", "markdown", "mrkdwn", "link", "user", "image", None, 3]
    keys = ["text", "elements", "fields", "style", "offset", "url", "blocks"]

    def node(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice([None, 1, "ordered", "a <b>", {"strike": True}, []])
        made = {key: node(depth - 1) for key in chance.sample(keys, 3)} | {"type": chance.choice(kinds)}
        return made if chance.random() < 0.5 else [made]

    for _ in range(ROUNDS * 20):
        message = {"bot_id": "B1", "blocks": node(4), "attachments": node(4)}
        assert isinstance(markup_of(message), str)
        assert has_pictures(message) in (True, False)
