"""A publication's page and its investigation subpage, written so that text stays text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from topics.profile import TABLE_SECTION, Profile

INVESTIGATION = "inv0"
"""The name that the wiki's own import gives to a paper's first table."""
PUBLICATION_CATEGORY = "Publication"
"""The wiki's list of all publications is this category."""
REVIEW_CATEGORY = "Needs review"

# Single square brackets stay, as in CB[7]: they open a link only before a URL, which is broken up.
_IN_PROSE = (
    r"[{}|]|\[(?=\[|//)|(?<=\[)\[|\](?=\])|(?<=\])\]|~(?=~~)|_(?=_)"
    r"|:(?=//)|\b(?i:mailto|news|urn|tel|sms|sips?|xmpp|geo|magnet|matrix|bitcoin):"
)
_ACTIVE_IN_PROSE = re.compile(rf"{_IN_PROSE}|<(?!/?(?:su[bp]|[bi])>|br ?/?>)(?=[A-Za-z/!])")
_ACTIVE = re.compile(rf"{_IN_PROSE}|<(?=[A-Za-z/!])|&(?=#?\w+;)|'(?=')|^[*#:;=]|^-(?=---)")
_MOLECULE_PAGE = re.compile(r"Molecule:\d+")
_LIKE_A_NAMESPACE = re.compile(r"^(?!Molecule:\d+$)([^\W\d][\w ]*):|:(?=[:=])")
_NOT_IN_A_TITLE = str.maketrans(
    {"[": "(", "]": ")", "{": "(", "}": ")", "/": "∕", ":": " –"}
    | dict.fromkeys("#<>|_~%\ufffd", " ")
)
# The file of a subpage, whose name is the URL-encoded title, must stay within 255 bytes.
_LONGEST_ENCODED_TITLE = 200


@dataclass(frozen=True)
class PublicationPage:
    """A publication's page that is to be written to the wiki."""

    title: str
    doi: str
    prose: str
    rows: Sequence[Mapping[str, str]]
    """Parameters of the row template, as plain text."""
    doubts: Sequence[str] = ()
    """Why it needs review, if it does."""
    origin: str = ""
    """What wrote it, for a comment in its source."""

    def pages(self, profile: Profile) -> dict[str, str]:
        """Wikitext by title."""
        form = profile.form or f"{profile.topic}_experiments"
        pages = {self.title: self._publication(profile, form)}
        if self.rows:
            # The editor in the wiki's table finds a template only if its name has spaces.
            wrapper = form.replace("_", " ")
            template = wrapper.removesuffix(" experiments")
            calls = "".join(_row(template, row, profile) for row in self.rows)
            pages[f"{self.title}/{INVESTIGATION}"] = f"{{{{{wrapper}\n|experiments={calls}\n}}}}\n"
        return pages

    def _publication(self, profile: Profile, form: str) -> str:
        prose = _ACTIVE_IN_PROSE.sub(_entity, _printable(self.prose)).strip()
        if self.rows:
            table = f"{{{{#experimentlist:|form={form}|name={INVESTIGATION}}}}}"
            heading = re.search(rf"^=+ *{TABLE_SECTION} *=+ *$", prose, re.M | re.I)
            if heading:
                prose = f"{prose[: heading.end()]}\n{table}{prose[heading.end() :]}"
            else:
                prose = f"{prose}\n\n== {TABLE_SECTION} ==\n{table}".strip()
        categories = [PUBLICATION_CATEGORY, profile.topic.replace("_", " ")]
        categories += [REVIEW_CATEGORY] if self.doubts else []
        parts = [
            "{{BaseTemplate}}",
            f"{{{{DOI|doi={escaped(self.doi)}}}}}" if self.doi else _flag("DOINeeded"),
            *self._flags(profile),
            prose,
            "\n".join(f"[[Category:{nearest_title(name)}]]" for name in categories),
            f"<!-- {re.sub('-{2,}|[<>]', '-', self.origin)} -->" if self.origin else "",
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def _flags(self, profile: Profile) -> Iterator[str]:
        """The curators' own templates, which put the page on Special:FindMissingItems."""
        if self.doubts:
            lead = "it needs review. A model wrote it from the paper. Check these first:"
            items = "".join(f"\n* {escaped(doubt)}" for doubt in self.doubts)
            yield _flag("MultipleIssues", f"|text={lead}{items}\n")
        if not self.rows:
            yield _flag("MissingInvestigation")
        molecules = [column.name for column in profile.columns if column.kind == "molecule"]
        names = (row[column] for row in self.rows for column in molecules if row.get(column))
        if not all(map(_MOLECULE_PAGE.fullmatch, names)):
            yield _flag("MissingMolecule")


def escaped(text: str) -> str:
    """One line that reads as `text` on a page, and as a template's parameter."""
    return _ACTIVE.sub(_entity, " ".join(_printable(text).split()))


def nearest_title(text: str) -> str:
    """The nearest title that MediaWiki takes in the main namespace. It may be empty."""
    text = re.sub(r"&(?=\S+;)", "& ", _printable(text).translate(_NOT_IN_A_TITLE))
    title = " ".join(text.split())[:_LONGEST_ENCODED_TITLE].strip(". ")
    while len(_encoded(title)) > _LONGEST_ENCODED_TITLE:
        title = title[:-1].strip()
    return title


def page_path(wikischema: Path, title: str) -> Path:
    """Where the wiki's importer looks for a page of the main namespace."""
    return wikischema / "Main" / f"{_encoded(title)}.wiki"


def parameter_text(name: str, text: str, profile: Profile) -> str:
    """The wikitext of a cell, as a parameter of the row template."""
    if name in profile.by_name and profile.by_name[name].kind == "molecule":
        # The template makes a link of it, in which even an entity would name a category.
        text = _LIKE_A_NAMESPACE.sub(r"\1：", text)
    return escaped(text)


def _row(template: str, row: Mapping[str, str], profile: Profile) -> str:
    lines = (f"|{name}={parameter_text(name, text, profile)}" for name, text in row.items())
    return "\n".join([f"{{{{{template}", *lines, "}}"])


def _flag(template: str, parameters: str = "") -> str:
    return f"{{{{{template}|author=chemprompt{parameters}}}}}"


def _encoded(title: str) -> str:
    return quote(title.replace(" ", "_"), safe="")


def _entity(match: re.Match[str]) -> str:
    """Of the last character, which is enough to disarm the match."""
    return f"{match[0][:-1]}&#{ord(match[0][-1])};"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " * c.isspace() for c in text)
