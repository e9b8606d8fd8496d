"""What `export` and `publish` both check before a run's winner goes to the wiki."""

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from chembase.errors import CheckFailed
from chembase.files import read_text, write_text
from chembase.shell import command
from chemprompt.reports.summaries.folds import may_harm
from chemprompt.reports.summaries.run import verdict_sentence
from chemprompt.reports.tables import counted
from chemwiki.lint import Finding, asked_columns, lint_errors
from chemwiki.live.api import as_saved
from chemwiki.prompt_page import split_page
from chemwiki.schema.derive import Schema
from optimizers.records import Manifest, RunResult
from optimizers.runs.folder import RunFolder
from optimizers.settings import beyond_the_wiki
from programs.page import page_id
from topics.profile import Profile
from topics.resolve import as_stored_by

NOT_THE_SEED = (
    "The page that this replaces was not the run's seed, so the verdict says nothing about it."
)


@dataclass(frozen=True)
class Release:
    folder: RunFolder
    result: RunResult
    manifest: Manifest
    page: str
    """The winner, as it was scored."""

    @classmethod
    def of(cls, run: Path) -> Self:
        folder = RunFolder(run)
        result = folder.read_result()
        if result.winner is None:
            state = "waits for replies" if result.status == "waiting" else "failed"
            raise CheckFailed(
                f"{folder.path}: the run {state} and has no winner ({result.error})",
                fix=f"Go on with: {command('run', resume=folder.path)}",
            )
        page = read_text(folder.prompt)
        if page_id(page) != result.winner:
            raise CheckFailed(
                f"{folder.prompt} was changed after it had been scored.",
                fix=f"Restore it from {folder.candidate(result.winner)}, or score your version as "
                "the prompt_file= of a new run.",
            )
        return cls(folder, result, folder.read_manifest(), page)

    @property
    def seed(self) -> str:
        return read_text(self.folder.candidate(self.result.seed))

    @property
    def warnings(self) -> list[str]:
        return beyond_the_wiki(self.manifest.settings)

    def was_measured(self, page: str) -> bool:
        """Whether the wiki sends a model the same for `page` as for the seed or the winner."""
        sent, *measured = (split_page(as_saved(text)) for text in (page, self.seed, self.page))
        return sent in measured

    def errors(self, schema: Schema) -> list[Finding]:
        return lint_errors(self.page, self._profile_under(schema))

    def _profile_under(self, schema: Schema) -> Profile:
        """With the columns and units of today, where the wiki has a template for the topic."""
        profile = self.manifest.profile
        layer = schema.layer(profile.topic, profile.form)
        return as_stored_by(layer, profile) if layer else profile

    def _lost_columns(self, schema: Schema) -> list[str]:
        """The wiki stores them and the seed asks for them, but the run did not know of them."""
        ran, stored = self.manifest.profile, self._profile_under(schema)
        known = {*asked_columns(self.page, stored), *(c.name for c in ran.spare_columns)}
        asked = asked_columns(self.seed, stored)
        return [name for name in asked if name in stored.by_name and name not in known]

    def refusal(self, schema: Schema, *, force: bool) -> CheckFailed | None:
        if errors := self.errors(schema):
            return CheckFailed(
                f"The page was not written: it has {counted(len(errors), 'error')} that would "
                f"corrupt the wiki's data.\n" + "\n".join(map(str, errors)),
                fix="No setting overrides this. `chemprompt lint ... mended=FILE` corrects the "
                "page, and a run with wiki= and that prompt_file= measures it.",
            )
        if not force and (lost := self._lost_columns(schema)):
            return CheckFailed(
                f"The page was not written: it no longer asks for {', '.join(lost)}, which the "
                "seed asks for and the wiki stores.",
                fix="Run the search again with wiki=. To give them up, add force=true.",
            )
        if (self.result.verdict != "better" or may_harm(self.result)) and not force:
            return CheckFailed(
                f"The page was not written. {verdict_sentence(self.result)}",
                fix="To write it all the same, add force=true.",
            )
        return None

    def keep(self, replaced: str) -> Path:
        backup = self.folder.path / "replaced" / f"{page_id(replaced)}.wiki"
        write_text(backup, replaced)
        return backup


def page_diff(old: str, new: str, old_name: object, new_name: object) -> str:
    lines = difflib.unified_diff(
        old.splitlines(), new.splitlines(), str(old_name), str(new_name), lineterm=""
    )
    return "\n".join(lines)
