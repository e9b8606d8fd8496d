"""The CPU time of a first read of PDFs, and how well their glyphs are told by shape.

python -m benchmarks.pdf_reading speed <PDF or folder> ...
python -m benchmarks.pdf_reading glyphs <PDF or folder> ...

`speed` runs with any release of the reader. `glyphs` is a simulation: it takes each glyph that the
reader accepts as its PDF claims it, and judges it again alone, in a font with a meaningless name.
A sign or Greek letter is then claimed to be a random letter or digit. Those keep their claim.
"""

import os
import string
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from goldsets.pdf import read_pdf

LATIN = string.ascii_letters + string.digits
SIGNS = "−–+±×=<>≤≥∼≈°·′→⊂∞αβγδεηθκλµνπρστφχωΔΣΩ"
SAME = str.maketrans("–—-◦•'", "−−−°·′")


def speed(paths: Sequence[Path]) -> None:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        started = time.process_time()
        pages = sum(len(read_pdf(path).pages) for path in paths)
        seconds = time.process_time() - started
    print(f"{len(paths)} PDFs, {pages} pages: {seconds:.1f} CPU s, {seconds / pages:.2f} a page")


def judged(path: Path, random: Random) -> Iterator[tuple[str, str]]:
    """What each glyph prints, and what it is read as."""
    from goldsets.pdf.document import opened
    from goldsets.pdf.fonts import plain
    from goldsets.pdf.identify import FontReader, Key
    from goldsets.pdf.shown import Font, shown_runs

    fonts: dict[int, Font] = {}
    used: dict[Font, set[Key]] = defaultdict(set)
    with opened(path.read_bytes(), path) as document:
        for run in (run for page in document for run in shown_runs(page, fonts)):
            used[run.font].update(glyph[:2] for glyph in run.glyphs)
        for font, keys in used.items():
            (whole := FontReader(font)).see(keys)
            for number, claimed in () if font.is_substitute else sorted(keys - {*whole.repairs}):
                if (printed := plain(claimed)) in {*LATIN, *SIGNS}:
                    key = number, printed if printed in LATIN else random.choice(LATIN)
                    (alone := FontReader(Font(font.face, "AdvP1", is_substitute=False))).see([key])
                    yield printed, alone.repairs.get(key, key[1])


def glyphs(paths: Sequence[Path]) -> None:
    random = Random(0)
    pairs = [pair for path in paths for pair in judged(path, random)]
    for title, kind in (("Signs, falsely claimed", SIGNS), ("Letters, truly claimed", LATIN)):
        own = [(printed, read) for printed, read in pairs if printed in kind]
        missed = [(a, b) for a, b in own if a.translate(SAME) != b.translate(SAME)]
        flagged = Counter(a for a, b in missed if b == "\ufffd")
        wrong = Counter(f"{a} as {b}" for a, b in missed if b != "\ufffd")
        print(f"{title}: {len(own) - len(missed)} of {len(own)} right")
        print(
            f"  {flagged.total()} flagged: {dict(flagged)}\n  {wrong.total()} wrong: {dict(wrong)}"
        )


if __name__ == "__main__":
    given = map(Path, sys.argv[2:])
    files = [file for p in given for file in (sorted(p.glob("*.pdf")) if p.is_dir() else [p])]
    {"speed": speed, "glyphs": glyphs}[sys.argv[1]](files)
