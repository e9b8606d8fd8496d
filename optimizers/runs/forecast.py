"""What a run will cost and what it can show, worked out without a single call."""

from collections.abc import Sequence
from statistics import fmean

from chembase.secrets import redacted
from goldsets.gold import Publication
from metrics.statistics.power import FRONTIER_VARIATION, O3_VARIATION
from optimizers.records import Forecast
from optimizers.runs.alternatives import alternatives, detectable_gains, usable_search_calls
from optimizers.runs.bill import Bill, Proposals
from optimizers.runs.call_costs import Reads, readers
from optimizers.runs.plan import Plan
from optimizers.settings import ModelSettings, SearchSettings
from programs.gateway.backends import model_warnings, name_in_results
from programs.gateway.calls import CHARS_A_TOKEN
from programs.gateway.options import is_embedded, is_hosted
from programs.page import Page

# Most candidates have some examples and rules more than the seed.
_CHARACTERS_GROWN = 2400
# Seconds a call, an input token and an output token. The first are guesses for a hosted model, and
# the second were measured with the embedded one on two cores.
_HOSTED_SPEED, _EMBEDDED_SPEED = (3, 1 / 5000, 1 / 60), (2, 1 / 100, 1 / 30)
_SHARE_OF_PROPOSALS, _TOKENS_OF_A_PROPOSAL = 0.1, (3000, 1000)
# A search by `guideline`: its proposals, the most tokens that one reads, and its waves of calls.
_FEWEST_GUIDELINES, _MOST_GUIDELINES, _TOKENS_FOR_A_GUIDELINE, _GUIDELINE_WAVES = 2, 5, 25_000, 8
_MOST_PAPERS_READ = 48


def forecast(plan: Plan) -> Forecast:
    settings, splits, profile = plan.settings, plan.splits, plan.gold.profile
    searches = plan.strategy.searches
    test_calls = plan.test_calls(searches=searches)
    search_calls = plan.max_calls(searches=searches) - test_calls if searches else 0
    page = len(plan.seed.render()) + (_CHARACTERS_GROWN if searches else 0)
    usable, gains = usable_search_calls(plan), detectable_gains(plan)
    proposals, calls = _proposals(plan, usable), usable + test_calls
    reads = _reads(plan, usable - (proposals.calls if proposals else 0), test_calls)
    bill = Bill(settings, profile, reads, page, proposals)
    waves = max(calls / settings.concurrency, _fewest_waves(plan))
    figures = bill.fields()
    usd = figures["usd"]
    affordable = int(calls * settings.max_usd / usd) if usd and settings.max_usd else 0
    return Forecast(
        topic=profile.topic,
        optimizer=settings.optimizer,
        model=redacted(name_in_results(settings.model_options(settings.model))),
        calls=search_calls + test_calls,
        search_calls=search_calls,
        test_calls=test_calls,
        **figures,
        max_usd=settings.max_usd,
        seconds=_seconds(settings, bill, calls, waves, page),
        test_dois=plan.test_dois,
        smallest_detectable_gain=gains[1] if gains else None,
        detectable_gains=gains,
        alternatives=[
            each
            for each in alternatives(plan, affordable)
            if each.aim in ("folds", "repeats", "unused budget")
        ],
        splits={part: [p.id for p in members] for part, members in splits.parts.items()},
        warnings=[*plan.warnings, *_warnings_of(settings, _models(settings))],
        triage=plan.triage_report,
    )


def forecast_answers(
    pages: Sequence[Page], publications: Sequence[Publication], settings: ModelSettings
) -> Forecast:
    """That of a test without a search, in which each page reads each paper."""
    profile, texts = pages[0].profile, {page.render() for page in pages}
    calls = len(texts) * len(publications) * settings.repeats * settings.calls_a_paper
    page, waves = fmean(map(len, texts)), max(calls / settings.concurrency, 1)
    bill = Bill(settings, profile, [Reads(publications, calls, len(publications))], page)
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
        **bill.fields(),
        max_usd=settings.max_usd,
        seconds=_seconds(settings, bill, calls, waves, page),
        test_dois=dois,
        smallest_detectable_gain=most,
        detectable_gains=(least, most) if least and most else None,
        splits={},
        warnings=_warnings_of(settings, readers(settings)),
    )


def _warnings_of(settings: ModelSettings, models: Sequence[str]) -> list[str]:
    options = map(settings.model_options, dict.fromkeys(models))
    return [warning for each in options for warning in model_warnings(each)]


def _fewest_waves(plan: Plan) -> int:
    """The calls that must follow each other, however many may be in flight."""
    searches = len(plan.folds) + 1
    if plan.settings.optimizer != "guideline":
        return searches
    return searches * (min(_GUIDELINE_WAVES, plan.calls_a_search(searches=True) // 8) + 1)


def _reads(plan: Plan, search_calls: float, test_calls: int) -> list[Reads]:
    """With folds, the baseline reads every paper before any search does."""
    splits = plan.splits
    visible = [*splits.train, *splits.validation]
    first = 0 if plan.folds else min(len(visible), _MOST_PAPERS_READ, search_calls / 2)
    return [Reads(visible, search_calls, first), Reads(splits.test, test_calls, len(splits.test))]


def _proposals(plan: Plan, search_calls: int) -> Proposals | None:
    if not plan.strategy.needs_proposer:
        return None
    calls, (read, written) = search_calls * _SHARE_OF_PROPOSALS, _TOKENS_OF_A_PROPOSAL
    if plan.settings.optimizer == "guideline":
        searches, read = len(plan.folds) + 1, _TOKENS_FOR_A_GUIDELINE
        calls = min(max(calls, searches * _FEWEST_GUIDELINES), searches * _MOST_GUIDELINES)
    return Proposals(plan.settings.proposer_model or plan.settings.model, calls, read, written)


def _seconds(settings: ModelSettings, bill: Bill, calls: int, waves: float, page: float) -> int:
    """`page` is in characters."""
    read, speed, share = bill.input_tokens, _HOSTED_SPEED, waves / calls
    if is_embedded(settings.model):  # It reads a page once for many papers.
        read, speed, share = read - calls * page / CHARS_A_TOKEN * 7 / 8, _EMBEDDED_SPEED, 1
    elif not is_hosted(settings.model):
        return 0
    amounts = (calls, read, bill.output_tokens)
    return round(share * sum(each * amount for each, amount in zip(speed, amounts, strict=True)))


def may_cost_money(settings: SearchSettings) -> bool:
    return any(map(is_hosted, _models(settings)))


def is_free(settings: SearchSettings) -> bool:
    """Whether it costs neither money nor the work of answering packets."""
    return all(map(is_embedded, _models(settings)))


def _models(settings: SearchSettings) -> list[str]:
    return [*readers(settings), settings.proposer_model or settings.model]
