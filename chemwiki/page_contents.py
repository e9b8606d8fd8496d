"""The wiki's publication pages, and the investigation subpages that hold their tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes

from topics.profile import Row, loose_name

_PUBLICATION = re.compile(
    r"\{\{\s*(?:template:)?(?:doi|basetemplate)\s*[|}<]|#experimentlist", re.I
)
_INVESTIGATION = re.compile(r"\|\s*experiments\s*=")
_MOLECULE_LINK = re.compile(r"(?:\[\[:?)?molecule: ?(\d+)(?:(?:\|[^\[\]]*)?\]\])?", re.I)
_NO_PROSE = re.compile(r"\s*(?:category|file|image):", re.I)
_MAGIC_WORDS = {"!": "|", "=": "="}


@dataclass(frozen=True)
class Section:
    """A heading of a wiki page, with the text under it."""

    level: int
    title: str
    text: str


@dataclass(frozen=True)
class PublicationContents:
    """What was read from a publication's page."""

    doi: str
    categories: tuple[str, ...]
    sections: tuple[Section, ...]
    tables: tuple[str, ...]
    """The names of the investigations that it shows."""


@dataclass(frozen=True)
class Investigation:
    """The table of an investigation subpage."""

    form: str
    rows: tuple[Row, ...]
    """Whatever `include` says."""


def is_publication(text: str) -> bool:
    """A quick look, which spares most pages of an export the parser."""
    return bool(_PUBLICATION.search(text))


def is_investigation(text: str) -> bool:
    return bool(_INVESTIGATION.search(text))


def read_publication(text: str) -> PublicationContents:
    code, doi, tables = _parse(text), "", []
    for template in code.ifilter_templates():
        if _name(template) == "doi" and not doi:
            given = _parameters(template)
            doi = given.get("doi") or given.get("1", "")
        elif _name(template).startswith("#experimentlist"):
            tables.append(_parameters(template).get("name", ""))
    links = (str(link.title).strip().partition(":") for link in code.ifilter_wikilinks())
    categories = [name.strip() for space, _, name in links if loose_name(space) == "category"]
    return PublicationContents(
        doi, tuple(categories), tuple(_sections(code)), tuple(filter(None, tables))
    )


@lru_cache(maxsize=16)  # An import looks at a table's form first, and at its rows later.
def read_investigations(text: str) -> tuple[Investigation, ...]:
    found = []
    for wrapper in _parse(text).ifilter_templates():
        if wrapper.has("experiments"):
            calls = wrapper.get("experiments").value.filter_templates(recursive=False)
            rows = [_parameters(call) for call in calls if not call.has("experiments")]
            if rows or not calls:
                found.append(Investigation(_name(wrapper), tuple(rows)))
    return tuple(found)


def _parse(text: str) -> Any:
    # An unpaired '' is a chemist's double prime, and must not swallow the end of a template.
    return mwparserfromhell.parse(text, skip_style_tags=True)


def _name(template: Any) -> str:
    return loose_name(template.name.strip_code()).removeprefix("template:").strip()


def _parameters(template: Any) -> Row:
    """Of two with one name the last counts, as in MediaWiki."""
    return {_value(each.name): _value(each.value) for each in template.params}


def _value(code: Any) -> str:
    text = "".join(map(_piece, code.nodes)).strip()
    page = _MOLECULE_LINK.fullmatch(text)
    return f"Molecule:{page[1]}" if page else text


def _piece(node: Any) -> str:
    if isinstance(node, nodes.Comment):
        return ""
    if isinstance(node, nodes.Tag) and str(node.tag).lower() == "nowiki":
        return str(node.contents or "")
    if isinstance(node, nodes.HTMLEntity):
        return str(node.normalize())
    if isinstance(node, nodes.Template):
        name = _name(node)
        if name == "displaymolecule" or name.startswith("#moleculelink"):
            given = _parameters(node)
            return given.get("link") or given.get("1", "")
        return _MAGIC_WORDS.get(name, str(node))
    return str(node)


def _sections(code: Any) -> Iterator[Section]:
    for section in code.get_sections(flat=True, include_lead=False):
        heading, *body = section.nodes
        shown = [
            node
            for node in body
            if not (isinstance(node, nodes.Wikilink) and _NO_PROSE.match(str(node.title)))
        ]
        text = _as_read(mwparserfromhell.wikicode.Wikicode(shown))
        title = heading.title.strip_code().strip("' ")
        yield Section(heading.level, title, re.sub("'{3,}", "", text).strip())


def _as_read(code: Any) -> str:
    """Stripping markup alone would make 105 of 10<sup>5</sup>, and drop a molecule's link."""
    code = mwparserfromhell.parse(str(code))
    for node in reversed(code.filter(forcetype=(nodes.Tag, nodes.Template))):
        if isinstance(node, nodes.Template):
            code.replace(node, _piece(node))
        elif str(node.tag).lower() in ("sup", "ref"):
            code.replace(node, f"^{node.contents}" if str(node.tag).lower() == "sup" else "")
    return str(code.strip_code())
