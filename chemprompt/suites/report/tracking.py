"""What a tracker gets of a suite."""

from pathlib import Path

from chemprompt.reports.trackers import Upload
from chemprompt.reports.trackers.uploads import metrics_table, numbers_in, stored_files
from chemprompt.suites.folder import MANIFEST, SuiteFolder


def pack_suite(folder: Path, project: str, scratch: Path, with_text: bool) -> Upload:
    manifest, table = SuiteFolder(folder).read(), metrics_table(folder)
    files = stored_files(folder, with_text=with_text) | {"summary.md": folder / "summary.md"}
    summary = {
        f"{arm.name}/{name}": value
        for arm in manifest.arms
        for name, value in numbers_in(dict(arm)).items()
    }
    settings = manifest.suite.settings | manifest.overrides
    title = f"{manifest.suite.name} {folder.name}"
    return Upload(
        project, title, settings, summary, (), table, files, frozenset(files) - {MANIFEST}
    )
