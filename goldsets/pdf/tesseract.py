"""Finding and running Tesseract, without importing PyMuPDF: the cache asks about it too."""

import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

OCR_SECONDS = 300

_RECOGNISE = """
import sys, pymupdf
picture = pymupdf.Pixmap(sys.stdin.buffer.read())
sys.stdout.buffer.write(picture.pdfocr_tobytes(compress=False, tessdata=sys.argv[1]))
"""


class OcrFailed(Exception):
    """A failure of Tesseract's engine, although its data is there."""


def searchable_pdf(png: bytes, folder: Path) -> bytes:
    """The picture as a PDF with a text layer.

    The engine writes straight to the standard error stream, so it gets a process of its own.
    """
    command = [sys.executable, "-P", "-c", _RECOGNISE, str(folder)]
    try:
        run = subprocess.run(command, input=png, capture_output=True, timeout=OCR_SECONDS)
    except subprocess.TimeoutExpired:
        raise OcrFailed(f"no result in {OCR_SECONDS} s") from None
    except OSError as error:
        raise OcrFailed(error.strerror) from None
    if run.returncode:
        complaint = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise OcrFailed(complaint or f"exit status {run.returncode}")
    return run.stdout


def language_folder() -> Path | None:
    """The folder with the English model, which is all that MuPDF's built-in engine needs."""
    folder = os.environ.get("TESSDATA_PREFIX")
    if not folder and (program := shutil.which("tesseract")):
        folder = _folder_used_by(program)
    return Path(folder) if folder and Path(folder, "eng.traineddata").is_file() else None


@functools.cache
def _folder_used_by(program: str) -> str | None:
    try:
        listing = subprocess.run([program, "--list-langs"], capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return None
    if named := re.search(r'languages in "(.+)"', os.fsdecode(listing.stdout)):
        return named[1]
    # Tesseract 4 does not name its folder.
    return next(map(str, Path(program).parents[1].glob("share/tesseract*/**/tessdata")), None)
