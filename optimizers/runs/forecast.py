"""What a run will cost and what it can show, worked out without a single call."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from chembase.secrets import redacted
from goldsets.gold import Publication
from metrics.statistics.power import FRONTIER_VARIATION, O3_VARIATION
from optimizers.records import Forecast
from optimizers.runs.alternatives import alternatives, detectable_gains, usable_search_calls
from optimizers.runs.plan import Plan
from optimizers.settings import ModelSettings, SearchSettings
from programs.contract import header
from programs.gateway.backends import name_in_results
from programs.gateway.options import is_embedded, is_hosted
from programs.page import Page
from topics.profile import Profile

_CHARS_A_TOKEN = 4
_CHARS_A_TOKEN_OF_FIGURES = 2
_TOKENS_A_PAGE_IMAGE = 800
_TOKENS_A_SECTION = 250
# Most candidates have some examples and rules more than the seed.
_TOKENS_GROWN = 600
# Seconds a call, an input token and an output token. The first are guesses for a hosted model, and
# the second were measured with the embedded one on two cores.
_HOSTED_SPEED, _EMBEDDED_SPEED = (3, 1 / 5000, 1 / 60), (2, 1 / 100, 1 / 30)
_SHARE_OF_PROPOSALS, _TOKENS_OF_A_PROPOSAL = 0.1, (3000, 1000)
# A search by `guideline`: its proposals, the most tokens that one reads, and its waves of calls.
_FEWEST_GUIDELINES, _MOST_GUIDELINES, _TOKENS_FOR_A_GUIDELINE, _GUIDELINE_WAVES = 2, 5, 25_000, 8


def forecast(plan: Plan) -> Forecast:
    settings, splits, profile = plan.settings, plan.splits, plan.gold.profile
    searches = plan.strategy.searches
    test_calls = plan.test_calls(searches=searches)
    search_calls = plan.max_calls(searches=searches) - test_calls if searches else 0
    page = len(plan.seed.render()) // _CHARS_A_TOKEN + (_TOKENS_GROWN if searches else 0)
    usable = usable_search_calls(plan)
    calls, papers, written = usable + test_calls, 0.0, 0.0
    for count, part in ((usable, (*splits.train, *splits.validation)), (test_calls, splits.test)):
        papers += count * fmean(_paper_tokens(p, settings) for p in part)
        written += count * _reply_tokens(part, profile)
    read, seconds = papers + calls * page, 0.0
    if is_hosted(settings.model):
        waves = max(calls / settings.concurrency, _fewest_waves(plan))
        seconds = _seconds(_HOSTED_SPEED, calls, read, written) / calls * waves
    elif is_embedded(settings.model):  # It reads a page once for many papers.
        seconds = _seconds(_EMBEDDED_SPEED, calls, papers + calls * page / 8, written)
    usd, gains = (
        _cost(settings, read, written, _proposer_tokens(plan, usable)),
        detectable_gains(plan),
    )
    affordable = int(calls * settings.max_usd / usd) if usd and settings.max_usd else 0
    return Forecast(
        topic=profile.topic,
        optimizer=settings.optimizer,
        model=redacted(name_in_results(settings.model_options(settings.model))),
        calls=search_calls + test_calls,
        search_calls=search_calls,
        test_calls=test_calls,
        input_tokens=round(read),
        output_tokens=round(written),
        usd=usd,
        max_usd=settings.max_usd,
        seconds=round(seconds),
        test_dois=plan.test_dois,
        smallest_detectable_gain=gains[1] if gains else None,
        detectable_gains=gains,
        alternatives=[
            each
            for each in alternatives(plan, affordable)
            if each.aim in ("folds", "repeats", "unused budget")
        ],
        splits={part: [p.id for p in members] for part, members in splits.parts.items()},
        warnings=plan.warnings,
        triage=plan.triage_report,
    )


def forecast_answers(
    pages: Sequence[Page], publications: Sequence[Publication], settings: ModelSettings
) -> Forecast:
    """That of a test without a search, in which each page reads each paper."""
    profile, texts = pages[0].profile, {page.render() for page in pages}
    calls = len(texts) * len(publications) * settings.repeats * settings.calls_a_paper
    papers = calls * fmean(_paper_tokens(p, settings) for p in publications)
    prompts = calls * fmean(map(len, texts)) / _CHARS_A_TOKEN
    read, written, seconds = papers + prompts, calls * _reply_tokens(publications, profile), 0.0
    if is_hosted(settings.model):
        seconds = _seconds(_HOSTED_SPEED, calls, read, written) / min(calls, settings.concurrency)
    elif is_embedded(settings.model):
        seconds = _seconds(_EMBEDDED_SPEED, calls, papers + prompts / 8, written)
    prices = [_usd(settings, name, read, written) for name in _readers(settings)]
    dois = len({publication.group for publication in publications})
    repeats = 1 if is_embedded(settings.model) and not settings.temperature else settings.repeats
    least, most = (v.detectable_gain(dois, repeats) for v in (FRONTIER_VARIATION, O3_VARIATION))
    return Forecast(
        topic=profile.topic,
        optimizer="none",
        model=redacted(settings.model),
        calls=calls,
        search_calls=0,
        test_calls=calls,
        input_tokens=round(read),
        output_tokens=round(written),
        usd=None if None in prices else max(usd or 0.0 for usd in prices),
        max_usd=settings.max_usd,
        seconds=round(seconds),
        test_dois=dois,
        smallest_detectable_gain=most,
        detectable_gains=(least, most) if least and most else None,
        splits={},
        warnings=[],
    )


def _fewest_waves(plan: Plan) -> int:
    """The calls that must follow each other, however many may be in flight."""
    searches = len(plan.folds) + 1
    if plan.settings.optimizer != "guideline":
        return searches
    return searches * (min(_GUIDELINE_WAVES, plan.calls_a_search(searches=True) // 8) + 1)


def _proposer_tokens(plan: Plan, search_calls: int) -> tuple[float, float]:
    """Those that it reads, and those that it writes."""
    if not plan.strategy.needs_proposer:
        return 0, 0
    proposals, (read, written) = search_calls * _SHARE_OF_PROPOSALS, _TOKENS_OF_A_PROPOSAL
    if plan.settings.optimizer == "guideline":
        searches, read = len(plan.folds) + 1, _TOKENS_FOR_A_GUIDELINE
        proposals = min(max(proposals, searches * _FEWEST_GUIDELINES), searches * _MOST_GUIDELINES)
    return proposals * read, proposals * written


def _paper_tokens(publication: Publication, settings: ModelSettings) -> float:
    as_file = (
        not is_embedded(settings.model) and settings.model_options(settings.model).send != "text"
    )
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
    from programs.gateway.hosted.deployment import find_deployments

    deployment = find_deployments(replace(settings.model_options(name), needs_key=False))[0]
    fresh, output = deployment.price("input"), deployment.price("output")
    return None if fresh is None or output is None else read * fresh + written * output


def _cost(
    settings: SearchSettings, read: float, written: float, proposed: tuple[float, float]
) -> float | None:
    """It is not known beforehand which model reads a paper, so the dearest is taken."""
    readers = [_usd(settings, name, read, written) for name in _readers(settings)]
    name = settings.proposer_model or settings.model
    proposer = _usd(settings, name, *proposed) if any(proposed) else 0
    known = [usd for usd in readers if usd is not None]
    return None if proposer is None or len(known) < len(readers) else max(known) + proposer


def _readers(settings: ModelSettings) -> list[str]:
    critic = settings.critic_model if settings.critic is not None else None
    return [name for name in (settings.model, settings.cheap_model, critic) if name]


def may_cost_money(settings: SearchSettings) -> bool:
    return any(map(is_hosted, _models(settings)))


def is_free(settings: SearchSettings) -> bool:
    """Whether it costs neither money nor the work of answering packets."""
    return all(map(is_embedded, _models(settings)))


def _models(settings: SearchSettings) -> list[str]:
    return [*_readers(settings), settings.proposer_model or settings.model]
