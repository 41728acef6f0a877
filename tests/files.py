"""Small real files for tests to attach."""

import io
import zipfile

import openpyxl
from docx import Document
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject, NumberObject


def saved(save) -> bytes:
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def _names(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(f"/{value}") if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )


def pdf(pages: list[str | None], *, password: str | None = None) -> bytes:
    """A page for each text, in Western letters. None is a scanned page."""
    writer = PdfWriter()
    font = _names(Type="Font", Subtype="Type1", BaseFont="Helvetica", Encoding="WinAnsiEncoding")
    for text in pages:
        page = writer.add_blank_page(612, 792)
        content = DecodedStreamObject()
        if text is None:
            image, one = DecodedStreamObject(), NumberObject(1)
            image.update(_names(Subtype="Image", Width=one, Height=one, ColorSpace="DeviceGray", BitsPerComponent=one))
            image.set_data(b"\0")
            page.update(_names(Resources=_names(XObject=_names(Scan=writer._add_object(image)))))
            content.set_data(b"612 0 0 792 0 0 cm /Scan Do")
        else:
            page.update(_names(Resources=_names(Font=_names(F1=font))))
            lines = " ".join(f"<{line.encode('cp1252').hex()}> Tj T*" for line in text.split("\n"))
            content.set_data(f"BT /F1 10 Tf 12 TL 50 750 Td {lines} ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner")
    return saved(writer.write)


def drawn_pdf(*pages: str, fields: str = "", notes: tuple[str, ...] = ()) -> bytes:
    """Pages from drawing commands, with a font /F and a picture /P. `notes` are annotations, objects 6 and on."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    first = 6 + len(notes)
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{f'/AcroForm<</Fields[{fields}]>>' if fields else ''}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{first + 2 * n} 0 R' for n in range(len(pages)))}]>>",
        "<</Font<</F 4 0 R>>/XObject<</P 5 0 R>>>>",
        font,
        "<</Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8/Length 1>>stream\nz\nendstream",
        *notes,
    ]
    annotations = " ".join(f"{number} 0 R" for number in range(6, first))
    for page in pages:
        rest = f"/Resources 3 0 R/Contents {len(objects) + 2} 0 R/Annots[{annotations}]"
        objects += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{rest}>>"]
        objects += [f"<</Length {len(page)}>>stream\n{page}\nendstream"]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def picture(width=60, height=40, colour="white", kind="png", **options) -> bytes:
    return saved(lambda file: Image.new("RGB", (width, height), colour).save(file, kind, **options))


def archive(parts: dict) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return buffer.getvalue()


def workbook(sheets: dict[str, list], *, edit=None) -> bytes:
    """Rows by sheet name. A cell is a value or (value, number format); `edit` gets the openpyxl workbook last."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                if isinstance(cell, tuple):
                    sheet.cell(number, column, cell[0]).number_format = cell[1]
                elif cell is not None:
                    sheet.cell(number, column, cell)
    if edit:
        edit(book)
    return saved(book.save)


def docx(paragraphs: list, *, edit=None) -> bytes:
    """A string is a paragraph and a list of rows is a table; `edit` gets the python-docx document last."""
    document = Document()
    for block in paragraphs:
        if isinstance(block, str):
            document.add_paragraph(block)
            continue
        table = document.add_table(0, len(block[0]))
        for row in block:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
    if edit:
        edit(document)
    return saved(document.save)
