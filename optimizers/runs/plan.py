"""Everything about a run that can be read and checked before a model is opened."""

import inspect
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from chembase.errors import InputError
from chembase.files import fingerprint, read_bytes
from chembase.secrets import redacted
from chemwiki.lint import lint, lint_errors, mend, with_full_header
from chemwiki.live.api import is_url
from chemwiki.prompt_page import page_name
from goldsets.gold import Publication
from goldsets.goldset import GoldSet, require_papers
from goldsets.splits import Splits, cross_fit, split
from metrics.checks.wording import free_wording
from metrics.doubts.triage import Triage, TriageReport
from metrics.grounding.indexes import PaperIndexes
from metrics.statistics.intervals import MIN_GROUPS
from optimizers.evaluation.setup import (
    build_scorer,
    load_gold,
    load_seed,
    load_variants,
    unknown_template_warnings,
)
from optimizers.settings import DEFAULT_SEARCH_CALLS, SearchSettings
from optimizers.settings.extensions import Extension
from optimizers.strategies import load_strategy
from programs.attachments import unsent_supplements
from programs.page import Page
from topics.names import Lexicon

if TYPE_CHECKING:
    from optimizers.search import Strategy

# The seed and one candidate, on two papers.
_FEWEST_SEARCH_CALLS = 4
# With folds: two proposals, and two pages on eight papers.
DEFAULT_CALLS_A_SEARCH = 19
_HARM_CHECK_PAPERS = 12
# These change where and how fast a run goes, and not what it finds.
_NOT_FINGERPRINTED = {
    "data", "wiki", "prompt_file", "prompt_page", "out", "cache", "concurrency", "retries",
    "timeout", "allow_outside", "wait", "answered_by", "service_tier", "batch",
}  # fmt: skip
# The keys of the first release. A later one counts only when it is not at its default, so that an
# upgrade keeps a run's fingerprint, and with it the account that `max_usd` is charged to.
_ALWAYS_FINGERPRINTED = {
    "api", "api_base", "audit_share", "candidates", "cheap_model", "context", "context_share",
    "critic", "critic_model", "drafts", "drop_references", "embedding_model", "embeddings",
    "examples", "iterations", "limit", "matching", "max_calls", "max_disagreements", "max_growth",
    "max_tokens", "max_usd", "min_agreement", "min_grounded", "model", "models", "molecules",
    "optimizer", "proposer_model", "reasoning_effort", "repeats", "search_calls", "seed", "send",
    "si", "split_seed", "structured", "temperature", "token_penalty", "tolerance", "topic",
    "variants", "vision", "w_conciseness", "w_prose", "w_sanity", "w_unit",
}  # fmt: skip


