"""A PDF's runs, and pictures of its pages. No layout model is needed, so it is quick."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pymupdf
from PIL import Image
from rapidfuzz.distance import Levenshtein

from chembase.files import read_bytes
from chemprompt.review.locating.runs import CELL_JOINT, PrintedPage, Run, shown_text
from goldsets.pdf import check_pdf, scans
from goldsets.pdf.document import opened
from goldsets.pdf.lines import read_lines
from goldsets.pdf.repairs import GlyphReader
from goldsets.pdf.rows import PrintedLine, rows_of
from goldsets.pdf.sizes import checked_characters
from goldsets.pdf.tesseract import OcrFailed, language_folder
from goldsets.pdf.words import Line, Word

_CELL_GAP = 0.8
"""In ems. A wider gap parts two runs."""
_LONGEST_CELL = 45
_TALLEST_PICTURE = 4000
_JPEG_QUALITY = 88


def pdf_pages(path: Path) -> list[PrintedPage]:
    check_pdf(path)
    with opened(read_bytes(path), path) as document:
        glyphs = GlyphReader()
        return [_page(page, glyphs, path) for page in document]


def page_picture(path: Path, number: int, rotation: int, width: int) -> bytes:
    """A JPEG of a page, from 0, of a file that `pdf_pages` has accepted."""
    with opened(read_bytes(path), path) as document:
        page = document[number]
        page.set_rotation(rotation)
        zoom = min(width / page.rect.width, _TALLEST_PICTURE / page.rect.height)
        drawn = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom))
        picture = Image.frombytes("RGB", (drawn.width, drawn.height), drawn.samples)
    # MuPDF's own encoder takes longer than the drawing.
    picture.save(encoded := io.BytesIO(), "jpeg", quality=_JPEG_QUALITY)
    return encoded.getvalue()


def _page(page: pymupdf.Page, glyphs: GlyphReader, path: Path) -> PrintedPage:
    checked_characters(page, path)
    lines, rotation = read_lines(page, glyphs), page.rotation
    turns = [line.turn for line in lines for _ in line.words]
    if turns and (usual := max(set(turns), key=turns.count)) % 90 == 0:
        rotation = usual
    if rotation or page.rotation:
        page.set_rotation(rotation)
        page.remove_rotation()
        lines = read_lines(page, glyphs)
    scale = 1.0
    if scans.lacks_text_layer(page, lines) and (folder := language_folder()):
        with suppress(OcrFailed), scans.recognised(page, folder) as copy:
            lines = scans.levelled(read_lines(copy[0], GlyphReader()))
            scale = copy[0].rect.width / page.rect.width
    runs = _joined(_with_tables(list(_runs(lines))))
    return PrintedPage(runs, page.rect.width * scale, page.rect.height * scale, rotation)


def _runs(lines: Sequence[Line]) -> Iterator[Run]:
    blocks: dict[tuple[int, int], list[Word]] = defaultdict(list)
    for line in lines:
        blocks[line.block, line.turn] += line.words
    for (_, turn), words in blocks.items():
        parts = (part for row in rows_of(words) for part in row.parts(_CELL_GAP))
        for number, part in enumerate(parts):
            if text := shown_text(part.text):
                line_at, size, edges = part.base.baseline, part.base.size, _edges(text, part)
                top, bottom = round(line_at - 0.85 * size, 1), round(line_at + 0.25 * size, 1)
                joint = " " if number else "\n"
                yield Run(text, joint, edges[0], top, edges[-1], bottom, False, edges, turn)


def _edges(text: str, line: PrintedLine) -> tuple[float, ...]:
    """The text has carets, spaces and mended signs that no glyph has, so the two are aligned."""
    glyphs = [glyph for word in line.words for glyph in word.glyphs for _ in glyph.text]
    drawn = "".join(word.text for word in line.words)
    edges, reached = [], glyphs[0].x0
    for edit in Levenshtein.opcodes(text, drawn):
        first, last = edit.dest_start, edit.dest_end
        for step in range(edit.src_end - edit.src_start):
            glyph = glyphs[min(first + step, last - 1)] if last > first else None
            edges.append(glyph.x0 if glyph else reached)
            reached = glyph.x1 if glyph else reached
    return tuple(round(edge, 1) for edge in (*edges, line.box.x1))


def _with_tables(runs: Sequence[Run]) -> Iterator[Run]:
    """A cell is short, and has two such neighbours on its line, or one if either is a figure."""
    by_height: dict[int, list[Run]] = defaultdict(list)
    for run in runs:
        if len(run.text) <= _LONGEST_CELL:
            by_height[int(run.bottom // 10)].append(run)
    for run in runs:
        band = int(run.bottom // 10)
        row = [other for n in (band - 1, band, band + 1) for other in by_height[n]]
        row = [other for other in row if run.beside(other)]
        is_row = len(row) > 2 or (len(row) == 2 and any(_is_figure(cell.text) for cell in row))
        yield run._replace(in_table=is_row and len(run.text) <= _LONGEST_CELL)


def _is_figure(text: str) -> bool:
    return sum(map(str.isalpha, text)) < sum(map(str.isdigit, text))


def _joined(runs: Iterator[Run]) -> tuple[Run, ...]:
    """With a border wherever a space would let two cells read as one number, as in 12 345."""
    joined: list[Run] = []
    for run in runs:
        before = joined[-1] if joined else run
        would_fuse = before.text[-1].isdigit() and run.text[0].isdigit()
        is_parted = run.joint == " " and (run.in_table or before.in_table or would_fuse)
        joined.append(run._replace(joint=CELL_JOINT) if is_parted else run)
    return tuple(joined)
