"""Small real files for tests to attach."""

import io

import openpyxl
from docx import Document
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
