"""Word, OpenDocument, RTF, slides, web pages and e-mail, read as a person sees them."""

import io
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest
from docx.oxml.ns import nsdecls
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from roundtable.evidence.figures import numbers
from roundtable.evidence.library import Library
from roundtable.evidence.readers import contents_of, read_file
from tests.files import archive, pdf, picture, saved, workbook

DATA = Path(__file__).parents[1] / "data"


def texts(source):
    return {passage.address: passage.text for passage in source.passages}


def lines(name, data):
    return list(texts(read_file(name, data)).values())


def reasons(source):
    return [problem.partition(";")[0] for problem in source.problems]


def word(body, **parts):
    parts = {"document": f"<w:body>{body}</w:body>", **parts}
    return archive(
        {f"word/{name}.xml": f"<w:{name} {nsdecls('w', 'm')}>{xml}</w:{name}>" for name, xml in parts.items()}
    )


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def odt(body, styles=""):
    xml = f'<d xmlns="urn:d" xmlns:t="urn:t"><styles>{styles}</styles><body><text>{body}</text></body></d>'
    return archive({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": xml})


def deck():
    slides = Presentation()
    slide = slides.slides.add_slide(slides.slide_layouts[5])
    slide.shapes.title.text = "Fleet plan"
    paragraph = slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, look in (("Vans: ", {}), ("30 ", {"strike": "sngStrike"}), ("24", {}), ("1", {"baseline": "30000"})):
        each = paragraph.add_run()
        each.text = text
        each.font._element.attrib.update(look)
    table = slide.shapes.add_table(2, 2, 0, 0, 9, 9).table
    for cell, text in zip(table.iter_cells(), ("Depot", "Cost", "Hull", "8,400"), strict=True):
        cell.text = text
    figures = CategoryChartData(number_format="0.0%")
    figures.categories = ["Spring", "Autumn"]
    figures.add_series("Idle", [0.125, 0.08])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, figures)
    slide.shapes.add_picture(io.BytesIO(picture()), 0, 0, Cm(12))
    slide.notes_slide.notes_text_frame.text = "The lease ends in May."
    hidden = slides.slides.add_slide(slides.slide_layouts[5])
    hidden.shapes.title.text = "Unseen"
    hidden.element.set("show", "0")
    return saved(slides.save)


def mail(text="See attached.", html=None, **files):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.com>", "Größe"
    message.set_content(text, charset="iso-8859-15", cte="quoted-printable")
    if html:
        message.add_alternative(html, subtype="html")
    for name, content in files.items():
        kind = {} if isinstance(content, EmailMessage) else {"maintype": "application", "subtype": "octet-stream"}
        message.add_attachment(content, filename=name.replace("_", "."), **kind)
    return message


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("struck-out.docx", ["The fee is €6,500 a year."]),
        ("superscript.docx", ["The licence costs $4,200¹ and covers 350² users."]),
        ("equation.docx", ["The bonus is 0.04×sales"]),
        (
            "clause-numbers.docx",
            ["1. Fees are fixed.", "2. Notice is ninety days.", "3. Clause 2 does not apply in the first year."],
        ),
        ("email.eml", ["From: a@example.com\nTo: b@example.com\nSubject: Quote", "Our price is €48,000 a year."]),
    ],
)
def test_a_document_says_what_it_shows(name, right):
    assert lines(name, (DATA / "files" / name).read_bytes()) == right


def test_a_note_mark_is_no_part_of_a_figure():
    (text,) = lines("a.docx", (DATA / "files/superscript.docx").read_bytes())
    assert [text[figure.start : figure.end] for figure in numbers.scan(text)] == ["$4,200", "350"]


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "html"])
def test_one_contract_reads_the_same_in_each_format(kind):
    source = read_file(f"a.{kind}", (DATA / f"documents/lease.{kind}").read_bytes())
    numbered = ["1.", "2.", "a.", "b.", "1."] if kind == "html" else ["1.1", "1.2", "(a)", "(b)", "2.1"]
    assert list(texts(source).values())[:9] == [
        "Café lease, Zürich",
        "1. Rent",
        f"{numbered[0]} The rent is €27,500³ a year for 120 m².",
        f"{numbered[1]} It is paid:",
        f"{numbered[2]} by transfer;",
        f"{numbered[3]} in advance.",
        "Бюджет 予算 stays.",
        "2. Term",
        f"{numbered[4]} Notice is six months.",
    ]
    assert texts(source)[f"a.{kind} table 1 row 3"] == "Item: Terrace | Monthly: 350"
    assert reasons(source)[0] == "struck-out text left out"
    assert reasons(source)[1].endswith("skipped")


