"""What `score` and `evaluate` say about a set of publications."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from chembase.frozen import Frozen
from chembase.viewable import Viewable
from goldsets.gold import Publication
from metrics.checks.review import Review
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import ValueSource, find_sources
from metrics.matching.cells import SYNONYM, UNRESOLVED, ErrorClass, Outcome
from metrics.matching.headroom import Headroom, gain_from_mending, headrooms
from metrics.matching.suggestions import AliasSuggestion, suggest_aliases
from metrics.matching.tables import CellVerdict, Counts, RowVerdict
from metrics.scoring.noise import Noise, noise
from metrics.scoring.scorer import PaperScore, Scorer
from metrics.scoring.summary import Summary, summarize
from topics.binding import related_columns
from topics.profile import Profile


class Tally(Frozen):
    """Cell counts with their precision, recall and F1, as a report gives them."""

    true_positives: int
    gold_cells: int
    extracted_cells: int
    precision: float
    recall: float
    f1: float


class Miss(Frozen):
    """A cell that does not match, as a report gives it."""

    gold_row: int | None
    extracted_row: int | None
    """Both count from 0."""
    column: str
    expected: str
    got: str
    outcome: Outcome
    error: ErrorClass
    reason: str


class PublicationReport(Tally):
    """A report's entry for one publication."""

    id: str
    sample: int
    score: float
    problems: list[str]
    """What is wrong with the reply apart from its cells: reading, layout, units and sanity."""
    misses: list[Miss]
    sources: list[ValueSource] = []
    reviews: list[Review] = []
    stored_f1: float | None = None


class UncountedCells(Frozen):
    """Gold cells that no reply can get into the wiki. Stored F1 counts them on neither side."""

    column: str
    reason: str
    cells: int


class ColumnReport(Tally):
    """A report's entry for one column."""

    name: str
    critical: bool
    headroom: float


class ScoreReport(Summary, Viewable):
    """What `score` and `evaluate` say about a set of publications."""

    main_table = "publications"

    topic: str
    model: str | None = None
    """None for saved extractions."""
    f1_before_names: float
    """Without synonyms, aliases and the registry."""
    f1_by_column: float | None = None
    """With each value held against its own column alone. None unless `related=true`."""
    f1_related: float | None = None
    """As `related=true` would have it. None with that setting, and without related columns."""
    row_f1: float
    """Were the experiments found at all? A row counts if half of its gold cells match."""
    exact_publications: float
    exact_rows: float
    critical_f1: float | None
    unresolved_molecules: int
    """Gold cells left uncounted, since they name a Molecule page whose names are not known."""
    publications: list[PublicationReport]
    columns: list[ColumnReport]
    """Worst first."""
    headroom: list[Headroom]
    """Of the stored F1, where there is one."""
    wiki_faults: list[UncountedCells] = []
    groundedness: float | None
    """The share of extracted values that were found in their papers."""
    noise: Noise | None
    alias_suggestions: list[AliasSuggestion]
    scored_under: dict[str, str] = {}
    """Two reports can be held against each other only if these are equal."""
    unscored: dict[str, str] = {}
    warnings: list[str] = []
    gate_failures: list[str] | None = None
    """None if there was no gate."""


def build_report(
    scores: Sequence[PaperScore],
    scorer: Scorer,
    pages_of: Callable[[Publication], Sequence[str] | None] = lambda publication: None,
) -> ScoreReport:
    """`pages_of` gives the text in which a publication's values are looked for."""
    publications = [_publication(score, scorer, pages_of(score.publication)) for score in scores]
    located = [source.page is not None for each in publications for source in each.sources]
    profile = scorer.rules.profile
    cells = [cell for score in scores for cell in score.cells]
    rows = [(row, Counts.of(row.cells)) for score in scores for row in score.rows]
    rows = [(row, counts) for row, counts in rows if counts.gold or counts.extracted]
    found = Counts(
        sum(0 < counts.gold <= 2 * counts.true_positives for _, counts in rows),
        sum(row.gold_row is not None for row, _ in rows),
        sum(row.extracted_row is not None for row, _ in rows),
    )
    literal = replace(
        scorer, rules=replace(scorer.rules, lexicon=scorer.rules.lexicon.of_pages_alone())
    )
    critical = Counts.of(cell for cell in cells if profile.by_name[cell.column].critical)
    other_way = _f1_with_related_switched(scores, scorer)
    return ScoreReport(
        **dict(summarize(scores)),
        topic=profile.topic,
        f1_before_names=sum((_without_names(score, literal) for score in scores), Counts()).f1,
        f1_by_column=other_way if scorer.rules.related else None,
        f1_related=None if scorer.rules.related else other_way,
        row_f1=found.f1,
        exact_publications=sum(score.counts.exact for score in scores) / len(scores),
        exact_rows=sum(counts.exact for _, counts in rows) / len(rows) if rows else 1.0,
        critical_f1=critical.f1 if critical.gold or critical.extracted else None,
        unresolved_molecules=sum(cell.verdict is UNRESOLVED for cell in cells),
        publications=publications,
        groundedness=sum(located) / len(located) if located else None,
        noise=noise(scores),
        alias_suggestions=suggest_aliases(cells, scorer.rules),
        columns=column_reports(cells, profile),
        headroom=headrooms([cell for score in scores for cell in score.as_stored.cells]),
        wiki_faults=_uncounted(scores),
    )


