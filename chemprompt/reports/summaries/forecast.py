"""A run's forecast in words."""

from chembase.shell import shell_words
from chemprompt.reports.summaries.gold import triage_lines
from chemprompt.reports.tables import counted, dollars
from optimizers.records import Alternative, Forecast

# A page that must mend more than this share of the remaining errors is seldom found.
_LIKELY_SHARE_MENDED = 0.5
_WORTH_TELLING = 1.1
_KEYS = {"standard": "service_tier=standard", "flex": "service_tier=flex", "batch": "batch=true"}


def forecast_lines(plan: Forecast) -> list[str]:
    shares = f", {plan.search_calls} for the search and {plan.test_calls} for the test"
    lines = [
        *(triage_lines(plan.triage) if plan.triage else ()),
        f"Calls: at most {plan.calls}{shares if plan.optimizer != 'none' else ''}.",
        _tokens(plan),
    ]
    if plan.usd != 0 or plan.seconds:  # Packets have neither a price nor a time.
        lines += _cost(plan)
    if plan.tier == "batch":
        lines.append("Time: up to 24 hours for each wave of calls.")
    elif plan.seconds:
        queue = ", and up to 15 minutes more for each wave" if plan.tier == "flex" else ""
        lines.append(f"Time: about {_duration(plan.seconds)}{queue}.")
    dois = counted(plan.test_dois, "test DOI")
    if plan.detectable_gains:
        least, most = plan.detectable_gains
        lines.append(
            f"Smallest detectable gain: about {least:.2f} on {dois} with a current frontier model, "
            f"and {most:.2f} with one as noisy as o3."
        )
    else:
        lines.append(f"Smallest detectable gain: none, on only {dois}.")
    offered = [each for each in plan.alternatives if each.detectable_gains]
    return [*lines, *_headroom(plan), *map(_offer, offered)]


def _tokens(plan: Forecast) -> str:
    line = f"Tokens: about {_rough(plan.input_tokens)} in and {_rough(plan.output_tokens)} out"
    if plan.reasoning_tokens:
        line += f", {_rough(plan.reasoning_tokens)} of them hidden reasoning"
    if plan.learnt_from:
        return f"{line}, going by {plan.learnt_from} replies of earlier runs."
    return (
        f"{line}. The reasoning is a guess until the first run."
        if plan.reasoning_tokens
        else f"{line}."
    )


def _cost(plan: Forecast) -> list[str]:
    if plan.usd == 0:
        return [f"Cost: {dollars(0)}."]
    cost = dollars(None)
    if plan.usd:
        tier = "" if plan.tier == "standard" else f" with {_KEYS[plan.tier]}"
        cost = f"about {dollars(plan.usd)}{tier}, less what is stored"
        if (uncached := plan.usd_without_cache or 0) > _WORTH_TELLING * plan.usd:
            cost += f", or {dollars(uncached)} if the provider's cache is never hit"
    cap = "max_usd= would cap it"
    if plan.max_usd:
        cap = f"max_usd stops it at {dollars(plan.max_usd)}"
        if plan.search_calls and plan.max_usd < (plan.usd or 0):
            cap += ", so the search may be smaller"
    others = [
        f"{dollars(usd)} with {_KEYS[tier]}"
        for tier, usd in plan.usd_by_tier.items()
        if tier != plan.tier
    ]
    return [f"Cost: {cost}. {cap}.", *([f"Other tiers: {', '.join(others)}."] if others else ())]


def _headroom(plan: Forecast) -> list[str]:
    seed = plan.stored_seed
    if seed is None:
        return []
    line = (
        f"Headroom: {seed.headroom:.2f} on the reachable gold. The baseline's stored replies to "
        f"{counted(seed.publications, 'paper')} have an F1 of {seed.f1:.2f}."
    )
    if plan.detectable_gains:
        least, _ = plan.detectable_gains
        if least >= seed.headroom:
            line += " The run is not worth its price: even a flawless page would hardly show."
        elif least > _LIKELY_SHARE_MENDED * seed.headroom:
            line += " The run is a long shot: a page must mend most of what is left to show."
        else:
            line += f" A page that mends {least / seed.headroom:.0%} of what is left can show."
    return [line]


def _offer(other: Alternative) -> str:
    assert other.detectable_gains
    least, most = other.detectable_gains
    keys = shell_words(**other.keys)
    lead = f"The unused budget pays for {keys}" if other.aim == "unused budget" else f"With {keys}"
    return f"{lead}: a gain of {least:.2f} to {most:.2f}, in at most {other.calls} calls."


def _rough(number: int) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"


def _duration(seconds: float) -> str:
    return (
        f"{seconds / 3600:.1f} hours"
        if seconds > 5400
        else counted(round(seconds / 60) or 1, "minute")
    )