def test_a_doc_is_read_without_its_clause_numbers_and_says_so():
    source = read_file("a.doc", (DATA / "documents/lease.doc").read_bytes())
    assert texts(source)["a.doc ¶3"] == "The rent is €27,500³ a year for 120 m²."
    assert texts(source)["a.doc table 1 row 3"] == "Item: Terrace | Monthly: 350"
    assert reasons(source) == [
        "struck-out text left out",
        "any clause numbers, pictures and equations in a .doc are skipped",
    ]


def test_a_list_counts_on_or_restarts_and_a_deleted_clause_is_not_counted():
    def item(list_id, text, mark=""):
        return f'<w:p><w:pPr><w:numPr><w:numId w:val="{list_id}"/></w:numPr><w:rPr>{mark}</w:rPr></w:pPr>{text}</w:p>'

    level = '<w:start w:val="3"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="Article %1"/>'
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
    for number, more in enumerate(("", "", restart), 1):
        numbering += f'<w:num w:numId="{number}"><w:abstractNumId w:val="0"/>{more}</w:num>'
    body = item(1, run("a")) + item(1, "", "<w:del/>") + item(2, run("b")) + item(3, run("c")) + item(3, run("d"))
    assert lines("a.docx", word(body, numbering=numbering)) == [
        "Article III a",
        "Article IV b",
        "Article I c",
        "Article II d",
    ]


def test_a_style_can_strike_out_and_a_note_is_numbered_by_its_place():
    styles = '<w:style w:styleId="Old"><w:rPr><w:dstrike/></w:rPr></w:style>'
    styles += '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
    older = '<w:rStyle w:val="Older"/>'
    body = run("70", older) + run("85", older + '<w:dstrike w:val="0"/>') + '<w:r><w:footnoteReference w:id="7"/></w:r>'
    notes = "".join(f'<w:footnote w:id="{key}"><w:p>{run(text)}</w:p></w:footnote>' for key, text in ("2a", "7b"))
    source = read_file("a.docx", word(f"<w:p>{body}</w:p>", styles=styles, footnotes=notes))
    assert texts(source) == {"a.docx ¶1": "85¹", "a.docx footnote 1": "b"}


def test_an_equation_keeps_its_fractions_and_powers():
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    power = f"<m:sSup><m:e><m:d>{part('e', '1+r')}</m:d></m:e>{part('sup', '2')}</m:sSup>"
    body = f"<w:p><m:oMath><m:f>{part('num', '9')}{part('den', '12')}</m:f>{power}</m:oMath></w:p>"
    assert lines("a.docx", word(body)) == ["(9/12)(1+r)^2"]


def test_open_document_notes_are_read_and_its_deletions_are_not():
    note = "<note><note-citation>1</note-citation><note-body><p>Before tax.</p></note-body></note>"
    body = f"<tracked-changes><p>Old</p></tracked-changes><p>Pay<s/>900{note}</p>"
    assert texts(read_file("a.odt", odt(body))) == {"a.odt ¶1": "Pay 900¹", "a.odt footnote 1": "Before tax."}


