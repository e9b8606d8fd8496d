"""A suite's folder. Every path in it is relative, so it can be copied to another machine."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from chembase.errors import InputError
from chembase.files import write_text
from chemprompt.suites.definition import Slot
from chemprompt.suites.records import SuiteManifest, SuiteRun
from optimizers.runs.folder import RunFolder, age, read_stored

MANIFEST = "suite.manifest.json"


class SuiteFolder:
    """The files of a suite that was run: its manifest, and a folder for each run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = path / MANIFEST

    def runs_of(self, arm: str) -> Path:
        """The `out` of an arm's runs."""
        return self.path / "runs" / arm

    def run(self, run: SuiteRun) -> RunFolder:
        return RunFolder(self.path / (run.path or ""))

    def account_of(self, slot: Slot) -> str | None:
        """The one that the slot's first attempt was charged to."""
        for path in sorted(self.runs_of(slot.arm).glob("*/*/manifest.json"), key=age):
            with suppress(InputError):
                run = RunFolder(path.parent).read_manifest()
                fold = int(run.settings.get("fold", "0").split()[0]) or None
                if (run.settings["seed"], fold) == (slot.seed, slot.fold):
                    return run.account
        return None

    def write(self, manifest: SuiteManifest) -> None:
        write_text(self.manifest, manifest.model_dump_json(indent=2) + "\n")

    def read(self) -> SuiteManifest:
        if not self.manifest.is_file():
            raise InputError(
                f"{self.path}: there is no {MANIFEST}, so this is not a suite's folder.",
                fix="Give a folder of the form runs/suites/<name>/<timestamp>-<hash>.",
            )
        return read_stored(self.manifest, SuiteManifest)


def suites_in(parent: Path) -> Iterator[tuple[SuiteFolder, SuiteManifest]]:
    """The newest first. One that cannot be read is passed over."""
    for path in sorted(parent.glob(f"*/{MANIFEST}"), key=age, reverse=True):
        with suppress(InputError):
            yield SuiteFolder(path.parent), SuiteFolder(path.parent).read()
