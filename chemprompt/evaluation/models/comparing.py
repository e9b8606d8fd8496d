"""Runs one page with several models, and holds each against the first."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from chembase.errors import InputError
from chembase.files import fingerprint, write_text
from chemprompt.evaluation.answers import Answers, stored_answers
from chemprompt.evaluation.asking import Asked, ask_each, unquoted
from chemprompt.evaluation.compare_settings import (
    NOTHING_SPENT,
    CompareSettings,
    planned,
    winner_of,
)
from chemprompt.evaluation.comparison_folder import comparisons_folder
from chemprompt.evaluation.models.records import (
    ComparedModel,
    ModelComparison,
    ModelsPlan,
    ModelVerdict,
)
from chemprompt.evaluation.models.summary import models_summary
from chemprompt.evaluation.selection import select
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.sources import is_run_folder
from chemprompt.reports.tables import counted, dollars, markdown
from goldsets.gold import Publication
from goldsets.goldset import GoldSet, require_papers
from metrics.scoring.changes import changes
from metrics.scoring.scorer import PaperScore
from metrics.scoring.summary import observations, summarize
from metrics.statistics.intervals import Interval, doi_subsets, f1_interval, middle, totals_by_doi
from optimizers.evaluation.setup import load_gold, load_seed
from optimizers.runs.folder import create_stamped
from optimizers.runs.observer import Observer
from programs.gateway.gateway import Entry
from programs.page import Page
from programs.replies import CRITIC

_FIGURES = [f"quality-cost.{kind}" for kind in ("svg", "pdf", "png")]


class _OnePage(CompareSettings):
    sends_one_page = True


@dataclass(frozen=True)
class _Side:
    """A model's scored answers."""

    name: str
    scores: Sequence[PaperScore]
    ledger: Sequence[Entry]
    unscored: Mapping[str, str]
    refused: Collection[str] = ()


def compare_models(
    settings: CompareSettings, observer: Observer
) -> Outcome[ModelComparison | ModelsPlan]:
    settings = _OnePage.model_construct(settings.model_fields_set, **dict(settings))
    gold = load_gold(settings)
    folder = settings.a if settings.a and settings.a.is_dir() else None
    page, papers = _page(settings, folder, gold), select(settings, gold)
    saved = stored_answers(folder, papers, gold) if folder else None
    if folder and saved:
        papers, warnings = _answered_in(saved, folder, papers, settings)
        gold = replace(gold, warnings=(*gold.warnings, *warnings))
    if settings.plan:
        return _plan(page, papers, gold, settings)
    asked = ask_each(settings.model_names, [page], papers, gold, settings, observer)
    sides = _sides(asked)
    if folder and saved:
        failed = {name: saved.unscored[name] for name in saved.failed}
        name = f"{saved.model or folder.resolve().name} (saved)"
        sides.insert(0, _Side(name, saved.scored(asked[0].scorer), saved.ledger, failed))
    failure = next((each.failure for each in asked if each.failure), None)
    common = set.intersection(*({s.publication.id for s in side.scores} for side in sides))
    if not common:
        raise failure or InputError("There is no paper that every model answered.")
    models = _compared(sides, common, settings.margin, is_cut_short=bool(failure))
    parent = comparisons_folder(settings.out, gold.profile.topic)
    path = create_stamped(parent, fingerprint([page.id, settings.model_names]))
    result = ModelComparison(
        **dict(asked[0].spend),
        topic=gold.profile.topic,
        page=page.id,
        models=models,
        margin=settings.margin,
        publications=sorted(common),
        dois=len({p.group for p in papers if p.id in common}),
        unscored={name: why for side in sides for name, why in side.unscored.items()},
        final=all(model.final for model in models),
        warnings=list(dict.fromkeys(warning for each in asked for warning in each.warnings)),
        folder=str(path),
        figures=[str(path / name) for name in _FIGURES],
    )
    blocks = models_summary(result)
    write_text(path / "page.wiki", page.render())
    write_text(path / "models.json", result.model_dump_json(indent=2) + "\n")
    write_text(path / "summary.md", markdown(blocks))
    from chemprompt.evaluation.models.figure import draw_quality_and_cost

    draw_quality_and_cost(result)
    return Outcome(result, blocks, failure)


def _sides(asked: Sequence[Asked]) -> list[_Side]:
    """Two folders of packets may name the same model, and then go by their place in the list."""
    names = [each.model for each in asked]
    labels = [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]
    return [
        _Side(label, each.scores[0], each.ledger, each.unscored, each.refused)
        for label, each in zip(labels, asked, strict=True)
    ]


def _page(settings: CompareSettings, folder: Path | None, gold: GoldSet) -> Page:
    file = settings.prompt_file if folder or not settings.a else settings.a
    if folder and is_run_folder(folder) and not (file or settings.prompt_page):
        return Page.read(winner_of(folder, gold.profile).page, gold.profile)
    return load_seed(file, None if file else settings.prompt_page, settings.wiki, gold.profile)


