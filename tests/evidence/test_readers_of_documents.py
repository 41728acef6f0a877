import subprocess
import sys

import pytest
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from xlwt.CompoundDoc import XlsDoc

from roundtable.evidence.readers import limits, read_file
from tests.files import archive, docx, pdf, saved, workbook
from tests.sheets import FILES, case


def texts(source):
    return {passage.address: passage.text for passage in source.passages}


def rows(source):
    return [row.cells for table in source.tables for row in table.rows]


def container(stream):
    """An Office 97 file with one stream, of this name."""

    def entry(name):
        return name.encode("utf-16-le").ljust(64, b"\0") + (2 * len(name) + 2).to_bytes(2, "little")

    return saved(lambda file: XlsDoc().save(file, b"")).replace(entry("Workbook"), entry(stream))


def locked(doc):
    flags = doc.index(b"\xec\xa5") + 11
    return doc[:flags] + bytes([doc[flags] | 1]) + doc[flags + 1 :]


def test_text_is_addressed_by_line_and_nothing_is_lost():
    lines = [f"Line {number} says something." if number % 9 else "" for number in range(1, 300)]
    source = read_file("notes.md", "\n".join(lines).encode())
    for address, text in texts(source).items():
        first, last = map(int, address.removeprefix("notes.md L").split("-"))
        assert text == "\n".join(lines[first - 1 : last])
        assert len(text) <= 1500
    assert " ".join(texts(source).values()).split() == " ".join(lines).split()


def test_one_long_line_is_cut_between_figures():
    source = read_file("a.txt", b"80,000 " * 500)
    assert list(texts(source)) == ["a.txt L1", "a.txt L1 part 2", "a.txt L1 part 3"]
    assert " ".join(texts(source).values()).split() == ["80,000"] * 500


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_any_usual_encoding_gives_the_same_text(encoding):
    source = read_file("a.txt", "Zoë’s café: €90\r\nGröße".encode(encoding))
    assert (texts(source), source.problems) == ({"a.txt L1-2": "Zoë’s café: €90\nGröße"}, ())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("来年度の予算は八万円です。在宅勤務の手当を引き上げます。", "cp932"),
        ("Sözleşme gelecek yıl için yeniden değerlendirilecek.", "cp1254"),
        ("Příští rok se nájemné zvýší o čtyři procenta, řekl ředitel.", "cp1250"),
        ("Sutartis bus pratęsta, jeigu nuomos kaina išliks tokia pačia kaip šių metų.", "cp1257"),
        ("Бюджет на следующий год вырос.", "cp1251"),
    ],
)
def test_a_guessed_encoding_is_named(text, encoding):
    source = read_file("a.txt", text.encode(encoding))
    assert source.passages[0].text == text
    assert encoding[2:] in source.problems[0]


def test_hungarian_saved_by_windows_keeps_its_accents():
    assert "szerződés" in case("saved-in-hungary.txt").passages[0].text


def test_colour_codes_in_a_log_are_dropped():
    assert texts(read_file("a.log", b"\x1b[32mpassed\x1b[0m in 9 s")) == {"a.log L1": "passed in 9 s"}
    assert rows(read_file("a.csv", b"Test,Time\n\x1b[32mpassed\x1b[0m,9")) == [("passed", 9)]


def test_the_limit_on_text_is_not_one_on_tables_or_markup():
    padding = b" " * limits.MAX_CHARS
    assert read_file("a.csv", b"Item,Cost\n" + b"Desk,5\n" * 300 + padding).tables
    assert texts(read_file("a.html", b"<script>" + padding + b"</script>Hi")) == {"a.html ¶1": "Hi"}


def test_a_pdf_gives_a_passage_a_page_and_names_its_scanned_pages():
    long = "\n".join(["Fifty characters of text fill this line of a page."] * 60)
    source = read_file("design.pdf", pdf(["It costs €90.", None, None, "", long]))
    assert texts(source) == {"design.pdf p.1": "It costs €90.", "design.pdf p.5": long}
    assert source.problems[0].startswith("p.2-3: a scan")


def test_a_pdf_that_only_restricts_printing_is_read():
    assert texts(read_file("a.pdf", pdf(["Open"], password=""))) == {"a.pdf p.1": "Open"}


def test_a_word_document_is_read_with_its_tables_and_tracked_changes():
    def track(document):
        for change in (
            "<w:del {}><w:r><w:delText>40</w:delText></w:r></w:del>",
            "<w:ins {}><w:r><w:t>90</w:t></w:r></w:ins>",
            "<w:r {}><w:rPr><w:vanish/></w:rPr><w:t>unseen</w:t></w:r>",
        ):
            document.paragraphs[2]._p.append(parse_xml(change.format(nsdecls("w"))))

    source = read_file("plan.docx", docx(["Plan", "", "Pay €", [["Item", "Cost"], ["Desk", "€1,200.50"]]], edit=track))
    assert texts(source)["plan.docx ¶2"] == "Pay €90"
    assert texts(source)["plan.docx table 1 row 2"] == "Item: Desk | Cost: €1,200.50"
    assert rows(source) == [("Desk", 1200.5)]