def _uncounted(scores: Sequence[PaperScore]) -> list[UncountedCells]:
    first = {score.publication.id: score.stored for score in reversed(scores)}
    faults = (fault for stored in first.values() if stored for fault in stored.faults)
    counts = Counter((fault.column, fault.loss.reason) for fault in faults)
    return [UncountedCells(column=c, reason=r, cells=n) for (c, r), n in counts.most_common()]


def column_reports(cells: Sequence[CellVerdict], profile: Profile) -> list[ColumnReport]:
    total = Counts.of(cells)
    by_column = defaultdict(list)
    for cell in cells:
        if cell.verdict.outcome != "ignored":
            by_column[cell.column].append(cell)
    reports = [
        ColumnReport(
            **dict(_tally(Counts.of(own))),
            name=name,
            critical=profile.by_name[name].critical,
            headroom=gain_from_mending(own, total),
        )
        for name, own in by_column.items()
    ]
    return sorted(reports, key=lambda column: (column.f1, -column.headroom, column.name))


def _without_names(score: PaperScore, literal: Scorer) -> Counts:
    used_names = any(c.verdict is SYNONYM for c in score.cells)
    return literal.count(score.publication, score.answer) if used_names else score.counts


def _f1_with_related_switched(scores: Sequence[PaperScore], scorer: Scorer) -> float | None:
    if not (related := related_columns(scorer.rules.profile)):
        return None
    other = replace(scorer, rules=replace(scorer.rules, related=not scorer.rules.related))

    def counts(score: PaperScore) -> Counts:
        may_differ = any(c.source or (c.verdict.error and c.column in related) for c in score.cells)
        return other.count(score.publication, score.answer) if may_differ else score.counts

    return sum(map(counts, scores), Counts()).f1


def _tally(counts: Counts) -> Tally:
    return Tally(
        true_positives=counts.true_positives,
        gold_cells=counts.gold,
        extracted_cells=counts.extracted,
        precision=counts.precision,
        recall=counts.recall,
        f1=counts.f1,
    )


def _publication(
    score: PaperScore, scorer: Scorer, pages: Sequence[str] | None
) -> PublicationReport:
    answer, sources = score.answer, []
    if pages is not None:
        index = PaperIndex(pages, scorer.rules.lexicon)
        sources = find_sources(answer.extraction.rows, answer.origin, index, scorer.rules)
    misses = [
        Miss(
            gold_row=row.gold_row,
            extracted_row=row.extracted_row,
            column=cell.column,
            expected=cell.expected,
            got=cell.got,
            outcome=cell.verdict.outcome,
            error=cell.verdict.error,
            reason=cell.verdict.reason,
        )
        for row, cell in _errors(score)
        if cell.verdict.error
    ]
    return PublicationReport(
        **dict(_tally(score.counts)),
        id=score.publication.id,
        sample=score.answer.sample,
        score=score.score,
        problems=score.problems,
        misses=misses,
        sources=sources,
        reviews=list(answer.reviews or ()),
        stored_f1=score.stored_f1,
    )


def _errors(score: PaperScore) -> Iterator[tuple[RowVerdict, CellVerdict]]:
    """The cells that are wrong as they were written, and the others that the import loses."""
    wrong = set()
    for row in score.rows:
        for cell in row.cells:
            if cell.verdict.error:
                wrong.add((row.gold_row, row.extracted_row, cell.column))
                yield row, cell
    for row in score.as_stored.rows:
        for cell in row.cells:
            is_new = (row.gold_row, row.extracted_row, cell.column) not in wrong
            if is_new and cell.verdict.error == ErrorClass.LOST_CELL:
                yield row, cell
