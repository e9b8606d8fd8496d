"""Cross-validation on the training and validation papers. The test papers stay unseen."""

from dataclasses import dataclass, fields, replace
from typing import Any

from chembase.errors import InputError
from chembase.files import fingerprint
from goldsets.splits import Splits
from optimizers.runs.plan import Plan


@dataclass(frozen=True)
class FoldPlan(Plan):
    """The plan of a run that is tested on one held-out fold."""

    fold: str = ""

    @property
    def stored_settings(self) -> dict[str, Any]:
        """With the fold, which `run resume=` refuses: it would go on to the real test papers."""
        return super().stored_settings | {"fold": self.fold}


def on_fold(plan: Plan, fold: int, folds: int) -> Plan:
    """The plan with one fold, from 1, in the place of its test papers."""
    splits = fold_splits(plan.splits, fold, folds, plan.settings.split_seed)
    if quoted := [p.id for p in splits.test if plan.seed.quotes(p.paper)]:
        raise InputError(
            f"An example of the baseline comes from {quoted[0]}, which fold {fold} holds out.",
            fix="Cross-validate from a page without worked examples.",
        )
    parts = {field.name: getattr(plan, field.name) for field in fields(plan)}
    return replace(FoldPlan(**parts), splits=splits, fold=f"{fold} of {folds}")


def fold_splits(splits: Splits, fold: int, folds: int, seed: int = 0) -> Splits:
    """DOIs are dealt out in turn, so each fold takes its share of both parts."""
    train, validation = (
        sorted({p.group for p in part}, key=lambda group: fingerprint(["fold", seed, group]))
        for part in (splits.train, splits.validation)
    )
    dois = train + validation
    held_out = set(dois[fold - 1 :: folds])
    rest = [doi for doi in dois if doi not in held_out]
    if len(dois) < folds or len(rest) < 2:
        raise InputError(
            f"folds={folds} cannot be cut from {len(dois)} DOIs outside the test.",
            fix="Each fold needs one, and the search two more.",
        )
    # The rest keep their parts, unless that would leave one empty.
    border = min(max(len(set(train) - held_out), 1), len(rest) - 1)
    papers = splits.train + splits.validation
    parts = (rest[:border], rest[border:], held_out)
    first, second, third = (tuple(p for p in papers if p.group in part) for part in parts)
    return Splits(first, second, third, splits.warnings)
