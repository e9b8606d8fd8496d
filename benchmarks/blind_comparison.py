"""What a blind comparison saves against full labelling, and whether it finds the same verdict.

python -m benchmarks.blind_comparison <data folder> [RUN ...]

The curator is simulated: a value is right if the scorer matches it to the gold. Each question is
one decision, and so is each cell that is marked wrong in a row. Full labelling is counted as one
decision for each gold cell. A RUN adds the test replies of that run's baseline and winner.
"""

import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path

from chemprompt.evaluation.answers import Answers, run_answers, saved_answers
from chemprompt.evaluation.blind import BlindComparison, Decision
from chemprompt.evaluation.blind.comparison import BlindRecord
from chemprompt.evaluation.blind.questions import ComparedPaper, Dispute
from chemprompt.evaluation.blind.verdict import judged
from chemwiki.importing.reply import Extraction
from goldsets.gold import Publication
from goldsets.goldset import GoldSet, load_gold_set
from goldsets.papers import Paper
from metrics.matching.cells import Rules
from metrics.scoring.scorer import Answer, PaperScore, Scorer
from metrics.scoring.summary import observations
from metrics.statistics.intervals import compare
from optimizers.runs.folder import RunFolder
from topics.names import Lexicon

PROMPTS = [f"gpt4_{shots}shot_{schema}" for shots in (0, 1) for schema in ("simple", "complex")]
PAIRS = [
    ("Alloys_LitX", "frontier_seed", "frontier_guideline"),
    ("Alloys_LitX", "human_mpea", "frontier_seed"),
    *(("Alloys_MPEA", a, b) for a, b in combinations(PROMPTS, 2)),
]
SAMPLES, NULL_TRIALS, SAMPLE_SIZE = 100, 400, 15


class Curator:
    """Answers the questions on one paper from its gold."""

    def __init__(self, paper: ComparedPaper, publication: Publication, scorer: Scorer) -> None:
        self._paper = paper
        self._right: set[tuple[int, int, str]] = set()
        for side in (0, 1):
            table = Extraction(tuple(row.sides[side] for row in paper.rows))
            self._right |= {
                (side, row.extracted_row, cell.column)
                for row in scorer(publication, Answer(table, "saved")).rows
                for cell in row.cells
                if row.extracted_row is not None and cell.verdict.outcome == "match"
            }

    def decisions(self) -> Iterator[tuple[str, Decision]]:
        for dispute in self._paper.disputes:
            parts = {part.id: self._decide(part) for part in dispute.parts()}
            if len(set(parts.values())) == 1:
                yield dispute.id, parts.popitem()[1]
            else:
                yield dispute.id, Decision(choice="varies")
                yield from parts.items()

    def _decide(self, dispute: Dispute) -> Decision:
        [number] = dispute.rows
        sides = self._paper.rows[number].sides
        if dispute.column is None:
            side = int(not sides[0])
            wrong = tuple(name for name in sides[side] if (side, number, name) not in self._right)
            if len(wrong) == len(sides[side]):
                return Decision(choice="wrong")
            return Decision(choice="right", wrong_columns=wrong)
        shown = (dispute.first, 1 - dispute.first)
        first, second = ((side, number, dispute.column) in self._right for side in shown)
        if first or second:
            return Decision(choice="both" if first and second else "first" if first else "second")
        return Decision(choice="neither")


@dataclass
class Played:
    """A blind comparison with all its questions decided, beside the scores on the whole gold."""

    comparison: BlindComparison
    made: dict[str, Decision]
    scores: dict[str, tuple[PaperScore, PaperScore]]

    @property
    def decisions(self) -> int:
        return sum(1 + len(decision.wrong_columns) for decision in self.made.values())

    def verdicts(self, papers: Sequence[ComparedPaper]) -> tuple[str | None, str]:
        """The blind one, and that of full labelling."""
        a, b = zip(*(self.scores[paper.id] for paper in papers), strict=True)
        blind = judged(self.comparison.result(), papers, self.made)
        return blind.verdict, compare(observations(a), observations(b)).verdict


