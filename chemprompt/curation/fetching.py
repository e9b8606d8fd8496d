"""Gets the missing papers of a gold set, as `gold fetch` and `--fetch-pdfs` do."""

from __future__ import annotations

import os
import re
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import BaseModel

from chembase.errors import CheckFailed, ChempromptError, InputError
from chembase.files import write_atomically
from chembase.limits import MB, PDF_BYTES
from chembase.secrets import redacted
from chembase.viewable import Viewable
from chemprompt.curation.stored_papers import Copied, copy_from_store, why_not_writable
from chemprompt.curation.workspace import Workspace
from chemprompt.reports.tables import counted
from goldsets.gold import Publication
from goldsets.goldset import WITHOUT_A_PAPER, GoldSet
from goldsets.papers import Paper
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, Settings, UserPath, setting

if TYPE_CHECKING:
    from goldsets.fetching.download import Downloader
    from goldsets.fetching.unpaywall import Unpaywall

UNPAYWALL = "https://api.unpaywall.org/v2"
_LARGEST_MB = 100.0
_MOST_LINKS = 10


class FetchKeys(Settings):
    email: str | None = setting(
        None, "Your address, which Unpaywall asks for. By default `UNPAYWALL_EMAIL`."
    )
    unpaywall: str = setting(UNPAYWALL, "The URL of Unpaywall, or of a mirror.")


class FetchSettings(FetchKeys, GoldSettings):
    max_mb: float = setting(100, "Give up on a file larger than so many megabytes.", gt=0)
    store: UserPath | None = setting(
        None,
        "The wiki's folder of papers, `$wgChemPubStoreDir`. Papers and supplements are taken from "
        "it first, and Unpaywall is then asked only if there is an `email`.",
    )


class FetchedPaper(BaseModel):
    id: str
    doi: str
    path: str
    url: str
    version: str | None
    license: str | None
    is_supplement: bool = False


class MissingPaper(BaseModel):
    id: str
    doi: str
    save_as: str
    why: str


class Fetched(Viewable):
    main_table = "fetched"

    present: int = 0
    """Papers that were there before."""
    fetched: list[FetchedPaper] = []
    missing: list[MissingPaper] = []

    def miss(self, publication: Publication, path: Path, why: str) -> None:
        known = {"id": publication.id, "doi": publication.doi}
        self.missing.append(MissingPaper(**known, save_as=str(path), why=why))


def fetch_gold(
    settings: FetchSettings, observer: Observer
) -> tuple[Fetched, ChempromptError | None]:
    """What `gold fetch` did, and its failure if a file is still missing."""
    gold, copied = Workspace.open(settings).gold, Copied()
    if settings.store:
        copied = copy_from_store(gold, settings.store, observer)
        gold = Workspace.open(settings).gold if copied.listed else gold
    offline = bool(settings.store) and not _given_email(settings)
    result, failure = fetch_papers(gold, settings, observer, settings.max_mb, offline=offline)
    _add_copies(result, copied)
    if result.missing and not failure:
        cause = f"{counted(len(result.missing), 'file')} still missing."
        failure = CheckFailed(cause, fix=WITHOUT_A_PAPER)
    return result, failure


def _add_copies(result: Fetched, copied: Copied) -> None:
    result.present -= sum(not copy.is_supplement for copy in copied.files)
    result.fetched[:0] = [
        FetchedPaper(
            id=copy.publication.id,
            doi=copy.publication.doi,
            path=str(copy.path),
            url=copy.source.absolute().as_uri(),
            version=None,
            license=None,
            is_supplement=copy.is_supplement,
        )
        for copy in copied.files
    ]
    for paper in result.missing:
        if why := copied.lacking.get(Path(paper.save_as)):
            paper.why = f"{why}; {paper.why}"


