"""evidence.json: a test cell by cell, so that a report needs neither the gold nor the papers."""

from collections.abc import Sequence

from chembase.errors import InputError
from goldsets.gold import Publication
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import ValueSource, find_sources
from metrics.matching.cells import ErrorClass, Outcome
from metrics.matching.headroom import Headroom, headrooms
from metrics.matching.tables import Counts, RowVerdict
from metrics.scoring.report import ColumnReport, column_reports
from metrics.scoring.scorer import PaperScore, Scorer
from metrics.statistics.intervals import Observation
from optimizers.records import FORMAT_VERSION, Record

_LONGEST_QUOTE = 600


class Quotation(Record):
    page: int
    text: str


class JudgedCell(Record):
    column: str
    gold: str
    extracted: str
    outcome: Outcome
    error: ErrorClass | None = None
    reason: str
    gold_at: int | None = None
    extracted_at: int | None = None
    """Both are places in the paper's `passages`. None if the value was not found."""


class JudgedPaper(Record):
    id: str
    group: str
    sample: int
    score: float
    counts: Counts
    problems: list[str]
    rows: list[list[JudgedCell]]
    passages: list[Quotation] | None = None
    """None if the paper could not be read."""
    stored_counts: Counts | None = None
    """After the wiki's import. None without a wiki schema."""
    stored_rows: list[list[JudgedCell]] | None = None
    """After the wiki's import. None if that changes no verdict."""

    @property
    def as_stored(self) -> "JudgedPaper":
        if self.stored_rows is None:
            return self
        return self.model_copy(update={"rows": self.stored_rows, "counts": self.stored_counts})

    @property
    def observation(self) -> Observation:
        return Observation(self.id, self.group, self.score, self.counts)


class JudgedPage(Record):
    papers: list[JudgedPaper]
    columns: list[ColumnReport]
    headroom: list[Headroom]
    stored_columns: list[ColumnReport] | None = None
    """After the wiki's import. None if that changes no verdict."""

    @property
    def as_stored(self) -> "JudgedPage":
        if self.stored_columns is None:
            return self
        papers = [paper.as_stored for paper in self.papers]
        return self.model_copy(update={"papers": papers, "columns": self.stored_columns})


class Evidence(Record):
    format_version: int = FORMAT_VERSION
    structured: bool = False
    """Whether these are the JSON replies of `structured=true`."""
    seed: JudgedPage
    winner: JudgedPage

    @property
    def import_matters(self) -> bool:
        """Whether the wiki's import changes the verdict on any cell."""
        return any(page.stored_columns is not None for page in (self.seed, self.winner))

    @property
    def as_stored(self) -> "Evidence":
        """The same test as the score counts it: a cell that the wiki would lose is wrong."""
        sides = {"seed": self.seed.as_stored, "winner": self.winner.as_stored}
        return self.model_copy(update=sides)


def gather(
    seed: Sequence[PaperScore],
    winner: Sequence[PaperScore],
    scorer: Scorer,
    *,
    structured: bool = False,
    supplements: bool = False,
) -> Evidence:
    publications = {score.publication.id: score.publication for score in (*seed, *winner)}
    papers: dict[int, JudgedPaper] = {}
    for name, publication in publications.items():  # One index at a time: they are large.
        index = _index(publication, scorer, supplements)
        own = [score for score in (*seed, *winner) if score.publication.id == name]
        papers |= {id(score): _paper(score, scorer, index) for score in own}

    def page(scores: Sequence[PaperScore]) -> JudgedPage:
        cells = [cell for score in scores for cell in score.cells]
        stored = [cell for score in scores for cell in score.as_stored.cells]
        profile, differs = scorer.rules.profile, any(s.as_stored is not s for s in scores)
        return JudgedPage(
            papers=sorted((papers[id(s)] for s in scores), key=lambda p: (p.id, p.sample)),
            columns=column_reports(cells, profile),
            headroom=headrooms(stored),
            stored_columns=column_reports(stored, profile) if differs else None,
        )

    return Evidence(structured=structured, seed=page(seed), winner=page(winner))


def _index(publication: Publication, scorer: Scorer, supplements: bool) -> PaperIndex | None:
    try:
        pages = [page for file in publication.files(supplements=supplements) for page in file.pages]
    except InputError:
        return None
    return PaperIndex(pages, scorer.rules.lexicon)


def _paper(score: PaperScore, scorer: Scorer, index: PaperIndex | None) -> JudgedPaper:
    answer, quotations = score.answer, dict[Quotation, int]()
    gold_at: dict[tuple[int | None, str], int] = {}
    extracted_at: dict[tuple[int | None, str], int] = {}
    if index:
        texts = {(p.page, (p.start, p.end)): p.text for p in index.passages}

        def places(sources: Sequence[ValueSource]) -> dict[tuple[int | None, str], int]:
            return {
                (source.row, source.column): quotations.setdefault(
                    Quotation(page=source.page, text=_cut(texts[source.page, source.span])),
                    len(quotations),
                )
                for source in sources
                if source.page and source.span
            }

        gold_at = places(find_sources(score.publication.rows, "saved", index, scorer.rules))
        found = find_sources(answer.extraction.rows, answer.origin, index, scorer.rules)
        extracted_at = places(found)

    def judged(row: RowVerdict) -> list[JudgedCell]:
        return [
            JudgedCell(
                column=cell.column,
                gold=cell.expected,
                extracted=cell.got,
                outcome=cell.verdict.outcome,
                error=cell.verdict.error,
                reason=cell.verdict.reason,
                gold_at=gold_at.get((row.gold_row, cell.column)),
                extracted_at=extracted_at.get((row.extracted_row, cell.column)),
            )
            for cell in row.cells
        ]

    stored = score.as_stored
    return JudgedPaper(
        id=score.publication.id,
        group=score.publication.group,
        sample=answer.sample,
        score=score.score,
        counts=score.counts,
        problems=score.problems,
        rows=list(map(judged, score.rows)),
        passages=list(quotations) if index else None,
        stored_counts=stored.counts if score.stored else None,
        stored_rows=None if stored is score else list(map(judged, stored.rows)),
    )


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]} […]"
