"""What a run leaves behind. These are stored formats: add fields with defaults, and remove none."""

from typing import Any, Literal

from pydantic import ConfigDict, computed_field, model_validator

from chembase.viewable import Viewable
from metrics.checks.review import Review
from metrics.checks.routing import RoutingReport
from metrics.doubts.triage import TriageReport
from metrics.doubts.withheld import Withheld
from metrics.grounding.context import ContextReport
from metrics.scoring.summary import Summary
from metrics.statistics.intervals import Difference, Interval, Verdict
from programs.gateway.calls import Delivery, Tier
from topics.profile import Profile

FORMAT_VERSION = 1

Fate = Literal["kept", "rejected", "pruned"]
Aim = Literal["folds", "repeats", "unused budget", "wider search", "another search"]


class Record(Viewable):
    model_config = ConfigDict(frozen=True, protected_namespaces=())


class Spend(Record):
    calls: int
    """Answers asked for, stored ones too."""
    new_calls: int
    usd: float | None
    """What was paid. None if a price is not known."""
    stored_usd: float = 0.0
    """What had been paid before for the stored answers, as far as their prices are known."""
    packet_calls: int = 0
    """Those that were answered in packets. None of them counts as new."""
    served_by: dict[str, list[str]] = {}
    """For each model that was asked, those that answered, as their provider names them."""


class Trial(Record):
    """A page measured on the validation papers."""

    iteration: int
    candidate: str
    note: str
    """How the page differs from the seed."""
    complete: bool
    """False if it was dropped before the last paper."""
    best: bool
    """Whether it beat all before it."""
    publications: int
    summary: Summary
    spend: Spend
    weakness: str


class Comparison(Difference):
    """The winner against the seed, on test papers."""

    seed: Summary
    winner: Summary
    publications: list[str]
    unscored: dict[str, str]
    copied_examples: list[str] = []
    """Publications whose reply to the winner has a wrong row that one of its examples has too."""
    earlier_runs: int
    """Runs in the same `out` that have already been tested on some of these papers."""
    reviews: dict[str, list[Review]] = {}
    """The critic's, of the winner's first reply to each publication."""
    context: ContextReport | None = None
    routing: RoutingReport | None = None
    """The winner's."""
    seed_routing: RoutingReport | None = None
    reachable_f1: tuple[float, float] | None = None
    """The seed's and the winner's, without the faults that a triage finds in the gold."""
    withheld: Withheld | None = None
    refused: list[str] = []
    """Those of `unscored` that the provider refused with both pages."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def final(self) -> bool:
        """False while papers are missing for a cause that may pass, or for one page only."""
        return self.unscored.keys() <= set(self.refused)

    @model_validator(mode="before")
    @classmethod
    def _without_final(cls, stored: Any) -> Any:
        """It is written for scripts, and worked out again on reading."""
        if isinstance(stored, dict):
            return {name: value for name, value in stored.items() if name != "final"}
        return stored


class EditEffect(Record):
    """One edit that a search tried, and what became of it."""

    kind: str
    text: str
    """The rule, example or paragraph, as it stands on the page."""
    reason: str
    """What suggested it."""
    columns: list[str]
    """Those that it aims at. None of them means the whole table."""
    fate: Fate
    why: str
    effect: float | None
    """On the score of the whole table. None if it was not measured."""
    interval: Interval | None
    effect_on_columns: float | None
    tokens: int
    """What it adds to every call."""

    @classmethod
    def refused(cls, text: str, why: str) -> "EditEffect":
        """A proposer's text that came onto no page."""
        return cls(
            kind="proposed",
            text=text,
            reason="the proposer",
            columns=[],
            fate="rejected",
            why=why,
            effect=None,
            interval=None,
            effect_on_columns=None,
            tokens=0,
        )


class SearchOutcome(Record):
    candidates: int
    skipped: int
    """Candidates that were not sent: too long, or at odds with the wiki."""
    unreadable: int = 0
    """Proposals that could not be read."""
    calls: int
    stopped: str
    limit: str | None
    """The setting that stopped it, if one did."""
    seed: Summary | None
    winner: Summary | None
    """Both on the validation papers, where the winner's figures flatter it."""
    edits: list[EditEffect] = []
    gold_doubts: list[str] = []
    """Errors that look like the gold's fault, and were therefore not learnt."""


