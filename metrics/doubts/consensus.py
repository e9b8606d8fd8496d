"""Cells in which many replies agree with each other, and not with the gold."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldsets.rows import as_gold
from metrics.matching.cells import Rules, agree
from metrics.matching.pairing import Cells
from metrics.matching.tables import RowVerdict, compare_tables, read_rows
from metrics.scoring.scorer import Answer
from topics.cells import read_cell


@dataclass(frozen=True)
class Dissent:
    """A gold cell on which many replies agree against the gold."""

    row: int
    column: str
    value: str
    """As it would stand in the gold."""
    votes: int
    replies: int
    """Those that have this row."""

    @property
    def confidence(self) -> float:
        """As if one more reply had disagreed, so that few votes give little."""
        return self.votes / (self.replies + 1)


def paired_rows(gold: Sequence[Cells], answer: Answer, rules: Rules) -> Iterator[RowVerdict]:
    columns = [column for column in rules.profile.columns if column.scored]
    extracted = read_rows(answer.extraction.rows, columns, answer.origin)
    for row in compare_tables(gold, extracted, columns, rules, answer.origin):
        if row.gold_row is not None and row.extracted_row is not None:
            yield row


def dissents(gold: Sequence[Cells], answers: Sequence[Answer], rules: Rules) -> Iterator[Dissent]:
    columns, replies = rules.profile.by_name, Counter[int]()
    others: dict[tuple[int, str], list[str]] = defaultdict(list)
    for answer in answers:
        for row in paired_rows(gold, answer, rules):
            outcomes = Counter(cell.verdict.outcome for cell in row.cells)
            # A row that mostly differs is another experiment.
            if row.gold_row is None or outcomes["match"] < max(outcomes["mismatch"], 1):
                continue
            replies[row.gold_row] += 1
            for cell in row.cells:
                if cell.verdict.outcome == "mismatch":
                    text = as_gold(cell.got, columns[cell.column], answer.origin)
                    others[row.gold_row, cell.column].append(text)
    for (number, name), texts in others.items():
        values = {text: value for text in texts if (value := read_cell(text, columns[name]).value)}
        votes = {
            text: sum(agree(value, values[t], columns[name], rules) for t in texts if t in values)
            for text, value in values.items()
        }
        best = max(votes, key=lambda text: (votes[text], texts.count(text)), default=None)
        if best and votes[best] > 1:
            yield Dissent(number, name, best, votes[best], replies[number])
