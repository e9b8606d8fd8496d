"""Reads the wiki's Special:Export XML, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from chembase.errors import InputError
from chemwiki.export_size import check_export_size

_FIX = "Export the pages again with Special:Export."


@dataclass(frozen=True)
class WikiPage:
    title: str
    text: str
    """Of the newest revision."""
    timestamp: str = ""


def read_export(path: Path) -> Iterator[WikiPage]:
    check_export_size(path)
    try:
        with path.open("rb") as file:
            events = iterparse(file, events=("start", "end"))
            _, root = next(events)
            if _name(root) != "mediawiki":
                raise InputError(f"{path}: this is not a MediaWiki export.", fix=_FIX)
            yield from _pages(events, root)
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


def _pages(events: Iterator[tuple[str, Element]], root: Element) -> Iterator[WikiPage]:
    """Each revision is dropped once it is read, since one page's history can fill a file."""
    page, newest = root, ("", 0, "")
    for event, element in events:
        match event, _name(element):
            case "start", "page":
                page, newest = element, ("", 0, "")
            case "end", "revision" | "upload" as kind:
                number = element.findtext("{*}id", "").strip()
                age = element.findtext("{*}timestamp", ""), int(number) if number.isdecimal() else 0
                if kind == "revision" and age >= newest[:2]:
                    newest = (*age, element.findtext("{*}text", ""))
                page.remove(element)
            case "end", "page":
                yield WikiPage(element.findtext("{*}title", "").strip(), newest[2], newest[0])
                root.clear()