class Fold(Record):
    """Some of the papers, and the page that was made without them."""

    page: str
    publications: list[str]
    difference: float | None
    """In the objective, against the seed. None if none of its papers was scored."""
    train: list[str]
    validation: list[str]
    search: SearchOutcome


class HarmCheck(Record):
    """The page to export against the seed, on validation papers. It cannot prove a gain."""

    publications: list[str]
    seed: float
    winner: float
    """Both are the objective."""
    passed: bool


class Alternative(Record):
    """The same run with other settings."""

    aim: Aim
    keys: dict[str, int]
    calls: int
    """At most."""
    detectable_gains: tuple[float, float] | None
    """As in a forecast."""


class StoredSeed(Record):
    """The seed, by those of its replies that were stored before."""

    publications: int
    f1: float
    headroom: float
    """How far its F1 on the reachable gold is from 1."""


class RunResult(Spend):
    format_version: int = FORMAT_VERSION
    run_dir: str
    topic: str
    optimizer: str
    metric: str | None = None
    """The user's own objective, if the scores and the verdict are its."""
    model: str
    status: Literal["finished", "interrupted", "failed", "waiting"]
    error: str | None = None
    """Why it failed, or what it waits for."""
    verdict: Verdict | None
    """None if the test did not take place."""
    seed: str
    winner: str | None
    """Ids of pages in `candidates/`. A run that failed or waits has no winner."""
    search: SearchOutcome
    """With folds, the one on all papers. Its `calls` are those of all searches together."""
    test: Comparison | None
    """As the wiki would run the pages. The verdict is this one's.

    With folds, its `winner` stands for the folds' pages, each on its own papers.
    """
    folds: list[Fold] = []
    harm_check: HarmCheck | None = None
    """Only with folds, and only if the winner is not the seed."""
    structured_test: Comparison | None = None
    splits: dict[str, list[str]]
    warnings: list[str]
    exported: str | None = None
    seed_errors: int = 0
    """What `lint` finds on the seed."""
    mended_seed: str | None = None
    """The id of the seed without those errors, if they can be mended."""
    alternatives: list[Alternative] = []
    triage: TriageReport | None = None
    refused: dict[str, str] = {}
    """The publications that the provider refuses, which no page was judged on, with its reasons."""


class Forecast(Record):
    """All but the calls are estimates."""

    topic: str
    optimizer: str
    model: str
    calls: int
    """At most."""
    search_calls: int
    test_calls: int
    input_tokens: int
    output_tokens: int
    reasoning_tokens: int = 0
    """Those of the output tokens that go into hidden reasoning."""
    usd: float | None
    """At `tier`, if nothing is stored. None if the price is not known."""
    tier: Tier = "standard"
    usd_by_tier: dict[Tier, float] = {}
    """At each tier that the model has."""
    usd_without_cache: float | None = None
    """At `tier`, if the provider's cache is never hit."""
    learnt_from: int = 0
    """The replies of earlier runs that the estimates rest on. Without any, they are guesses."""
    max_usd: float | None
    seconds: float
    """0 with packets, whose time is up to whoever answers them."""
    test_dois: int
    smallest_detectable_gain: float | None
    """One that the test would show half of the time, if replies vary as o3's do.

    None if there are too few DOIs.
    """
    detectable_gains: tuple[float, float] | None = None
    """The same if they vary as current frontier models' do, and then that one."""
    stored_seed: StoredSeed | None = None
    alternatives: list[Alternative] = []
    """Those that sharpen the test."""
    splits: dict[str, list[str]]
    warnings: list[str]
    triage: TriageReport | None = None


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    started: str
    finished: str | None = None
    settings: dict[str, Any]
    model: str
    delivery: Delivery
    fingerprints: dict[str, str]
    """Of the settings, and of each input that `resume` needs unchanged."""
    account: str
    """What `max_usd` is charged to. A resumed run inherits it."""
    versions: dict[str, str]
    profile: Profile
