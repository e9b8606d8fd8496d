"""Finds the pages of a live wiki that have a DOI."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from chembase.errors import ProviderError
from chemwiki.live.api import Wiki
from chemwiki.live.failures import Refused
from chemwiki.page_contents import read_publication

_DOI = re.compile(r"10\.\d+/\S+")
_QUERY_SYNTAX = re.compile(r"[\[\]|<>]|::")
_NO_SUCH_ACTION = ("badvalue", "unknown_action")
_PAGE_SIZE = 50


class DoiIndex:
    """The wiki's DOIs, from two sources.

    The calls of `Template:DOI` are read once and compared in any case, as DOIs are. Semantic
    MediaWiki, where it is installed, also knows a DOI that was set otherwise or a moment ago.
    """

    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._is_semantic = True

    def pages_with(self, doi: str) -> list[str]:
        """Their titles. A query that fails raises, so that it is never taken for none."""
        titles = list(self._in_templates.get(_key(doi), ()))
        if self._is_semantic and not _QUERY_SYNTAX.search(doi):
            try:
                titles += ask(self._wiki, f"[[DOI::{doi}]]")
            except Refused as refusal:
                if refusal.code not in _NO_SUCH_ACTION:
                    raise
                self._is_semantic = False
        return list(dict.fromkeys(titles))

    @cached_property
    def _in_templates(self) -> dict[str, list[str]]:
        titles = defaultdict(list)
        for page in self._wiki.pages_calling("Template:DOI"):
            titles[_key(read_publication(page.text).doi)].append(page.title)
        return titles


def ask(wiki: Wiki, conditions: str) -> Iterator[str]:
    """The titles that a query of Semantic MediaWiki finds."""
    offset = 0
    while True:
        answer = wiki.call("ask", query=f"{conditions}|limit={_PAGE_SIZE}|offset={offset}")
        if "results" not in answer.get("query", {}):
            raise ProviderError(f"{wiki} gave no result for the query {conditions}.")
        yield from answer["query"]["results"]  # By title, or an empty list.
        # Beyond its largest offset, the wiki starts again at the first result.
        if (following := int(answer.get("query-continue-offset", 0))) <= offset:
            return
        offset = following


def _key(doi: str) -> str:
    found = _DOI.search(doi)
    return (found[0] if found else doi).casefold()
