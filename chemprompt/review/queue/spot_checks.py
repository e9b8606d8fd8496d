"""Items of a spot check. Each verdict goes into the journal, and the last one completes it."""

from dataclasses import dataclass
from pathlib import Path

from chemprompt.curation.sampling import SampledCell, SpotCheckSheet, judged_cell, read_check
from chemprompt.reports.tables import counted
from chemprompt.review.queue.findings import cell_title
from chemprompt.review.queue.items import Action, Choice, Decision, Item, Priority
from chemprompt.review.queue.live_gold import LiveGold
from goldsets.editing.journal import CheckedCell
from metrics.statistics.spot_check import error_rate


@dataclass(frozen=True)
class SpotCell:
    """A drawn cell. It is judged as it was drawn, or a correction would flatter the estimate."""

    sheet: SpotCheckSheet
    digest: str
    number: int
    cell: CheckedCell

    @property
    def _drawn(self) -> SampledCell:
        return self.sheet.cells[self.number]

    def item(self, gold: LiveGold) -> Item | None:
        if self.digest in gold.recorded_checks or self._is_wrong(self.number, gold) is not None:
            return None
        cell, reasons = (
            self.cell,
            [f"Spot check, cell {self.number + 1} of {len(self.sheet.cells)}."],
        )
        actions: dict[Action, str] = {"accept": "It is right", "reject": "It is wrong"}
        now = gold.rows(cell.publication)[cell.row : cell.row + 1]
        if rows := [cell.row for row in now if row.get(cell.column) == cell.value]:
            actions["correct"] = "It is wrong: write the right value"
        else:
            reasons.append(
                f"The gold has changed since. Judge it as it was: {self._drawn.context}."
            )
        return Item(
            id=self._id(self.number),
            kind="spot",
            paper=cell.publication,
            papers=[cell.publication],
            title=cell_title(cell.publication, [cell.row], cell.column),
            reasons=reasons,
            priority=Priority.SPOT_CHECK,
            row=min(rows, default=None),
            rows=rows,
            column=cell.column,
            gold=gold.shown(cell.value, cell.column),
            unit=gold.profile.by_name[cell.column].reply_unit,
            page=self._drawn.page,
            quote=self._drawn.excerpt or None,
            actions=actions,
        )

    def decide(self, item: Item, choice: Choice, gold: LiveGold) -> Decision:
        wrong = [self._is_wrong(number, gold) for number in range(len(self.sheet.cells))]
        wrong[self.number], is_typed = choice.verdict != "accepted", choice.verdict == "corrected"
        with gold.deciding("apply" if is_typed else "sample", item, choice) as pending:
            pending.change.checked = [
                self.cell.model_copy(update={"correct": not wrong[self.number]})
            ]
            if is_typed:
                gold.correct(item, gold.stored(choice.value, self.cell.column), pending)
            if None in wrong:
                message = f"{counted(wrong.count(None), 'cell')} of the spot check left."
            else:
                pending.change.sheet = self.digest
                pending.change.summary = message = self._outcome(list(map(bool, wrong)))
        return Decision(change=pending.change.number, message=message)

    def _outcome(self, wrong: list[bool]) -> str:
        rate, (low, high) = error_rate(wrong, [cell.chance for cell in self.sheet.cells])
        return (
            f"{sum(wrong)} of {counted(len(wrong), 'cell')} wrong, so about {rate:.0%} of the gold "
            f"is (95% interval: {low:.0%} to {high:.0%})."
        )

    def _id(self, number: int) -> str:
        return f"spot:{self.digest[:8]}:{number + 1}"

    def _is_wrong(self, number: int, gold: LiveGold) -> bool | None:
        """None while it is open. A verdict that was typed into the file counts too."""
        verdict = gold.decided.get(self._id(number)) or self.sheet.cells[number].verdict
        return None if verdict is None else verdict not in ("accepted", "correct")


def spot_cells(path: Path, gold: LiveGold) -> list[SpotCell]:
    sheet = read_check(path)
    digest, cells = sheet.digest, [judged_cell(cell, gold.workspace) for cell in sheet.cells]
    return [
        SpotCell(sheet, digest, number, cell)
        for number, cell in enumerate(cells)
        if cell.column in gold.profile.by_name
    ]