@dataclass(frozen=True)
class Plan:
    """A run before it begins: its settings, papers, seed and budget."""

    settings: SearchSettings
    gold: GoldSet
    splits: Splits
    """With folds, those of the search on all papers, and a test that has them all."""
    seed: Page
    """Verbatim: it is the baseline."""
    variants: list[str]
    folds: tuple[Splits, ...] = ()
    tested_without_folds: int = 0
    """The test papers that the same run would have without its folds."""

    @cached_property
    def strategy(self) -> "Strategy":
        return load_strategy(self.settings.optimizer)

    @cached_property
    def metric(self) -> Extension | None:
        """The user's own objective."""
        metric = Extension.of(self.settings.metric) if self.settings.metric else None
        if metric and not _takes_one_argument(metric.target):
            raise InputError(
                f"metric={metric}: this is no function of one argument.",
                fix="It gets a paper's score, and not DSPy's (gold, pred, trace): "
                "`def recall(score): return score.counts.recall`. See docs/extending.md.",
            )
        return metric

    @property
    def has_object(self) -> bool:
        """Whether the optimizer or the metric is an object, whose state no fingerprint covers."""
        return any(isinstance(code, Extension) and code.is_object for _, code in self.settings)

    @cached_property
    def start(self) -> Page:
        """What a search grows from. It renders as the seed does, but for any errors mended."""
        profile, seed = self.gold.profile, self.seed
        mended = mend(seed.render(), profile)
        if seed.verbatim is None and mended == seed.render():
            return seed
        page = Page.read(mended, profile)
        # An edited page gains the contract, whose header must not meet another.
        role, task = (with_full_header(text, profile) for text in (page.role, page.task))
        return replace(page, role=role, task=task)

    @cached_property
    def index(self) -> PaperIndexes:
        return PaperIndexes(Lexicon(self.gold.synonyms), supplements=self.settings.si)

    @cached_property
    def triage(self) -> Triage:
        """Of every paper, and so for reports alone. A search has its own, without test papers."""
        rules = build_scorer(self.settings, self.gold).rules
        return Triage(self.splits.publications, rules, self.index)

    @cached_property
    def triage_report(self) -> TriageReport | None:
        return self.triage.report() if self.settings.optimizer == "guideline" else None

    @cached_property
    def seed_errors(self) -> int:
        return len(lint_errors(self.seed.render(), self.gold.profile))

    @property
    def mended_seed(self) -> Page | None:
        """The start, if the seed has errors and that has none."""
        return self.start if self.seed_errors and not self._errors_of_the_start else None

    def is_sound(self, page: Page) -> bool:
        """Whether it is free of lint errors, but for any that every candidate inherits."""
        return self._errors(page) <= self._errors_of_the_profile | self._errors_of_the_start

    @cached_property
    def _errors_of_the_start(self) -> set[tuple[str, str | None]]:
        return self._errors(self.start)

    @cached_property
    def _errors_of_the_profile(self) -> set[tuple[str, str | None]]:
        return self._errors(Page(self.gold.profile, role=""))

    def _errors(self, page: Page) -> set[tuple[str, str | None]]:
        return {(e.rule, e.column) for e in lint_errors(page.render(), self.gold.profile)}

    @property
    def stored_settings(self) -> dict[str, Any]:
        values = {name: getattr(self.settings, name) for name in SearchSettings.model_fields}
        if self.settings.wiki and not is_url(self.settings.wiki):
            values["wiki"] = Path(self.settings.wiki).expanduser()
        return {
            name: str(v.absolute())
            if isinstance(v, Path)
            else redacted(v)
            if isinstance(v, str)
            else v
            for name, v in values.items()
        }

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        papers = [p.paper.path for p in self.gold.publications if p.paper.path.is_file()]
        left_out = _NOT_FINGERPRINTED | {
            name
            for name, field in SearchSettings.model_fields.items()
            if name not in _ALWAYS_FINGERPRINTED and getattr(self.settings, name) == field.default
        }
        settings = {k: v for k, v in self.stored_settings.items() if k not in left_out}
        for name, code in self.settings:
            if isinstance(code, Extension):
                settings[name] = [code, code.fingerprint]
        return {
            "settings": fingerprint(settings | {"variants": self.variants}),
            **self.gold.fingerprints,
            "set of papers": fingerprint([fingerprint(read_bytes(path)) for path in papers]),
            "seed page": fingerprint(self.seed.render()),
        }

    @property
    def test_calls_a_page(self) -> int:
        return len(self.splits.test) * self._test_calls_a_paper

    @property
    def _test_calls_a_paper(self) -> int:
        settings = self.settings
        return settings.repeats * (2 if settings.structured else 1) * settings.calls_a_paper

    @property
    def test_dois(self) -> int:
        return len({publication.group for publication in self.splits.test})

    @cached_property
    def harm_papers(self) -> list[Publication]:
        """With folds, those on which the page to export is held against the seed."""
        papers = list(self.splits.validation) if self.folds else []
        return Random(self.settings.split_seed).sample(papers, min(len(papers), _HARM_CHECK_PAPERS))

    @property
    def harm_calls(self) -> int:
        return len(self.harm_papers) * self.settings.repeats * self.settings.calls_a_paper

    def test_calls(self, *, searches: bool) -> int:
        """All calls but the searches'."""
        return 2 * self.test_calls_a_page + self.harm_calls if searches else self.test_calls_a_page

    def max_calls(self, *, searches: bool) -> int:
        test, count = self.test_calls(searches=searches), len(self.folds) + 1 if searches else 0
        fewest = count * _FEWEST_SEARCH_CALLS
        asked, search = self.settings.max_calls, self.settings.search_calls
        if asked is not None and asked < test + fewest:
            who = f"{count} searches" if self.folds else "a search"
            raise InputError(
                f"max_calls={asked} is too few: the final test alone needs {test} calls, "
                f"for {len(self.splits.test)} test papers"
                f"{f', and {who} {fewest} more' if searches else ''}.",
                fix=f"Set max_calls to at least {test + fewest}, or use fewer papers with limit=.",
            )
        if search and search < fewest:
            raise InputError(
                f"search_calls={search} is too few for the {count} searches that share it.",
                fix=f"Set it to at least {fewest}, or leave it out.",
            )
        usual = DEFAULT_SEARCH_CALLS
        if self.folds:
            without_folds = usual + 2 * self.tested_without_folds * self._test_calls_a_paper
            usual = max(without_folds - test, count * DEFAULT_CALLS_A_SEARCH)
        wanted = test + (search or usual)
        total = wanted if asked is None else min(asked, wanted) if search else asked
        if not searches:
            return test if asked is None or search else asked
        return total - (total - test) % count

    def calls_a_search(self, *, searches: bool) -> int:
        spare = self.max_calls(searches=searches) - self.test_calls(searches=searches)
        return spare // (len(self.folds) + 1)

    @property
    def call_limit(self) -> str:
        """The setting that ends a search which runs out of calls."""
        own, whole = self.settings.search_calls, self.settings.max_calls
        by_own = whole is None or (own and own + self.test_calls(searches=True) <= whole)
        return "search_calls" if by_own else "max_calls"

    @property
    def warnings(self) -> list[str]:
        warnings = [*self.gold.warnings, *self.splits.warnings, *self._lint_warnings]
        warnings += self.settings.beyond_the_wiki
        if (dois := self.test_dois) < MIN_GROUPS:
            warnings.append(
                f"The test part has {dois} of the {MIN_GROUPS} DOIs that a verdict needs, so this "
                "run cannot show a gain."
            )
        warnings += unsent_supplements(self.splits.publications, si=self.settings.si)
        rules = build_scorer(self.settings, self.gold).rules
        warnings += [f"{c.message} {c.fix}" for c in free_wording(self.splits.publications, rules)]
        if self.settings.vision or self.settings.drop_references:
            warnings.append(
                "The wiki sends each file as a whole PDF. With vision or drop_references, the "
                "verdict is about another request than the wiki's."
            )
        if self.settings.folds and self.start.id != self.seed.id:
            warnings.append(
                "The searches start from a mended baseline, and so cannot share the baseline's "
                "replies. Their races get half as many papers. Mend the page first, with "
                "`chemprompt lint`."
            )
        if self.metric:
            warnings.append(f"A run's score, and with it its verdict, is that of {self.metric}.")
        if not isinstance(optimizer := self.settings.optimizer, Extension):
            if self.settings.candidates > 1 and optimizer != "reflect":
                warnings.append(f"optimizer={optimizer} does not use candidates=.")
            if self.variants and optimizer not in ("guideline", "optuna", "factorial"):
                warnings.append(f"optimizer={optimizer} does not use variants=.")
        return warnings

    @cached_property
    def _lint_warnings(self) -> list[str]:
        page = self.seed.render()
        findings = lint(page, self.gold.profile)
        errors = [finding for finding in findings if finding.severity == "error"]
        warnings = [f"The baseline has an error on line {e.line}: {e.message}" for e in errors]
        warnings += unknown_template_warnings(page, self.gold)
        if self._errors_of_the_profile:
            warnings.append(
                "A description in the profile contradicts its column's unit, so every candidate "
                "has an error and cannot be exported. `chemprompt lint` shows it."
            )
        elif self._errors_of_the_start:
            warnings.append(
                "The baseline has an error that needs a hand edit. Candidates inherit it, and no "
                "page that has it can be exported. Edit what `chemprompt lint` shows, and start "
                "the run from that file with prompt_file=."
            )
        elif errors:
            warnings.append(
                "The baseline is measured as it is. Candidates start from a mended copy, so the "
                "test includes what mending gains, and a list of edits does not."
            )
        for number, text in enumerate(self.variants, 1):
            for error in lint_errors(text, self.gold.profile)[:1]:
                warnings.append(f"Your variant {number} will not be tried: {error.message}")
        if self.seed.verbatim is not None and (others := len(findings) - len(errors)):
            warnings.append(
                f"Lint warnings on the baseline: {others}. `chemprompt lint` lists them."
            )
        return warnings


