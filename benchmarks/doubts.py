"""How many extracted values are doubted for not being in the paper, and how many are wrong.

python -m benchmarks.doubts <topic's folder> <folder of saved replies>

`any` doubts every value that is not found. `now` leaves classifications out, as `extract` does.
"""

import sys
from collections import Counter
from pathlib import Path

from chemprompt.curation.replies import StoredReplies, add_saved
from chemprompt.curation.shown import shown_rows
from chemprompt.curation.workspace import Workspace
from chemwiki.importing.reply import Extraction
from goldsets.goldset import load_gold_set
from metrics.scoring.scorer import Answer, Scorer
from metrics.scoring.values import NOT_FOUND, check_against, unfound_results


def measure(folder: Path, saved: Path) -> Counter[str]:
    workspace, replies = Workspace(load_gold_set(folder.name, folder.parent)), StoredReplies()
    add_saved(replies, saved, workspace.profile)
    tally = Counter[str]()
    for paper in workspace.gold.publications:
        rows = shown_rows(replies.rows_of(paper, workspace.profile), workspace.profile)
        if not rows or not (index := workspace.index(paper)):
            continue
        score = Scorer(workspace.rules)(paper, Answer(Extraction(tuple(rows))))
        wrong = {
            (r.extracted_row, c.column) for r in score.rows for c in r.cells if c.verdict.error
        }
        checked = check_against(rows, index, workspace.rules)
        tally.update({"papers": 1, "papers marked": bool(unfound_results(checked))})
        for number, row in enumerate(checked):
            for rule, names in {
                "all": list(row),
                "any": [name for name, value in row.items() if value.verdicts.grounded is False],
                "now": [name for name, value in row.items() if NOT_FOUND in value.problems],
            }.items():
                tally[f"{rule}: rows"] += bool(names)
                tally[f"{rule}: values"] += len(names)
                tally[f"{rule}: wrong"] += sum((number, name) in wrong for name in names)
    return tally


if __name__ == "__main__":
    for name, count in measure(Path(sys.argv[1]), Path(sys.argv[2])).items():
        print(f"{name:16}{count:6}")
