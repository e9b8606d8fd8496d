"""A run in words: the last screen, and summary.md."""

from chembase.shell import command
from chemprompt.reports.summaries.advice import next_step
from chemprompt.reports.summaries.edits import edit_blocks
from chemprompt.reports.summaries.folds import ABOUT_THE_PROCEDURE, fold_blocks, harm_sentence
from chemprompt.reports.summaries.gold import gold_blocks
from chemprompt.reports.summaries.losses import caveat, run_losses
from chemprompt.reports.summaries.programs import program_blocks
from chemprompt.reports.tables import (
    Block,
    Heading,
    Table,
    Verbatim,
    counted,
    dollars,
    figure,
    span,
)
from goldsets.gold import DRAFT_CAVEAT
from metrics.measures import MEASURES
from metrics.scoring.summary import Summary
from metrics.statistics.intervals import MIN_GROUPS, Difference
from optimizers.records import Comparison, RunResult, Spend, Trial
from optimizers.runs.evidence import Evidence

_MEASURES = {
    "precision": "Precision",
    "recall": "Recall",
    **{name: measure.label for name, measure in MEASURES.items()},
    "confidence": "Critic's confidence",
}
_REACHABLE = (
    " The reachable gold leaves out what no prompt could match, such as rows that are not in the "
    "text that was sent."
)


def run_summary(
    result: RunResult, evidence: Evidence | None, *, whole: bool = False, wiki: str | None = None
) -> list[Block]:
    title = Heading(f"{result.topic}: {result.optimizer} with {result.model}")
    if result.status == "waiting":
        return [
            title,
            f"{verdict_sentence(result)} So far it has {counted(result.calls, 'answer')}.",
            "Once the replies are there, repeat the command, or run:",
            Verbatim(command("run", resume=result.run_dir)),
        ]
    search = result.search
    blocks: list[Block] = [
        title,
        _search_sentence(result),
        spend_sentence(result),
        *edit_blocks(search, whole=whole),
        *fold_blocks(result),
    ]
    if result.structured_test:
        blocks += _test(
            result, result.structured_test, "Test with JSON replies, which the wiki cannot import"
        )
    if result.test:
        name = "Test as a CSV page" if result.structured_test else "Test"
        blocks += _test(result, result.test, name)
    blocks += gold_blocks(result, whole=whole)
    blocks.append(Heading(f"Verdict: {verdict_name(result, evidence)}"))
    blocks += [*verdict_sentences(result), *run_losses(evidence)]
    blocks += [warning for warning in result.warnings if warning.startswith(DRAFT_CAVEAT)]
    if result.test and (earlier := result.test.earlier_runs):
        blocks.append(
            f"{counted(earlier, 'earlier run')} used these test papers too. Choosing among runs by "
            "their test scores makes a gain look larger than it is."
        )
    blocks += [Heading("Next"), *next_step(result, wiki)]
    if result.status == "finished":
        blocks += [
            "To see every cell:",
            Verbatim(command("report", result.run_dir)),
        ]
    return blocks


def _search_sentence(result: RunResult) -> str:
    search = result.search
    tried, calls = counted(search.candidates, "candidate"), counted(search.calls, "call")
    if search.edits:
        tried = f"{counted(len(search.edits), 'edit')} on {counted(search.candidates, 'page')}"
    sentences = [f"The search tried {tried} in {calls}, and stopped because {search.stopped}."]
    if result.folds:
        sentences = [
            f"{len(result.folds) + 1} searches made {calls}. The last, on all papers, tried "
            f"{tried}, and stopped because {search.stopped}."
        ]
    if search.skipped:
        sentences.append(f"Too long, or at odds with the wiki: {search.skipped} more.")
    if search.unreadable:
        sentences.append(f"Unreadable proposals: {search.unreadable}.")
    return " ".join(sentences)


def verdict_name(result: RunResult, evidence: Evidence | None) -> str:
    if result.test and not result.test.final:
        return "no_evidence yet (not final)"
    if result.verdict == "better" and (loss := caveat(evidence)):
        return f"better, but {loss}"
    return result.verdict or "none"


def verdict_sentences(result: RunResult) -> list[str]:
    """The verdict, and the papers that it says nothing about."""
    if not result.refused:
        return [verdict_sentence(result)]
    return [
        verdict_sentence(result),
        f"The provider refuses {counted(len(result.refused), 'paper')}, left out for every "
        f"page: {', '.join(result.refused)}. {next(iter(result.refused.values()))}",
    ]


def verdict_sentence(result: RunResult) -> str:
    if result.status == "failed":
        return "The run failed, so there is no winner."
    if result.status == "waiting":
        return "The run waits for replies."
    if result.test is None:
        return "The run was interrupted. Its best page so far is kept, but has not been tested."
    if not (test := result.test).final:
        missing = sorted(test.unscored.keys() - set(test.refused))
        return (
            f"The verdict is not final: the test lacks {counted(len(missing), 'paper')} "
            f"({', '.join(missing)}), and the rest may favour one page. On those the score "
            f"differs by {test.difference:+.3f}."
        )
    if result.folds and {result.winner, *(fold.page for fold in result.folds)} != {result.seed}:
        found = difference_sentence(result.test, "what the search makes", "the baseline")
        return f"{found} {ABOUT_THE_PROCEDURE} {harm_sentence(result)}"
    if result.winner == result.seed:
        found = "No candidate was found to beat the baseline"
        found = found if result.search.candidates else "No candidate was tried"
        return f"{found}." if result.seed_errors else f"{found}, so the baseline stays."
    return difference_sentence(result.test, "the winner", "the baseline")


