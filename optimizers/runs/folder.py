"""A run's folder: where each thing lies, and how it is written and read back."""

import csv
import io
import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from chembase.errors import InputError
from chembase.files import (
    MOST_FILE_MB,
    append_line,
    fingerprint,
    read_bytes,
    read_json,
    read_text,
    validated,
    write_text,
)
from chembase.secrets import redacted
from metrics.scoring.summary import Summary
from optimizers.history import memory
from optimizers.records import Comparison, Manifest, RunResult, Spend, Trial
from optimizers.runs.evidence import Evidence
from programs.gateway.calls import EMBEDDING
from programs.gateway.gateway import Entry
from programs.page import Page

Stored = TypeVar("Stored", bound=BaseModel)


def create_stamped(parent: Path, config_hash: str) -> Path:
    """A new folder `<timestamp>-<hash>`, even if another process wants the same."""
    now, attempt = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ"), 1
    while True:
        path = parent / f"{now if attempt == 1 else f'{now}.{attempt}'}-{config_hash[:8]}"
        try:
            path.mkdir(parents=True)
            return path
        except OSError as error:
            if not path.exists():
                raise InputError(
                    f"{path}: cannot be created ({error.strerror}).", fix="Choose another out=."
                ) from None
        attempt += 1


def age(manifest: Path) -> tuple[str, int]:
    """Sorts the manifests of such folders, the oldest first."""
    return manifest.parent.name.partition("Z")[0], manifest.stat().st_mtime_ns


def read_stored(path: Path, model: type[Stored]) -> Stored:
    return validated(model, read_json(path, MOST_FILE_MB), path)


