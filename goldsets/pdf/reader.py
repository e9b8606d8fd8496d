"""The two ways into a PDF: its text, and a picture of a page."""

from pathlib import Path

from goldsets.pdf import cache
from goldsets.pdf.text import PdfText
from topics.errors import InputError
from topics.files import fingerprint

IMAGE_DPI = 150
IMAGE_LONGEST_SIDE = 1600


def read_pdf(path: Path) -> PdfText:
    """The text of each page, and what could not be repaired. Cached by the file's content."""
    content = _content(path)
    digest = fingerprint(content)
    if (known := cache.load(digest)) is not None:
        return known

    from goldsets.pdf.document import opened
    from goldsets.pdf.pages import read_pages

    with opened(content, path) as document:
        reading = read_pages(document)
    if reading.is_final:
        cache.store(digest, reading.text, depends_on_ocr=reading.needed_ocr)
    return reading.text


def page_image(path: Path, page: int) -> bytes:
    """A PNG of the page, counted from 1, at a size that suits a vision model."""
    content = _content(path)

    from goldsets.pdf.document import opened, rendered

    with opened(content, path) as document:
        if not 1 <= page <= document.page_count:
            raise InputError(
                f"{path}: there is no page {page}.",
                fix=f"Choose a page from 1 to {document.page_count}.",
            )
        return bytes(rendered(document[page - 1], IMAGE_DPI, IMAGE_LONGEST_SIDE).tobytes("png"))


def _content(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}).",
            fix="Check the path, and that it names a PDF that you may read.",
        ) from None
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
