"""Which paper a spreadsheet's row belongs to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from chembase.errors import InputError
from goldsets.sheets.grid import Linked
from topics.profile import loose_name

ROLES = {
    "doi": "doi",
    "basepagename": "title",
    "publication": "title",
    "paper": "title",
    "title": "title",
}
"""The headers that name a paper."""
WRITE_A_DOI = "Write it as 10.1000/example."

_NO_DOI = re.compile(r"[-–—?]*|n/?a|none", re.I)
_DOI = re.compile(r"(?<![\d.])10\.\d+(?:\.\d+)*/[^\s\"“”{}|]+")
_URL = re.compile(r"(?:https?://|www\.)\S+", re.I)
_AFTER_DOI_IN_URL = re.compile(r"(?:/(?:full|abstract|e?pdf|meta|html|suppl_file/.*)|\.pdf)?/?$")
_NEXT_DOI = re.compile(r"(?<=[,;])(?=(?:https?://|doi:|10\.\d{4,}/))", re.I)
_OPENERS = {")": "(", "]": "[", ">": "<"}
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–−", "-") | dict.fromkeys("\u00ad\u200b"))
_SOURCE = re.compile(
    r"ref(?:erence)?|citation|source|article|study|literatur\w*|quelle|author|pmid|link|url"
)
_REMARK = re.compile(r"\[\d+\]$|\^.*|[,;][A-Z]?[a-z]{3}.*")  # As in 10.1000/a,Table 2.


@dataclass
class Papers:
    """The papers that a spreadsheet's rows name, each under one spelling."""

    titles: dict[str, str] = field(default_factory=dict)
    """By DOI. A sheet may give both in a paper's first row alone."""
    _spellings: dict[str, str] = field(default_factory=dict)
    _by_title: dict[str, str] = field(default_factory=dict)

    def named(self, doi_cell: str, title: str, place: object) -> tuple[str, str] | None:
        """The DOI, or else the title, with the other empty. None if the row names no paper."""
        doi_cell = "" if _NO_DOI.fullmatch(doi_cell) else doi_cell
        dois = find_dois(doi_cell)
        if doi_cell and len(dois) != 1:
            fault = "holds several DOIs" if dois else "is no DOI"
            raise InputError(f"{place}: {doi_cell} {fault}.", fix=WRITE_A_DOI)
        if within := find_doi(title):
            dois, title = dois or [within], ""
        doi = dois[0] if dois else self._by_title.get(title, "")
        if not doi:
            return ("", title) if title else None
        doi = self._spellings.setdefault(doi.casefold(), doi)  # A DOI's case means nothing.
        if title:
            self.titles[doi] = title
            self._by_title.setdefault(title, doi)
        return doi, ""


def find_dois(text: str) -> list[str]:
    """Those in a citation or a link, without the punctuation around them."""

    def bare_link(link: re.Match[str]) -> str:
        return _AFTER_DOI_IN_URL.sub("", unquote(re.split("[?#]", link[0])[0]))

    text = _URL.sub(bare_link, _NEXT_DOI.sub(" ", text[:2000].translate(_DASHES)))
    found = (_trimmed(_REMARK.sub("", doi)) for doi in _DOI.findall(text))
    return list({doi.casefold(): doi for doi in found if not doi.endswith("/")}.values())


def find_doi(text: str) -> str | None:
    """The one DOI in a text."""
    found = find_dois(text)
    return found[0] if len(found) == 1 else None


def with_link_followed(cell: str) -> str:
    """Where a hyperlink leads, if only that tells the DOI."""
    if isinstance(cell, Linked) and not find_dois(cell) and find_doi(cell.target):
        return cell.target
    return cell


def guess_role(header: str, cells: Sequence[str]) -> str | None:
    """`doi` or `paper`, for a column that seems to name each row's publication."""
    if 2 * sum(bool(re.search(r"10\.\d{4,}/", cell)) for cell in cells) > len(cells):
        return "doi" if all(map(find_doi, cells)) else "paper"
    if re.search(r"\bdoi\b", loose_name(header)) and any(map(find_doi, cells)):
        return "doi"
    is_source = _SOURCE.fullmatch(loose_name(header).rstrip("s.").removesuffix(" title"))
    return "paper" if is_source else None


def _trimmed(doi: str) -> str:
    while True:
        last = doi[-1]
        is_unopened = last in _OPENERS and doi.count(last) > doi.count(_OPENERS[last])
        if last not in ".,;:'’" and not is_unopened:
            return doi
        doi = doi[:-1]
