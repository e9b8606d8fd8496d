"""HTTP to one wiki: where its API is, and what is tried again."""

import html
import re
from contextlib import suppress
from importlib import metadata
from time import sleep
from typing import Any

import httpx

from chembase.errors import InputError, ProviderError
from chembase.retries import Backoff, Setback, retried, retry_after
from chembase.secrets import redacted
from chemwiki.live.failures import NoAnswer

_URL_FIX = "wiki= takes the address of any page of the wiki, or of its api.php."
_TIMEOUT = 60
_AFTER_A_FAULT = Backoff(3, longest_asked=120)
# Together its waits outlast the minute over which a wiki counts edits.
_WHEN_TOLD = Backoff(3, longest_asked=120, first=5, factor=4, longest=40)
_MOST_REDIRECTS = 5
_PASSING_FAULTS = (502, 503, 504)
_API_LINK = re.compile(r'<link rel="EditURI"[^>]*href="([^"?]+/api\.php)')
# Even a private wiki answers this.
_PROBE = {"action": "query", "meta": "tokens", "type": "login", "format": "json"}


class Transport:
    """The HTTP client of one wiki. It contacts no other host, since a password may follow."""

    def __init__(self, url: str) -> None:
        self._name = redacted(url)
        try:
            address = httpx.URL(url)
            if address.scheme not in ("http", "https") or not address.host:
                raise ValueError(url)
            if address.port is not None and not 0 < address.port < 2**16:
                raise ValueError(url)
        except (httpx.InvalidURL, ValueError):
            raise InputError(f"{self._name}: this is not a wiki's URL.", fix=_URL_FIX) from None
        self._client = httpx.Client(
            auth=(address.username, address.password) if address.userinfo else None,
            headers={"User-Agent": _user_agent()},
            timeout=_TIMEOUT,
        )
        self._api = self._find_api(address.copy_with(userinfo=b""))
        self.api = str(self._api.copy_with(userinfo=address.userinfo))
        self._name = redacted(self.api)

    def post(self, fields: dict[str, Any], *, writes: bool) -> dict[str, Any]:
        answer = self._send("POST", self._api, fields, writes=writes)
        if not answer.is_success:
            raise self._failure(answer)
        with suppress(ValueError):
            if isinstance(content := answer.json(), dict):
                return content
        raise NoAnswer(
            f"{self._name}: the answer is not the API's JSON.",
            fix="Something in front of the wiki may have answered, or PHP may print warnings.",
        )

    def forget_cookies(self) -> None:
        self._client.cookies.clear()

    def _find_api(self, url: httpx.URL) -> httpx.URL:
        """Every page of a wiki names its API. Failing that, the usual places are tried."""

        def probe(path: str) -> httpx.URL:
            return url.copy_with(path=path, params=_PROBE, fragment=None)

        folder = re.sub(r"/(?:api|index)\.php.*", "", url.path).rstrip("/")
        places = [probe(f"{folder}/api.php"), url, probe("/w/api.php"), probe("/api.php")]
        obstacle: Exception | None = None
        for place in places:
            answer = self._get(place)
            if answer.status_code in (401, 429, *_PASSING_FAULTS):
                raise self._failure(answer)
            if answer.status_code in (403, 500) or answer.has_redirect_location:
                obstacle = obstacle or self._failure(answer)
            with suppress(ValueError, TypeError, KeyError):
                if answer.json()["query"]["tokens"] and answer.url.path.endswith("/api.php"):
                    return answer.url.copy_with(query=None)
            if place is url and (link := _API_LINK.search(answer.text)):
                with suppress(httpx.InvalidURL):
                    places.insert(2, probe(url.join(html.unescape(link[1])).path))
        raise obstacle or InputError(f"{self._name}: no MediaWiki answers there.", fix=_URL_FIX)

    def _get(self, url: httpx.URL) -> httpx.Response:
        """Follows redirects that stay on the host, and do not leave HTTPS."""
        for _ in range(_MOST_REDIRECTS):
            answer = self._send("GET", url)
            to = answer.next_request.url if answer.next_request else None
            if not to or to.host != url.host or to.scheme not in (url.scheme, "https"):
                break
            url = to
        return answer

    def _send(
        self, method: str, url: httpx.URL, fields: Any = None, *, writes: bool = False
    ) -> httpx.Response:
        """A write is sent again only if the wiki has said that it did not carry it out."""

        def setback_in(outcome: httpx.Response | BaseException) -> Setback | None:
            if isinstance(outcome, BaseException):
                was_cut = isinstance(outcome, httpx.ReadError | httpx.RemoteProtocolError)
                return Setback(_AFTER_A_FAULT) if was_cut and not writes else None
            asked = retry_after(outcome.headers.get("Retry-After"))
            code = outcome.headers.get("MediaWiki-API-Error")
            if outcome.status_code == 429 or code in ("ratelimited", "maxlag"):
                return Setback(_WHEN_TOLD, asked)
            may_pass = outcome.status_code in _PASSING_FAULTS and not writes
            return Setback(_AFTER_A_FAULT, asked) if may_pass else None

        try:
            return retried(
                lambda: self._client.request(method, url, data=fields), setback_in, sleep
            )
        except httpx.HTTPError as error:
            raise self._unreachable(type(error).__name__) from None

    def _failure(self, answer: httpx.Response) -> InputError | ProviderError:
        status = answer.status_code
        if answer.next_request:
            to = redacted(str(answer.next_request.url.copy_with(query=None)))
            return InputError(
                f"{self._name} redirects to {to}, which was not followed.",
                fix="If that is the wiki, give its address as wiki=.",
            )
        if status >= 500:
            return self._unreachable(f"HTTP {status}")
        wait = retry_after(answer.headers.get("Retry-After"))
        return ProviderError(
            f"{self._name}: the server refused the request (HTTP {status}).",
            fix=f"Try again in {wait:.0f} s." if wait else "Check the address, and try again.",
        )

    def _unreachable(self, cause: str) -> NoAnswer:
        return NoAnswer(
            f"{self._name}: the wiki cannot be reached ({cause}).",
            fix="Check the address, and try again.",
        )


def _user_agent() -> str:
    """Some wikis turn away a client that gives only its library's name."""
    name = "chemprompt"
    with suppress(metadata.PackageNotFoundError):
        name += f"/{metadata.version(name)}"
    return f"{name} httpx/{httpx.__version__}"
