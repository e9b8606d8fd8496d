"""The wiki's Molecule pages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from chemwiki.export import WikiPage
from topics.profile import loose_name

_TITLE = re.compile(r"Molecule:(\d+)")
_TEMPLATES = ("molecule", "moleculecollection")


@dataclass(frozen=True)
class Molecule:
    """A Molecule page of the wiki, with its names and identifiers."""

    page: str | None
    """`Molecule:<id>`."""
    names: tuple[str, ...]
    """Chosen by a curator, or systematic."""
    synonyms: tuple[str, ...] = ()
    """Taken over from PubChem, which gives some to several compounds."""
    cas: str = ""
    inchikey: str = ""


def molecules_in(pages: Iterable[WikiPage]) -> Iterator[Molecule]:
    import mwparserfromhell

    for page in pages:
        if not _TITLE.fullmatch(page.title):
            continue
        for template in mwparserfromhell.parse(page.text).ifilter_templates():
            if loose_name(str(template.name)).removeprefix("template:") in _TEMPLATES:
                given = {
                    str(each.name).strip().lower(): _text(each.value) for each in template.params
                }
                names = (given.get(key, "") for key in ("abbrev", "trivialname", "iupacname"))
                synonyms = map(str.strip, given.get("synonyms", "").split("$"))
                yield Molecule(
                    page.title,
                    tuple(filter(None, names)),
                    tuple(filter(None, synonyms)),
                    given.get("cas", ""),
                    given.get("inchikey", ""),
                )
                break


def _text(value: object) -> str:
    return re.sub(r"<!--.*?-->", "", str(value), flags=re.DOTALL).replace("{{!}}", "|").strip()