@pytest.mark.parametrize(
    ("name", "build", "reason"),
    [
        ("a.pdf", lambda: pdf([None]), "a scan"),
        ("a.pdf", lambda: pdf(["x"], password="pw"), "password"),
        ("a.pdf", lambda: pdf([""] * 1001), "1,000 pages"),
        ("a.pdf", lambda: b"<html>Sign in</html>", "damaged"),
        ("a.xlsx", lambda: workbook({"S": [[1]]})[:-200], "damaged"),
        ("a.xlsx", lambda: container("EncryptedPackage"), "password"),
        ("a.ppt", lambda: container("PowerPoint Document"), "old Office"),
        ("a.docx", lambda: archive({"word/document.xml": bytes(31 * limits.MB)}), "unpacked"),
        ("a.zip", lambda: archive({"a.txt": b""}), "not a kind"),
        ("a.png", lambda: b"\x89PNG\r\n", "damaged"),
        ("a.msg", lambda: container("__properties_version1.0")[:600], "damaged"),
        ("a.doc", lambda: locked((FILES / "../documents/lease.doc").read_bytes()), "password"),
        ("a.bin", lambda: bytes(range(256)), "not a kind"),
        ("a.txt", lambda: b" \n", "no text"),
        ("a.txt", lambda: b"x" * (limits.MAX_CHARS + 1), "characters"),
        ("a.txt", lambda: bytes(limits.MAX_BYTES + 1), "50 MB"),
        ("a.csv", lambda: b'a,b\n"open,1\nc,2\nd,3\n', "line 2 is never closed"),
    ],
)
def test_a_file_that_cannot_be_read_gives_the_reason_and_the_fix(name, build, reason):
    source = read_file(name, build())
    (problem,) = source.problems
    assert source.passages == ()
    assert reason in problem.partition("; ")[0]
    assert problem.partition("; ")[2]


def test_a_page_header_and_footer_are_read_once():
    said = [text for address, text in texts(case("page-header.docx")).items() if " page " in address]
    assert len(said) == 2
    assert "superseded" in said[0].lower()
    assert "EUR thousands" in said[0]


def test_a_comment_is_read_with_its_author_and_place():
    def comment(document):
        document.add_comment(document.paragraphs[1].runs, "Was 90 last year", author="Legal")

    source = read_file("a.docx", docx(["Plan", "Pay 80"], edit=comment))
    assert texts(source)["a.docx comment 1"] == "Legal, at ¶2: Was 90 last year"


def test_rich_text_has_its_header_notes_and_comments_apart_from_its_words():
    rtf = rb"{\rtf1{\header\pard\plain Draft\par}Pay 80{\footnote\plain Net}{\*\annotation {\b Too} low} a day.\par}"
    assert texts(read_file("a.rtf", rtf)) == {
        "a.rtf page header 1": "Draft",
        "a.rtf footnote 1": "Net",
        "a.rtf comment 1": "Too low",
        "a.rtf ¶1": "Pay 80 a day.",
    }


def test_a_merged_cell_in_rich_text_shifts_no_figure_and_a_text_box_is_named():
    def row(cells, edges=r"\cellx10\cellx20\cellx30"):
        return rf"\trowd{edges}\intbl " + "".join(rf"{cell}\cell " for cell in cells) + r"\row"

    table = row(["Team", "Q1", "Q2"]) + row(["Ops", 1, 2]) + row(["", 3, 4], r"\clvmrg\cellx10\cellx20\cellx30")
    table += row(["Fees", 9], r"\cellx21\cellx30")
    source = read_file("a.rtf", (r"{\rtf1" + table + r"{\shp{\*\shpinst{\shptxt Boxed}}}}").encode())
    assert rows(source) == [("Ops", 1, 2), ("Ops", 3, 4), ("Fees", None, 9)]
    assert source.problems == ("text boxes in an .rtf are skipped; save it as .docx",)


def test_open_document_text_has_its_footer_and_comments():
    note = "<annotation><creator>Legal</creator><p>Too low</p></annotation>"
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f'<d xmlns="urn:d"><body><text><p>Pay 80{note} a day.</p></text></body></d>',
        "styles.xml": '<d xmlns="urn:d"><master-page><footer><p>Draft</p></footer></master-page></d>',
    }
    said = texts(read_file("a.odt", archive(parts)))
    assert list(said.values()) == ["Draft", "Legal, at ¶1: Too low", "Pay 80 a day."]


def test_an_idle_worker_loads_no_file_library():
    code = "import sys, roundtable.evidence.gather; print({'pypdfium2', 'openpyxl', 'lxml', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
