"""The ways into a PDF: a check, its text, and a picture of a page."""

from itertools import accumulate
from pathlib import Path

from chembase.errors import InputError
from chembase.files import fingerprint, read_bytes
from chembase.limits import PDF_BYTES, PDF_CHARACTERS
from goldsets.pdf import cache
from goldsets.pdf.text import PdfText

IMAGE_DPI = 150
IMAGE_LONGEST_SIDE = 1600


def check_pdf(path: Path) -> None:
    """Refuses one that is encrypted, damaged or too large. One whose text is cached has passed."""
    content = _content(path)
    if cache.load(fingerprint(content)) is None:
        check_content(content, path)


def check_content(content: bytes, path: Path) -> None:
    from goldsets.pdf.document import opened
    from goldsets.pdf.sizes import check_structure

    with opened(content, path) as document:
        check_structure(document, path)


def read_pdf(path: Path) -> PdfText:
    """The text of each page, and what could not be repaired. Cached by the file's content."""
    content = _content(path)
    digest = fingerprint(content)
    if (known := cache.load(digest)) is not None:
        return known

    from goldsets.pdf.document import opened
    from goldsets.pdf.pages import read_pages
    from goldsets.pdf.sizes import check_structure, checked_characters

    with opened(content, path) as document:
        check_structure(document, path)
        for so_far in accumulate(checked_characters(page, path) for page in document):
            PDF_CHARACTERS.check(so_far, path)
        reading = read_pages(document)
    if reading.is_final:
        cache.store(digest, reading.text, depends_on_ocr=reading.needed_ocr)
    return reading.text


def page_image(path: Path, page: int) -> bytes:
    """A PNG of the page, counted from 1, at a size that suits a vision model."""
    content = _content(path)

    from goldsets.pdf.document import opened, rendered
    from goldsets.pdf.sizes import checked_characters

    with opened(content, path) as document:
        if not 1 <= page <= document.page_count:
            raise InputError(
                f"{path}: there is no page {page}.",
                fix=f"Choose a page from 1 to {document.page_count}.",
            )
        checked_characters(document[page - 1], path)
        return bytes(rendered(document[page - 1], IMAGE_DPI, IMAGE_LONGEST_SIDE).tobytes("png"))


def _content(path: Path) -> bytes:
    PDF_BYTES.check_file(path)
    try:
        content = read_bytes(path)
    except InputError as error:
        fix = "Check the path, and that it names a PDF that you may read."
        raise InputError(error.cause, fix=fix) from None
    if not content:
        raise InputError(f"{path}: the file is empty.", fix="Download the PDF again.")
    # MuPDF would open a web page or a picture too, and give its text as if it were the paper's.
    start = content[:1024].lower()
    if b"%pdf-" in start:
        return content
    if b"<html" in start or b"<!doctype html" in start:
        raise InputError(
            f"{path}: this is an HTML web page, not a PDF.",
            fix="It may be a publisher's login page. Download the PDF itself in a browser.",
        )
    raise InputError(f"{path}: this is not a PDF.", fix="Export or download the paper as a PDF.")
