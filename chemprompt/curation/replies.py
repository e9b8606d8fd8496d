"""The extractions that are at hand already: every reply of stored runs, and saved files."""

import filecmp
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from chembase.errors import InputError
from chemprompt.curation.shown import without_commas
from chemprompt.reports.sources import is_run_folder
from chemwiki.importing.reply import Extraction
from goldsets.gold import Publication
from goldsets.rows import as_gold
from goldsets.saved import find_saved, read_saved
from metrics.scoring.scorer import Answer
from optimizers.runs.folder import RunFolder
from optimizers.settings import Settings, UserPath, setting
from programs.replies import read_answer
from topics.profile import Profile, Row, loose_name

DEFAULT_RUNS = Path("runs")


class RunsKey(Settings):
    """The key that says where stored runs are."""

    runs: UserPath = setting(DEFAULT_RUNS, "A run's folder, or the folder that holds the runs.")


class ReplyKeys(RunsKey):
    """The keys that say where stored extractions are."""

    extracted: UserPath | None = setting(
        None, "A folder that `extract` wrote, or one with `<id>` as `.json`, `.csv` or `.txt`."
    )


@dataclass
class StoredReplies:
    """The extractions that are at hand for a topic, by paper."""

    by_id: dict[str, list[Answer]] = field(default_factory=lambda: defaultdict(list))
    """Oldest first."""
    confidence: dict[str, float] = field(default_factory=dict)
    """A critic's, where one has judged the last of them."""
    models: dict[str, str] = field(default_factory=dict)
    papers: dict[str, Path] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def name_of(self, publication: Publication) -> str:
        """`extract` knows a paper by its file, and a run by its gold file."""
        return publication.id if publication.id in self.by_id else publication.paper.path.stem

    def of(self, publication: Publication) -> list[Answer]:
        names = dict.fromkeys((publication.id, publication.paper.path.stem))
        own = (name for name in names if not _differ(self.papers.get(name), publication.paper.path))
        return [answer for name in own for answer in self.by_id.get(name, ())]

    def rows_of(self, publication: Publication, profile: Profile) -> list[Row]:
        """Those of its last extraction, as a gold file holds them."""
        rows: list[Row] = []
        for answer in self.of(publication)[-1:]:
            for row in answer.extraction.rows:
                cells = {n: as_gold(t, profile.by_name[n], answer.origin) for n, t in row.items()}
                filled = {n: without_commas(t, profile.by_name[n]) for n, t in cells.items() if t}
                if filled and filled not in rows:
                    rows.append(filled)
        return rows


def _differ(a: Path | None, b: Path) -> bool:
    """Two papers may both be called main.pdf."""
    return bool(a and a.is_file() and b.is_file() and not filecmp.cmp(a, b, shallow=False))


def run_folders(runs: Path, topic: str) -> list[RunFolder]:
    """The topic's runs, oldest first. A suite's runs lie deeper."""
    if runs != DEFAULT_RUNS and not runs.is_dir():
        raise InputError(f"{runs}: no such folder.", fix="runs= names the folder of the runs.")
    paths = [runs] if is_run_folder(runs) else [path.parent for path in runs.rglob("manifest.json")]
    own = [
        path for path in paths if path == runs or loose_name(path.parent.name) == loose_name(topic)
    ]
    return [RunFolder(path) for path in sorted(own, key=lambda path: path.name)]


def gather(keys: ReplyKeys, profile: Profile) -> StoredReplies:
    replies, seen = StoredReplies(), set[str]()
    for folder in run_folders(keys.runs, profile.topic):
        try:
            for name, model, answer in list(_of_run(folder, profile, seen)):
                replies.by_id[name].append(answer)
                replies.models[name] = model
            replies.confidence |= _confidences(folder)
        except InputError as error:
            replies.warnings.append(f"A run was left out. {error.cause}")
    if keys.extracted:
        add_saved(replies, keys.extracted, profile)
    return replies


def _of_run(
    folder: RunFolder, profile: Profile, seen: set[str]
) -> Iterator[tuple[str, str, Answer]]:
    """A reply that several runs took from the store counts once."""
    topic = folder.read_manifest().profile.topic
    if loose_name(topic) != loose_name(profile.topic):
        raise InputError(f"{folder.path}: this is a run of {topic}.")
    for page in sorted(folder.candidate("*").parent.glob("*.wiki")):
        for suffix in ("", ".json", ".cheap"):
            if not (folder.path / "replies" / f"{page.stem}{suffix}").is_dir():
                continue
            for entry in folder.read_entries(page.stem + suffix):
                if entry.publication and entry.key not in seen:
                    seen.add(entry.key)
                    answer = read_answer(entry.reply, profile, structured=suffix == ".json")
                    yield entry.publication, entry.model, answer


def _confidences(folder: RunFolder) -> dict[str, float]:
    test = folder.read_result().test if (folder.path / "result.json").exists() else None
    reviews = (test and test.reviews) or {}
    return {name: fmean(r.confidence for r in own) for name, own in reviews.items() if own}


def add_saved(replies: StoredReplies, folder: Path, profile: Profile) -> None:
    if (folder / "papers").is_dir():
        return _add_extracted(replies, folder, profile)
    for name, path in find_saved(folder).items():
        saved = read_saved(path, profile)
        replies.by_id[name].append(Answer(saved.extraction, saved.origin))
        replies.models[name] = f"the model behind {path.name}"
        replies.warnings += saved.warnings
    return None


def _add_extracted(replies: StoredReplies, folder: Path, profile: Profile) -> None:
    from chemprompt.extraction.folder import ExtractionFolder

    for paper in ExtractionFolder(folder).papers():
        rows = tuple(
            {name: cell.written for name, cell in row.values.items() if name in profile.by_name}
            for row in paper.rows
        )
        name = Path(paper.file).stem
        if name in replies.papers:
            replies.warnings.append(
                f"{paper.file} is left out: {replies.papers[name]} has its name."
            )
            continue
        replies.by_id[name].append(Answer(Extraction(rows)))
        replies.models[name], replies.papers[name] = paper.model, Path(paper.file)
        if paper.confidence is not None:
            replies.confidence[name] = paper.confidence
