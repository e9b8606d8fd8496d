"""A gold file as it is written, for changing it without losing anything else in it."""

import json
import re
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from chembase.errors import InputError, did_you_mean
from chembase.files import fingerprint, read_json, read_text
from goldsets.gold import Publication, bare_doi
from goldsets.goldset import GoldSet
from goldsets.headings import read_heading
from goldsets.rows import align, cell_text, row_places, rows_from_json
from topics.profile import Column, Profile, Row

_LONGEST_STEM = 100
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.I)


class GoldDocument:
    """A gold file's JSON as it is written, to be changed without losing anything else."""

    def __init__(self, path: Path) -> None:
        """The file need not exist."""
        self.path = path
        self.content: dict[str, Any] = read_json(path) if path.exists() else {}
        if not isinstance(self.content, dict):
            raise InputError(f"{path}: expected an object with named keys at the top.")
        indented = re.search(r'\n([ \t]+)"', read_text(path)) if self.content else None
        self._indent = indented[1] if indented else " "

    def get(self, key: str) -> Any:
        return self.content.get(self._spelling(key))

    def update(self, **values: Any) -> None:
        """None removes a key."""
        for key, value in values.items():
            if value is None:
                self.content.pop(self._spelling(key), None)
            else:
                self.content[self._spelling(key)] = value

    def to_bytes(self) -> bytes:
        text = json.dumps(self.content, indent=self._indent, ensure_ascii=False)
        return f"{text}\n".encode(errors="backslashreplace")

    def rows(self, profile: Profile) -> list[Row]:
        """As they are scored, but with empty rows in place, so that numbers are the file's."""
        written = rows_from_json(self.get("experiments") or [], self.path)
        aligned = iter(align(written, profile, row_places(self.path, len(written)))[0])
        return [
            next(aligned) if any(t and read_heading(n, profile) for n, t in row.items()) else {}
            for row in written
        ]

    @property
    def version(self) -> str:
        """Changes whenever the rows do, or when a draft is confirmed."""
        return "v" + fingerprint([self.get("experiments"), self.get("confirmed") is False])[:10]

    def set_rows(self, rows: Sequence[Row], profile: Profile) -> None:
        """Notes in a row, which are no column of the topic, go to the new row most like it."""
        written, replaced = self.get("experiments") or [], [dict(row) for row in rows]
        free = dict(enumerate(rows))
        alike = (
            (-len(shared), abs(old - new), old, new)
            for old, before in enumerate(self.rows(profile))
            if any(not read_heading(key, profile) for key in written[old])
            for new, row in free.items()
            if 2 * len(shared := before.items() & row.items()) >= len(before) > 0
        )
        placed = set()
        for *_, old, new in sorted(alike):
            if old not in placed and new in free:
                del free[new]
                placed.add(old)
                notes = {k: v for k, v in written[old].items() if not read_heading(k, profile)}
                replaced[new] |= notes
        # A header such as `ka [M-1]` may be all that gives its column a unit.
        headings = {key: read_heading(key, profile) for row in written for key in row}
        keys = {h.column.name: k for k, h in headings.items() if h and h.unit == h.column.unit}
        self.update(experiments=[{keys.get(n, n): t for n, t in row.items()} for row in replaced])

    def written(self, row: int, column: Column, profile: Profile) -> str:
        cells = self.get("experiments")[row]
        return next(filter(None, (cell_text(cells[k]) for k in _keys(cells, column, profile))), "")

    def set_cell(self, row: int, column: Column, text: str, profile: Profile) -> None:
        """`text` is in the column's unit. Refuses it if it would change what another cell means."""
        rows, expected = deepcopy(self.get("experiments")), self.rows(profile)
        keys = _keys(rows[row], column, profile)
        units = {key: heading.unit for key in keys if (heading := read_heading(key, profile))}
        kept = next((key for key in keys if units[key] in (None, column.unit)), column.name)
        rows[row] = {k: v for k, v in rows[row].items() if k == kept or k not in keys}
        rows[row][kept] = text
        before = self.get("experiments")
        self.update(experiments=rows)
        try:
            found = self.rows(profile)
            for table in (expected, found):
                table[row].pop(column.name, None)
            if found != expected:
                raise InputError(f"{text} would change how other numbers in the file are read")
        except InputError:
            self.update(experiments=before)
            raise

    def _spelling(self, key: str) -> str:
        return next((name for name in self.content if name.strip().lower() == key), key)


def _keys(cells: dict[str, Any], column: Column, profile: Profile) -> list[str]:
    return [key for key in cells if (h := read_heading(key, profile)) and h.column == column]


def gold_paths(folder: Path) -> dict[str, Path]:
    """The gold files of a topic's folder, by id."""
    paths = sorted((folder / "gold").glob("[!.]*"))
    return {path.stem: path for path in paths if path.suffix.lower() == ".json"}


def find_publication(name: str, gold: GoldSet) -> Publication:
    """The one with this id or DOI."""
    found = [p for p in gold.publications if p.id == name.strip()] or [
        p for p in gold.publications if p.doi and p.doi.casefold() == bare_doi(name).casefold()
    ]
    if len(found) > 1:
        raise InputError(
            f"{len(found)} gold files have the DOI {name}.",
            fix=f"Name one by its id, such as {found[0].id}.",
        )
    if not found:
        known = [text for p in gold.publications for text in (p.id, p.doi)]
        raise InputError(f"No gold file has the id or DOI {name}.", fix=did_you_mean(name, known))
    return found[0]


def safe_stem(name: str) -> str:
    """A DOI or title as a file's name on any system."""
    stem = re.sub(r"[^\w.()+-]", "_", name).strip(".")
    if not stem or len(stem.encode()) > _LONGEST_STEM or _DEVICE.match(stem):
        short = stem.encode()[: _LONGEST_STEM - 9].decode(errors="ignore").replace(".", "_")
        return f"{short}-{fingerprint(name)[:8]}"
    return stem
