"""Supplements that lie beside their paper, as `<name>_SI.pdf` or the like."""

import glob
import re
from pathlib import Path

from goldsets.bounds import PAPER_SUFFIXES
from goldsets.papers import Paper

_NAME = re.compile(r"(.+?)[ _.-]+(?:e?si|supp[a-z]*)[ _.-]*\d*", re.I)


def supplemented_stem(stem: str) -> str | None:
    """The stem of the paper to which a file of this name would belong."""
    named = _NAME.fullmatch(stem)
    return named[1] if named else None


def supplements_beside(paper: Path) -> tuple[Paper, ...]:
    """A link is left out, since it may lead anywhere."""
    return tuple(
        Paper(file)
        for file in sorted(paper.parent.glob(f"{glob.escape(paper.stem)}?*"))
        if file.suffix.lower() in PAPER_SUFFIXES and supplemented_stem(file.stem) == paper.stem
        if file.is_file() and not file.is_symlink()
    )
