"""Extracted papers as the wiki's pages, in a folder that its importer reads."""

from collections.abc import Callable, Sequence
from pathlib import Path

from chembase.files import fingerprint, write_text
from chemprompt.extraction.records import ExtractedPaper, ExtractedRow
from chemwiki.publication import INVESTIGATION, PublicationPage, nearest_title, page_path
from goldsets.goldset import GoldSet
from topics.names import Lexicon, read_name
from topics.profile import Profile


def write_pages(
    wikischema: Path, papers: Sequence[ExtractedPaper], gold: GoldSet, *, include: bool
) -> None:
    molecule_page, taken = _molecule_pages(gold), set[str]()
    for paper in papers:
        title = nearest_title(paper.title)
        if not title or title.casefold() in taken:
            title = f"{title or 'Paper'} ({fingerprint(paper.id)[:6]})"
        taken.add(title.casefold())
        page = PublicationPage(
            title=title,
            doi=paper.doi,
            prose=paper.prose,
            rows=[_parameters(row, gold.profile, molecule_page, include) for row in paper.rows],
            doubts=_doubts(paper) if paper.needs_review else (),
            origin=f"Model-written by {paper.model} with chemprompt, prompt {paper.prompt}.",
        )
        for name, text in page.pages(gold.profile).items():
            write_text(page_path(wikischema, name), text)
        if not paper.rows:  # An earlier extraction may have found some.
            page_path(wikischema, f"{title}/{INVESTIGATION}").unlink(missing_ok=True)


def _doubts(paper: ExtractedPaper) -> list[str]:
    rows = enumerate(paper.rows, 1)
    return [*paper.problems, *(f"Row {n}: {doubt}." for n, row in rows for doubt in row.doubts)]


def _parameters(
    row: ExtractedRow, profile: Profile, molecule_page: Callable[[str], str], include: bool
) -> dict[str, str]:
    parameters, details = {}, []
    for name, value in row.values.items():
        column = profile.by_name.get(name)
        if column is None or (column.numeric and value.verdicts.storable is False):
            # In its own column it would store nothing, and can break the page's unit conversion.
            unit = value.unit if value.value[-1].isdigit() else None
            details.append(f"{name}: {value.value} {unit or ''}".strip())
        else:
            is_molecule = column.kind == "molecule"
            parameters[name] = molecule_page(value.value) if is_molecule else value.value
    if row.qualified:
        details.append(f"As written: {'; '.join(row.qualified)}")
    if row.findings:
        details.append(f"To review: {'; '.join(row.findings)}")
    if details:
        parameters["details"] = ". ".join(details)
    return parameters | {"include": "Yes" if include and not row.findings else "No"}


def _molecule_pages(gold: GoldSet) -> Callable[[str], str]:
    """Gives a name's Molecule page if the registry knows it, and else the name."""
    lexicon = Lexicon(gold.synonyms)
    names = ((text, read_name(text)) for group in reversed(gold.synonyms) for text in group)
    pages = {lexicon.identity(name): text for text, name in names if name.is_page}
    pages.pop(None, None)
    return lambda text: pages.get(lexicon.identity(read_name(text[:200])), text)
