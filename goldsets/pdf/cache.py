"""Texts that were read before. A cache that cannot be used costs only time."""

from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from chembase.errors import InputError
from chembase.files import user_cache, write_text
from goldsets.pdf.tesseract import language_folder
from goldsets.pdf.text import PdfText

# Raise this with every change to what the reader writes.
READER_VERSION = 5

_JSON = TypeAdapter(PdfText)


def load(digest: str) -> PdfText | None:
    for depends_on_ocr in (False, True):
        # RuntimeError: the user has no home folder.
        with suppress(OSError, ValueError, RuntimeError):
            return _JSON.validate_json(_entry(digest, depends_on_ocr).read_bytes())
    return None


def store(digest: str, text: PdfText, *, depends_on_ocr: bool) -> None:
    with suppress(InputError, RuntimeError):
        write_text(_entry(digest, depends_on_ocr), _JSON.dump_json(text).decode())


def _entry(digest: str, depends_on_ocr: bool) -> Path:
    variant = ""
    if depends_on_ocr:
        variant = "-with-ocr" if language_folder() else "-without-ocr"
    return user_cache() / "pdf-text" / f"{digest}-v{READER_VERSION}{variant}.json"
