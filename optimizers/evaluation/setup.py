"""From settings to the scorer and the pages that they name."""

from dataclasses import replace
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_text, read_yaml
from chembase.secrets import redacted
from chemwiki.lint import asked_columns
from chemwiki.prompt_page import page_name, require_a_page, split_page
from chemwiki.source import read_page
from goldsets.goldset import GoldSet, load_gold_set
from metrics.matching.cells import Rules
from metrics.scoring.scorer import Objective, Scorer
from optimizers.settings import ScoringSettings
from programs.gateway.budget import Budget
from programs.gateway.gateway import Gateway, Policy
from programs.gateway.options import MissingKey, ModelOptions, is_local
from programs.gateway.store import ReplyStore
from programs.page import Page, seed_page
from topics.names import Lexicon
from topics.profile import Profile

_VARIANT_SUFFIXES = (".txt", ".wiki", ".md")


def load_gold(settings: ScoringSettings) -> GoldSet:
    gold = load_gold_set(
        settings.topic,
        settings.data,
        settings.molecules,
        wiki=settings.wiki,
        drafts=settings.drafts,
        allow_outside=settings.allow_outside,
    )
    gold.require_gold()
    of_the_wiki = gold.without_molecules if settings.wiki else []
    return replace(gold, warnings=(*gold.warnings, *gold.withheld, *of_the_wiki))


def build_scorer(settings: ScoringSettings, gold: GoldSet) -> Scorer:
    lexicon = Lexicon(gold.synonyms)
    rules = Rules(
        gold.profile,
        lexicon,
        settings.tolerance,
        settings.matching,
        gold.importer,
        settings.related,
    )
    objective = Objective(
        unit=settings.w_unit,
        sanity=settings.w_sanity,
        prose=settings.w_prose,
        conciseness=settings.w_conciseness,
        token_penalty=settings.token_penalty,
    )
    return Scorer(rules, objective)


def with_embeddings(
    scorer: Scorer, settings: ScoringSettings, gateway: Gateway | None = None
) -> tuple[Scorer, list[str]]:
    """The scorer, able to compare prose unless that is turned off, and any warnings."""
    if not settings.embeddings:
        return scorer, []
    name, warnings = settings.embedding_model, []
    if not is_local(name):
        from programs.gateway.hosted.embedder import HostedEmbedder

        usual = settings.model_options(name)  # Of these, only the address is for embeddings.
        options = ModelOptions(name, usual.api_base, usual.model_list, usual.api_base_of)
        gateway = gateway or Gateway(ReplyStore(settings.store), Budget(None, None), Policy())
        try:
            return replace(scorer, embed=HostedEmbedder(options, gateway)), []
        except MissingKey as error:
            warnings.append(f"{error.cause} Prose is compared with the local model instead.")
    from programs.gateway.local.embedder import LocalEmbedder

    return replace(scorer, embed=LocalEmbedder()), warnings


def load_page(path: Path | None, profile: Profile) -> Page:
    if path is None:
        return seed_page(profile)
    return _page(read_text(path), path, profile)


def load_seed(path: Path | None, title: str | None, wiki: str | None, profile: Profile) -> Page:
    """From `prompt_file=` or `prompt_page=`. With neither, it is generated."""
    if not title:
        return load_page(path, profile)
    if path or not wiki:
        raise InputError(
            "prompt_page= goes with wiki=, and not with prompt_file=.",
            fix="For example: wiki=https://wiki.example.org prompt_page=true",
        )
    title = page_name(title, profile.topic)
    text = read_page(wiki, title)
    if text is None:
        raise InputError(
            f"{redacted(wiki)} has no page {title}.",
            fix="A topic without a page is imported with prompt_page=Publication_import_prompt.",
        )
    return _page(text, title, profile)


def _page(text: str, name: object, profile: Profile) -> Page:
    require_a_page(text, name)
    parts = split_page(text)
    if not parts.system and not parts.task:
        raise InputError(f"{name}: the page is empty.", fix="Leave it out to generate one.")
    return Page.read(text, profile)


def unknown_template_warnings(page: str, gold: GoldSet) -> list[str]:
    """Mending removes unknown columns, which is right only if the wiki's template is known."""
    profile = gold.profile
    unknown = [name for name in asked_columns(page, profile) if name not in profile.by_name]
    if not (unknown and gold.resolved.guesses_columns):
        return []
    return [
        f"The page asks for {', '.join(unknown)}, which no gold file has. Without the wiki's "
        "template they count as errors, and a mended or edited page loses them. Add wiki=, or "
        "list the columns under `fields` in profile.json."
    ]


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
