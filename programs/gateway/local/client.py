"""Talks to llama.cpp's server."""

import json
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from chembase.errors import InputError, ProviderError
from chembase.secrets import basic_credentials, redacted, remember, secrets_in
from programs.gateway.calls import Rejected, TransientFailure
from programs.gateway.waiting import before_deadline, is_transient, wait_asked


class Client:
    def __init__(self, url: str, key: str, timeout: float | None = None) -> None:
        remember([key, *secrets_in(url)])
        try:
            address = urlsplit(url)
            address.port  # noqa: B018 (It raises for one that is no number.)
        except ValueError:
            raise InputError(f"model=local/{redacted(url)}: this is not a URL.") from None
        user, _, host = address.netloc.rpartition("@")
        self._url = f"{address.scheme}://{host}{address.path.rstrip('/')}"
        self._query = address.query and f"?{address.query}"
        self._authorization = (
            f"Basic {basic_credentials(user)}" if user else f"Bearer {key.strip()}"
        )
        self._timeout = timeout
        # With no other handler: neither a proxy nor a redirect may take a request elsewhere.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.HTTPHandler())
        if address.scheme == "https":
            self._opener.add_handler(urllib.request.HTTPSHandler())
        facts = self.request("/props")
        try:
            self.context_tokens: int = facts["default_generation_settings"]["n_ctx"]
            self.slots: int = facts["total_slots"]
            self.model_path: str = facts["model_path"]
        except (KeyError, TypeError):
            raise ProviderError("The server of the local model is not llama.cpp's.") from None

    def request(self, path: str, body: dict[str, Any] | None = None, *needed: str) -> Any:
        """One attempt. The server's answer has the keys that are `needed`."""
        request = urllib.request.Request(
            self._url + path + self._query,
            data=None if body is None else json.dumps(body).encode(),
            headers={"Authorization": self._authorization, "Content-Type": "application/json"},
        )
        try:
            if self._timeout is None:
                answer = self._send(request)
            else:
                answer = before_deadline(lambda: self._send(request), self._timeout)
        except (OSError, HTTPException, ValueError) as error:
            raise TransientFailure(self._failed(error)) from None
        if not isinstance(answer, dict) or not answer.keys() >= set(needed):
            raise TransientFailure(self._failed(f"it answered {answer}"))
        return answer

    def close(self) -> None:
        """A server that someone else started stays up."""

    def _send(self, request: urllib.request.Request) -> Any:
        with self._opener.open(request, timeout=self._timeout) as response:
            status, text = response.status, response.read().decode(errors="replace")
        if status == 200:
            return json.loads(text)
        cause = self._failed(f"HTTP {status}: {text}")
        if is_transient(status):
            raise TransientFailure(cause, wait_asked(response.headers))
        if status in (400, 413):
            raise Rejected(cause)
        raise ProviderError(cause, fix="Check the URL, and the key in LLAMA_API_KEY.")

    def _failed(self, detail: object) -> str:
        said = " ".join(redacted(str(detail)).split())[:300]
        return f"The local model at {self._url} failed: {said}"
