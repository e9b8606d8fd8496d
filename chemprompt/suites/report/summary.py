"""A suite in words and as a table: the last screen, summary.md, metrics.csv and each arm's page."""

from collections.abc import Sequence
from typing import Any, get_args

from chembase.files import write_text
from chemprompt.reports.summaries.programs import CONTEXT_HEADER, context_row
from chemprompt.reports.summaries.run import run_summary
from chemprompt.reports.tables import (
    Block,
    Heading,
    Link,
    Table,
    counted,
    csv_text,
    dollars,
    figure,
    markdown,
    span,
)
from chemprompt.suites.folder import SuiteFolder
from chemprompt.suites.records import ArmResult, SuiteManifest, SuiteRun
from chemprompt.suites.report.conclusion import conclusion, pair_blocks
from metrics.checks.routing import Fate

_FATES = get_args(Fate)
_REPLIES = {
    "bought": "bought anew",
    "replayed": "replayed",
    "mixed": "partly replayed",
    "recorded": "recorded",
    "packets": "from packets",
    None: "–",
}


def held_out(manifest: SuiteManifest) -> str:
    """What the suite's F1 was measured on."""
    folds = manifest.suite.folds
    return f"{folds} held-out folds" if folds else "test papers"


def suite_title(manifest: SuiteManifest) -> str:
    models = list(dict.fromkeys(arm.real_model for arm in manifest.arms if arm.real_model))
    used = f" with {models[0] if len(models) == 1 else counted(len(models), 'model')}"
    return f"{manifest.suite.name}: {', '.join(manifest.topics)}{used if models else ''}"


def arm_label(arm: ArmResult, manifest: SuiteManifest) -> list[str]:
    """The lines of an arm's name in a figure. It has the model, unless the title does."""
    has_several = len({each.real_model for each in manifest.arms if each.real_model}) > 1
    return [arm.name, arm.real_model] if has_several and arm.real_model else [arm.name]


def suite_summary(manifest: SuiteManifest) -> list[Block]:
    suite, arms = manifest.suite, manifest.arms
    header = (
        "Arm", "Runs", "Precision", "Recall", "F1", "95% interval", "Calls", "Charged", "Time",
        "Reproducible", "Replies",
    )  # fmt: skip
    spent = manifest.spent
    in_packets = all(arm.replies == "packets" for arm in manifest.arms)
    origin = "answered in packets, which have no price."
    if not in_packets:
        origin = (
            f"{spent.new_calls} of them new. Charged: {dollars(spent.usd)}. Paid: "
            f"{dollars(spent.paid_usd)}. An arm is charged for a stored reply as if it had bought "
            "it, and only new replies are paid for."
        )
    meaning = (
        f"F1 is the winner's on the {held_out(manifest)}, over all of an arm's runs. Calls, "
        f"charge and time are for one run. In all: {counted(spent.calls, 'call')}, {origin}"
    )
    if suite.measure == "selection":
        meaning = (
            "These figures hold the selected passages against where the gold's values stand, on "
            f"the {held_out(manifest)}. No model was called."
        )
    blocks: list[Block] = [
        Heading(suite_title(manifest)),
        *([suite.description] if suite.description else []),
        Table(header, [_arm_row(arm) for arm in arms]),
        meaning,
        *_stored(arms),
        *_own_metrics(arms),
        *_differences(manifest),
        *pair_blocks(manifest),
        *_programs(arms),
        *conclusion(manifest),
    ]
    if manifest.status != "finished":
        done = sum(arm.runs for arm in arms)
        blocks += [
            Heading(f"Not finished: {done} of {len(suite.slots)} runs are done"),
            *(run_line(run) for run in manifest.runs if run.error),
            "The same command goes on from here. No reply is paid for twice.",
        ]
    return blocks + [f"Warning: {warning}" for warning in suite_warnings(manifest)]


def suite_warnings(manifest: SuiteManifest) -> list[str]:
    return manifest.warnings + [
        f"{run.slot}: F1 leaves out {counted(len(run.unscored), 'test paper')}, because "
        f"{next(iter(run.unscored.values())).rstrip('.')}."
        for run in manifest.runs
        if run.unscored
    ]


def _arm_row(arm: ArmResult) -> tuple[str, ...]:
    runs = str(arm.runs) if arm.runs == arm.planned_runs else f"{arm.runs} of {arm.planned_runs}"
    if not arm.runs:
        return (arm.name, runs, *"–" * 9)
    repeated = "yes" if arm.reproducible else "no" if arm.compared_with else "not repeated"
    return (
        Link(arm.name, f"{arm.name}.latest.md"),
        runs,
        *map(figure, (arm.precision, arm.recall, arm.f1)),
        span(arm.interval) if arm.interval else "–",
        f"{arm.calls / arm.runs:.0f}",
        "–" if arm.replies == "packets" else dollars(arm.usd and arm.usd / arm.runs),
        duration(arm.seconds / arm.runs),
        "–" if arm.has_object else repeated,
        _REPLIES[arm.replies],
    )


def _stored(arms: list[ArmResult]) -> list[Block]:
    if all(arm.stored_f1 is None for arm in arms):
        return []
    rows = [(arm.name, figure(arm.f1), figure(arm.stored_f1)) for arm in arms]
    return [Heading("After the wiki's import"), Table(("Arm", "F1", "Stored F1"), rows)]


def _own_metrics(arms: list[ArmResult]) -> list[Block]:
    if not any(arm.metric for arm in arms):
        return []
    rows = [(arm.name, arm.metric or "the usual", figure(arm.score)) for arm in arms if arm.runs]
    return [Heading("By metric="), Table(("Arm", "Metric", "Mean score"), rows, text_columns=2)]