def difference_sentence(test: Difference, second: str, first: str) -> str:
    gain = f"{test.difference:+.3f} (95% interval {span(test.interval, '+.3f')})"
    if test.verdict != "no_evidence":
        claim = f"{second} is {test.verdict} than {first}"
        return f"On {test.dois} papers {claim}: its score differs by {gain}."
    if test.dois < MIN_GROUPS:
        return (
            f"There is no evidence either way: the score differs by {test.difference:+.3f}, but a "
            f"verdict needs {MIN_GROUPS} papers with different DOIs, and there are {test.dois}."
        )
    return f"There is no evidence that {second} differs from {first}: {gain} could be chance."


def spend_sentence(spend: Spend) -> str:
    calls = counted(spend.calls, "call")
    if spend.packet_calls:
        calls += f", {spend.packet_calls} of them answered in packets"
    if spend.packet_calls < spend.calls or not spend.calls:
        calls += f", {spend.new_calls} of them new"
    earlier = f" The stored replies had cost {dollars(spend.stored_usd)}."
    total = f"In all: {calls}, {dollars(spend.usd)}.{earlier if spend.stored_usd else ''}"
    return " ".join([total, *_served_by(spend)])


def _served_by(spend: Spend) -> list[str]:
    """Says so where another model answered than the one that was named."""
    sentences = []
    for asked, served in spend.served_by.items():
        if len(served) > 1:
            sentences.append(f"The replies of {asked} mix several models: {', '.join(served)}.")
        elif not asked.endswith(served[0]):
            sentences.append(f"{asked} was answered by {served[0]}.")
    return sentences


def _test(result: RunResult, test: Comparison, title: str) -> list[Block]:
    size = counted(len(test.publications), "unseen publication")
    return [
        Heading(f"{title}: {size}, {counted(test.dois, 'DOI')}"),
        *measure_blocks(result, test),
        *program_blocks(test.context, test.routing),
    ]


def measure_blocks(result: RunResult, test: Comparison) -> list[Block]:
    table = difference_blocks(test, {"Baseline": test.seed, tested_side(result): test.winner})
    return [*table, _score_sentence(result, test) + (_REACHABLE if _reach_matters(test) else "")]


def _reach_matters(test: Comparison) -> bool:
    """Whether the reachable gold gives other figures than the whole."""
    whole = [s.f1 if s.stored_f1 is None else s.stored_f1 for s in (test.seed, test.winner)]
    return bool(test.reachable_f1) and [*map(figure, test.reachable_f1 or ())] != [
        *map(figure, whole)
    ]


def _score_sentence(result: RunResult, test: Comparison) -> str:
    opening = "F1 is 1 if every cell is right and none is missing. The verdict is about the score,"
    if result.metric:
        return f"{opening} which is the mean of {result.metric} over the papers."
    f1 = "F1" if test.seed.stored_f1 is None else "F1 after the wiki's import (stored F1)"
    return (
        f"{opening} which is the mean over the papers of {f1}, lowered for missing sections, wrong "
        "units, impossible values and prose unlike the gold's."
    )


def tested_side(result: RunResult) -> str:
    """What the test held against the baseline."""
    return "Folds' pages" if result.folds else "Winner"


def difference_blocks(test: Difference, sides: dict[str, Summary]) -> list[Block]:
    first, second = sides.values()
    enough = test.dois >= MIN_GROUPS
    rows = [
        (label, figure(a), figure(b), f"{b - a:+.3f}", span(interval, "+.3f") if enough else "–")
        for label, a, b, interval in (
            ("Score", first.score, second.score, test.interval),
            ("F1", first.f1, second.f1, test.f1_interval),
        )
    ]
    if enough:
        rows.append(("  95% interval", span(first.f1_interval), span(second.f1_interval), "", ""))
    if first.stored_f1 is not None and second.stored_f1 is not None:
        gain = f"{second.stored_f1 - first.stored_f1:+.3f}"
        rows.append(("Stored F1", figure(first.stored_f1), figure(second.stored_f1), gain, ""))
    if first.ended_imports or second.ended_imports:
        ended = figure(first.ended_imports, "d"), figure(second.ended_imports, "d")
        rows.append(("Replies that end the import", *ended, "", ""))
    if isinstance(test, Comparison) and test.reachable_f1 and _reach_matters(test):
        before, after = test.reachable_f1
        gain = f"{after - before:+.3f}"
        label = "F1" if first.stored_f1 is None else "Stored F1"
        rows.append((f"{label}, reachable gold", figure(before), figure(after), gain, ""))
    for name, label in _MEASURES.items():
        a, b = getattr(first, name), getattr(second, name)
        if a is not None or b is not None:
            rows.append((label, figure(a), figure(b), "", ""))
    if first.flagged_rows is not None or second.flagged_rows is not None:
        flagged = figure(first.flagged_rows, "d"), figure(second.flagged_rows, "d")
        rows.append(("Flagged rows", *flagged, "", ""))
    tokens = [
        figure((s.input_tokens or 0) + (s.output_tokens or 0), ",.0f") for s in (first, second)
    ]
    if first.input_tokens is not None or second.input_tokens is not None:
        rows.append(("Tokens a paper", tokens[0], tokens[1], "", ""))
    blocks: list[Block] = [Table(("", *sides, "Difference", "95% interval"), rows)]
    if test.smallest_detectable_gain:
        blocks.append(
            f"This test could have shown a gain of {test.smallest_detectable_gain:.3f} or more."
        )
    return blocks


def trial_line(trial: Trial) -> str:
    fate = "best" if trial.best else "" if trial.complete else "pruned"
    return (
        f"{trial.iteration:3}  score {trial.summary.score:.3f}  F1 {trial.summary.f1:.3f}  "
        f"{counted(trial.publications, 'paper'):>10}  {fate:6}  {trial.note}"
    )
