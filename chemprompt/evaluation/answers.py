"""Extractions that exist already, in a folder of files or in a stored run, and their scoring."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from chembase.errors import InputError, did_you_mean
from chembase.files import read_bytes, read_json, validated
from chembase.shell import command
from chemprompt.reports.sources import is_run_folder
from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from goldsets.saved import find_saved, read_saved
from metrics.scoring.scorer import Answer, PaperScore, Scorer
from optimizers.runs.folder import RunFolder
from optimizers.settings import ScoringSettings
from programs.gateway.calls import Halt, Reply
from programs.gateway.gateway import Entry
from programs.replies import CHEAP, read_answer
from topics.profile import Profile, loose_name


@dataclass
class Answers:
    """Stored extractions for some publications, ready to be scored."""

    found: list[tuple[Publication, Answer]] = field(default_factory=list)
    unscored: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    model: str | None = None
    failed: set[str] = field(default_factory=set)
    """Those of `unscored` that a run asked for in vain, so that its verdict is not final."""
    ledger: list[Entry] = field(default_factory=list)
    """A run's calls for them."""

    @property
    def has_prose(self) -> bool:
        return any(p.prose and a.extraction.sections is not None for p, a in self.found)

    def scored(self, scorer: Scorer) -> list[PaperScore]:
        try:
            return [scorer(publication, answer) for publication, answer in self.found]
        except Halt as halt:
            raise halt.cause from None


class _Extracted(BaseModel):
    """What scoring needs of a paper's record in a folder that `extract` wrote."""

    model: str
    reply: str

    def answer(self, profile: Profile) -> Answer:
        is_json = self.reply.lstrip().startswith(("{", "```json"))
        reply = Reply(text=self.reply, input_tokens=0, output_tokens=0)
        return Answer(read_answer(reply, profile, structured=is_json).extraction, "reply")


def settings_of_run(path: Any) -> dict[str, Any]:
    """How a run scored, so that scoring it again differs only in what the user changes."""
    stored = RunFolder(Path(path).expanduser()).read_manifest().settings
    # The run's own papers are scored, so its limit has been applied already.
    return {k: v for k, v in stored.items() if k in ScoringSettings.model_fields and k != "limit"}


def stored_answers(path: Path, publications: Sequence[Publication], gold: GoldSet) -> Answers:
    """Of a run's winner, or of a folder of saved extractions."""
    return (run_answers if is_run_folder(path) else saved_answers)(path, publications, gold)


def saved_answers(folder: Path, publications: Sequence[Publication], gold: GoldSet) -> Answers:
    is_extraction = (folder / "extraction.json").is_file() and (folder / "papers").is_dir()
    files, answers = find_saved(folder / "papers" if is_extraction else folder), Answers()
    models: set[str] = set()
    unclaimed = {publication.id for publication in gold.publications} - files.keys()
    for stem in sorted(files.keys() - {publication.id for publication in gold.publications}):
        answers.warnings.append(
            f"{files[stem]} has no gold file. {did_you_mean(stem, unclaimed)}".strip()
        )
    for publication in publications:
        if publication.id not in files:
            answers.unscored[publication.id] = f"there is no file for it in {folder}"
            continue
        if is_extraction:
            record = validated(_Extracted, read_json(path := files[publication.id]), path)
            answers.found.append((publication, record.answer(gold.profile)))
            models.add(record.model)
            continue
        saved = read_saved(files[publication.id], gold.profile)
        answers.warnings += saved.warnings
        answers.found.append((publication, Answer(saved.extraction, saved.origin)))
    if not answers.found:
        raise InputError(
            f"{folder}: no file there is named after a gold file.",
            fix=f"Name each after its gold file, such as {publications[0].id}.csv.",
        )
    answers.model = " and ".join(sorted(models)) or None
    return answers


def run_answers(
    path: Path,
    publications: Sequence[Publication],
    gold: GoldSet,
    page: Literal["winner", "seed"] = "winner",
) -> Answers:
    """The replies of the run's final test, read again under today's profile."""
    folder = RunFolder(path)
    result = folder.read_result()
    if loose_name(result.topic) != loose_name(gold.profile.topic):
        raise InputError(f"{path}: this is a run of {result.topic}, not of {gold.profile.topic}.")
    if result.test is None:
        raise InputError(
            f"{path}: the run ended before its test, so it has no replies to score.",
            fix=f"Finish it with: {command('run', resume=path)}",
        )
    answers, manifest = Answers(model=result.model), folder.read_manifest()
    repeats = manifest.settings.get("repeats", 1)  # A search may have drawn more.
    wanted = {p.id: p for p in publications if p.id in result.test.publications}
    papers_by_page: dict[str | None, set[str]] = defaultdict(set)
    if page == "winner" and result.folds:
        for fold in result.folds:
            papers_by_page[fold.page] |= set(fold.publications)
        answers.warnings.append(
            f"{path} has folds, so each paper's reply is to the page of its fold, and not to the "
            "run's prompt.wiki."
        )
    else:
        candidate = result.seed if page == "seed" else result.winner
        papers_by_page[candidate] = set(result.test.publications)
    routing = result.test.seed_routing if page == "seed" else result.test.routing
    routes = {(d.publication, d.sample): d for d in routing.decisions} if routing else {}
    # The strong model's reply is the one that was kept, wherever there is one.
    entries = {
        (entry.publication or "", entry.sample): entry
        for candidate, papers in papers_by_page.items()
        for label in ([f"{candidate}{CHEAP}", candidate] if routing else [candidate])
        for entry in folder.read_entries(label)
        if entry.publication in papers and entry.sample < repeats
    }
    for name, twin in _twins(wanted, {name for name, _ in entries}).items():
        entries |= {(name, n): entry for (own, n), entry in entries.items() if own == twin}
    for (name, sample), entry in sorted(entries.items()):
        if name in wanted:
            answer = read_answer(entry.reply, gold.profile, sample=sample)
            answers.ledger.append(entry)
            route = routes.get((name, sample))
            answers.found.append((wanted[name], answer.routed(route) if route else answer))
    if not answers.found:
        raise InputError(f"{path}: none of its test papers is among the chosen gold files.")
    for name in set(result.test.publications) - {p.id for p in gold.publications}:
        answers.unscored[name] = "its gold file is gone"
    for name in wanted.keys() - {publication.id for publication, _ in answers.found}:
        answers.unscored[name] = "its reply is missing from the run's ledger"
    for name in result.test.unscored.keys() & {p.id for p in publications}:
        answers.unscored[name] = result.test.unscored[name]
    answers.failed = (result.test.unscored.keys() - result.test.refused) & answers.unscored.keys()
    before = manifest.fingerprints
    for part, now in gold.fingerprints.items():
        if before.get(part, now) != now:
            answers.warnings.append(f"The {part} has changed since {path}. Today's is used.")
    return answers


def _twins(wanted: Mapping[str, Publication], answered: set[str]) -> dict[str, str]:
    """An older ledger has one line for all gold files that hold the same text."""
    if wanted.keys() <= answered:
        return {}
    papers = {n: read_bytes(p.paper.path) for n, p in wanted.items() if p.paper.path.is_file()}
    known = {paper: name for name, paper in papers.items() if name in answered}
    return {n: known[paper] for n, paper in papers.items() if n not in answered and paper in known}
