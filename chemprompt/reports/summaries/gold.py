"""What a run says of its gold: the triage, and the printed values that the winner leaves out."""

from collections import Counter
from collections.abc import Iterator, Sequence

from chemprompt.reports.tables import Block, Heading, Table, counted
from metrics.doubts.triage import TriageReport
from metrics.doubts.withheld import Withheld
from optimizers.records import RunResult
from topics.numbers import format_number

_NAMED_ON_A_SCREEN = 3


def gold_blocks(result: RunResult, *, whole: bool) -> list[Block]:
    """Unless `whole`, long lists are left to summary.md."""
    blocks: list[Block] = []
    if result.triage and (lines := triage_lines(result.triage, whole=whole)):
        blocks += [Heading("Gold that the search left out of its scores"), *lines]
    if result.test and (withheld := result.test.withheld) and withheld.f1_gain > 0:
        blocks += _withheld_blocks(withheld, result.test.f1_difference, whole=whole)
    return blocks


def triage_lines(triage: TriageReport, *, whole: bool = False) -> list[str]:
    lines = []
    if triage.unreachable:
        rows = sum(len(each.rows) for each in triage.unreachable)
        reached = sum(len(each.in_supplement) for each in triage.unreachable)
        papers = [
            f"{each.publication} (row {', '.join(str(n + 1) for n in each.rows)})"
            for each in triage.unreachable
        ]
        cure = (
            f"si=true would reach {reached} of them, and lifts a page's ban on supplements."
            if reached
            else "They may come from a figure, a calculation, or a supplement that is not at hand."
        )
        lines.append(
            f"The results of {rows} of {counted(triage.rows, 'gold row')} are not in the text that "
            f"is sent: {_listed(papers, whole)}. {cure}"
        )
    if triage.rescaled:
        columns = [
            f"{each.column} in {each.publication} (×{format_number(each.factor)})"
            for each in triage.rescaled
        ]
        lines.append(
            f"The gold differs from the paper by a constant factor: {_listed(columns, whole)}. "
            "`chemprompt gold check` shows the cells."
        )
    if skipped := [each for each in triage.skipped if each.empty_papers < each.papers]:
        columns = [f"{e.column} ({e.empty_papers} of {e.papers})" for e in skipped]
        lines.append(
            f"Empty in whole papers: {_listed(columns, whole)}. Where such a paper prints a value, "
            "that counts as a gap in the gold."
        )
    return lines


def withheld_sentence(withheld: Withheld, gain: float) -> str:
    return (
        f"F1 changed by {gain:+.3f}. Leaving out values that the papers print, and that the gold "
        f"lacks, brought {withheld.f1_gain:+.3f}. That may be the curators' convention, or a gap "
        "in the gold: then the winner keeps true data out of the wiki."
    )


def _withheld_blocks(withheld: Withheld, gain: float, *, whole: bool) -> Iterator[Block]:
    by_column = Counter[str]()
    for each in withheld.values:
        by_column[each.column] += each.cells
    columns = [f"{name} ({cells})" for name, cells in by_column.most_common()]
    yield Heading("Printed values that the winner leaves out")
    yield withheld_sentence(withheld, gain)
    yield f"Cells by column: {_listed(columns, whole)}."
    if whole:
        header = ("Paper", "Column", "Value", "The paper says", "Page", "Cells")
        rows = [
            (
                each.publication,
                each.column,
                each.value,
                each.passage,
                str(each.page),
                str(each.cells),
            )
            for each in withheld.values
        ]
        yield Table(header, rows, text_columns=4)
    else:
        yield "summary.md lists them, each with its passage."


def _listed(items: Sequence[str], whole: bool) -> str:
    if whole or len(items) <= _NAMED_ON_A_SCREEN:
        return ", ".join(items)
    return f"{', '.join(items[:_NAMED_ON_A_SCREEN])} and {len(items) - _NAMED_ON_A_SCREEN} more"
