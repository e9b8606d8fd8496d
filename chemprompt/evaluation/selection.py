"""The settings that choose which publications are scored."""

from typing import Literal

from chembase.errors import InputError
from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from goldsets.splits import split
from optimizers.settings import ScoringSettings, setting


class SelectionSettings(ScoringSettings):
    """The keys that choose the publications to score."""

    split: Literal["all", "train", "validation", "test"] = setting(
        "all", "The part of the gold set to score. Keep `test` unseen while you edit a prompt."
    )


def select(settings: SelectionSettings, gold: GoldSet) -> list[Publication]:
    splits = split(gold.publications, settings.split_seed)
    if settings.split == "all":
        chosen = (splits.limited(settings.limit) if settings.limit else splits).publications
    else:
        chosen = splits.parts[settings.split][: settings.limit or None]
    if not chosen:
        raise InputError(f"The {settings.split} part has no publication.", fix="Use split=all.")
    return sorted(chosen, key=lambda publication: publication.id)