def _answered_in(
    saved: Answers, folder: Path, papers: Sequence[Publication], settings: CompareSettings
) -> tuple[list[Publication], list[str]]:
    """The papers of a saved baseline, since no other is worth paying for, and the warnings."""
    answered, warnings = {publication.id for publication, _ in saved.found}, list(saved.warnings)
    if lacking := len(papers) - len(answered):
        warnings.append(
            f"{folder} lacks {counted(lacking, 'gold paper')}, left out for all models."
        )
    if not (is_run_folder(folder) or settings.prompt_file or settings.prompt_page):
        warnings.append(
            f"The models run the generated page. If the replies in {folder} were to another, give "
            "that as prompt_file=."
        )
    if any(answer.origin == "saved" for _, answer in saved.found):
        warnings.append(
            f"The tables in {folder} are no raw replies. They lose nothing to the wiki's import or "
            "to their layout, which favours them."
        )
    return [publication for publication in papers if publication.id in answered], warnings


def _plan(
    page: Page, chosen: Sequence[Publication], gold: GoldSet, settings: CompareSettings
) -> Outcome[ModelComparison | ModelsPlan]:
    require_papers(chosen, supplements=settings.si)
    papers = unquoted(chosen, [page])
    plans = [
        planned([page], papers, {}, gold, settings.model_copy(update={"model": name}))
        for name in settings.model_names
    ]
    prices = [plan.result.usd for plan in plans]
    total = ModelsPlan(
        models=[plan.result for plan in plans],
        calls=sum(plan.result.calls for plan in plans),
        usd=None if None in prices else sum(usd or 0.0 for usd in prices),
    )
    together = f"Together: {counted(total.calls, 'call')}, {dollars(total.usd)}. {NOTHING_SPENT}"
    return Outcome(total, [*(block for plan in plans for block in plan.blocks), together])


def _compared(
    sides: Sequence[_Side], common: set[str], margin: float, *, is_cut_short: bool
) -> list[ComparedModel]:
    first, *others = (_on(common, side) for side in sides)
    models = [_measured(first)]
    for side in others:
        before, after = _paired(first.scores, side.scores)
        moved, interval = changes(before, after), _interval(before, after, len(others))
        lacking = {*first.unscored, *side.unscored} - (set(first.refused) & set(side.refused))
        final = not (lacking or is_cut_short)
        contrast = {
            # A refusal does not pass, and the choice of a model cannot wait for it.
            "verdict": "undecided" if is_cut_short else _verdict(interval, margin),
            "difference": moved.difference,
            "interval": interval,
            "final": final,
            "columns": moved.columns,
            "publications": moved.publications,
        }
        models.append(_measured(side).model_copy(update=contrast))
    return models


def _on(papers: set[str], side: _Side) -> _Side:
    return replace(
        side,
        scores=[score for score in side.scores if score.publication.id in papers],
        ledger=[e for e in side.ledger if e.publication in papers and CRITIC not in e.candidate],
    )


def _measured(side: _Side) -> ComparedModel:
    summary = summarize(side.scores)
    times = [seconds for entry in side.ledger if (seconds := _seconds(entry)) is not None]
    return ComparedModel(
        name=side.name,
        answered_by=sorted({entry.reply.model for entry in side.ledger if entry.reply.model}),
        f1=summary.f1,
        stored_f1=summary.stored_f1,
        quality_interval=f1_interval(observations(score.as_stored for score in side.scores)),
        usd_per_paper=summary.usd_per_publication,
        seconds_per_paper=median(times) if times else None,
        unscored=dict(side.unscored),
        summary=summary,
    )


def _seconds(entry: Entry) -> float | None:
    """An older run's replies do not know their time, but its ledger does."""
    if entry.reply.seconds is None and entry.attempts == 1:
        return entry.seconds
    return entry.reply.seconds


def _paired(
    a: Sequence[PaperScore], b: Sequence[PaperScore]
) -> tuple[list[PaperScore], list[PaperScore]]:
    """A saved baseline may have other `repeats`. Each reply of a then meets each reply of b."""
    if sorted(s.publication.id for s in a) == sorted(s.publication.id for s in b):
        return list(a), list(b)
    by_paper: dict[str, list[PaperScore]] = defaultdict(list)
    for score in a:
        by_paper[score.publication.id].append(score)
    pairs = [(own, score) for score in b for own in by_paper[score.publication.id]]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _interval(
    a: Sequence[PaperScore], b: Sequence[PaperScore], comparisons: int
) -> Interval | None:
    """Of the difference in the objective, with Bonferroni's correction."""
    left, right = (totals_by_doi(observations(side)) for side in (a, b))
    subsets = doi_subsets(len(left))
    return middle(subsets @ (right[:, 0] - left[:, 0]) / (subsets @ left[:, 1]), comparisons)


def _verdict(interval: Interval | None, margin: float) -> ModelVerdict:
    if interval is None:
        return "undecided"
    low, high = interval
    if low > 0 or high < 0:
        return "better" if low > 0 else "worse"
    return "no_worse" if low >= -margin else "undecided"
