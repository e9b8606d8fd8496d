"""Reads the wiki's Special:Export XML, a revision at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from chembase.errors import InputError
from chemwiki.export_size import check_export_size

_FIX = "Export the pages again with Special:Export."


@dataclass(frozen=True)
class WikiPage:
    """A page of the wiki, with its wikitext."""

    title: str
    text: str
    """Of the newest revision."""


@dataclass(frozen=True)
class ExportedRevision:
    """A revision in a page's history. What an administrator has hidden of it is None."""

    title: str
    id: int
    parent: int
    """0 for the revision that made the page."""
    time: datetime
    user: str | None
    comment: str | None
    text: str | None

    @property
    def order(self) -> tuple[datetime, int]:
        return self.time, self.id


def read_time(text: str) -> datetime:
    """A timestamp, in UTC. Of one that is cut short or absent, the year or nothing counts."""
    text = text.strip()
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = datetime(max(int(text[:4]), 1) if text[:4].isdecimal() else 1, 1, 1)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def read_export(path: Path) -> Iterator[WikiPage]:
    for title, edits in groupby(read_edits(path), key=lambda edit: edit.title):
        _, newest = max(enumerate(edits), key=lambda each: (each[1].order, each[0]))
        yield WikiPage(title, newest.text or "")


def read_edits(path: Path) -> Iterator[ExportedRevision]:
    """Every revision of every page, in the order of the file."""
    check_export_size(path)
    try:
        with path.open("rb") as file:
            events = iterparse(file, events=("start", "end"))
            _, root = next(events)
            if _name(root) != "mediawiki":
                raise InputError(f"{path}: this is not a MediaWiki export.", fix=_FIX)
            yield from _edits(events, root)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    except DefusedXmlException:
        raise InputError(
            f"{path}: it declares XML entities, which no export does.", fix=_FIX
        ) from None
    except (ParseError, LookupError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: not valid XML ({error}).", fix=_FIX) from None


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _edits(events: Iterator[tuple[str, Element]], root: Element) -> Iterator[ExportedRevision]:
    """Each revision is dropped once it is read, since one page's history can fill a file."""
    page = root
    for event, element in events:
        match event, _name(element):
            case "start", "page":
                page = element
            case "end", "revision" | "upload" as kind:
                if kind == "revision":
                    yield _edit(page.findtext("{*}title", "").strip(), element)
                page.remove(element)
            case "end", "page":
                root.clear()


def _edit(title: str, revision: Element) -> ExportedRevision:
    def number(tag: str) -> int:
        text = revision.findtext(f"{{*}}{tag}", "").strip()
        return int(text) if text.isdecimal() and len(text) < 19 else 0

    def shown(tag: str, text: str) -> str | None:
        return None if revision.find(f"{{*}}{tag}[@deleted]") is not None else text

    user = (revision.findtext(f"{{*}}contributor/{{*}}{tag}", "") for tag in ("username", "ip"))
    return ExportedRevision(
        title=title,
        id=number("id"),
        parent=number("parentid"),
        time=read_time(revision.findtext("{*}timestamp", "")),
        user=shown("contributor", "".join(user).strip()),
        comment=shown("comment", revision.findtext("{*}comment", "").strip()),
        text=shown("text", revision.findtext("{*}text", "")),
    )
