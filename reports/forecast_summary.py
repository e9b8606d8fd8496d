"""A run's forecast in words."""

from optimizers.records import Forecast
from reports.gold_summary import triage_lines
from reports.tables import counted, dollars


def forecast_lines(plan: Forecast) -> list[str]:
    cost = dollars(plan.usd) if plan.usd in (None, 0) else f"about {dollars(plan.usd)}"
    if plan.usd != 0:
        cost += ", less what is stored or cached, plus any hidden reasoning" * bool(plan.usd)
        limit = plan.max_usd
        cost += f". max_usd stops it at {dollars(limit)}" if limit else ". max_usd= would cap it"
    gain = plan.smallest_detectable_gain
    return [
        *(triage_lines(plan.triage) if plan.triage else ()),
        f"Calls: at most {plan.calls}, {plan.search_calls} for the search and {plan.test_calls} "
        "for the test.",
        f"Tokens: about {_rough(plan.input_tokens)} in and {_rough(plan.output_tokens)} out.",
        f"Cost: {cost}.",
        f"Time: about {_duration(plan.seconds)}.",
        f"Smallest detectable gain: about {gain:.2f} on {counted(plan.test_dois, 'test DOI')}, "
        "if replies vary as o3's do."
        if gain
        else f"Smallest detectable gain: none, on only {counted(plan.test_dois, 'test DOI')}.",
    ]


def _rough(number: int) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"


def _duration(seconds: float) -> str:
    return (
        f"{seconds / 3600:.1f} hours"
        if seconds > 5400
        else counted(round(seconds / 60) or 1, "minute")
    )
