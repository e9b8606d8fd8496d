"""Unpacks a workbook within the limits. openpyxl makes an object for whatever a file describes."""

import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from xml.parsers import expat

from chembase import limits

# Formatting whole columns leaves a million of these. One without its address gives others theirs.
_EMPTY_CELL = re.compile(rb'<c r="[A-Z]+\d+"[^<>]*(?:/>|></c>)')
_EMPTY_ROW = re.compile(rb'<row r="\d+"[^<>]*(?:/>|></row>)')
_SPREAD_OVER_CELLS = ("mergeCell", "hyperlink")
_LAST_COLUMN, _LAST_ROW = 16_384, 1_048_576


def without_empty_cells(path: Path) -> io.BytesIO:
    """A copy of the workbook that is safe to load."""
    copy, census = io.BytesIO(), _Census(path)
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as lean:
        parts = archive.infolist()
        limits.WORKBOOK_UNPACKED.check(sum(part.file_size for part in parts), path)
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile  # The others unpack whole, whatever size they state.
            with archive.open(part) as file:
                content = file.read(part.file_size)
            if b"<sheetData>" in content:
                content = _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", content))
            census.count(content)
            lean.writestr(part.filename, content)
    return copy


class _Census:
    def __init__(self, path: Path) -> None:
        self._path, self._cells, self._elements = path, 0, 0

    def count(self, content: bytes) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._element
        with suppress(expat.ExpatError):  # A picture, or a fault that openpyxl will meet too.
            parser.Parse(content, True)

    def _element(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        self._elements += 1
        if name == "c":
            self._cells += 1
        elif name in _SPREAD_OVER_CELLS:
            self._cells += _area(attributes.get("ref", "A1"))
        limits.WORKBOOK_CELLS.check(self._cells, self._path)
        limits.WORKBOOK_ELEMENTS.check(self._elements, self._path)


def _area(reference: str) -> int:
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(reference.rpartition("!")[2])
    width = abs((right or _LAST_COLUMN) - (left or 1)) + 1
    return int(width * (abs((bottom or _LAST_ROW) - (top or 1)) + 1))
