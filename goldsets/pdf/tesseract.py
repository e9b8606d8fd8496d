"""Finds Tesseract's data. PyMuPDF can too, but the cache must know without importing it."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path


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
