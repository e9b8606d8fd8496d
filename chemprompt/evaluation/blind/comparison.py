"""The folder of a blind comparison: two pages, their tables, and the decisions so far."""

import os
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import Field

from chembase.errors import CheckFailed, InputError
from chembase.files import file_fingerprint, fingerprint, write_text
from chemprompt.evaluation.blind.alignment import align
from chemprompt.evaluation.blind.decisions import Decision, DecisionLog, Recorded
from chemprompt.evaluation.blind.questions import ComparedPaper, Decisions, Question, find_disputes
from chemprompt.evaluation.blind.summary import move_blocks, result_blocks
from chemprompt.evaluation.blind.verdict import BlindResult, judged
from chemprompt.evaluation.comparison_folder import (
    comparisons_folder,
    read_pages,
    shipping_blocks,
    write_pages,
)
from chemprompt.reports.tables import Block, counted
from goldsets.gold import Publication
from goldsets.papers import Paper
from goldsets.supplements import supplements_beside
from metrics.matching.cells import Rules
from metrics.scoring.scorer import PaperScore
from metrics.statistics.intervals import verdict_of
from optimizers.records import Record
from optimizers.runs.folder import create_stamped, read_stored
from topics.profile import loose_name

_RECORD, _TABLES, _DECISIONS = "blind.json", "tables.json", "decisions.jsonl"


class BlindRecord(Record):
    """blind.json. It is a stored format: add fields with defaults."""

    format_version: int = Field(default=1, le=1)
    topic: str
    started: datetime
    model: str
    profile: str
    """Its fingerprint and version."""
    pages: tuple[str, str]
    """The fingerprints of a.wiki and b.wiki."""
    names: tuple[str, str] | None = None
    """Where the two pages came from, in words."""
    size: int
    """The number of papers that was fixed beforehand."""
    request: str = ""
    """A fingerprint of the settings that decide the replies, by which a command finds it again."""
    unscored: dict[str, str] = {}
    flaw: str | None = None
    """Why the verdict cannot be relied on, if it cannot."""
    caveats: list[str] = []
    shipping_keys: dict[str, str] = {}
    """What `export` needs besides the page and this folder."""


class _Tables(Record):
    """tables.json. It is a stored format too."""

    format_version: int = Field(default=1, le=1)
    papers: list[ComparedPaper]
    """In the order in which they are shown."""


