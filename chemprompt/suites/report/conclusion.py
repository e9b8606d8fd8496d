"""What a suite has shown: the best arm, those that cannot be told from it, and every pair."""

from chemprompt.reports.tables import Block, Heading, Table, dollars, figure, span
from chemprompt.suites.records import ArmResult, SuiteManifest


def best_arm(manifest: SuiteManifest) -> ArmResult | None:
    measured = [arm for arm in manifest.arms if arm.f1 is not None]
    return max(measured, key=lambda arm: arm.f1 or 0.0) if len(measured) > 1 else None


def level_with_best(manifest: SuiteManifest) -> list[ArmResult]:
    """The other arms, less those that are shown to be worse."""
    if not (best := best_arm(manifest)):
        return []
    worse = {p.second for p in manifest.pairs if (p.first, p.verdict) == (best.name, "worse")}
    worse |= {p.first for p in manifest.pairs if (p.second, p.verdict) == (best.name, "better")}
    return [a for a in manifest.arms if a.f1 is not None and a.name not in {best.name, *worse}]


def conclusion(manifest: SuiteManifest) -> list[Block]:
    if not (best := best_arm(manifest)):
        return []
    level = level_with_best(manifest)
    behind = [arm for arm in manifest.arms if arm.f1 is not None and arm not in (best, *level)]
    sentences = [f"{best.name} has the highest F1, {figure(best.f1)}."]
    if behind:
        sentences.append(f"It is shown to be better than {_listed(behind)}.")
    if manifest.suite.measure == "selection":
        sentences.append("Selections are not tested against each other.")
    elif level:
        sentences.append(f"It cannot be told from {_listed(level)}.")
        if not any(pair.interval for pair in manifest.pairs):
            sentences.append("The papers are too few to tell so many arms apart.")
        elif cheaper := _cheaper(best, level):
            sentences.append(cheaper)
    is_partial = manifest.status != "finished" or any(run.unscored for run in manifest.runs)
    return [Heading("Conclusion so far" if is_partial else "Conclusion"), " ".join(sentences)]


def _listed(arms: list[ArmResult]) -> str:
    return ", ".join(f"{arm.name} ({figure(arm.f1)})" for arm in arms)


def _cheaper(best: ArmResult, level: list[ArmResult]) -> str:
    in_dollars = all(arm.usd is not None for arm in (best, *level)) and bool(best.usd)

    def cost(arm: ArmResult) -> float:
        return ((arm.usd or 0.0) if in_dollars else arm.tokens) / arm.runs

    cheapest = min((best, *level), key=cost)
    if cheapest is best:
        return ""
    low, high = (
        dollars(cost(a)) if in_dollars else f"{cost(a):,.0f} tokens" for a in (cheapest, best)
    )
    return f"Of these, {cheapest.name} costs least: {low} a run, against {high}."


def pair_blocks(manifest: SuiteManifest) -> list[Block]:
    """With two arms, the table against the first has the only pair."""
    if len(manifest.pairs) < 2:
        return []
    rows = [
        (
            pair.second,
            pair.first,
            pair.verdict,
            figure(pair.difference, "+.3f"),
            span(pair.interval, "+.3f") if pair.interval else "–",
        )
        for pair in manifest.pairs
    ]
    return [
        Heading("Every pair"),
        Table(("Arm", "Against", "Verdict", "Difference in F1", "Interval"), rows, text_columns=3),
        f"These {manifest.pairs[0].comparisons} intervals hold together at 95%, so they are wider "
        "than those against the first arm. The conclusion rests on them.",
    ]
