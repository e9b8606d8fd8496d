"""Scores one publication: every measure, and the objective that joins them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from chemwiki.importing.reply import Extraction
from goldsets.gold import Publication
from metrics.checks.prose import Embed
from metrics.checks.results import Checks
from metrics.checks.review import Review
from metrics.checks.routing import Decision
from metrics.matching.cells import ErrorClass, Rules
from metrics.matching.pairing import Cells
from metrics.matching.tables import (
    CellVerdict,
    Counts,
    RowVerdict,
    blame,
    compare_tables,
    count_cells,
    read_rows,
)
from metrics.measures import MEASURES, Share, Subject
from metrics.scoring.paper_rules import rules_for
from metrics.stored import StoredJudge, StoredTable, WikiFault
from topics.cells import EMPTY, Origin
from topics.profile import Column, Profile, Row


@dataclass(frozen=True)
class Objective:
    """The weights of the score. See `PaperScore.score`."""

    unit: float = 0.1
    sanity: float = 0.1
    prose: float = 0.1
    conciseness: float = 0.0
    token_penalty: float = 0.0
    """Per 1,000 tokens of a publication's call, input and output together."""


@dataclass(frozen=True)
class Answer:
    """An extraction, and how it came about."""

    extraction: Extraction
    origin: Origin = "reply"
    input_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None
    sample: int = 0
    text: str = field(default="", repr=False)
    """The reply, where a model gave one."""
    reviews: tuple[Review, ...] | None = None
    """None without a critic."""
    route: Decision | None = None

    def routed(self, decision: Decision) -> "Answer":
        """This answer, at the cost of every call that led to it."""
        prices = [call.usd for call in decision.calls]
        return replace(
            self,
            input_tokens=sum(call.input_tokens for call in decision.calls),
            output_tokens=sum(call.output_tokens for call in decision.calls),
            usd=None if None in prices else sum(price or 0.0 for price in prices),
            route=decision,
        )


@dataclass(frozen=True)
class Stored:
    """A reply after the wiki's import."""

    table: StoredTable
    rows: tuple[RowVerdict, ...]
    faults: Sequence[WikiFault] = ()
    """The gold cells that `rows` count on neither side."""


@dataclass(frozen=True)
class PaperScore:
    """One answer against its gold. `rows`, `cells` and `counts` judge it as it was written."""

    publication: Publication
    answer: Answer
    rows: tuple[RowVerdict, ...]
    measures: dict[str, Checks | Share]
    """By their names in `Measures`."""
    objective: Objective
    stored: Stored | None = None
    """None for a topic without a wiki schema."""

    @cached_property
    def as_stored(self) -> "PaperScore":
        """The same score, with the verdicts that the objective counts. A search looks at these."""
        if self.stored is None or self.stored.rows == self.rows:
            return self
        return replace(self, rows=self.stored.rows)

    @property
    def ending(self) -> str:
        """Why the reply ends the wiki's import. Empty if it does not."""
        return self.stored.table.ending if self.stored else ""

    @property
    def stored_f1(self) -> float | None:
        return stored_f1([self])

    @cached_property
    def cells(self) -> list[CellVerdict]:
        return [cell for row in self.rows for cell in row.cells]

    @cached_property
    def counts(self) -> Counts:
        return Counts.of(self.cells)

    def share(self, measure: str) -> Share:
        taken = self.measures[measure]
        return taken.share if isinstance(taken, Checks) else taken

    @property
    def failures(self) -> dict[str, tuple[str, ...]]:
        """The failed checks under their headings. The layout's lead, as they explain the rest."""
        ordered = sorted(self.measures.items(), key=lambda each: each[0] != "layout")
        return {
            MEASURES[name].told_as: tuple(dict.fromkeys(taken.failures))
            for name, taken in ordered
            if MEASURES[name].told_as and isinstance(taken, Checks) and taken.failures
        }

    @property
    def problems(self) -> list[str]:
        """What is wrong with the reply apart from its cells."""
        failures = (failure for own in self.failures.values() for failure in own)
        problems = (self.ending, *self.answer.extraction.problems, *failures)
        return list(filter(None, dict.fromkeys(problems)))

    @property
    def score(self) -> float:
        """The terms multiply, so that neither an empty table nor a page without prose can win."""
        tokens = (self.answer.input_tokens or 0) + (self.answer.output_tokens or 0)
        f1 = 0.0 if self.ending else self.as_stored.counts.f1
        return self.form * f1 - self.objective.token_penalty * tokens / 1000

    @cached_property
    def form(self) -> float:
        """The share of F1 that the score keeps, given the layout and the lesser measures."""
        weights = self.objective
        weighted = (
            (weights.unit, self.share("unit_correctness")),
            (weights.sanity, self.share("sanity")),
            (weights.prose, self.share("prose_similarity")),
            (weights.conciseness, self.share("conciseness")),
        )
        kept = 1 - sum(weight * (1 - share) for weight, share in weighted if share is not None)
        layout = self.share("layout")
        return kept * (1.0 if layout is None else layout)


