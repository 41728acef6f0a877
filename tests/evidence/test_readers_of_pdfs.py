"""PDFs and pictures: each figure keeps its place, and a page that is only a picture goes to a model."""

import io
from base64 import b64decode
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from roundtable.evidence.readers import contents_of, limits, read_file
from tests.files import drawn_pdf, pdf, picture, saved
from tests.sheets import answer, case, said

DATA = Path(__file__).parents[1] / "data"
SCAN = "q 612 0 0 792 0 0 cm /P Do Q "


def at(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def text_of(data):
    return "\n".join(passage.text for passage in read_file("a.pdf", data).passages)


def images(contents):
    return [Image.open(io.BytesIO(b64decode(each.data))) for each in contents.pictures]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pdf-blank-cells", "Item | Paid in | Paid out\nGrant | 5,000 |\nRepair | | 3,200"),
        ("pdf-draw-order", "Site | Staff\nLeeds | 140\nDerby | 65\nTruro | 12"),
        ("pdf-run-together", "Fee: 480"),
        ("pdf-typed-in", "Amount requested: 23,400 (field: amount)"),
    ],
)
def test_a_figure_keeps_its_row_and_column(name, text):
    assert text_of((DATA / "files" / f"{name}.pdf").read_bytes()) == text


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 780 0 cm ", "0 -1 1 0 -200 700 cm ", "-1 0 0 -1 612 800 cm "])
def test_a_table_is_the_same_sideways_with_figures_set_right_and_signs_set_apart(turn):
    cells = [(50, 500, "Fund"), (150, 500, "Due"), (300, 500, "Paid")]
    cells += [(50, 486, "Roof"), (300, 486, "$"), (350, 486, "12,000"), (50, 472, "Boiler"), (220, 472, "7,150")]
    cells += [(350, 458, "19,150")]
    page = turn + "".join(at(*cell) for cell in reversed(cells))
    assert text_of(drawn_pdf(page)) == "Fund | Due | Paid\nRoof | | $12,000\nBoiler | 7,150 |\n| | 19,150"


def test_long_labels_drawn_before_their_figures_stay_beside_them():
    rows = [(700 - 13 * n, f"Repairs to the roof of building {n}", f"{n + 1},500") for n in range(14)]
    page = "".join(at(50, y, label) for y, label, _ in rows) + "".join(at(400, y, cost) for y, _, cost in rows)
    assert text_of(drawn_pdf(page)).split("\n") == [f"{label} | {cost}" for _, label, cost in rows]


def test_a_line_printed_twice_to_look_bold_counts_once_and_a_repeated_figure_twice():
    page = at(50, 700, "Total 1,100") + at(50, 650, "Hours") + at(150, 650, "11") + at(200, 650, "11")
    assert text_of(drawn_pdf(page + at(50.4, 700.2, "Total 1,100"))) == "Total 1,100\nHours | 11 | 11"


def test_columns_of_prose_are_read_one_after_the_other_even_when_justified():
    text = text_of((DATA / "documents/columns.pdf").read_bytes())
    sentence = "explains how the service is measured and reported each month, and what happens when the supplier misses"
    assert " ".join(text.split()).count(sentence) == 18
    assert [line for line in text.split("\n") if "|" in line] == ["Site | In", "Leeds | 140"]


def test_an_exported_contract_keeps_its_marks_and_wrapped_cells_and_loses_its_struck_price():
    source = read_file("a.pdf", (DATA / "documents/lease.pdf").read_bytes())
    assert "1.1 The rent is €27,500³ a year for 120 m²." in source.passages[0].text
    assert "Kitchen | Includes the ovens, the cold room and the extraction hood | 4,000 |\n" in source.passages[0].text
    assert "Terrace | | | 350" in source.passages[0].text
    assert [problem[:17] for problem in source.problems] == ["struck-out text l", "pictures or chart"]


def test_an_underline_or_a_grid_line_strikes_nothing_out():
    page = at(50, 700, "4,000") + "50 698 m 75 698 l S " + at(50, 600, "9,000") + "20 603 m 400 603 l S"
    assert text_of(drawn_pdf(page)) == "4,000\n9,000"


def test_what_was_typed_or_ticked_stands_beside_its_label():
    notes = (
        "<</Subtype/Widget/FT/Tx/T(f1)/TU(Staff)/V(38)/Rect[200 696 300 710]>>",
        "<</Subtype/Widget/FT/Btn/T(insured)/V/Yes/AS/Yes/AP<</N<</Yes 5 0 R>>>>/Rect[200 596 212 610]>>",
        "<</Subtype/FreeText/Contents(14 March)/Rect[200 496 300 510]>>",
        "<</Subtype/Widget/FT/Tx/T(unseen)/V(9)/F 2/Rect[200 396 300 410]>>",
    )
    page = at(50, 700, "Headcount:") + at(50, 600, "Insured:") + at(50, 500, "Start:")
    assert text_of(drawn_pdf(page, notes=notes, fields="6 0 R 7 0 R 9 0 R")).split("\n") == [
        "Headcount: 38 (field: Staff)",
        "Insured: ☒ (field: insured)",
        "Start: 14 March",
    ]


