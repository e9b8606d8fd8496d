"""Reads the wiki's Special:Export XML, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from topics.errors import InputError

_FIX = "Export the pages again with Special:Export."


@dataclass(frozen=True)
class WikiPage:
    title: str
    text: str
    """Of the newest revision."""


def read_export(path: Path) -> Iterator[WikiPage]:
    try:
        with path.open("rb") as file:
            events = iterparse(file, events=("start", "end"))
            _, root = next(events)
            if _name(root) != "mediawiki":
                raise InputError(f"{path}: this is not a MediaWiki export.", fix=_FIX)
            for event, element in events:
                if event == "end" and _name(element) == "page":
                    yield _page(element)
                    root.clear()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    except DefusedXmlException:
        raise InputError(
            f"{path}: it declares XML entities, which no export does.", fix=_FIX
        ) from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not valid XML ({error}).", fix=_FIX) from None


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _page(page: Element) -> WikiPage:
    revisions = sorted(page.iterfind("{*}revision"), key=lambda r: r.findtext("{*}timestamp", ""))
    text = revisions[-1].findtext("{*}text", "") if revisions else ""
    return WikiPage(page.findtext("{*}title", "").strip(), text)
