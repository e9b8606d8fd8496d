"""Who has reviewed a gold set, and when the next review is due."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Annotated

from pydantic import AfterValidator, BaseModel, StringConstraints

from chembase.errors import InputError
from chemprompt.reports.tables import Table
from goldsets.editing.journal import CellChange, Journal
from optimizers.settings import Settings, setting


def _is_a_name(text: str) -> str:
    if text.startswith("<"):
        raise ValueError("put your own name in its place")
    return text


Reviewer = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(_is_a_name)
]


def reviewer_name(text: str) -> str:
    if not text.strip() or text.strip().startswith("<"):
        raise InputError("A reviewer's name is required.", fix="Give your name.")
    return text.strip()


class ReviewKeys(Settings):
    """The key that sets how often a gold set is reviewed."""

    review_days: int = setting(90, "A review falls due after so many days.", ge=1, le=36500)


class ReviewState(BaseModel):
    """A gold set's last review, and when the next is due."""

    reviewer: str | None = None
    reviewed: date | None = None
    what: str | None = None
    due: date | None = None
    """None if there has been no review, in which case one is due now."""
    is_due: bool = True

    @property
    def sentence(self) -> str:
        if not self.reviewed:
            return "No review is on record, so one is due."
        due = "has been due since" if self.is_due else "is due on"
        last = f"{self.reviewer} reviewed last, on {self.reviewed} ({self.what})."
        return f"{last} The next review {due} {self.due}."


def review_state(journal: Journal, days: int) -> ReviewState:
    if not (reviews := journal.reviews()):
        return ReviewState()
    last = reviews[-1]
    due = last.time.date() + timedelta(days)
    return ReviewState(
        reviewer=last.by,
        reviewed=last.time.date(),
        what=f"{last.action}: {last.summary}",
        due=due,
        is_due=due <= datetime.now(UTC).date(),
    )


def recently_confirmed(journal: Journal, days: int) -> set[str]:
    since = datetime.now(UTC) - timedelta(days)
    return {name for change in journal.reviews() if change.time > since for name in change.labels}


def paper_item(paper: str) -> str:
    """The id under which the journal remembers that a paper was left out."""
    return f"paper:{paper}"


def changes_table(cells: Sequence[CellChange]) -> Table:
    rows = [(c.publication, str(c.row + 1), c.column, c.before, c.after) for c in cells]
    return Table(("Publication", "Row", "Column", "From", "To"), rows, text_columns=5)