def test_a_scan_with_a_stamp_is_a_scan_and_its_transcript_takes_its_place():
    stamp = at(50, 20, "Scanned with the office copier on 14 March 2026 at 09:41, envelope 4F2A-77C1, page 2 of 3")
    contents = contents_of("a.pdf", drawn_pdf(at(50, 700, "One"), SCAN + stamp, at(50, 700, "Three"), SCAN))
    source = contents.transcribed(lambda each: f"Scan {each.page}")
    assert [(each.address, each.text) for each in source.passages] == [
        ("a.pdf p.1", "One"),
        ("a.pdf p.2", "Scan 2"),
        ("a.pdf p.3", "Three"),
        ("a.pdf p.4", "Scan 4"),
    ]
    assert source.problems == ()
    assert [each.text for each in contents.transcribed().passages] == ["One", "Three"]


def test_a_picture_or_a_drawn_chart_is_named_and_a_shaded_cell_is_not():
    pages = ("q 60 0 0 30 9 9 cm /P Do Q ", "40 690 200 30 re S ", "90 90 m 150 300 l 300 200 l S ")
    source = read_file("a.pdf", drawn_pdf(*(page + at(50, 700, "Words") for page in pages)))
    assert [problem.partition(";")[0] for problem in source.problems] == ["p.1, 3: pictures or charts skipped"]


def test_a_comment_follows_its_page():
    note = "<</Subtype/Text/Contents(Out of date)/Rect[200 496 220 510]>>"
    assert text_of(drawn_pdf(at(50, 700, "Fee: 480"), notes=(note,))) == "Fee: 480\n(comment: Out of date)"


def test_a_table_that_runs_on_to_the_next_page_is_one_table():
    source = case("pdf-table-continues.pdf")
    assert source.passages[1].text.split("\n")[:3] == [
        "Site | Rent | Repairs | Fees",
        "Pier | | 7,300 |",
        "Dock | 2,900 | | 45",
    ]
    dock = said("SELECT Rent, Repairs, Fees FROM \"pdf-table-continues.pdf\" WHERE Site = 'Dock'", source)
    assert dock == "Rent: 2,900 | Repairs: no value | Fees: 45"
    assert answer(source, "Fees") == "645"


@pytest.mark.parametrize(
    ("top", "title", "header", "sums"),
    [
        (700, "", ("Site", "Cost"), ["37"]),
        (120, "Annual report", ("Site", "Cost"), ["37"]),
        (700, "Next year", ("Site", "Cost"), ["12", "25"]),
        (120, "", ("Team", "Cost"), ["12", "25"]),
    ],
)
def test_a_header_on_the_next_page_repeats_the_table_or_starts_another(top, title, header, sums):
    def rows(y, *rows):
        return "".join(at(50, y - 14 * n, label) + at(200, y - 14 * n, cost) for n, (label, cost) in enumerate(rows))

    first = rows(top, ("Site", "Cost"), ("Quay", 5), ("Mill", 7)) + at(300, 30, "Page 1")
    source = read_file("a.pdf", drawn_pdf(first, at(50, 760, title) + rows(700, header, ("Pier", 11), ("Dock", 14))))
    assert [answer(source, table=number) for number in range(len(source.tables))] == sums


def test_a_heic_photo_is_made_ready_for_a_model():
    (photo,) = images(contents_of("a.heic", (DATA / "files/photo.heic").read_bytes()))
    assert (photo.size, photo.getpixel((9, 9))[0] > 240) == ((64, 48), True)


def test_pages_past_the_limit_are_named_and_not_transcribed(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PICTURES", 2)
    source = contents_of("a.pdf", pdf([None] * 5)).transcribed(lambda each: "Words")
    assert len(source.passages) == 2
    assert source.problems[0].startswith("p.3-5: past the")


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp", "tiff", "bmp"])
def test_any_usual_picture_is_made_ready_for_a_model(kind):
    contents = contents_of("shot", picture(2400, 600, kind=kind))
    assert [(image.format, image.size) for image in images(contents)] == [("PNG", (1800, 450))]
    assert "no text" in contents.transcribed(lambda each: "").problems[0]


def test_a_photo_is_turned_upright():
    tags = Image.Exif()
    tags[0x0112] = 6
    assert images(contents_of("a.jpg", picture(60, 40, kind="jpeg", exif=tags)))[0].size == (40, 60)


def test_black_letters_on_nothing_stay_visible():
    image = Image.new("RGBA", (2, 1))
    image.putpixel((0, 0), (0, 0, 0, 255))
    (shown,) = images(contents_of("a.png", saved(lambda file: image.save(file, "png"))))
    assert (shown.getpixel((0, 0)), shown.getpixel((1, 0))) == ((0, 0, 0), (200, 200, 200))


def test_a_long_screenshot_is_cut_between_its_lines_and_keeps_its_size():
    image = Image.new("RGB", (400, 5000), "white")
    for top in range(0, 5000, 35):
        ImageDraw.Draw(image).rectangle((20, top, 150, top + 24), "black")
    pages = images(contents_of("a.png", saved(lambda file: image.save(file, "png"))))
    assert (len(pages), sum(page.height for page in pages)) == (3, 5000)
    assert all(page.getpixel((30, 0)) == (255, 255, 255) for page in pages[1:])
