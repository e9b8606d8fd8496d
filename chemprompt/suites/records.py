"""What a suite leaves behind. These are stored formats: add fields with defaults, remove none."""

from collections.abc import Sequence
from typing import Any, Literal

from chembase.errors import OpenRequest
from chemprompt.suites.definition import Slot, Suite
from metrics.checks.routing import Fate
from metrics.grounding.context import ContextFigures
from metrics.statistics.intervals import Interval
from metrics.statistics.multiple import Contrast
from optimizers.records import FORMAT_VERSION, Record

Status = Literal["finished", "interrupted", "failed", "waiting"]
ReplyOrigin = Literal["bought", "replayed", "mixed", "recorded", "packets"]


class CodeVersion(Record):
    """The code that ran."""

    version: str
    revision: str | None = None
    """None outside a Git checkout of chemprompt."""
    dirty: bool = False
    changes: str | None = None
    """A fingerprint of what is not committed."""


class Cost(Record):
    """The calls, tokens, money and time that something took."""

    calls: int = 0
    new_calls: int = 0
    tokens: int = 0
    usd: float | None = 0.0
    """Of every call that was asked for, stored ones too. None if a price is not known."""
    paid_usd: float | None = 0.0
    seconds: float = 0.0


class SuiteRun(Cost):
    """The outcome of one run of a suite."""

    arm: str
    seed: int
    fold: int | None = None
    status: Status
    error: str | None = None
    fix: str = ""
    exit_status: int = 0
    requests: list[OpenRequest] = []
    """Those that it waits for."""
    path: str | None = None
    """From the suite's folder. None if the run could not begin, or needed no model."""
    model: str | None = None
    served_by: list[str] = []
    """The models that really answered, as their provider names them."""
    metric: str | None = None
    """The user's own objective."""
    has_object: bool = False
    """Whether its optimizer or metric was a Python object, which no later run is known to equal."""
    search_calls: int = 0
    f1: float | None = None
    stored_f1: float | None = None
    unscored: dict[str, str] = {}
    """The test papers that its F1 leaves out, and why."""
    code: CodeVersion | None = None
    """After `resume`, it may differ from the manifest's."""
    context: ContextFigures | None = None
    routing: dict[Fate, int] = {}
    fingerprints: dict[str, str] = {}
    """Of its settings, data and metrics."""

    @property
    def slot(self) -> Slot:
        return Slot(self.arm, self.seed, self.fold)


class ArmResult(Cost):
    """One arm's result. Measures are pooled over its finished runs, and costs are summed."""

    name: str
    runs: int
    planned_runs: int
    model: str | None = None
    served_by: list[str] = []
    search_calls: int = 0
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    stored_f1: float | None = None
    interval: Interval | None = None
    """Over the DOIs, with the seeds pooled. None if they are too few."""
    f1_by_seed: dict[int, float] = {}
    seed_f1: float | None = None
    """Of the page that the search started from."""
    against_first: Contrast | None = None
    """In F1, whatever the metric."""
    metric: str | None = None
    score: float | None = None
    """The winner's mean objective, which is `metric` if the user gave one."""
    has_object: bool = False
    context: ContextFigures | None = None
    routing: dict[Fate, int] = {}
    """How many answers met each fate."""
    replies: ReplyOrigin | None = None
    reproducible: bool = False
    compared_with: str | None = None
    """The last suite folder with the same settings, data and revision, if there is one."""
    fingerprints: dict[str, str] = {}

    @property
    def real_model(self) -> str | None:
        """What answered, since the name that was asked for may be an alias or a deployment."""
        return " and ".join(self.served_by) or self.model


class ArmPair(Contrast):
    """The F1 of the arm `second` minus that of `first`, among all pairs of a suite's arms."""

    first: str
    second: str


class SuiteManifest(Record):
    """A suite's record: what was asked for, with which code, and every result so far."""

    format_version: int = FORMAT_VERSION
    command: str
    resumed_by: list[str] = []
    """The later commands that went on in this folder."""
    suite: Suite
    overrides: dict[str, Any]
    """The settings that were given beside the suite."""
    topics: list[str]
    status: Status
    started: str
    finished: str | None = None
    code: CodeVersion
    versions: dict[str, str]
    fingerprints: dict[str, str]
    """Of all settings, data and metrics."""
    runs: list[SuiteRun] = []
    arms: list[ArmResult] = []
    pairs: list[ArmPair] = []
    spent: Cost = Cost()
    """By every attempt in the folder, those that were stopped or killed too."""
    warnings: list[str] = []


def total(costs: Sequence[Cost]) -> Cost:
    sums = {}
    for name in Cost.model_fields:
        values = [getattr(cost, name) for cost in costs]
        sums[name] = None if None in values else round(sum(values), 9)
    return Cost.model_validate(sums)
