"""The size of report.html for many papers.

python -m benchmarks.report_size <a run's folder> [papers]

The run's test papers are repeated under new names. Copies lie too far apart in the file to help
its compression.
"""

import shutil
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import chemprompt
from optimizers.runs.evidence import JudgedPage
from optimizers.runs.folder import RunFolder


def _repeated(page: JudgedPage, count: int) -> JudgedPage:
    papers = [
        paper.model_copy(update={"id": f"{paper.id}-{n}", "group": f"{paper.group}-{n}"})
        for n, paper in enumerate(islice(cycle(page.papers), count))
    ]
    return page.model_copy(update={"papers": papers})


def main(run: str, papers: str = "470") -> None:
    with TemporaryDirectory() as scratch:
        folder = RunFolder(shutil.copytree(run, Path(scratch, "run")))
        evidence = folder.read_evidence()
        assert evidence, "the run has no evidence.json"
        sides = {
            side: _repeated(getattr(evidence, side), int(papers)) for side in ("seed", "winner")
        }
        folder.write_evidence(evidence.model_copy(update=sides))
        [report] = chemprompt.report(folder.path).html
        cells = sum(len(row) for paper in sides["winner"].papers for row in paper.rows)
        megabytes = Path(report).stat().st_size / 1e6
        print(f"{papers} papers, {cells:,} cells of the winner: {megabytes:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
