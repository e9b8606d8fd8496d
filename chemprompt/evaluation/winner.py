"""The page that a stored run has found."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from chembase.errors import CheckFailed
from chembase.files import read_text
from chembase.shell import command
from optimizers.records import Manifest, RunResult
from optimizers.runs.folder import RunFolder
from programs.page import page_id


@dataclass(frozen=True)
class Winner:
    """A run's best page as it was scored, with the run's records."""

    folder: RunFolder
    result: RunResult
    manifest: Manifest
    page: str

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
                fix=f"Restore it from {folder.candidate(result.winner)}, or give your version as "
                "prompt_file=.",
            )
        return cls(folder, result, folder.read_manifest(), page)

    @property
    def seed(self) -> str:
        return read_text(self.folder.candidate(self.result.seed))
