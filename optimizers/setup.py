"""From settings to the scorer and the pages that they name."""

from pathlib import Path

from chemwiki.prompt_page import split_page
from goldsets.goldset import GoldSet
from metrics.cells import Rules
from metrics.scoring import Objective, Scorer
from optimizers.settings import ScoringSettings
from programs.page import Page, seed_page
from topics.errors import InputError
from topics.files import read_text, read_yaml
from topics.names import Lexicon
from topics.profile import Profile

_VARIANT_SUFFIXES = (".txt", ".wiki", ".md")


def build_scorer(settings: ScoringSettings, gold: GoldSet) -> Scorer:
    rules = Rules(gold.profile, Lexicon(gold.synonyms), settings.tolerance, settings.matching)
    objective = Objective(
        unit=settings.w_unit, sanity=settings.w_sanity, token_penalty=settings.token_penalty
    )
    return Scorer(rules, objective)


def load_page(path: Path | None, profile: Profile) -> Page:
    if path is None:
        return seed_page(profile)
    text = read_text(path)
    parts = split_page(text)
    if not parts.system and not parts.task:
        raise InputError(f"{path}: the page is empty.", fix="Leave it out to generate one.")
    return Page.read(text, profile)


def load_variants(path: Path | None) -> list[str]:
    """A folder with a file for each, a YAML or JSON list, or one text with `---` between them."""
    if path is None:
        return []
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.suffix.lower() in _VARIANT_SUFFIXES)
        texts = [read_text(file) for file in files if not file.name.startswith(".")]
    elif path.suffix.lower() in (".yaml", ".yml", ".json"):
        texts = read_yaml(path)
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise InputError(f"{path}: expected a list of texts.", fix="See docs/optimizers.md.")
    else:
        texts = f"\n{read_text(path)}\n".split("\n---\n")
    variants = list(dict.fromkeys(text.strip() for text in texts if text.strip()))
    if not variants:
        raise InputError(f"{path}: there is no variant in it.", fix="See docs/optimizers.md.")
    return variants
