"""What is to be extracted and how, in a form that can travel to another process."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from chembase.errors import ChempromptError
from chembase.files import fingerprint
from chemprompt.extraction.folder import ExtractionFolder
from chemprompt.extraction.inputs import InputPaper
from chemprompt.extraction.records import ExtractedPaper
from goldsets.goldset import GoldSet
from metrics.checks.routing import Stance
from optimizers.records import Spend
from optimizers.settings import ModelSettings, ScoringSettings
from programs.page import Page

Failures = dict[str, ChempromptError]
"""By file."""

_PACE = {
    "max_calls", "max_usd", "concurrency", "retries", "timeout", "repeats", "service_tier", "batch",
}  # fmt: skip
# All that decides what a paper's record says, apart from the page and the topic.
_RECIPE = (ModelSettings.model_fields.keys() - ScoringSettings.model_fields.keys() - _PACE) | {
    "api_base", "models", "tolerance",
}  # fmt: skip


@dataclass(frozen=True)
class ExtractionJob:
    """How papers are extracted: the settings, topic and page, and the folder to write."""

    settings: ModelSettings
    gold: GoldSet
    """For its profile and names. It holds no publication."""
    page: Page
    folder: ExtractionFolder
    has_worked: bool = False
    """Whether these settings have brought rows before."""

    @cached_property
    def recipe(self) -> str:
        settings = self.settings.model_dump(include=_RECIPE, exclude_defaults=True)
        return fingerprint([settings, self.page.id, self.gold.fingerprints])

    def finished(self, source: InputPaper) -> ExtractedPaper | None:
        record = self.folder.paper(source.id)
        is_current = record and (record.content, record.recipe) == (source.content, self.recipe)
        return record if is_current else None


@dataclass(frozen=True)
class Batch:
    """The papers that one worker process extracts."""

    job: ExtractionJob
    """With this batch's share of the budget."""
    inputs: Sequence[InputPaper]
    stance: Stance
    account: str


@dataclass(frozen=True)
class BatchResult:
    """What a worker process reports back. Its records are in the folder."""

    failed: Failures
    spend: Spend
