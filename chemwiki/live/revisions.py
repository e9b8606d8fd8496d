"""The history of a live wiki's page."""

from collections.abc import Iterator
from typing import Any

from chembase.errors import ProviderError
from chemwiki.export import ExportedRevision, read_time
from chemwiki.live.session import Session

_MOST_WITH_TEXT = 50
"""The revisions that the API gives in one answer."""


def read_history(wiki: Session, title: str) -> list[ExportedRevision]:
    """Oldest first. A page that is missing has none, and so has an illegal title."""
    query = {
        "prop": "revisions",
        "titles": f"\x1f{title}",  # With this separator, a | does not make two titles of it.
        "rvprop": "ids|timestamp|user|comment|content",
        "rvslots": "main",
        "rvdir": "newer",
        "rvlimit": _MOST_WITH_TEXT,
    }
    return [
        _edit(page["title"], revision)
        for answer in _answers(wiki, query, title)
        for page in answer.get("query", {}).get("pages", ())
        for revision in page.get("revisions", ())
    ]


def _answers(wiki: Session, query: dict[str, Any], title: str) -> Iterator[Any]:
    more: dict[str, Any] | None = {}
    while more is not None:
        answer = wiki.call("query", **query, **more)
        if answer.get("continue") == more:  # It would be asked for without end.
            raise ProviderError(
                f"{wiki}: a revision of {title} is too large for one answer of the API.",
                fix="Raise the wiki's $wgAPIMaxResultSize, or use XML exports with history.",
            )
        yield answer
        more = answer.get("continue")


def _edit(title: str, revision: dict[str, Any]) -> ExportedRevision:
    """What is hidden stays so, also for an administrator, to whom the API shows it."""
    slot = revision.get("slots", {}).get("main", {})
    return ExportedRevision(
        title=title,
        id=revision["revid"],
        parent=revision.get("parentid", 0),
        time=read_time(revision["timestamp"]),
        user=None if revision.get("userhidden") else revision.get("user", ""),
        comment=None if revision.get("commenthidden") else revision.get("comment", ""),
        text=None if slot.get("texthidden") or revision.get("texthidden") else slot.get("content"),
    )