class RunFolder:
    """The files of one run."""

    def __init__(self, path: Path, run: Path | None = None) -> None:
        """`run` is the folder that keeps the pages and the log, if this is only a fold's."""
        self.path = path
        self._candidates = (run or path) / "candidates"
        self.prompt = path / "prompt.wiki"
        self.program = path / "program.json"
        self.metrics = path / "metrics.csv"
        self.evidence = path / "evidence.json"
        self.memory = path / "memory.md"
        self.log_file = (run or path) / "stdout.log"

    @classmethod
    def create(cls, parent: Path, config_hash: str) -> Self:
        return cls(create_stamped(parent, config_hash))

    @classmethod
    def take_over(cls, parent: Path, config_hash: str) -> Self | None:
        """The folder of a run with the same inputs that waits for replies, cleared for a replay."""
        for result in sorted(parent.glob(f"*-{config_hash[:8]}/result.json"), reverse=True):
            folder = cls(result.parent)
            with suppress(InputError, OSError):
                is_same = fingerprint(folder.read_manifest().fingerprints) == config_hash
                if is_same and folder.read_result().status == "waiting":
                    result.unlink()  # Of two processes that want the folder, this fails for one.
                    folder._clear()
                    return folder
        return None

    def _clear(self) -> None:
        """The manifest stays, so that `resume=` works at any moment."""
        for path in self.path.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.name != "manifest.json":
                path.unlink()

    def of_fold(self, number: int) -> "RunFolder":
        """Where the search without that fold keeps its trials."""
        return RunFolder(self.path / "folds" / str(number), self.path)

    def log(self, line: str) -> None:
        append_line(self.log_file, redacted(line))

    def candidate(self, page_id: str) -> Path:
        return self._candidates / f"{page_id}.wiki"

    def keep_page(self, page: Page, *, structured: bool) -> None:
        write_text(self.candidate(page.id), page.render())
        if structured:
            write_text(self.candidate(f"{page.id}.json"), page.render(structured=True))

    def reply(self, entry: Entry) -> Path:
        """A candidate's first samples make a folder that `score extracted=` reads."""
        folder = self.path / "replies" / entry.candidate
        if entry.publication is None:
            return folder / f"{entry.key[:12]}.txt"
        return (
            folder / (f"sample-{entry.sample}" if entry.sample else "") / f"{entry.publication}.txt"
        )

    def add_entry(self, entry: Entry) -> None:
        if entry.candidate != EMBEDDING:  # The store holds the durable copy.
            write_text(self.reply(entry), entry.reply.text, durable=False)
        append_line(self.path / "ledger.jsonl", entry.model_dump_json(exclude={"reply": {"text"}}))

    def write_manifest(self, manifest: Manifest) -> None:
        write_text(self.path / "manifest.json", manifest.model_dump_json(indent=2) + "\n")

    def write_result(self, result: RunResult) -> None:
        messages = {
            "error": result.error and redacted(result.error),
            "warnings": [redacted(warning) for warning in result.warnings],
        }
        result = result.model_copy(update=messages)
        write_text(self.path / "result.json", result.model_dump_json(indent=2) + "\n")

    def write_progress(self, trials: Sequence[Trial], result: RunResult | None = None) -> None:
        rows = [_trial_row(trial) for trial in trials]
        if result and result.test and result.winner:
            rows += _test_rows(result.test, {"seed": result.seed, "winner": result.winner}, result)
        table = io.StringIO()
        writer = csv.DictWriter(table, _COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        is_final = result is not None
        write_text(self.metrics, table.getvalue(), durable=is_final)
        write_text(self.memory, memory(trials), durable=is_final)

    def write_evidence(self, evidence: Evidence) -> None:
        write_text(self.evidence, evidence.model_dump_json() + "\n")

    def read_evidence(self) -> Evidence | None:
        return read_stored(self.evidence, Evidence) if self.evidence.is_file() else None

    def read_ledger(self) -> list[Entry]:
        """Every call, without its reply's text."""
        ledger, entries = self.path / "ledger.jsonl", []
        # What follows the last line end is a line that a crash cut short.
        lines = read_bytes(ledger).split(b"\n")[:-1] if ledger.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                content = json.loads(line)
                reply = content["reply"] | {"text": ""}
                entries.append(Entry.model_validate(content | {"reply": reply}))
            except (ValueError, KeyError, TypeError):
                raise InputError(f"{ledger}: line {number} is damaged.") from None
        return entries

    def read_entries(self, candidate: str | None) -> list[Entry]:
        """The calls that were made with one page, each with its reply."""
        entries = []
        for entry in self.read_ledger():
            if entry.candidate == candidate:
                text = read_bytes(self.reply(entry)).decode(errors="replace")
                reply = entry.reply.model_copy(update={"text": text})
                entries.append(entry.model_copy(update={"reply": reply}))
        return entries

    def read_metrics(self) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(read_text(self.metrics))))

    def read_manifest(self) -> Manifest:
        return self._read("manifest.json", Manifest)

    def read_result(self) -> RunResult:
        return self._read("result.json", RunResult)

    def runs_tested_on(self, publications: Sequence[str]) -> int:
        """How many of the runs beside this one were tested on some of these publications."""
        runs = 0
        for path in self.path.parent.glob("*/result.json"):
            with suppress(InputError):
                test = RunFolder(path.parent).read_result().test
                runs += bool(test and set(test.publications) & set(publications))
        return runs

    def _read(self, name: str, model: type[Stored]) -> Stored:
        path = self.path / name
        if not path.is_file():
            raise InputError(
                f"{self.path}: there is no {name}, so this is not the folder of a run that ended.",
                fix="Give a folder of the form runs/<Topic>/<timestamp>-<hash>.",
            )
        return read_stored(path, model)


_MEASURES = [name for name in Summary.model_fields if name not in ("f1_interval", "score")]
_COLUMNS = [
    "iteration", *_MEASURES, "score", "f1_low", "f1_high", "split", "candidate", "status",
    "publications", "calls", "usd", "note",
]  # fmt: skip


def _measures(summary: Summary, spend: Spend) -> dict[str, Any]:
    values = {name: getattr(summary, name) for name in (*_MEASURES, "score")}
    values["f1_low"], values["f1_high"] = summary.f1_interval
    values["usd"] = spend.usd
    return {k: "" if v is None else f"{v:.6g}" for k, v in values.items()} | {"calls": spend.calls}


def _trial_row(trial: Trial) -> dict[str, Any]:
    return _measures(trial.summary, trial.spend) | {
        "iteration": trial.iteration,
        "split": "validation",
        "candidate": trial.candidate,
        "status": "best" if trial.best else "complete" if trial.complete else "pruned",
        "publications": trial.publications,
        "note": trial.note,
    }


def _test_rows(test: Comparison, pages: dict[str, str], spend: Spend) -> list[dict[str, Any]]:
    return [
        _measures(summary, spend)
        | {"split": "test", "candidate": pages[role], "status": role}
        | {"publications": len(test.publications)}
        for role, summary in (("seed", test.seed), ("winner", test.winner))
    ]