def stored_f1(scores: Sequence[PaperScore]) -> float | None:
    """F1 of what the wiki would hold of these replies together. None without a wiki schema."""
    if not any(score.stored for score in scores):
        return None
    counts = sum((score.as_stored.counts for score in scores), Counts())
    # An ended import is no perfect answer, even where the gold is empty.
    return 0.0 if not counts.true_positives and any(s.ending for s in scores) else counts.f1


@dataclass(frozen=True)
class Scorer:
    """A function from a publication and an answer to their `PaperScore`."""

    rules: Rules
    objective: Objective = field(default_factory=Objective)
    embed: Embed | None = None

    def __call__(self, publication: Publication, answer: Answer) -> PaperScore:
        profile, extraction = self.rules.profile, answer.extraction
        # A column without gold is not counted in F1, but its units and sanity still are.
        whole = read_rows(extraction.rows, _used(profile, extraction.rows), answer.origin)
        gold, columns = self._gold(publication, answer)
        extracted = [{c.name: row.get(c.name, EMPTY) for c in columns} for row in whole]
        own_rules = rules_for(publication, self.rules)
        rows = compare_tables(gold, extracted, columns, own_rules, answer.origin)
        if not extraction.has_table:
            error, reason = ErrorClass.UNREADABLE_REPLY, "the reply has no table that can be read"
            rows = tuple(replace(row, cells=blame(row.cells, error, reason)) for row in rows)
        stored = self._stored(answer, rows, columns)
        table = stored.table if stored and answer.origin == "reply" else None
        subject = Subject(
            publication, extraction, answer.origin, whole, self.rules, self.embed, table
        )
        measures = {name: measure.take(subject) for name, measure in MEASURES.items()}
        return PaperScore(publication, answer, rows, measures, self.objective, stored)

    def count(self, publication: Publication, answer: Answer) -> Counts:
        gold, columns = self._gold(publication, answer)
        extracted = read_rows(answer.extraction.rows, columns, answer.origin)
        return count_cells(gold, extracted, columns, rules_for(publication, self.rules))

    def _stored(
        self, answer: Answer, rows: tuple[RowVerdict, ...], columns: Sequence[Column]
    ) -> Stored | None:
        if not self.rules.profile.has_wiki:
            return None
        if answer.origin != "reply":  # A saved table passes no import.
            return Stored(StoredTable(()), rows)
        table = self._judge.table(answer.extraction)
        return Stored(table, self._judge.verdicts(rows, table, columns), self._judge.faults(rows))

    @cached_property
    def _judge(self) -> StoredJudge:
        return StoredJudge(self.rules)

    def _gold(self, publication: Publication, answer: Answer) -> tuple[list[Cells], list[Column]]:
        """Its rows, under the columns that are scored."""
        columns = _used(self.rules.profile, (*publication.rows, *answer.extraction.rows))
        scored = [c for c in columns if c.scored and c.name not in publication.unlabelled]
        return read_rows(publication.rows, scored, "saved"), scored


def _used(profile: Profile, rows: Sequence[Row]) -> list[Column]:
    """Most of a wide topic's columns are in no row of a given paper."""
    names = {name for row in rows for name in row}
    for mixture in profile.mixtures:
        names |= set(mixture.members) if not names.isdisjoint(mixture.members) else set()
    return [column for column in profile.columns if column.name in names]