def make_plan(settings: SearchSettings) -> Plan:
    gold = load_gold(settings)
    splits = split(gold.publications, settings.split_seed)
    splits = splits.limited(settings.limit) if settings.limit else splits
    empty = [part for part, members in splits.parts.items() if not members]
    if empty and not settings.folds:
        raise InputError(
            f"There is no paper for the {' or '.join(empty)} part of {gold.profile.topic}.",
            fix="A run needs papers of at least three DOIs, not all with the same `split`, and a "
            "limit= of at least 3. `chemprompt evaluate` scores a prompt on any number.",
        )
    for publication in gold.publications:  # Those beyond `limit` are fingerprinted too.
        publication.paper.require_allowed()
    require_papers(splits.publications, supplements=settings.si)
    seed = load_seed(settings.prompt_file, settings.prompt_page, settings.wiki, gold.profile)
    variants = [with_full_header(text, gold.profile) for text in load_variants(settings.variants)]
    plan = Plan(settings, gold, splits, seed, variants)
    if settings.folds:
        return with_folds(plan, settings.folds)
    _refuse_leaked_examples(seed, splits, settings)
    return plan


def with_folds(plan: Plan, folds: int) -> Plan:
    """The plan that cross-fits on the papers of one that does not."""
    chosen = {publication.id for publication in plan.splits.publications}
    papers = [publication for publication in plan.gold.publications if publication.id in chosen]
    quoted = {p.group for p in papers if plan.seed.quotes(p.paper)}
    used = [p for p in papers if p.group not in quoted]
    warnings = []
    if quoted:
        names = ", ".join(p.id for p in papers if p.group in quoted)
        warnings.append(
            f"The baseline's examples come from papers that therefore sit out: {names}."
        )
    if fixed := sum(bool(p.fixed_part) for p in used):
        warnings.append(
            f"folds= both searches and tests on every paper, although {fixed} of the gold files "
            "set `split`."
        )
    of_folds, whole = cross_fit(used, folds, plan.settings.split_seed)
    return replace(
        plan,
        settings=plan.settings.model_copy(update={"folds": folds}),
        splits=replace(whole, warnings=tuple(warnings)),
        folds=of_folds,
        tested_without_folds=len(plan.splits.test),
    )


def _takes_one_argument(function: Any) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    except ValueError:  # Some built-in functions do not tell.
        pass
    return True


def _refuse_leaked_examples(seed: Page, splits: Splits, settings: SearchSettings) -> None:
    """A page from an earlier run may quote a paper that another split has put into the test."""
    name = settings.prompt_file or page_name(settings.prompt_page or "", seed.profile.topic)
    for part in ("train", "validation") if settings.optimizer != "baseline" else ():
        if all(seed.quotes(publication.paper) for publication in splits.parts[part]):
            raise InputError(
                f"{name}: its examples come from every paper of the {part} part, "
                "so none is left to judge a page.",
                fix="Remove some of the examples, or add gold papers.",
            )
    for publication in splits.test:
        if seed.quotes(publication.paper):
            raise InputError(
                f"{name}: an example comes from the test paper {publication.id}.",
                fix='Remove the example, or set "split": "train" in that gold file.',
            )
