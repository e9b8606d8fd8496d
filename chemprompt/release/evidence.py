"""What speaks for putting a prompt page on the wiki: a run, a comparison, or a pure mend."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from chemprompt.evaluation.blind import BlindComparison
from chemprompt.evaluation.blind.summary import blind_losses, blind_sentence
from chemprompt.evaluation.comparison_folder import ComparisonFolder
from chemprompt.evaluation.winner import Winner
from chemprompt.reports.summaries.folds import may_harm
from chemprompt.reports.summaries.gold import withheld_sentence
from chemprompt.reports.summaries.losses import comparison_losses, run_losses
from chemprompt.reports.summaries.run import difference_sentence, verdict_sentence
from chemprompt.reports.tables import counted, span
from chemwiki.lint import Finding
from chemwiki.prompt_page import page_name, prompt_title
from metrics.statistics.intervals import Difference, Verdict, verdict_of
from optimizers.settings import beyond_the_wiki
from optimizers.settings.extensions import Extension
from topics.profile import profile_name

Compared = ComparisonFolder | BlindComparison


@dataclass(frozen=True)
class Rival:
    """The page that a new one was measured against."""

    text: str
    name: str
    """As a sentence calls it."""
    read: datetime
    is_live: bool
    """Whether it is known to have been the topic's page on the wiki."""
    retest: str
    """How to measure against the wiki's present page instead, with {} for its key."""


@dataclass(frozen=True)
class Justification:
    """The case for a page, in words for the screen and for the wiki's history."""

    suffices: bool
    sentence: str
    claim: str
    """Opens the edit summary, which the wiki cuts at 500 characters."""
    source: str
    """Ends it."""
    verdict: Verdict | None = None
    baseline: Rival | None = None
    folder: Path | None = None
    warnings: tuple[str, ...] = ()
    spare_columns: tuple[str, ...] = ()
    """Those that a run knew of, and left out on purpose."""
    losses: Sequence[str] = ()
    """The columns and papers that got worse, which a verdict on the whole hides."""


def of_run(winner: Winner) -> Justification:
    result, manifest, test = winner.result, winner.manifest, winner.result.test
    claim, warnings = "not tested", beyond_the_wiki(manifest.settings)
    if test:
        if test.withheld and test.withheld.f1_gain > 0:
            sentence = withheld_sentence(test.withheld, test.f1_difference)
            warnings.append(f"{sentence} The run's summary.md lists those values.")
        papers = f"on {test.dois} unseen papers"
        if result.folds:
            papers = (
                f"for the procedure, not for this page, on {test.dois} papers in "
                f"{len(result.folds)} folds"
            )
        claim = _figures(test, papers, test.seed.f1, test.winner.f1)
    is_final = bool(test and test.final)
    if test and not is_final:
        claim = f"not final, {claim}"
    lowers_f1, by_metric = False, ""
    if test and result.metric:
        metric = f"the custom metric {Extension(result.metric).short_name}"
        lowers_f1 = verdict_of(test.f1_interval) == "worse"
        claim = f"by {metric}, {claim}"
        by_metric = f" That is by {metric}{', and F1 is shown to be worse' if lowers_f1 else ''}."
    seed_page, profile = manifest.settings.get("prompt_page"), manifest.profile
    return Justification(
        suffices=result.verdict == "better" and is_final and not (may_harm(result) or lowers_f1),
        sentence=f"{verdict_sentence(result)}{by_metric} The model was {result.model}.",
        claim=claim,
        source=f"Model {result.model}, page {result.winner}, profile "
        f"{profile_name(profile.fingerprint, profile.version)}, "
        f"run {winner.folder.path.resolve().name}.",
        verdict="no_evidence" if test and not is_final else result.verdict,
        baseline=Rival(
            winner.seed,
            "the run's baseline",
            datetime.fromisoformat(manifest.started),
            bool(seed_page and page_name(seed_page, result.topic) == prompt_title(result.topic)),
            "Start a new run from it with {}.",
        ),
        folder=winner.folder.path,
        warnings=tuple(warnings),
        spare_columns=tuple(column.name for column in profile.spare_columns),
        losses=run_losses(winner.folder.read_evidence()),
    )


