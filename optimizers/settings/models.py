"""The keys that say which model is asked, what it is sent, and what that may cost."""

import os
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import ValidationInfo, field_validator

from chembase.errors import InputError
from metrics.checks.routing import RoutingPolicy
from optimizers.settings.base import setting
from optimizers.settings.scoring import ScoringSettings
from programs.gateway.options import LOCAL, ModelOptions, is_local, is_packets, with_absolute_folder

DEFAULT_SEARCH_CALLS = 150
_MODEL_KEYS = ("model", "proposer_model", "critic_model", "cheap_model")
_CRITIC_SWITCH = {"true": 0.5, "yes": 0.5, "false": None, "no": None}


def model_names(given: Any) -> list[Any]:
    """Those of `model=A,B`, or of a list."""
    if not isinstance(given, str):
        return list(given) if isinstance(given, list | tuple) else [given] if given else []
    if (is_packets(given) or is_local(given)) and os.path.exists(given.partition("/")[2]):  # noqa: PTH110 (never raises)
        return [given]  # The name of a file or folder may hold a comma.
    return [name.strip() for name in given.split(",") if name.strip()]


class ContextSettings(ScoringSettings):
    context_share: float = setting(0.4, "The share of a paper's tokens to select.", gt=0, le=1)


class ModelSettings(ContextSettings):
    sends_one_page: ClassVar[bool] = False
    """Whether the command tries a single page, and so has no use for a cached paper."""
    takes_several_models: ClassVar[bool] = False

    model: str = setting(
        LOCAL,
        "`local`, `local/<hub id, GGUF or URL>`, a litellm `provider/name`, a name in `models`, "
        "or `packets/<folder>` to exchange requests and replies as files.",
    )
    # Not dumped, so that neither changes the account that a repeated command goes on with.
    answered_by: str | None = setting(
        None, "Packets: the model that writes the replies. The folder remembers it.", exclude=True
    )
    wait: bool = setting(
        False, "Wait for packets or a batch and go on, instead of exiting with 4.", exclude=True
    )
    api: Literal["auto", "responses", "chat"] = setting(
        "auto",
        "`auto` is the Responses API for OpenAI and Azure, as in the wiki, and else chat. "
        "`chat` puts the page before the paper.",
    )
    send: Literal["auto", "pdf", "text"] = setting(
        "auto", "How a PDF is sent. `auto` sends the file to a model that takes it."
    )
    vision: int = setting(0, "Also attach the first so many pages as images.", ge=0, le=50)
    drop_references: bool = setting(False, "Send the paper as text, without its reference list.")
    structured: bool = setting(False, "Ask for JSON under a schema instead of the wiki's CSV.")
    temperature: float | None = setting(
        None, "By default the provider's own, and 0 for the embedded model.", ge=0, le=2
    )
    max_tokens: int | None = setting(None, "Limit on a reply's tokens. The wiki sets none.", ge=16)
    reasoning_effort: str | None = setting(
        None, "By default the wiki's `none`, if the model takes it. `default` sends nothing."
    )
    repeats: int = setting(1, "Replies sampled for each paper in an evaluation or test.", ge=1)
    max_calls: int | None = setting(
        None,
        "Most answers asked for, stored ones too. "
        f"For a run the default is the final test and {DEFAULT_SEARCH_CALLS} more.",
        ge=1,
    )
    max_usd: float | None = setting(None, "Most money paid, in US dollars.", ge=0)
    # Dumped only when set, so that a resumed run keeps them and earlier accounts keep their names.
    service_tier: Literal["standard", "flex"] = setting(
        "standard",
        "`flex` costs half at OpenAI and Gemini. A reply may then take 15 minutes.",
        exclude_if=lambda tier: tier == "standard",
    )
    batch: bool = setting(
        False,
        "Send the calls as batches, which cost half and take up to 24 hours each.",
        exclude_if=lambda batch: not batch,
    )
    concurrency: int = setting(
        4,
        "Most calls in flight at once. Rate limits and timeouts halve it, down to 4.",
        ge=1,
        le=256,
    )
    retries: int = setting(4, "Further attempts after a failure that may pass.", ge=0)
    timeout: float = setting(600, "Seconds to wait for a reply. Flex makes the default 900.", gt=0)
    critic: float | None = setting(
        None, "Have a critic check each row, and flag those below this confidence.", ge=0, le=1
    )
    critic_model: str | None = setting(None, "The critic's model. By default `model`.")
    context: Literal["whole", "selected", "shadow"] = setting(
        "whole",
        "`selected` sends only the likeliest passages. `shadow` sends the whole paper, and reports "
        "what a selection would have kept.",
    )
    cheap_model: str | None = setting(
        None, "Routing: try this model first, and ask `model` only if a check fails."
    )
    min_grounded: float = setting(
        0.9, "Routing: the least share of a cheap answer's values found in the paper.", ge=0, le=1
    )
    audit_share: float = setting(
        0.1, "Routing: the share of papers that both models answer, at least 3.", ge=0, le=1
    )
    min_agreement: float = setting(
        0.8, "Routing: in an audit, the models disagree below this F1.", ge=0, le=1
    )
    max_disagreements: float = setting(
        0.25, "Routing: drop the cheap model if more than this share of audits fail.", ge=0, le=1
    )

    @field_validator("critic", mode="before")
    @classmethod
    def _is_a_threshold(cls, value: Any) -> Any:
        """Or YAML's `true` would be read as the threshold 1."""
        return _CRITIC_SWITCH.get(str(value).lower(), value)

    @field_validator("answered_by")
    @classmethod
    def _is_one_line(cls, name: str | None) -> str | None:
        return name and " ".join(name.split())

    @field_validator(*_MODEL_KEYS, mode="before", check_fields=False)
    @classmethod
    def _is_one_model(cls, given: Any, info: ValidationInfo) -> Any:
        if cls.takes_several_models and info.field_name == "model":
            return given
        if len(model_names(given)) > 1:
            raise InputError(
                f"{info.field_name}= names several models, and this command takes one.",
                fix="`chemprompt compare model=A,B` runs one page with each, and "
                "`chemprompt ablate model=A,B` a search.",
            )
        return given

    @field_validator(*_MODEL_KEYS, check_fields=False)
    @classmethod
    def _anchors_a_folder(cls, name: str | None) -> str | None:
        """A resumed run or a worker may have another working folder."""
        return name and with_absolute_folder(name)

    @property
    def uses_packets(self) -> bool:
        return any(is_packets(name) for key, name in self if key.endswith("model") and name)

    @property
    def routing(self) -> RoutingPolicy | None:
        limits = (self.min_grounded, self.audit_share, self.min_agreement, self.max_disagreements)
        return RoutingPolicy(*limits) if self.cheap_model else None

    @property
    def calls_a_paper(self) -> int:
        """The most calls that one answer can take."""
        return (1 if self.critic is None else 2) * (2 if self.cheap_model else 1)

    @property
    def beyond_the_wiki(self) -> list[str]:
        return beyond_the_wiki(dict(self))

    def model_options(self, name: str) -> ModelOptions:
        # A second folder is for a second model, which its own record names.
        is_another_folder = is_packets(self.model) and name != self.model
        return ModelOptions(
            name=name,
            api_base=self.api_base,
            api_base_of=None if is_local(self.model) or is_packets(self.model) else self.model,
            model_list=self.models,
            api=self.api,
            send="text" if self.drop_references or self.context == "selected" else self.send,
            wants_images=self.vision > 0,
            temperature=self.temperature,
            max_tokens=self.max_tokens,
            reasoning_effort=self.reasoning_effort,
            timeout=self.timeout,
            service_tier=self.service_tier,
            batch=self.batch,
            reads_once=self.sends_one_page and self.repeats == 1 and self.critic is None,
            answered_by=None if is_another_folder else self.answered_by,
        )


def beyond_the_wiki(settings: Mapping[str, Any]) -> list[str]:
    """A warning if these settings, of a run or its manifest, name a program for `extract` alone."""
    used = ["context=selected"] * (settings.get("context") == "selected")
    used += ["cheap_model="] * bool(settings.get("cheap_model"))
    warning = (
        "The wiki can run neither context selection nor routing: it sends the whole paper to one "
        f"model. With {' and '.join(used)}, the scores hold for `chemprompt extract` alone."
    )
    return [warning] if used else []