class BlindComparison:
    """Two pages' tables of the same papers, whose disagreements a curator decides."""

    def __init__(self, path: Path) -> None:
        self.path, self.record = path, read_stored(path / _RECORD, BlindRecord)
        self._log = DecisionLog(path / _DECISIONS)

    @classmethod
    def create(
        cls,
        runs: Path,
        record: BlindRecord,
        pages: Sequence[str],
        scores: Sequence[Sequence[PaperScore]],
        rules: Rules,
    ) -> Self:
        """`scores` hold a's answers and b's. Only what needs no gold is read from them."""
        parent = comparisons_folder(runs, record.topic)
        path = create_stamped(parent, fingerprint([record.pages, record.model, record.size]))
        pairs, rng = list(zip(*scores, strict=True)), random.SystemRandom()
        rng.shuffle(pairs)
        papers = [_compared(a, b, rules, str(n), rng, path) for n, (a, b) in enumerate(pairs, 1)]
        write_pages(path, *pages)
        write_text(path / _TABLES, _Tables(papers=papers).model_dump_json() + "\n")
        write_text(path / _RECORD, record.model_dump_json(indent=2) + "\n")
        return cls(path)

    @staticmethod
    def is_in(path: Path) -> bool:
        return (path / _RECORD).is_file()

    @cached_property
    def papers(self) -> list[ComparedPaper]:
        """Not for the curator's eyes: they tell a from b."""
        return read_stored(self.path / _TABLES, _Tables).papers

    @property
    def a(self) -> str:
        return read_pages(self.path, self.record.pages)[0]

    @property
    def b(self) -> str:
        return read_pages(self.path, self.record.pages)[1]

    def publication(self, name: str) -> Publication:
        """The paper that a question names."""
        paper = next((paper for paper in self.papers if paper.id == name), None)
        if paper is None:
            raise InputError(f"{self.path}: it has no paper {name}.")
        file = Path(os.path.normpath(self.path.resolve() / paper.file))
        if file_fingerprint(file) != paper.fingerprint:
            raise CheckFailed(f"{file} has changed since the model read it.", fix="Put it back.")
        return Publication(paper.id, paper.doi, (), Paper(file), supplements_beside(file))

    def questions(self) -> list[Question]:
        """Decided ones too. Those of one paper stay together."""
        made = self.made()
        return [paper.question(dispute) for paper in self.papers for dispute in paper.asked(made)]

    def decisions(self) -> dict[str, Recorded]:
        return self._log.standing()

    def made(self) -> Decisions:
        return {name: each.decision for name, each in self.decisions().items() if each.decision}

    def decide(
        self, question: str, decision: Decision | None, reviewer: str, revision: int | None = None
    ) -> int:
        """Stores a decision, or with None takes one back, and returns its revision.

        `revision` is that of the decision which the reviewer saw, or 0 if there was none. If
        another one stands now, `DecisionClash` is raised.
        """
        made = self.made()
        asked = (p.question(d) for p in self.papers for d in p.asked(made) if d.id == question)
        if (found := next(asked, None)) is None:
            raise InputError(f"{self.path}: it has no question {question}.")
        if not reviewer.strip():
            raise InputError("A decision needs the reviewer's name.")
        if decision:
            _require_an_answer(decision, found)
        return self._log.add(question, decision, " ".join(reviewer.split()), revision)

    def result(self) -> BlindResult:
        record, made = self.record, self.made()
        asked = self._asked(made)
        result = BlindResult(
            folder=str(self.path),
            topic=record.topic,
            model=record.model,
            papers=len(self.papers),
            questions=len(asked),
            decided=len(asked & made.keys()),
            unsure=sum(made[name].choice == "unsure" for name in asked & made.keys()),
            unscored=record.unscored,
            warnings=record.caveats,
        )
        if result.decided < result.questions:
            return result
        if changed := self._changed_after_the_verdict(made):
            late = f"Changed after the verdict could be seen: {counted(changed, 'decision')}."
            result = result.model_copy(update={"warnings": [*record.caveats, late]})
        return judged(result, self.papers, made)

    def flaw(self, result: BlindResult) -> str | None:
        """Why even the verdict `better` would not be enough to ship b."""
        if result.layout and verdict_of(result.layout.interval) == "worse":
            return "The replies to b lack sections that those to a have, which no cell shows."
        return self.record.flaw

    def summary(self, *, verdict_first: bool = False) -> list[Block]:
        """The verdict stands where the eye is: last in a terminal, and first on a page."""
        result, names = self.result(), self.record.names
        flaw = self.flaw(result) if result.verdict else None
        named = names and f"a is {names[0]}, and b is {names[1]}."
        blocks = [*result_blocks(result), *filter(None, [named, *result.warnings, flaw])]
        if result.verdict == "better" and not flaw:
            blocks += shipping_blocks(self.path, self.record.shipping_keys)
        return blocks + move_blocks(result) if verdict_first else move_blocks(result) + blocks

    def _asked(self, made: Decisions) -> set[str]:
        return {dispute.id for paper in self.papers for dispute in paper.asked(made)}

    def _changed_after_the_verdict(self, now: Decisions) -> int:
        then: dict[str, Decision] = {}
        least = len(self._asked({}))
        for line in self._log:
            then.pop(line.question, None)
            if line.decision:
                then[line.question] = line.decision
            if len(then) >= least and self._asked(then) <= then.keys():
                break
        return sum(now.get(name) != decision for name, decision in then.items())


def blind_comparisons(runs: Path, topic: str) -> list[BlindComparison]:
    """Those of a topic that can be read, the newest first."""

    def readable() -> Iterator[BlindComparison]:
        for record in runs.glob(f"*/comparisons/*/{_RECORD}"):
            with suppress(InputError):
                yield BlindComparison(record.parent)

    own = [each for each in readable() if loose_name(each.record.topic) == loose_name(topic)]
    return sorted(own, key=lambda each: each.record.started, reverse=True)


def _compared(
    a: PaperScore, b: PaperScore, rules: Rules, prefix: str, rng: random.Random, folder: Path
) -> ComparedPaper:
    publication, rows = a.publication, align(a, b, rules)
    file = publication.paper.path
    layouts = [1.0 if (share := each.share("layout")) is None else share for each in (a, b)]
    return ComparedPaper(
        id=publication.id,
        doi=publication.doi,
        file=Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve())).as_posix(),
        fingerprint=file_fingerprint(file),
        layout=(layouts[0], layouts[1]),
        rows=rows,
        disputes=find_disputes(rows, prefix, rng),
    )


def _require_an_answer(decision: Decision, question: Question) -> None:
    if decision.choice not in question.choices:
        raise InputError(
            f"{decision.choice} is no answer to this question.",
            fix=f"Choose among {', '.join(question.choices)}.",
        )
    cells = question.rows[0] if decision.choice == "right" else {}
    for name in decision.wrong_columns:
        if name not in cells:
            raise InputError(f"{name} is no cell of a row that was found right.")
