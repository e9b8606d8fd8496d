"""What `extract` leaves behind. These are stored formats: add fields with defaults."""

from typing import TYPE_CHECKING

from pydantic import Field

from goldsets.qualifiers import is_qualified
from metrics.checks.review import Review
from metrics.checks.routing import Decision, RoutingReport
from metrics.grounding.context import ContextFigures
from metrics.scoring.values import CheckedValue, unfound_results
from optimizers.records import Record, Spend

if TYPE_CHECKING:
    import pandas

FORMAT_VERSION = 1
_MOST_DOUBTED_SHARE = 0.25
"""Of a paper's values. With more, its page needs review."""


class ExtractedRow(Record):
    """One extracted experiment, with what the checks say of it."""

    values: dict[str, CheckedValue]
    problems: list[str]
    """Of the row as a whole."""
    review: Review | None

    @property
    def doubts(self) -> list[str]:
        flagged = [self.review.reason] if self.review and self.review.flagged else []
        return [*self.problems, *flagged]

    @property
    def qualified(self) -> list[str]:
        """The cells, as written, whose `~` or `±` a number that the wiki stores has no room for."""
        return [
            f"{name}: {value.written}"
            for name, value in self.values.items()
            if value.value != value.written and is_qualified(value.written)
        ]

    @property
    def findings(self) -> list[str]:
        """All that speaks against the row or one of its values."""
        own = [f"{name}: {each}" for name, value in self.values.items() for each in value.problems]
        return [*self.doubts, *own]


class ExtractedPaper(Record):
    """The record of one extracted paper."""

    format_version: int = Field(default=FORMAT_VERSION, le=FORMAT_VERSION)
    id: str
    file: str
    content: str
    """The fingerprint of the file and its supplements."""
    recipe: str
    """That of the page, the profile and the settings. With both unchanged, the paper is done."""
    topic: str
    title: str
    doi: str
    prompt: str
    """The page's fingerprint. The page itself is in `prompts/`."""
    model: str
    prose: str
    rows: list[ExtractedRow]
    problems: list[str]
    """Of the reply as a whole."""
    warnings: list[str]
    """About the paper's text."""
    confidence: float | None
    """The mean over the rows. None without a critic."""
    needs_review: bool
    route: Decision | None
    context: ContextFigures | None
    """With `context=`, the selection held against the extracted values, in the place of gold."""
    reply: str
    found_title: str | None = None
    found_doi: str | None = None
    """What the paper gave. A `title` or `doi` that differs was set by hand."""

    @property
    def value_count(self) -> int:
        return sum(len(row.values) for row in self.rows)

    @property
    def doubted(self) -> int:
        """The number of values that fail a check."""
        return sum(bool(value.problems) for row in self.rows for value in row.values.values())

    @property
    def value_doubts(self) -> list[str]:
        """Why its values, taken together, call for a review."""
        doubts = list(filter(None, [unfound_results(row.values for row in self.rows)]))
        if self.doubted > _MOST_DOUBTED_SHARE * self.value_count:
            doubts.append(
                f"{self.doubted} of {self.value_count} values are doubted: see each row's details."
            )
        return doubts

    @property
    def is_much_doubted(self) -> bool:
        return bool(self.value_doubts)

    def with_corrections_of(self, earlier: "ExtractedPaper") -> "ExtractedPaper":
        """Keeps a title and a DOI that were set by hand in the paper's earlier record."""
        kept = {}
        for name, fallback in (("title", self.id), ("doi", "")):
            value, found = getattr(earlier, name), getattr(earlier, f"found_{name}")
            # An older record does not say what was found, but the same file gives the same.
            may_be_set = earlier.content == self.content and value != fallback
            if may_be_set if found is None else value != found:
                kept[name] = value
        return self.model_copy(update=kept)


class ExtractedPapers(Record):
    """extraction.json: every paper that is in the folder."""

    format_version: int = FORMAT_VERSION
    topic: str
    units: dict[str, str | None]
    """By column."""
    papers: list[ExtractedPaper]

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """By default one row an experiment, with its values as text, in the wiki's `units`."""
        import pandas

        if table:
            return super().to_pandas(table)
        rows = [
            {"papers.id": paper.id, "papers.doi": paper.doi, "rows.findings": row.findings}
            | {name: cell.value for name, cell in row.values.items()}
            for paper in self.papers
            for row in paper.rows
        ]
        return pandas.DataFrame(
            rows, columns=["papers.id", "papers.doi", *self.units, "rows.findings"]
        )


class Extracted(ExtractedPapers, Spend):
    """What `--json` prints. Its papers are those that this command was given."""

    out: str
    prompt: str
    reused: int
    """Papers that were done before."""
    failed: dict[str, str]
    """The cause, by file."""
    left: list[str]
    """Files that the budget did not reach, or that were waiting when the work stopped."""
    routing: RoutingReport | None
    warnings: list[str]
