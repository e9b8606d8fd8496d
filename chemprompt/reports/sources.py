"""Finds what there is to report on."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from chembase.errors import InputError
from optimizers.runs.folder import RunFolder, age

REPORT_FOLDER = "report"


@dataclass(frozen=True)
class StoredSearch:
    """A search that can be reported on."""

    topic: str
    path: Path
    """A run's folder, or a metrics.csv of the present loop."""
    to: Path
    """Where its report goes by default."""

    @property
    def is_run(self) -> bool:
        return self.path.is_dir()


def is_run_folder(path: Path) -> bool:
    return (path / "manifest.json").is_file()


def find_sources(path: Path) -> list[StoredSearch]:
    """One for a run, a file or a topic's folder, and one a topic for a folder of topics."""
    if path.is_file() and not is_run_folder(path.parent):
        return [StoredSearch(_topic_above(path), path, path.parent / REPORT_FOLDER)]
    if is_run_folder(run := path.parent if path.is_file() else path):
        return [StoredSearch(RunFolder(run).read_manifest().profile.topic, run, run)]
    if own := _of_topic(path):
        return [own]
    folders = sorted(path.iterdir()) if path.is_dir() else []
    found = (_of_topic(each) for each in folders if each.name not in (REPORT_FOLDER, "suites"))
    return [source for source in found if source]


def _of_topic(folder: Path) -> StoredSearch | None:
    """Its newest run, not its best: choosing by the test would make a gain look larger."""
    runs = [path.parent for path in sorted(folder.glob("*/manifest.json"), key=age, reverse=True)]
    if runs:
        run = next((run for run in runs if _has_finished(run)), runs[0])
        return StoredSearch(folder.resolve().name, run, folder / REPORT_FOLDER)
    for file in (folder / "metrics.csv", folder / "results" / "metrics.csv"):
        if file.is_file():
            return StoredSearch(_topic_above(file), file, folder / REPORT_FOLDER)
    return None


def _has_finished(run: Path) -> bool:
    with suppress(InputError):
        return RunFolder(run).read_result().status == "finished"
    return False


def _topic_above(file: Path) -> str:
    folder = file.resolve().parent
    return folder.parent.name if folder.name == "results" else folder.name