def play(a: Sequence[PaperScore], b: Sequence[PaperScore], scorer: Scorer, folder: Path) -> Played:
    stand_in = folder / "paper.txt"  # Alloys_MPEA has no texts, and this curator reads none.
    stand_in.write_text("", encoding="utf-8")
    hidden = [
        [
            replace(s, publication=replace(s.publication, rows=(), paper=Paper(stand_in)))
            for s in own
        ]
        for own in (a, b)
    ]
    record = BlindRecord(
        topic="Topic", started=datetime.now(UTC), model="", profile="", pages=("", ""), size=len(a)
    )
    comparison = BlindComparison.create(folder, record, ("a", "b"), hidden, scorer.rules)
    scores = {x.publication.id: (x, y) for x, y in zip(a, b, strict=True)}
    made: dict[str, Decision] = {}
    for paper in comparison.papers:
        made.update(Curator(paper, scores[paper.id][0].publication, scorer).decisions())
    return Played(comparison, made, scores)


def equal_pages(forward: Played, backward: Played, rng: random.Random) -> str | None:
    """A verdict on two pages that are equal: each paper's two replies are dealt to them by lot."""
    size = min(SAMPLE_SIZE, len(forward.scores))
    papers, made = [], {}
    for name in rng.sample(sorted(forward.scores), size):
        played = rng.choice((forward, backward))
        paper = next(each for each in played.comparison.papers if each.id == name)
        # The two comparisons number their questions alike.
        disputes = [d.model_copy(update={"id": f"{name}/{d.id}"}) for d in paper.disputes]
        made |= {f"{name}/{d.id}": played.made[d.id] for d in paper.asked(played.made)}
        papers.append(paper.model_copy(update={"disputes": disputes}))
    return judged(forward.comparison.result(), papers, made).verdict


def measure(name: str, gold: GoldSet, first: Answers, second: Answers) -> Counter[str]:
    scorer, rng = Scorer(Rules(gold.profile, Lexicon(gold.synonyms))), random.Random(0)
    common = {p.id for p, _ in first.found} & {p.id for p, _ in second.found}
    a, b = (
        [scorer(p, answer) for p, answer in side.found if p.id in common and not answer.sample]
        for side in (first, second)
    )
    with tempfile.TemporaryDirectory() as folder:
        played, swapped = play(a, b, scorer, Path(folder)), play(b, a, scorer, Path(folder))
        papers = sorted(played.comparison.papers, key=lambda paper: paper.id)
        size = min(SAMPLE_SIZE, round(0.8 * len(papers)))
        drawn = [played.verdicts(rng.sample(papers, size)) for _ in range(SAMPLES)]
        null = Counter(equal_pages(played, swapped, rng) for _ in range(NULL_TRIALS))
        blind, full = played.verdicts(papers)
    cells = sum(score.counts.gold for score in a)
    same = sum(x == y for x, y in drawn)
    unbacked = sum(x not in (y, "no_evidence") for x, y in drawn)
    opposite = sum({x, y} == {"better", "worse"} for x, y in drawn)
    print(
        f"| {name} | {len(papers)} | {played.decisions} | {cells} | {played.decisions / cells:.2f} "
        f"| {blind} | {full} | {same / SAMPLES:.0%} of {size} | {unbacked / SAMPLES:.0%} "
        f"| {null['better'] / NULL_TRIALS:.1%} |",
        flush=True,
    )
    return Counter(pairs=1, agree=blind == full, same=same, opposite=opposite, null=null["better"])


def main(data: Path, runs: Sequence[Path]) -> None:
    print(
        "| a, b | Papers | Decisions | Gold cells | Share | Blind | Full | Samples that agree "
        "| Only blind decides | `better` if equal |\n|---|--:|--:|--:|--:|---|---|--:|--:|--:|"
    )
    total: Counter[str] = Counter()
    for topic, *names in PAIRS:
        gold = load_gold_set(topic, data)
        sides = (saved_answers(gold.folder / "replies" / n, gold.publications, gold) for n in names)
        total += measure(f"{topic}: {', '.join(names)}", gold, *sides)
    for run in runs:
        gold = load_gold_set(RunFolder(run).read_result().topic, data)
        baseline = run_answers(run, gold.publications, gold, "seed")
        winner = run_answers(run, gold.publications, gold)
        total += measure(f"{gold.profile.topic}: a run's baseline, winner", gold, baseline, winner)
    samples, trials = total["pairs"] * SAMPLES, total["pairs"] * NULL_TRIALS
    print(
        f"\nThe verdicts agree for {total['agree']} of {total['pairs']} pairs, and in "
        f"{total['same'] / samples:.1%} of {samples} samples ({total['opposite']} opposite). "
        f"Equal pages: `better` in {total['null'] / trials:.1%} of {trials} simulated comparisons."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(run) for run in sys.argv[2:]])
