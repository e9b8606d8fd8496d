"""The measures of many publications together."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from chembase.frozen import Frozen
from metrics.checks.results import Checks, pooled
from metrics.checks.review import mean_confidence
from metrics.matching.tables import Counts
from metrics.measures import MEASURES, Measures, Share
from metrics.scoring.scorer import PaperScore, stored_f1
from metrics.statistics.intervals import Interval, Observation, f1_interval


class _Agreement(Frozen):
    score: float
    """The objective, as the mean over publications."""
    f1: float
    """Over all cells together, as are precision and recall."""
    f1_interval: Interval
    precision: float
    recall: float
    mean_f1: float
    """Over publications."""


class Summary(Measures, _Agreement):
    """The measures of many publications together.

    Its fields stand in the order `_Agreement`, `Measures`, and then these.
    """

    input_tokens: float | None
    """For one publication, as are output tokens and the cost."""
    output_tokens: float | None
    usd_per_publication: float | None
    f1_per_ktoken: float | None
    confidence: float | None = None
    """The critic's, as the mean over rows."""
    flagged_rows: int | None = None
    stored_f1: float | None = None
    """Of what the wiki would hold after its import. None without a wiki schema."""
    ended_imports: int | None = None
    """The number of replies that would end the wiki's import."""


def summarize(scores: Sequence[PaperScore]) -> Summary:
    counts = sum((each.counts for each in scores), Counts())
    input_tokens = _mean(each.answer.input_tokens for each in scores)
    output_tokens = _mean(each.answer.output_tokens for each in scores)
    tokens = (input_tokens or 0) + (output_tokens or 0)
    reviewed = [each.answer.reviews for each in scores if each.answer.reviews is not None]
    reviews = [review for own in reviewed for review in own]
    stored = stored_f1(scores)
    return Summary(
        score=fmean(each.score for each in scores),
        f1=counts.f1,
        f1_interval=f1_interval(observations(scores)),
        precision=counts.precision,
        recall=counts.recall,
        mean_f1=fmean(each.counts.f1 for each in scores),
        **{name: _together(name, scores) for name in MEASURES},
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        usd_per_publication=_mean(each.answer.usd for each in scores),
        f1_per_ktoken=1000 * counts.f1 / tokens if tokens else None,
        confidence=mean_confidence(reviews),
        flagged_rows=sum(review.flagged for review in reviews) if reviewed else None,
        stored_f1=stored,
        ended_imports=None if stored is None else sum(bool(each.ending) for each in scores),
    )


def observations(scores: Iterable[PaperScore]) -> list[Observation]:
    return [Observation(s.publication.id, s.publication.group, s.score, s.counts) for s in scores]


def _together(measure: str, scores: Sequence[PaperScore]) -> Share:
    checks = [taken for each in scores if isinstance(taken := each.measures[measure], Checks)]
    return pooled(checks) if checks else _mean(each.share(measure) for each in scores)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
