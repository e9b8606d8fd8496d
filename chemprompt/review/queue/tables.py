"""A paper's table on its way to the screen and back."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from chembase.errors import InputError, did_you_mean
from chemprompt.curation.labelling.files import GoldFileEdit, Prefilled
from chemprompt.curation.labelling.recording import Labels, record_labels
from chemprompt.curation.labelling.unlabelled import publication_of
from chemprompt.curation.shown import shown_rows, stored_rows
from chemprompt.evaluation.blind.prefill import SettledTables, settled_tables
from chemprompt.reports.tables import counted
from chemprompt.review.queue.items import Clash, Decision, PaperTable
from chemprompt.review.queue.live_gold import LiveGold, Stamp, stamp
from goldsets.editing.documents import GoldDocument
from goldsets.gold import Publication
from topics.profile import Row


class Tables:
    """Loads and confirms tables."""

    def __init__(self, gold: LiveGold, runs: Path) -> None:
        self._gold, self._workspace, self._runs = gold, gold.workspace, runs
        self._new = lru_cache(maxsize=64)(lambda path, _: publication_of(path, unread=True))
        self._settled: tuple[list[Stamp], SettledTables] | None = None

    def publication(self, paper: str) -> Publication:
        """A new paper is not read for its DOI."""
        gold = self._gold
        if paper in gold.publications:
            return gold.publications[paper]
        if path := gold.new_files.get(paper):
            return self._new(path, (stamp(path), stamp(path.parent)))
        raise InputError(gold.unreadable.get(paper) or f"The topic has no paper {paper}.")

    def file(self, paper: Publication) -> GoldFileEdit:
        """That of a new paper starts from what blind comparisons have settled."""
        file = GoldFileEdit.of(paper, self._workspace)
        if file.document.get("experiments") is None and (table := self._decisions().of(paper)):
            file.fill_from(table, self._gold.profile)
        return file

    def table(self, paper: Publication) -> PaperTable:
        document, profile = self.file(paper).document, self._gold.profile
        is_draft, model = document.get("confirmed") is False, document.get("drafted_by")
        rows = shown_rows(document.rows(profile), profile)
        later = is_draft and not document.get("prefilled") and self._decisions().of(paper)
        settled = shown_rows(later.rows, profile) if later and later.decided else None
        return PaperTable(
            paper=paper.id,
            doi=paper.doi,
            state="new" if not document.path.exists() else "draft" if is_draft else "gold",
            rows=rows,
            version=document.version,
            drafted_by=str(model) if model else None,
            notes=_notes(document),
            settled=None if settled == rows else settled,
        )

    def checked(self, rows: Sequence[Row]) -> Sequence[Row]:
        columns = self._gold.profile.by_name
        for name in {name for row in rows for name in row} - columns.keys():
            raise InputError(f"{name} is no column of the topic.", fix=did_you_mean(name, columns))
        return rows

    def confirm(
        self, paper: Publication, rows: Sequence[Row], version: str, reviewer: str
    ) -> Decision:
        file, profile = self.file(paper), self._gold.profile
        if file.document.version != version:
            last = self._workspace.journal.last_change_of(file.document.path)
            raise Clash(self.table(paper), last.by if last else None)
        labels = Labels(file, stored_rows(self.checked(rows), file.document.rows(profile), profile))
        (done,), change = record_labels(self._workspace, [labels], reviewer)
        changed = counted(done.cells_changed, "cell")
        message = f"{paper.id} is gold: {counted(done.rows, 'row')}, with {changed} changed."
        return Decision(change=change, message=message)

    def _decisions(self) -> SettledTables:
        stamps = [stamp(path) for path in sorted(self._runs.glob("*/comparisons/*/*.json*"))]
        if not self._settled or self._settled[0] != stamps:
            self._settled = stamps, settled_tables(self._runs, self._gold.profile)
        return self._settled[1]


def _notes(document: GoldDocument) -> list[str]:
    notes, prefilled, reviews = [], Prefilled.of(document), document.get("reviews")
    if document.get("confirmed") is False:
        notes.append(f"These rows are {document.get('origin') or 'a draft'}, and not yet gold.")
    elif isinstance(reviews, list) and reviews and isinstance(last := reviews[-1], dict):
        notes.append(f"{last.get('reviewer')} confirmed them on {last.get('date')}.")
    if prefilled.by:
        cells = counted(prefilled.decided, "cell")
        notes.append(f"{', '.join(prefilled.by)} decided {cells} in a blind comparison.")
    return notes
