"""Makes evidence.json for a run that has none, from its replies and today's gold."""

import math
from typing import Literal

from chembase.errors import InputError
from chemprompt.evaluation.answers import run_answers, settings_of_run
from metrics.scoring.summary import summarize
from optimizers.evaluation.setup import build_scorer, load_gold
from optimizers.runs.evidence import gather
from optimizers.runs.folder import RunFolder
from optimizers.settings import ScoringSettings


def ensure_evidence(folder: RunFolder) -> None:
    """Refuses if the cells would no longer add up to the run's figures."""
    if folder.evidence.is_file() or not (folder.path / "result.json").is_file():
        return
    result = folder.read_result()
    if result.test is None or result.structured_test:
        return
    settings = ScoringSettings.of(settings_of_run(folder.path))
    gold = load_gold(settings)
    scorer, scores = build_scorer(settings, gold), []
    pages: dict[Literal["seed", "winner"], float] = {
        "seed": result.test.seed.f1,
        "winner": result.test.winner.f1,
    }
    for page, f1 in pages.items():
        answers = run_answers(folder.path, gold.publications, gold, page)
        scores.append(answers.scored(scorer))
        for name in answers.unscored.keys() - result.test.unscored.keys():
            raise InputError(f"{name} cannot be scored again: {answers.unscored[name]}.")
        if not math.isclose(summarize(scores[-1]).f1, f1):
            raise InputError(f"Today's gold gives another F1 than {folder.path} measured.")
    folder.write_evidence(gather(scores[0], scores[1], scorer, supplements=settings.si))
