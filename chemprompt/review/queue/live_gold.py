"""A gold set that stays open while people and other commands change it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from chembase.errors import InputError
from chemprompt.curation.labelling.unlabelled import paper_files
from chemprompt.curation.shown import shown, stored
from chemprompt.curation.workspace import Workspace
from chemprompt.review.queue.items import Choice, Item
from goldsets.bounds import PAPER_FOLDERS
from goldsets.editing.corrections import Correction, plan
from goldsets.editing.documents import gold_paths
from goldsets.editing.journal import Action, Pending, Verdict
from goldsets.gold import Publication
from topics.profile import Row

Stamp = tuple[int, int, int] | None
"""Changes when a file is written, or when a folder gains or loses one."""


def stamp(path: Path | str) -> Stamp:
    try:
        found = os.stat(path)  # noqa: PTH116 (faster)
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


class LiveGold:
    """The state of a topic's folder. `refresh` reads only the files that have changed."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.profile = workspace, workspace.profile
        self.publications = {each.id: each for each in workspace.gold.publications}
        self.unreadable: dict[str, str] = {}
        """Why a gold file, or the aliases, can no longer be read."""
        self.new_files: dict[str, Path] = {}
        """The papers that no gold file names, by id."""
        self.decided: dict[str, Verdict] = {}
        self.recorded_checks: set[str | None] = set()
        self._stamps: dict[str, Stamp] = {}
        self._last_change: int | None = None
        self._files: dict[str, Stamp] = {name: stamp(p) for name, p in workspace.paths.items()}
        self._rows: dict[str, list[Row]] = {}
        self._confirmed: dict[str, list[Row]] = {}
        self._vouched: set[tuple[str, str, str]] = set()

    def refresh(self) -> bool:
        """Whether anything has changed."""
        before, folder = self._stamps, self.workspace.folder
        names = ("gold", "journal", "aliases.json", *PAPER_FOLDERS)
        self._stamps = {name: stamp(folder / name) for name in names}
        changed = {n for n, now in self._stamps.items() if n not in before or before[n] != now}
        # A coarse clock can hide a change from a folder's time, but not its number in the journal.
        if self._read_journal():
            changed |= {"gold", "journal", *PAPER_FOLDERS}
        paths = gold_paths(folder) if "gold" in changed else self.workspace.paths
        has_other_gold, gold = self._read_gold(paths), self.workspace.gold
        if has_other_gold:
            publications = tuple(self.publications[n] for n in paths if n in self.publications)
            drafts = tuple(each.id for each in publications if not each.confirmed)
            gold = replace(gold, publications=publications, drafts=drafts)
        if before and "aliases.json" in changed:
            with self._reading("aliases.json"):
                gold = replace(gold, synonyms=gold.read_synonyms())
        self.workspace.update(gold, paths)
        if has_other_gold or changed & {*PAPER_FOLDERS}:
            self._list_new_files()
        return has_other_gold or bool(changed)

    def rows(self, paper: str) -> list[Row]:
        """Numbered as in the gold file. A paper without one has none."""
        if paper not in self.publications:
            return []
        if paper not in self._rows:
            self._rows[paper] = self.workspace.rows(self.publications[paper])
        return self._rows[paper]

    def follow(self, paper: str, number: int, seen: Sequence[Row]) -> int | None:
        """Where a row of `seen` stands now. None if that cannot be told."""
        rows, row = self.rows(paper), seen[number]
        if rows[number : number + 1] == [row]:
            return number
        if len(rows) == len(seen) and rows[number] not in seen:  # It was corrected in place.
            return number if 2 * len(rows[number].items() & row.items()) >= len(row) else None
        return rows.index(row) if rows.count(row) == 1 == seen.count(row) else None

    def is_vouched_for(self, paper: str, column: str, text: str) -> bool:
        """Whether a person has confirmed this value, written it or found it right."""
        confirmed = (row.get(column) for row in self._confirmed.get(paper, ()))
        return (paper, column, text) in self._vouched or text in confirmed

    def shown(self, text: str, column: str) -> str:
        return shown(text, self.profile.by_name[column])

    def stored(self, text: str, column: str) -> str:
        return stored(text, self.profile.by_name[column])

    @contextmanager
    def deciding(self, action: Action, item: Item, choice: Choice) -> Iterator[Pending]:
        """A change in the journal that remembers the decision."""
        with self.workspace.journal.recording(action, choice.reviewer) as pending:
            pending.change.decided = {item.id: choice.verdict}
            pending.change.summary = f"{choice.verdict}: {item.title}"
            yield pending

    def correct(self, item: Item, text: str, pending: Pending) -> None:
        """Gives the item's cells a value, in the gold's unit."""
        cells = [{"id": item.paper, "row": row, "field": item.column} for row in item.rows]
        corrections = [Correction.model_validate(cell | {"value": text}) for cell in cells]
        edits = plan(corrections, self.workspace.gold)
        for refusal in edits.refused:
            raise InputError(refusal.reason)
        if not edits.cells:
            raise InputError("The cell holds that value already.", fix="Type another one.")
        pending.change.cells = edits.cells
        for document in edits.changed:
            pending.write(document.path, document.to_bytes())

    def _read_gold(self, paths: dict[str, Path]) -> bool:
        files = {name: stamp(path) for name, path in paths.items()}
        changed = {name for name, _ in files.items() ^ self._files.items()}
        self._files = files
        for name in changed:
            self.publications.pop(name, None)
            self._rows.pop(name, None)
            with self._reading(name):
                if files.get(name):
                    self.publications[name] = self.workspace.gold.read_publication(paths[name])
        return bool(changed)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        self.unreadable.pop(name, None)
        try:
            yield
        except InputError as error:
            self.unreadable[name] = str(error)

    def _read_journal(self) -> bool:
        journal, last = self.workspace.journal, self._last_change
        self._last_change = journal.last_number()
        if last == self._last_change:
            return False
        changes = journal.in_force()
        self.decided = {name: verdict for c in changes for name, verdict in c.decided.items()}
        self.recorded_checks = {change.sheet for change in changes}
        self._confirmed = {name: rows for c in changes for name, rows in c.labels.items()}
        self._vouched = {(c.publication, c.column, c.after) for e in changes for c in e.cells}
        checked = (cell for change in changes for cell in change.checked if cell.correct)
        self._vouched |= {(cell.publication, cell.column, cell.value) for cell in checked}
        return True

    def _list_new_files(self) -> None:
        papers: Sequence[Publication] = self.workspace.gold.publications
        named = {os.path.normpath(f.path) for p in papers for f in p.files(supplements=True)}
        taken = {name.casefold() for name in self.workspace.paths}
        self.new_files = {}
        for path in paper_files(self.workspace, named):
            if path.stem.casefold() not in taken:
                taken.add(path.stem.casefold())
                self.new_files[path.stem] = path