def _differences(manifest: SuiteManifest) -> list[Block]:
    first, *others = manifest.arms
    if not any(arm.against_first for arm in others):
        return []
    rows = []
    for arm in manifest.arms:
        gap, seeds = arm.against_first, arm.f1_by_seed.values()
        rows.append(
            (
                arm.name,
                gap.verdict if gap else "–",
                figure(gap.difference if gap else None, "+.3f"),
                span(gap.interval, "+.3f") if gap and gap.interval else "–",
                figure(arm.seed_f1),
                " ".join(map(figure, seeds)) or "–",
            )
        )
    header = (
        "Arm",
        "Verdict",
        "Difference in F1",
        "Interval",
        "Baseline's F1",
        "F1 by random seed",
    )
    level = (
        f"The {len(others)} intervals hold together at 95% (Bonferroni)."
        if others[1:]
        else "The interval is at 95%."
    )
    gaps = [arm.against_first for arm in others if arm.against_first]
    has_all = all(gap.interval for gap in gaps)
    too_few = "" if has_all else " Where none is given, the DOIs are too few."
    return [
        Heading(f"Against {first.name}"),
        Table(header, rows, text_columns=2),
        f"Differences are paired by DOI. {level}{too_few} Intervals cover the choice of papers, "
        "and not that of the random seeds.",
    ]


def _programs(arms: Sequence[ArmResult]) -> list[Block]:
    blocks: list[Block] = []
    if len({arm.real_model for arm in arms if arm.real_model}) > 1:
        models = [(arm.name, arm.real_model) for arm in arms if arm.real_model]
        blocks += [Heading("Models"), Table(("Arm", "Model"), models, text_columns=2)]
    if selections := [(arm.name, *context_row(arm.context)) for arm in arms if arm.context]:
        blocks += [Heading("Context selection"), Table(("Arm", *CONTEXT_HEADER), selections)]
    if routed := [(a.name, *(str(a.routing.get(f, 0)) for f in _FATES)) for a in arms if a.routing]:
        header = ("Arm", *(fate.capitalize() for fate in _FATES))
        blocks += [Heading("Routing"), Table(header, routed)]
        blocks.append("Only an accepted answer saves a call to the strong model.")
    return blocks


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def run_line(run: SuiteRun) -> str:
    if run.status == "waiting":
        return f"{run.slot}: waits for {counted(len(run.requests), 'answer')}"
    if run.status != "finished":
        return f"{run.slot}: {run.error or run.status}"
    spend = f"{counted(run.calls, 'call')}, {run.new_calls} new"
    return f"{run.slot}: F1 {figure(run.f1)}, {spend}, {duration(run.seconds)}"


def run_link(run: SuiteRun, text: str | None) -> str:
    return Link(text, f"{run.path}/summary.md") if text and run.path else "–"


def write_suite_summary(
    folder: SuiteFolder, manifest: SuiteManifest, figures: Sequence[str] = ()
) -> None:
    text = markdown(suite_summary(manifest))
    text += "".join(f"\n![{name}](figures/{name}.svg)\n" for name in figures)
    write_text(folder.path / "summary.md", text)
    write_text(folder.path / "metrics.csv", csv_text([_figures(arm) for arm in manifest.arms]))
    for arm in manifest.arms:
        page = markdown(_arm_page(arm, folder, manifest))
        write_text(folder.path / f"{arm.name}.latest.md", page)


def _arm_page(arm: ArmResult, folder: SuiteFolder, manifest: SuiteManifest) -> list[Block]:
    [own] = [each for each in manifest.suite.arms if each.name == arm.name]
    values = manifest.suite.values_of(own) | manifest.overrides
    runs = [run for run in manifest.runs if run.arm == arm.name]
    blocks: list[Block] = [
        Heading(f"{arm.name}, in the suite {manifest.suite.name}"),
        Table(("Setting", "Value"), [(k, str(v)) for k, v in values.items()], text_columns=2),
        Table(("Run", "Folder"), [(run_line(run), run_link(run, run.path)) for run in runs], 2),
    ]
    if arm.compared_with:
        relation = "equal" if arm.reproducible else "differ from"
        blocks.append(f"Its metrics {relation} those in {arm.compared_with}.")
    if finished := [run for run in runs if run.status == "finished" and run.path]:
        last = folder.run(finished[-1])
        summary = run_summary(last.read_result(), last.read_evidence())
        # What to do next is advice for a run of its own.
        end = summary.index(Heading("Next")) if Heading("Next") in summary else None
        blocks += [Heading(f"The last run: {finished[-1].slot}"), *summary[:end]]
    return blocks


def _figures(arm: ArmResult) -> dict[str, Any]:
    gap = arm.against_first
    low, high = arm.interval or (None, None)
    gap_low, gap_high = (gap and gap.interval) or (None, None)
    costs = ("calls", "search_calls", "new_calls", "tokens", "usd", "paid_usd", "seconds")
    return {
        "arm": arm.name,
        **{name: getattr(arm, name) for name in ("runs", "precision", "recall", "f1")},
        "f1_low": low,
        "f1_high": high,
        "seed_f1": arm.seed_f1,
        "difference": gap and gap.difference,
        "difference_low": gap_low,
        "difference_high": gap_high,
        "verdict": gap and gap.verdict,
        **{name: getattr(arm, name) for name in costs},
        "context_recall": arm.context and arm.context.recall,
        "token_share": arm.context and arm.context.token_share,
        "reproducible": arm.reproducible,
        "replies": arm.replies,
        "stored_f1": arm.stored_f1,
    }
