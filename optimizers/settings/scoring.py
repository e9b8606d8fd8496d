"""The keys that name a gold set, and those that say how it is scored."""

from pathlib import Path
from typing import Literal

from chembase.files import user_cache
from optimizers.settings.base import Settings, UserPath, WikiSource, setting
from programs.gateway.options import LOCAL, ModelOptions

_MOLECULES = setting(
    None, "The molecule registry. By default the topic's `molecules.xml` or `molecules.csv`."
)
# Not dumped: a dump's fingerprint names the account that a repeated command goes on with.
_ALLOW_OUTSIDE = setting(
    False, "Read, send and fetch papers that the gold places outside `data`.", exclude=True
)


class TopicSettings(Settings):
    topic: str = setting(..., "A built-in topic, or a folder in `data`.")
    data: UserPath = setting(Path("datasets"), "The folder that holds `<Topic>/`.")
    wiki: WikiSource | None = setting(
        None, "The wiki's schema: its wikischema folder, an XML export, or its URL."
    )


class GoldSettings(TopicSettings):
    molecules: UserPath | None = _MOLECULES
    allow_outside: bool = _ALLOW_OUTSIDE


class ScoringSettings(TopicSettings):
    tolerance: float = setting(
        0.1, "Relative tolerance of numbers, where the column has none of its own.", ge=0, lt=1
    )
    matching: Literal["optimal", "greedy"] = setting(
        "optimal", "How rows are paired. `greedy` goes in gold order, as older scorers do."
    )
    related: bool = setting(
        False,
        "Let Ka, Kd and log Ka answer each other, in F1 and in the objective.",
        exclude_if=lambda related: not related,
    )
    w_unit: float = setting(0.1, "Weight of unit correctness in the objective.", ge=0, le=0.25)
    w_sanity: float = setting(0.1, "Weight of sanity in the objective.", ge=0, le=0.25)
    token_penalty: float = setting(
        0.0, "Taken off the objective for each 1,000 tokens of a publication's call.", ge=0
    )
    split_seed: int = setting(0, "Changes the split into train, validation and test.")
    limit: int = setting(0, "Use at most this many publications. 0 uses all.", ge=0)
    molecules: UserPath | None = _MOLECULES
    drafts: bool = setting(
        False, "Also score against unconfirmed, model-labelled drafts. The report says so."
    )
    si: bool = setting(False, "Include each publication's supplementary files, as the wiki does.")
    embeddings: bool = setting(True, "Compare the prose with the gold's, where the gold has some.")
    embedding_model: str = setting(LOCAL, "`local`, or a litellm embedding model.")
    w_prose: float = setting(0.1, "Weight of prose similarity in the objective.", ge=0, le=0.25)
    w_conciseness: float = setting(0.0, "Weight of conciseness in the objective.", ge=0, le=0.25)
    api_base: str | None = setting(None, "The URL of the model's server.")
    models: UserPath | None = setting(None, "A litellm `model_list` YAML file.")
    cache: UserPath | None = setting(
        None, "The reply store. By default `~/.cache/chemprompt/replies`."
    )
    allow_outside: bool = _ALLOW_OUTSIDE

    @property
    def store(self) -> Path:
        return self.cache or user_cache() / "replies"

    def model_options(self, name: str) -> ModelOptions:
        return ModelOptions(name, self.api_base, self.models)
