"""A paper's title and DOI, without a model."""

import re
from collections import Counter

from chembase.files import read_bytes
from goldsets.papers import Paper
from metrics.grounding.quotes import QuoteFinder

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"|]*[^\s\"|.,;:)\]]")
_DOI_AS_A_NAME = re.compile(r"(10\.\d{4,9})_(\S+)")
_FIRST_PAGES = 2
_FEWEST_TITLE_WORDS = 3


def find_doi(paper: Paper) -> str:
    """The one that its first pages print most often, unless the file is named after another."""
    printed = Counter(_DOI.findall(" ".join(paper.pages[:_FIRST_PAGES])))
    named = _DOI_AS_A_NAME.fullmatch(paper.path.stem)
    if not named:
        return str(printed.most_common(1)[0][0]) if printed else ""
    # In a file's name an underscore may stand for a slash, or for itself.
    same = (doi for doi in printed if doi.replace("/", "_").lower() == named[0].lower())
    return next(same, f"{named[1]}/{named[2]}")


def find_title(paper: Paper) -> str:
    """That of the PDF's metadata, as far as the paper bears it out. Empty if it does not."""
    if not paper.is_pdf:
        return ""
    from goldsets.pdf.document import opened

    with opened(read_bytes(paper.path), paper.path) as document:
        words = ((document.metadata or {}).get("title") or "").split()
    quotes = QuoteFinder(paper.pages[:_FIRST_PAGES])
    # The last word may be a footnote's mark.
    titles = (" ".join(kept) for kept in (words, words[:-1]) if len(kept) >= _FEWEST_TITLE_WORDS)
    return next(filter(quotes.find, titles), "")
