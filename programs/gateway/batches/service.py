"""A provider's Files and Batch APIs, through litellm."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import litellm

from chembase.errors import InputError, ProviderError
from programs.gateway.batches.records import DAY, DAYS_RESULTS_LIVE
from programs.gateway.hosted.backend import HostedBackend
from programs.gateway.hosted.failures import classify

# The shortest life that Azure gives a file is 14 days. Gemini deletes uploads after two.
_DAYS_AN_UPLOAD_LIVES = {"openai": 3, "azure": 14, "gemini": None}
_ADDRESS = ("api_key", "api_base", "api_version", "organization", "azure_ad_token", "extra_headers")
_PAGE_OF_BATCHES = 100


class Gone(ProviderError):
    """The provider does not have this batch or file, or does not show it to this key."""


@dataclass(frozen=True)
class Status:
    """How a batch stands at the provider."""

    state: str
    done: int
    result_files: list[str]
    errors: str

    @property
    def has_ended(self) -> bool:
        return self.state in ("completed", "failed", "expired", "cancelled")


@dataclass(frozen=True)
class Result:
    """One line of a batch's results."""

    key: str
    status: int
    """That of HTTP. A request that was never run has 503."""
    body: dict[str, Any]


def takes_batches(model: HostedBackend) -> bool:
    provider = model.deployments[0].provider
    speaks_chat = model.delivery.api == "chat"
    return provider in _DAYS_AN_UPLOAD_LIVES and (provider != "gemini" or speaks_chat)


def require_batches(model: HostedBackend) -> None:
    if not takes_batches(model):
        raise InputError(
            f"batch=true cannot be used with {model.name}: batches can be created at OpenAI, "
            "at Azure, and at Gemini with api=chat.",
            fix="Leave it out.",
        )


class BatchService:
    """Uploads files to a model's first deployment, and creates and reads its batches."""

    def __init__(self, model: HostedBackend) -> None:
        require_batches(model)
        self._name, self._deployment = model.name, model.deployments[0]
        self._provider, self._timeout = self._deployment.provider, model.options.timeout
        self.url = "/v1/responses" if model.delivery.api == "responses" else "/v1/chat/completions"
        self.upload_seconds = (_DAYS_AN_UPLOAD_LIVES[self._provider] or 0) * DAY
        self.takes_file_ids = self._provider == "openai"
        """Whether a request can name an uploaded PDF. If not, it carries the PDF itself."""
        self.lists_batches = self._provider != "gemini"

    def upload(self, name: str, content: bytes, purpose: str) -> str:
        """The file's id. It expires by itself."""
        kind = "application/pdf" if name.endswith(".pdf") else "application/jsonl"
        expiry = {"expires_after": _after(self.upload_seconds)} if self.upload_seconds else {}
        file = self._ask(litellm.create_file, file=(name, content, kind), purpose=purpose, **expiry)
        return str(file.id)

    def create(self, input_file: str) -> str:
        """The batch's id. It is tried once, since a second try could make a second batch."""
        more: dict[str, Any] = {"output_expires_after": _after(DAYS_RESULTS_LIVE * DAY)}
        batch = self._ask(
            litellm.create_batch,
            completion_window="24h",
            endpoint=self.url,
            input_file_id=input_file,
            max_retries=0,
            **self._model or more,
        )
        return str(batch.id)

    def find(self, input_file: str, since: float) -> str | None:
        """The id of the batch that was made from this file, if there is one."""
        after = None
        while True:
            page = self._ask(litellm.list_batches, limit=_PAGE_OF_BATCHES, after=after)
            for batch in page.data:
                if batch.input_file_id == input_file:
                    return str(batch.id)
            if not (page.data and page.has_more) or page.data[-1].created_at < since - DAY:
                return None
            after = page.data[-1].id

    def status(self, batch_id: str) -> Status:
        batch = self._ask(litellm.retrieve_batch, batch_id=batch_id, **self._model)
        counts, errors = batch.request_counts, batch.errors and batch.errors.data
        return Status(
            state=batch.status,
            done=(counts.completed + counts.failed) if counts else 0,
            result_files=[file for file in (batch.output_file_id, batch.error_file_id) if file],
            errors="; ".join(dict.fromkeys(f"{e.message} ({e.code})" for e in errors or ())),
        )

    def results(self, file_id: str) -> Iterator[Result]:
        """A line that cannot be read is passed over, so its request counts as lost."""
        for line in self._ask(litellm.file_content, file_id=file_id).content.splitlines():
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                row = _in_snake_case(json.loads(line))
                response = row.get("response") or {}
                body = response.get("body") or {"error": row.get("error")}
                status = response.get("status_code") or (200 if response.get("body") else 503)
                yield Result(str(row["custom_id"]), int(status), _with_thinking(body))

    def delete(self, file_id: str) -> None:
        """If this fails, the file still expires."""
        with suppress(ProviderError):
            self._ask(litellm.file_delete, file_id=file_id, max_retries=0)

    @property
    def _model(self) -> dict[str, str]:
        """Gemini takes the model's name with the batch, and the others with each request."""
        return {"model": self._deployment.params["model"]} if self._provider == "gemini" else {}

    def _ask(self, function: Callable[..., Any], **arguments: Any) -> Any:
        params = self._deployment.params
        address = {name: params[name] for name in _ADDRESS if name in params}
        if self._provider == "gemini" and "api_base" in address:  # litellm adds the version here.
            address["api_base"] = address["api_base"].rstrip("/").removesuffix("/v1beta")
        try:
            return function(
                custom_llm_provider=self._provider, timeout=self._timeout, **address, **arguments
            )
        except Exception as error:
            subject = f"{self._name}, with batch=true"
            failure = classify(error, subject, self._deployment)
            if getattr(error, "status_code", None) == 404:
                failure = Gone(failure.cause, fix="Check that this server has a Batch API.")
            raise failure from None


def _after(seconds: int) -> dict[str, Any]:
    return {"anchor": "created_at", "seconds": seconds}


def _in_snake_case(value: Any) -> Any:
    """Gemini answers in OpenAI's form, but with names such as `promptTokens`."""
    if isinstance(value, dict):
        return {
            re.sub("(?<=[a-z])[A-Z]", r"_\g<0>", name).lower(): _in_snake_case(inner)
            for name, inner in value.items()
        }
    return [*map(_in_snake_case, value)] if isinstance(value, list) else value


def _with_thinking(body: dict[str, Any]) -> dict[str, Any]:
    """Gemini bills its thinking as output, but counts it only in the total."""
    usage = body.get("usage") or {}
    if "prompt_tokens" in usage:
        output = (usage.get("total_tokens") or 0) - usage["prompt_tokens"]
        if (hidden := output - (usage.get("completion_tokens") or 0)) > 0:
            details = {"reasoning_tokens": hidden}
            usage |= {"completion_tokens": output, "completion_tokens_details": details}
    return body