def fetch_papers(
    gold: GoldSet,
    keys: FetchKeys,
    observer: Observer,
    most_mb: float = _LARGEST_MB,
    *,
    offline: bool = False,
) -> tuple[Fetched, ChempromptError | None]:
    """What was done, and the failure that ended it early, if one did."""
    result, wanted = Fetched(), []
    for publication in gold.publications:
        paper = publication.paper
        if paper.refusal:
            result.miss(publication, _usual_place(paper, gold), paper.refusal.rstrip("."))
        elif paper.path.is_file():
            result.present += 1
        elif why := _why_not(publication):
            result.miss(publication, paper.path, why)
        elif offline:
            result.miss(publication, paper.path, "Unpaywall is asked only with email=")
        else:
            wanted.append(publication)
        for file in publication.supplements:
            if file.refusal:
                result.miss(publication, _usual_place(file, gold), file.refusal.rstrip("."))
            elif not file.path.is_file():
                result.miss(publication, file.path, "Unpaywall has no supplements")
    if not wanted:
        return result, None
    from goldsets.fetching.download import Downloader, NotFetched, addresses_of
    from goldsets.fetching.unpaywall import Unpaywall

    most_bytes = int(min(most_mb * MB, PDF_BYTES.most))
    email, host, failure = _email(keys), _host(keys.unpaywall), None
    # Whoever names a private mirror means that machine, and no other in its network.
    with closing(Downloader(addresses_of(host) if keys.unpaywall != UNPAYWALL else ())) as web:
        service = Unpaywall(keys.unpaywall, email, web)
        for publication in wanted:
            try:
                if failure:
                    raise NotFetched("not tried")
                if not publication.paper.path.is_file():  # Two gold files may name one paper.
                    paper_found = _fetch(publication, service, web, most_bytes)
                    result.fetched.append(paper_found)
                    if paper_found.version == "submittedVersion":
                        observer.warned(f"{paper_found.path} is a preprint. Its values may differ.")
            except NotFetched as error:
                result.miss(publication, publication.paper.path, str(error))
            except ChempromptError as error:
                failure = error
                result.miss(publication, publication.paper.path, error.cause.rstrip("."))
    return result, failure


def fetch_before_run(gold: GoldSet, email: str | None, unpaywall: str, observer: Observer) -> None:
    result, failure = fetch_papers(gold, FetchKeys(email=email, unpaywall=unpaywall), observer)
    if failure:
        raise failure
    for paper in result.missing:
        observer.warned(f"{paper.save_as} was not fetched: {paper.why}.")


def _fetch(
    publication: Publication, service: Unpaywall, web: Downloader, most_bytes: int
) -> FetchedPaper:
    from goldsets.fetching.download import NotFetched

    path, reasons = publication.paper.path, []
    for location in service.locations(publication.doi)[:_MOST_LINKS]:
        try:
            content = web.pdf(location.url, most_bytes)
            break
        except NotFetched as error:
            reasons.append(f"{redacted(location.url)[:200]} {error}")
    else:
        raise NotFetched("; ".join(reasons))
    write_atomically(path, lambda draft: draft.write_bytes(content))
    return FetchedPaper(id=publication.id, doi=publication.doi, path=str(path), **vars(location))


def _usual_place(paper: Paper, gold: GoldSet) -> Path:
    return gold.folder / "pdfs" / paper.path.name


def _why_not(publication: Publication) -> str:
    if not publication.doi:
        return "its gold file has no DOI"
    return why_not_writable(publication.paper)


def _given_email(keys: FetchKeys) -> str:
    return (keys.email or os.environ.get("UNPAYWALL_EMAIL", "")).strip()


def _email(keys: FetchKeys) -> str:
    email = _given_email(keys)
    if not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", email):
        cause = f"{email} is no email address." if email else "Unpaywall needs your email address."
        raise InputError(cause, fix="Give it as email=, or set UNPAYWALL_EMAIL.")
    return email


def _host(endpoint: str) -> str:
    if not re.fullmatch(
        r"https?://(?:[^\s/?#\[\]]+|\[[0-9a-fA-F:]+\](?::\d+)?)(?:/[^\s?#]*)?", endpoint
    ):
        raise InputError(f"unpaywall={endpoint} is not a URL.", fix="Start it with https://.")
    return urlsplit(endpoint).hostname or ""