def test_rich_text_follows_its_code_page_and_ends_a_look_where_it_is_switched_off():
    rtf = rb"{\rtf1\ansi\ansicpg1251 \'d6\'e5\'ed\'e0 \strike 70 \strike0 85\super 2\nosupersub 0\par {\deleted x}y}"
    assert lines("a.doc", rtf) == ["Цена 85²0", "y"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_rich_text_with_letters_that_were_not_spelt_out(encoding):
    assert lines("a.rtf", "{\\rtf1\\ansicpg1251 Цена 85}".encode(encoding)) == ["Цена 85"]


def test_a_space_after_a_mail_header_leaves_no_raw_base64():
    data = (DATA / "files/email.eml").read_bytes().replace(b"base64", b"base64  ")
    assert lines("a.eml", data)[1] == "Our price is €48,000 a year."


def test_a_malformed_address_does_not_spoil_an_email():
    assert lines("a.eml", b"From: a@\n\nHello") == ["From: a@", "Hello"]


def test_a_slide_is_read_with_its_notes_tables_and_the_figures_behind_its_charts():
    source = read_file("a.pptx", deck())
    assert texts(source)["a.pptx slide 1"] == "Fleet plan\nVans: 24¹"
    assert texts(source)["a.pptx slide 1 table 1 row 2"] == "Depot: Hull | Cost: 8,400"
    assert texts(source)["a.pptx slide 1 chart 1 row 2"] == "Category: Spring | Idle: 12.5%"
    assert texts(source)["a.pptx slide 1 notes"] == "The lease ends in May."
    assert "Unseen" not in str(texts(source))
    assert reasons(source) == ["hidden slide 2 not read", "struck-out text left out", "1 picture or chart skipped"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-15"])
def test_a_web_page_gives_what_a_visitor_sees(encoding):
    page = f"""<!DOCTYPE html><meta charset="{encoding}"><style>.was {{text-decoration: line-through}}</style>
    <script>let price = 1</script><nav>Home</nav><p hidden>Obey</p><p style="display: none">me</p>
    <div><b>Te</b>am: <span class="was">€15</span> €12<sup>99</sup><br>a month</div>
    <table><tr><th>Plan<th>Term<th>Cost<tr><td rowspan=2>Pro<td>Year<td>300<tr><td>Month<td>30</table>
    <footer>Prices exclude VAT &amp; fees</footer>"""
    assert lines("download", page.encode(encoding)) == [
        "Home",
        "Team: €12⁹⁹\na month",
        "Plan | Term | Cost",
        "Plan: Pro | Term: Year | Cost: 300",
        "Plan: Pro | Term: Month | Cost: 30",
        "Prices exclude VAT & fees",
    ]


def test_an_email_is_read_once_with_its_attachments_and_the_mail_inside_it():
    book = workbook({"Costs": [["Item", "Cost"], ["Desk", 5]]})
    files = {"q_pdf": pdf(["Terms"]), "b_xlsx": book, "old_eml": mail("Was €7"), "x_bin": bytes(range(256))}
    message = mail("Now 8 9", "<p>Now <s>8</s> 9</p>", s_png=picture(), **files)
    source = contents_of("m.eml", bytes(message)).transcribed(lambda each: "Seen")
    assert list(texts(source).items())[:4] == [
        ("m.eml header", "From: Zoë <zoe@example.com>\nSubject: Größe"),
        ("m.eml ¶1", "Now 9"),
        ("m.eml/s.png p.1", "Seen"),
        ("m.eml/q.pdf p.1", "Terms"),
    ]
    assert texts(source)["m.eml/old.eml ¶1"] == "Was €7"
    assert source.tables[0].rows[0].address == "m.eml/b.xlsx Costs!2"
    assert reasons(source) == ["struck-out text left out", "x.bin: not a kind of file that can be read"]


def test_an_outlook_message_is_read_as_an_email():
    source = read_file("m.msg", (DATA / "files/offer.msg").read_bytes())
    assert texts(source) == {
        "m.msg header": 'From: "Zoë" <zoe@example.com>\nTo: Finance\nDate: 2026-03-14 09:30:00+00:00\nSubject: Größe',
        "m.msg ¶1": "Now €9",
        "m.msg/costs.csv row 1": "Item | Cost",
        "m.msg/costs.csv row 2": "Item: Desk | Cost: 5",
    }
    assert reasons(source) == [
        "an attached message or linked file was skipped",
        "struck-out text left out",
        "1 picture or chart skipped",
    ]


def test_an_outlook_message_in_rich_text_says_what_its_plain_text_does_not_show():
    source = read_file("m.msg", (DATA / "files/rich-text.msg").read_bytes())
    assert texts(source)["m.msg ¶1"] == "Now €8 €9"
    assert reasons(source) == ["read as plain text, which shows no tables or struck-out words"]


def test_mail_inside_mail_has_an_end():
    message = mail()
    for _ in range(5):
        message = mail(a_eml=message)
    assert reasons(read_file("m.eml", bytes(message))) == ["a.eml: a.eml: a.eml: inside too many other e-mails"]


def test_every_kind_of_address_can_be_cited():
    files = {"m.eml": bytes(mail(q_pdf=pdf(["Terms"]), s_png=picture())), "a.pptx": deck(), "a.example/p": b"<html>Hi"}
    sources = [contents_of(name, data).transcribed(lambda each: "Seen") for name, data in files.items()]
    library = Library(sources)
    for passage in (passage for source in sources for passage in source.passages):
        assert library.find(passage.address) == passage


def test_a_comment_on_a_slide_is_read():
    with zipfile.ZipFile(io.BytesIO(deck())) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/comments"
    link = f'<Relationship Id="c" Type="{kind}" Target="../comments/1.xml"/></Relationships>'.encode()
    parts["ppt/slides/_rels/slide1.xml.rels"] = parts["ppt/slides/_rels/slide1.xml.rels"].replace(
        b"</Relationships>", link
    )
    parts["ppt/comments/1.xml"] = '<cmLst xmlns="urn:p"><cm><text>Too many vans</text></cm></cmLst>'
    assert texts(read_file("a.pptx", archive(parts)))["a.pptx slide 1 comment 1"] == "Too many vans"
