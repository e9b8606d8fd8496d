"""What the page asks about a paper: its files, their pages, and where its values stand."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from pydantic import NonNegativeInt

from chembase.errors import InputError
from chembase.files import file_fingerprint
from chembase.frozen import Frozen
from chemprompt.review.locating.matches import PrintedPaper
from chemprompt.review.locating.places import Place, find_places, find_row
from chemprompt.review.locating.printed_files import PrintedFile, PrintedFiles
from chemprompt.review.locating.unused import Unused, unused_quantities
from chemprompt.review.queue import Queue
from goldsets.gold import Publication
from goldsets.papers import Paper
from topics.amounts import Amount, Scale, read_amount
from topics.cells import read_cell
from topics.names import Lexicon
from topics.profile import Column, Row
from topics.typography import plain

_NO_FILE = PrintedFile((), ())
_MOST_FOUND = 500
_WIDTHS = range(200, 3001)


class Source(Frozen):
    """How the page names a paper. It never names a path."""

    paper: str
    comparison: str | None = None


class Papers:
    """The topic's papers, and those of its blind comparisons."""

    def __init__(
        self, queue: Queue, files: PrintedFiles, compared: Callable[[str, str], Publication]
    ) -> None:
        self._queue, self._files, self._compared = queue, files, compared
        self._searchable = lru_cache(8)(self._open)

    def files(self, source: Source) -> list[dict[str, Any]]:
        """The paper and its supplements. One that cannot be shown has a `fault`."""
        return [self._described(paper) for paper in self._papers(source)]

    def page(self, source: Source, file: NonNegativeInt, page: NonNegativeInt) -> dict[str, Any]:
        printed = self._files(self._paper(source, file, page))
        return {"runs": printed.pages[page].runs, "numbers": printed.numbers[page]}

    def picture(
        self, source: Source, file: NonNegativeInt, page: NonNegativeInt, width: int
    ) -> bytes:
        paper = self._paper(source, file, page)
        if not paper.is_pdf or width not in _WIDTHS:
            raise InputError(f"{paper.path.name} has no picture of this width.")
        return self._files.picture(paper, page, width)

    def places(
        self, source: Source, rows: list[Row], row: NonNegativeInt, column: str
    ) -> dict[str, Any]:
        """Where a cell's value stands, or else its row, and how the value is read."""
        profile = self._queue.workspace.profile
        if row >= len(rows) or column not in profile.by_name:
            raise InputError(f"The table has no cell {column} in row {row + 1}.")
        own, paper = profile.by_name[column], self._printed(source)
        places = find_places(paper, rows, row, own, profile)
        return {
            "places": places,
            "row": None if places else find_row(paper, rows, row, profile),
            "reading": _reading(rows[row].get(column, ""), own),
        }

    def search(self, source: Source, words: str) -> list[Place]:
        found = self._printed(source).search(words[:300])[:_MOST_FOUND]
        return [Place(each.file, each.page, each.start, each.end) for each in found]

    def unused(self, source: Source, rows: list[Row]) -> list[Unused]:
        return unused_quantities(self._printed(source), rows, self._queue.workspace.profile)

    def _papers(self, source: Source) -> Sequence[Paper]:
        if source.comparison:
            return self._compared(source.comparison, source.paper).files(supplements=True)
        return self._queue.publication(source.paper).files(supplements=True)

    def _paper(self, source: Source, file: int, page: int) -> Paper:
        papers = self._papers(source)
        if file >= len(papers) or page >= len(self._files(papers[file]).pages):
            raise InputError(f"{source.paper} has no such page.")
        return papers[file]

    def _described(self, paper: Paper) -> dict[str, Any]:
        named = {"name": paper.path.name, "isPdf": paper.is_pdf}
        try:
            pages = self._files(paper).pages
        except InputError as error:
            fix = error.fix or "Save the file under that name, and open the paper again."
            return named | {"pages": [], "fault": f"{error.cause} {fix}"}
        prose = [run for page in pages for run in page.runs if len(run.text) > 40 and not run.turn]
        return named | {
            "version": file_fingerprint(paper.path)[:16],
            "pages": [{"width": p.width, "height": p.height, "blank": not p.runs} for p in pages],
            "printed": [min(r.left for r in prose), max(r.right for r in prose)] if prose else None,
        }

    def _printed(self, source: Source) -> PrintedPaper:
        papers = tuple(self._papers(source))
        versions = tuple(paper.path.is_file() and paper.path.stat().st_mtime_ns for paper in papers)
        return self._searchable(papers, versions, self._queue.workspace.rules.lexicon)

    def _open(self, papers: tuple[Paper, ...], versions: object, lexicon: Lexicon) -> PrintedPaper:
        def readable(paper: Paper) -> PrintedFile:
            try:
                return self._files(paper)
            except InputError:
                return _NO_FILE

        return PrintedPaper([readable(paper) for paper in papers], lexicon)


def _reading(text: str, column: Column) -> str:
    """A cell's number in the unit of its column's heading. Empty for any other cell."""
    value = read_cell(text, column, "reply").value
    if not isinstance(value, Amount) or value.dimension is not None or value.shape == "room":
        return ""
    unit = column.reply_unit
    shown = read_amount(plain(text), Scale(unit, unit, column.family)) or value
    return f"{shown} {unit or ''}".strip()
