"""Other settings for the same run, with the calls that they take and the gain they could show."""

from contextlib import suppress
from dataclasses import replace

from chembase.errors import InputError
from goldsets.splits import split
from metrics.statistics.intervals import MIN_GROUPS
from metrics.statistics.power import FRONTIER_VARIATION, O3_VARIATION
from optimizers.records import Aim, Alternative
from optimizers.runs.plan import DEFAULT_CALLS_A_SEARCH, Plan, with_folds
from optimizers.settings.search import WIDEST_WAVE
from optimizers.strategies.guideline.sizes import MOST_PAGES
from programs.gateway.options import is_embedded

_FOLDS, _MORE_REPEATS, _MOST_REPEATS = 3, 2, 5
_SPLIT_SEEDS_TRIED = 20
_GUIDELINE_ROUNDS = 2


def detectable_gains(plan: Plan) -> tuple[float, float] | None:
    """If replies vary as current frontier models' do, and as o3's. None with too few DOIs."""
    repeats = plan.settings.repeats if _samples(plan) else 1
    least, most = (
        variation.detectable_gain(plan.test_dois, repeats, len(plan.folds))
        for variation in (FRONTIER_VARIATION, O3_VARIATION)
    )
    return (least, most) if least and most else None


def usable_search_calls(plan: Plan) -> int:
    """The budget of all searches, less what `guideline` has no papers or rounds to spend on."""
    share = plan.calls_a_search(searches=plan.strategy.searches) if plan.strategy.searches else 0
    if plan.settings.optimizer != "guideline":
        return share * (len(plan.folds) + 1)
    rounds, total = plan.settings.iterations or _GUIDELINE_ROUNDS, 0
    for splits in (*plan.folds, plan.splits):
        train, panel = (min(len(p), WIDEST_WAVE // 2) for p in (splits.train, splits.validation))
        a_round = train + MOST_PAGES + min((MOST_PAGES + 1) * panel, WIDEST_WAVE)
        total += min(share, panel + rounds * a_round + WIDEST_WAVE + panel)
    return total


def alternatives(plan: Plan, affordable_calls: int = 0) -> list[Alternative]:
    """Those that apply. `affordable_calls` is what `max_usd` would pay for."""
    settings, searches = plan.settings, plan.strategy.searches
    budget = plan.max_calls(searches=searches) - plan.test_calls(searches=searches)
    changes: dict[Aim, dict[str, int]] = {}
    if not plan.folds:
        changes["folds"] = {"folds": _FOLDS}
        if searches and (settings.search_calls or settings.max_calls):
            changes["folds"]["search_calls"] = max(budget, (_FOLDS + 1) * DEFAULT_CALLS_A_SEARCH)
    if _samples(plan) and plan.test_dois >= MIN_GROUPS:
        changes["repeats"] = {"repeats": settings.repeats + _MORE_REPEATS}
        if searches:
            changes["repeats"]["search_calls"] = budget
            usable = usable_search_calls(plan)
            spare = max(budget + plan.test_calls(searches=True), affordable_calls) - usable
            repeats = spare // (plan.test_calls(searches=True) // settings.repeats)
            if (repeats := min(repeats, _MOST_REPEATS)) > settings.repeats:
                changes["unused budget"] = {"repeats": repeats, "search_calls": usable}
    if searches:
        changes["wider search"] = {"search_calls": 2 * budget}
        changes["another search"] = {"seed": (settings.seed + 1) % 2**32}
    found = []
    for aim, keys in changes.items():
        with suppress(InputError):  # There are too few papers for folds.
            found.append(_alternative(plan, aim, keys))
    return found


def _alternative(plan: Plan, aim: Aim, keys: dict[str, int]) -> Alternative:
    """Its keys are those that differ, with a `max_calls` that leaves room if one was set."""
    settings, searches = plan.settings, plan.strategy.searches
    lifted = {"max_calls": None} if "search_calls" in keys or not searches else {}
    other = replace(plan, settings=settings.model_copy(update=keys | lifted))
    other = with_folds(other, keys["folds"]) if "folds" in keys else other
    calls = other.max_calls(searches=searches)
    if settings.max_calls and calls > settings.max_calls:
        keys = keys | {"max_calls": calls}
    without = replace(other, settings=other.settings.model_copy(update={"search_calls": None}))
    is_usual = not settings.max_calls and without.max_calls(searches=searches) == calls
    if keys.get("search_calls") == settings.search_calls or (
        is_usual and not settings.search_calls
    ):
        keys = {key: value for key, value in keys.items() if key != "search_calls"}
    return Alternative(aim=aim, keys=keys, calls=calls, detectable_gains=detectable_gains(other))


def require_a_verdict(plan: Plan) -> None:
    """Refuses a run whose test is too small for any verdict, and says how to get one."""
    if plan.test_dois >= MIN_GROUPS:
        return
    ways = []
    if any(each.aim == "folds" and each.detectable_gains for each in alternatives(plan)):
        ways.append(f"Add folds={_FOLDS} to test on every paper.")
    if (seed := _larger_split(plan)) is not None:
        ways.append(f"With split_seed={seed}, the test has enough.")
    more = "Raise limit=, or add gold papers" if plan.settings.limit else "More gold papers help"
    raise InputError(
        f"This run could not reach a verdict: its test has {plan.test_dois} of the {MIN_GROUPS} "
        "DOIs that one needs. Nothing was spent.",
        fix=" ".join([*ways, f"{more}. To search all the same, add force=true."]),
    )


def _larger_split(plan: Plan) -> int | None:
    if plan.folds or plan.settings.limit:
        return None
    for seed in range(_SPLIT_SEEDS_TRIED):
        splits = split(plan.gold.publications, seed)
        if len({p.group for p in splits.test}) >= MIN_GROUPS and not splits.warnings:
            return seed
    return None


def _samples(plan: Plan) -> bool:
    """Whether a second reply can differ from the first."""
    return not is_embedded(plan.settings.model) or bool(plan.settings.temperature)
