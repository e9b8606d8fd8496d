"""Sends a run or a suite to a tracker. Whatever goes wrong there is a warning, and no more."""

import importlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from chembase.errors import InputError
from chembase.extras import require_extra
from chembase.secrets import redacted
from chembase.shell import command
from chemprompt.reports.tables import counted
from chemprompt.reports.trackers import Receipt, Upload
from chemprompt.reports.trackers.uploads import pack_run
from optimizers.records import Record
from optimizers.runs.folder import RunFolder
from optimizers.runs.observer import Observer
from optimizers.settings import Settings, setting

Pack = Callable[[Path, str, Path, bool], Upload]
"""Takes the folder, the tracker's project, a scratch folder, and whether text may be uploaded."""


class TrackerSettings(Settings):
    """The keys that choose a tracker, and what it gets."""

    tracker: Literal["local", "wandb", "mlflow"] = setting(
        "local", "Where tables, metrics, manifests and figures go at the end."
    )
    tracker_project: str = setting("chemprompt", "The W&B project, or the MLflow experiment.")
    upload_text: bool = setting(False, "Also upload the prompt and reports, which quote papers.")
    keep_local: bool = setting(
        True, "With `false`, remove the figures and reports whose upload is confirmed."
    )


class Tracked(Record):
    """Where an upload went and which files were confirmed, or why it failed."""

    tracker: str
    where: str | None = None
    confirmed: list[str] = []
    removed: list[str] = []
    error: str | None = None


def warn_of_tracker(settings: TrackerSettings, observer: Observer) -> None:
    """Before a long run, so that the extra can be installed while it goes."""
    if problem := _missing(settings):
        observer.warned(problem)


def track_run(
    folder: Path, settings: TrackerSettings, observer: Observer, *, has_report: bool = False
) -> Tracked | None:
    return track(folder, pack_run if has_report else _report_and_pack, settings, observer)


def _report_and_pack(folder: Path, project: str, scratch: Path, with_text: bool) -> Upload:
    from chemprompt.reports.run_report import write_run_report

    write_run_report(RunFolder(folder), folder)
    return pack_run(folder, project, scratch, with_text)


def track(
    folder: Path, pack: Pack, settings: TrackerSettings, observer: Observer
) -> Tracked | None:
    if settings.tracker == "local":
        return None
    if not (problem := _missing(settings)):
        try:
            return _upload(folder, pack, settings, observer)
        except (Exception, SystemExit) as error:  # A tracker's library may raise anything.
            problem = redacted(f"The upload to {settings.tracker} failed: {error}")
    observer.warned(
        f"{problem}\nNothing was removed. To upload later: "
        + command("report", folder, tracker=settings.tracker)
    )
    return Tracked(tracker=settings.tracker, error=problem)


def _upload(folder: Path, pack: Pack, settings: TrackerSettings, observer: Observer) -> Tracked:
    tracker = importlib.import_module(f"chemprompt.reports.trackers.{settings.tracker}")
    with tempfile.TemporaryDirectory() as scratch:
        content = pack(folder, settings.tracker_project, Path(scratch), settings.upload_text)
        receipt: Receipt = tracker.upload(content)
    confirmed, where = sorted(receipt.confirmed), redacted(receipt.where)
    observer.noted(f"{settings.tracker}: {counted(len(content.files), 'file')} in {where}")
    removed = [] if settings.keep_local else [n for n in confirmed if n in content.removable]
    for name in removed:
        (folder / name).unlink()
    if not settings.keep_local and len(confirmed) < len(content.files):
        observer.warned("Files whose upload was not confirmed are kept, despite keep_local=false.")
    return Tracked(tracker=settings.tracker, where=where, confirmed=confirmed, removed=removed)


def _missing(settings: TrackerSettings) -> str | None:
    try:
        if settings.tracker != "local":
            require_extra(settings.tracker, f"tracker={settings.tracker}")
    except InputError as error:
        return str(error)
    return None
