"""Opening a PDF: one thread at a time, in silence, and with errors that a user can act on."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pymupdf

from chembase.errors import InputError

MUPDF_ERRORS = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)

_LOCK = threading.Lock()
_FETCH_AGAIN = "Download it again, or open it in a PDF viewer and save a new copy."


@contextmanager
def opened(content: bytes, path: Path) -> Iterator[pymupdf.Document]:
    """The document, with the sole use of PyMuPDF, which does not support threads."""
    with _LOCK:
        pymupdf.set_messages(stream=io.StringIO())
        pymupdf.no_recommend_layout()
        # pymupdf4llm sets this on import: a text must not depend on what was read before it.
        pymupdf.TOOLS.unset_quad_corrections(True)
        try:
            with pymupdf.open(stream=content, filetype="pdf") as document:
                if document.needs_pass:
                    raise InputError(
                        f"{path}: the PDF is encrypted and needs a password.",
                        fix="Open it with the password and save a copy without one.",
                    )
                if not document.page_count:
                    raise InputError(f"{path}: the PDF is damaged (no pages).", fix=_FETCH_AGAIN)
                # MuPDF opens half a download, and gives blank or garbled pages for what is missing.
                if document.is_repaired and b"%%EOF" not in content[-2048:]:
                    raise InputError(f"{path}: the PDF is damaged (cut short).", fix=_FETCH_AGAIN)
                yield document
        except MUPDF_ERRORS as error:
            raise InputError(f"{path}: the PDF is damaged ({error}).", fix=_FETCH_AGAIN) from error
        finally:
            pymupdf.TOOLS.reset_mupdf_warnings()


def rendered(page: pymupdf.Page, dpi: int, longest_side: int) -> pymupdf.Pixmap:
    """The page as a picture, at less than `dpi` where it would exceed `longest_side` pixels."""
    zoom = min(dpi / 72, longest_side / max(page.rect.width, page.rect.height))
    picture = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom))
    resolution = max(1, round(zoom * 72))
    picture.set_dpi(resolution, resolution)
    return picture