def read_comparison(path: Path) -> Compared:
    return BlindComparison(path) if BlindComparison.is_in(path) else ComparisonFolder.read(path)


def of_comparison(folder: Compared, page: str, critical: Container[str]) -> Justification:
    if isinstance(folder, BlindComparison):
        return _of_blind(folder, page, critical)
    record, changes = folder.record, folder.record.changes
    found = difference_sentence(changes, "this page", "the comparison's a")
    claim = _figures(changes, f"on {changes.dois} papers", changes.a.f1, changes.b.f1)
    sentences = (found, record.flaw, record.papers_used, f"The model was {record.model}.")
    return Justification(
        suffices=changes.verdict == "better" and not record.flaw,
        sentence=" ".join(filter(None, sentences)),
        claim=f"unreliable {claim}" if record.flaw else claim,
        source=f"{record.papers_used} Model {record.model}, page {page}, profile {record.profile}, "
        f"comparison {folder.path.resolve().name}.",
        verdict=changes.verdict,
        baseline=_first_page(folder),
        folder=folder.path,
        warnings=tuple(record.caveats),
        losses=comparison_losses(changes, critical),
    )


def _of_blind(folder: BlindComparison, page: str, critical: Container[str]) -> Justification:
    record, result = folder.record, folder.result()
    flaw, claim = folder.flaw(result), "blind comparison not finished"
    if result.right and result.wrong:
        right, wrong = (
            f"{cells.mean:+.1f}" + (f" ({span(cells.interval, '+.1f')})" if cells.interval else "")
            for cells in (result.right, result.wrong)
        )
        claim = (
            f"verdict {result.verdict} on {result.dois} papers without gold, judged blind, "
            f"right cells a paper {right}, wrong ones {wrong}"
        )
    found = blind_sentence(result, "this page", "the comparison's a")
    return Justification(
        suffices=result.verdict == "better" and not flaw,
        sentence=" ".join(filter(None, (found, flaw, f"The model was {record.model}."))),
        claim=f"unreliable {claim}" if flaw else claim,
        source=f"Model {record.model}, page {page}, profile {record.profile}, "
        f"comparison {folder.path.resolve().name}.",
        verdict=result.verdict,
        baseline=_first_page(folder),
        folder=folder.path,
        warnings=tuple(result.warnings),
        losses=blind_losses(result, critical),
    )


def _first_page(folder: Compared) -> Rival:
    retest = "Compare with it, by {} in the place of a=."
    return Rival(
        folder.a, "the comparison's a", folder.record.started, is_live=False, retest=retest
    )


def of_mend(errors: list[Finding], page: str) -> Justification:
    mended = counted(len(errors), "lint error")
    rules = ", ".join(dict.fromkeys(error.rule for error in errors))
    return Justification(
        suffices=True,
        sentence=f"This is the wiki's page with {mended} mended, which needs no test.",
        claim=f"mended {mended} ({rules}) and changed nothing else, not tested on gold",
        source=f"Page {page}.",
    )


def none(page: str, *, is_unchanged: bool) -> Justification:
    sentence = "It is no pure mend of the wiki's present page, and has not been tested."
    return Justification(
        suffices=is_unchanged,
        sentence="It is the wiki's present page." if is_unchanged else sentence,
        claim="not tested",
        source=f"Page {page}.",
    )


def _figures(test: Difference, papers: str, before: float, after: float) -> str:
    return (
        f"verdict {test.verdict} {papers}, F1 {before:.3f} → {after:.3f}, "
        f"score {test.difference:+.3f} (95% interval {span(test.interval, '+.3f')})"
    )
