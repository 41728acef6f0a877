"""How much is read, and the error for what is not."""

MB = 1024 * 1024

MAX_BYTES = 50 * MB
MAX_UNPACKED = 200 * MB
MAX_MARKUP = 30 * MB  # that is parsed whole
MAX_PAGES = 1_000
MAX_PICTURES = 10  # transcribed for one question or reply
MAX_PIXELS = 100_000_000
MAX_ELEMENTS = 1_500_000  # pieces of markup that are in memory at once
MAX_MEMORY = 1024 * MB  # of the process that reads
MAX_SECONDS = 90
MAX_PDF_SECONDS = 60
MAX_CHARS = 5_000_000

PASSAGE_CHARS = 1_500
PAGE_CHARS = 4_000

EMPTY = "has no text; attach a copy with something in it"
STRUCK_OUT = "struck-out text left out; remove the line from what should count"
OUT_OF_MEMORY = "too large to read within the limit on memory; attach only the part that matters"
PASSWORD = "needs a password; attach a copy without one"
SKIPPED = "skipped; attach a screenshot of any that matters"
UNKNOWN_KIND = "not a kind of file that can be read; attach it as PDF, .docx, .xlsx, CSV, text or a picture"


class Unreadable(Exception):
    """Its message gives the reason and the fix, and is short enough for a card."""


def too_large(limit: str) -> Unreadable:
    return Unreadable(f"too large (over {limit}); attach only the part that matters")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise too_large(f"{MAX_BYTES // MB} MB")


def at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise too_large(f"{limit:,} {what}")


def check_elements(count: int) -> None:
    at_most(count, MAX_ELEMENTS, "pieces of text and formatting")
