"""What a run will cost and what it can show, worked out without a single call."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from statistics import fmean

from goldsets.gold import Publication
from metrics.statistics import MIN_GROUPS
from optimizers.plan import Plan
from optimizers.records import Forecast
from optimizers.settings import ModelSettings, SearchSettings
from optimizers.strategies import load_strategy
from programs.contract import header
from programs.gateway.options import is_hosted
from topics.profile import Profile
from topics.secrets import redacted

_CHARS_A_TOKEN = 4
_CHARS_A_TOKEN_OF_FIGURES = 2
_TOKENS_A_PAGE_IMAGE = 800
_TOKENS_A_SECTION = 250
# Most candidates have some examples and rules more than the seed.
_TOKENS_GROWN = 600
# Seconds a call, an input token and an output token. The first are guesses for a hosted model, and
# the second were measured with the embedded one on two cores.
_HOSTED_SPEED, _EMBEDDED_SPEED = (3, 1 / 5000, 1 / 60), (2, 1 / 100, 1 / 30)
# Of the difference between two replies to one paper, as the wiki's curators saw it with o3.
_PAIRED_NOISE = 0.16
# A guess at the part of that which repeats cannot remove: a gain is not the same on every paper.
_GAIN_BY_PAPER = 0.05
_SHARE_OF_PROPOSALS, _TOKENS_OF_A_PROPOSAL = 0.1, (3000, 1000)


def forecast(plan: Plan) -> Forecast:
    settings, splits, profile = plan.settings, plan.splits, plan.gold.profile
    strategy = load_strategy(settings.optimizer)
    searches = strategy.searches
    test_calls = plan.test_calls(searches=searches)
    search_calls = plan.max_calls(searches=searches) - test_calls if searches else 0
    page = len(plan.seed.render()) // _CHARS_A_TOKEN + _TOKENS_GROWN * searches
    calls, papers, written = search_calls + test_calls, 0.0, 0.0
    for count, part in (
        (search_calls, (*splits.train, *splits.validation)),
        (test_calls, splits.test),
    ):
        papers += count * fmean(_paper_tokens(p, settings) for p in part)
        written += count * _reply_tokens(part, profile)
    read = papers + calls * page
    if is_hosted(settings.model):
        seconds = _seconds(_HOSTED_SPEED, calls, read, written) / settings.concurrency
    else:  # It reads a page once for many papers.
        seconds = _seconds(_EMBEDDED_SPEED, calls, papers + calls * page / 8, written)
    proposals = search_calls * _SHARE_OF_PROPOSALS * strategy.needs_proposer
    dois = len({publication.group for publication in splits.test})
    return Forecast(
        topic=profile.topic,
        optimizer=settings.optimizer,
        model=redacted(settings.model),
        calls=calls,
        search_calls=search_calls,
        test_calls=test_calls,
        input_tokens=round(read),
        output_tokens=round(written),
        usd=_cost(settings, read, written, proposals),
        max_usd=settings.max_usd,
        seconds=round(seconds),
        test_dois=dois,
        smallest_detectable_gain=_smallest_gain(dois, settings),
        splits={part: [p.id for p in members] for part, members in splits.parts.items()},
        warnings=plan.warnings,
        triage=plan.triage_report,
    )


def _paper_tokens(publication: Publication, settings: ModelSettings) -> float:
    as_file = is_hosted(settings.model) and settings.model_options(settings.model).send != "text"
    share = settings.context_share if settings.context == "selected" else 1.0
    return share * sum(
        len(paper.text) / _CHARS_A_TOKEN
        + (len(paper.pages) * _TOKENS_A_PAGE_IMAGE if paper.is_pdf and as_file else 0)
        for paper in publication.files(supplements=settings.si)
    )


def _reply_tokens(publications: Sequence[Publication], profile: Profile) -> float:
    table = fmean(
        sum(len(profile.columns) + len("".join(row.values())) for row in publication.rows)
        for publication in publications
    )
    prose = len(profile.prose_sections) * _TOKENS_A_SECTION
    return table / _CHARS_A_TOKEN_OF_FIGURES + len(header(profile)) / _CHARS_A_TOKEN + prose


def _seconds(speed: tuple[float, float, float], *amounts: float) -> float:
    return sum(each * amount for each, amount in zip(speed, amounts, strict=True))


def _usd(settings: ModelSettings, name: str, read: float, written: float) -> float | None:
    if not is_hosted(name):
        return 0.0
    from programs.hosted.deployment import find_deployments

    deployment = find_deployments(replace(settings.model_options(name), needs_key=False))[0]
    fresh, output = deployment.price("input"), deployment.price("output")
    return None if fresh is None or output is None else read * fresh + written * output


def _cost(settings: SearchSettings, read: float, written: float, proposals: float) -> float | None:
    """It is not known beforehand which model reads a paper, so the dearest is taken."""
    readers = [_usd(settings, name, read, written) for name in _readers(settings)]
    tokens = (proposals * count for count in _TOKENS_OF_A_PROPOSAL)
    proposer = (
        _usd(settings, settings.proposer_model or settings.model, *tokens) if proposals else 0
    )
    known = [usd for usd in readers if usd is not None]
    return None if proposer is None or len(known) < len(readers) else max(known) + proposer


def _readers(settings: ModelSettings) -> list[str]:
    critic = settings.critic_model if settings.critic is not None else None
    return [name for name in (settings.model, settings.cheap_model, critic) if name]


def may_cost_money(settings: SearchSettings) -> bool:
    return any(map(is_hosted, [*_readers(settings), settings.proposer_model or settings.model]))


def _smallest_gain(dois: int, settings: ModelSettings) -> float | None:
    from scipy.special import stdtrit

    if dois < MIN_GROUPS:
        return None
    samples = settings.repeats if is_hosted(settings.model) or settings.temperature else 1
    variance = _GAIN_BY_PAPER**2 + (_PAIRED_NOISE**2 - _GAIN_BY_PAPER**2) / samples
    return float(stdtrit(dois - 1, 0.975) * sqrt(variance / dois))
