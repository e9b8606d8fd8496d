"""Gold files as one workbook, to be corrected in Excel and given to `gold confirm`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from chemprompt.curation.labelling.doubts import TableCheck
from chemprompt.curation.shown import shown_rows
from chemprompt.curation.workspace import Workspace
from chemprompt.extraction.workbook import (
    TICK,
    Cell,
    Noted,
    heading,
    noted,
    set_aside_if_edited,
    write_workbook,
)
from goldsets.gold import Publication
from optimizers.runs.observer import Observer


def write_tables(
    path: Path, papers: Sequence[Publication], workspace: Workspace, observer: Observer
) -> None:
    columns = map(heading, workspace.profile.columns)
    version = Noted("version", quote="Tells whether the gold has changed since. Leave it as it is.")
    header: list[Cell | Noted] = ["paper", "row", TICK, *columns, "problems", "doi", version]
    lines = [line for paper in papers for line in _lines(paper, workspace)]
    if kept := set_aside_if_edited(path):
        observer.warned(f"{path} had been edited, and is now {kept.name}.")
    write_workbook(path, {"Experiments": [header, *lines]}, frozen="D2")


def _lines(paper: Publication, workspace: Workspace) -> Iterator[list[Cell | Noted]]:
    document = workspace.document(paper)
    rows = shown_rows(document.rows(workspace.profile), workspace.profile) or [{}]
    check, version = TableCheck.of(paper, rows, document, workspace), document.version
    for number, (row, values) in enumerate(zip(rows, check.values, strict=True)):
        doubts = [doubt for doubt in check.doubts if doubt.row == number]
        cells = [
            noted(
                row.get(name, ""),
                values.get(name),
                column,
                [doubt.message for doubt in doubts if doubt.column == name],
            )
            for name, column in workspace.profile.by_name.items()
        ]
        problems = "; ".join(f"{doubt.column}: {doubt.message}" for doubt in doubts)
        name = Noted(paper.id, doubt=check.warning or "") if number == 0 else paper.id
        yield [name, number + 1, None, *cells, problems, paper.doi, version]
