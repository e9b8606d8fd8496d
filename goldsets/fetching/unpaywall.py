"""Asks Unpaywall where a DOI's open-access copies are (https://unpaywall.org/products/api)."""

import json
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote, urlencode

import httpx

from chembase.errors import InputError, ProviderError
from chembase.files import append_line, fingerprint, user_cache
from chembase.limits import RECORD_BYTES
from chembase.retries import Backoff, Setback, retried, retry_after
from goldsets.fetching.download import Downloader, NoResponse, NotFetched

CALLS_A_DAY = 100_000
"""Unpaywall's documented limit."""
_SECONDS_BETWEEN_CALLS = 0.1
_BACKOFF = Backoff(3, longest_asked=60)
_FAILURES_OF_AN_OUTAGE = 3
_ABOUT_ONE_DOI = (400, 410, 414)


@dataclass(frozen=True)
class Location:
    """A link to an open-access copy of a paper."""

    url: str
    version: str | None
    """`publishedVersion`, `acceptedVersion` or `submittedVersion`."""
    license: str | None


class Unpaywall:
    """A client of Unpaywall's API, which keeps to its rate limits."""

    def __init__(self, endpoint: str, email: str, downloader: Downloader) -> None:
        self._base = endpoint.rstrip("/").removesuffix("/v2") + "/v2"
        self._query, self._downloader = urlencode({"email": email}), downloader
        self._not_before, self._failures = 0.0, 0

    def locations(self, doi: str) -> list[Location]:
        """The best one first, and links to PDFs before links to pages. Raises `NotFetched`."""
        record = self._record(doi)
        others = record.get("oa_locations")
        listed = [record.get("best_oa_location"), *(others if isinstance(others, list) else [])]
        found: dict[str, Location] = {}
        for key in ("url_for_pdf", "url"):
            for each in listed:
                if isinstance(each, dict) and isinstance(url := each.get(key), str) and url:
                    facts = (each.get(name) for name in ("version", "license"))
                    found.setdefault(url, Location(url, *(f and str(f) for f in facts)))
        if not found:
            raise NotFetched("Unpaywall knows no open-access copy")
        return list(found.values())

    def _record(self, doi: str) -> dict[str, Any]:
        status, content = self._answer(f"{self._base}/{_as_path(doi)}?{self._query}")
        # It fails so on single DOIs too, which must not keep the others from being fetched.
        self._failures = self._failures + 1 if status >= 500 else 0
        if status == 200 and content:
            return content
        if status == 404:
            raise NotFetched("Unpaywall does not know this DOI. It has only Crossref's")
        if status == 422:
            said = str(content.get("message", "HTTP 422"))[:200]
            raise InputError(f"Unpaywall refused: {said}", fix="Give your own email=.")
        if status in _ABOUT_ONE_DOI or 0 < self._failures < _FAILURES_OF_AN_OUTAGE:
            raise NotFetched(f"Unpaywall answered HTTP {status}")
        cause = "says that its rate limit is reached" if status == 429 else "gave no record"
        raise ProviderError(f"Unpaywall {cause} (HTTP {status}).", fix=_LATER)

    def _answer(self, url: str) -> tuple[int, dict[str, Any]]:
        """The status and content of the first answer that is final, or else of the last."""

        def ask() -> tuple[httpx.Response, bytes]:
            self._take_turn()
            return self._downloader.get(url, RECORD_BYTES.most)

        try:
            response, body = last = retried(ask, _setback_in, time.sleep)
        except NotFetched as error:
            raise ProviderError(f"Unpaywall at {self._base} {error}.", fix=_LATER) from None
        status = response.status_code
        if (setback := _setback_in(last)) and setback.asked:
            if _BACKOFF.is_too_long(setback.asked):
                cause = f"Unpaywall asks for a pause of {setback.asked:,.0f} s (HTTP {status})."
                raise ProviderError(cause, fix=_LATER)
            self._not_before = time.monotonic() + setback.asked  # It holds for the next DOI too.
        return status, _object(body)

    def _take_turn(self) -> None:
        # A byte for each call, so that processes can count together without a lock.
        day = f"{datetime.now(UTC):%Y-%m-%d}"
        tally = user_cache() / "unpaywall" / f"{day}-{fingerprint(self._base)[:8]}"
        if tally.exists() and tally.stat().st_size >= CALLS_A_DAY:
            raise ProviderError(f"Unpaywall's {CALLS_A_DAY:,} calls a day are used.", fix=_LATER)
        time.sleep(max(self._not_before - time.monotonic(), 0))
        append_line(tally, "")
        self._not_before = time.monotonic() + _SECONDS_BETWEEN_CALLS


_LATER = "Try again later. Papers that were fetched are kept."


def _setback_in(outcome: tuple[httpx.Response, bytes] | BaseException) -> Setback | None:
    if isinstance(outcome, BaseException):
        return Setback(_BACKOFF) if isinstance(outcome, NoResponse) else None
    response, _ = outcome
    if response.status_code in (408, 429) or response.status_code >= 500:
        return Setback(_BACKOFF, retry_after(response.headers.get("Retry-After")))
    return None


def _as_path(doi: str) -> str:
    doi = unquote(doi)  # One that was copied from a link is escaped already.
    if not re.fullmatch(r"10\.[\d.]+/.+", doi):  # `search` would be another endpoint.
        raise NotFetched(f"{doi[:100]} is no DOI")
    # A client resolves /./ and /../ before it asks.
    return quote(doi, safe="" if {".", ".."} & set(doi.split("/")) else "/")


def _object(body: bytes) -> dict[str, Any]:
    try:
        content = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}
