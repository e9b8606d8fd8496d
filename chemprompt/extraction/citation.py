"""A paper's title and DOI, without a model."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from chembase.files import read_bytes
from goldsets.papers import Paper
from metrics.grounding.quotes import QuoteFinder

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"|]*[^\s\"|.,;:)\]]")
_DOI_AS_A_NAME = re.compile(r"(10\.\d{4,9})_(\S+)")
_FIRST_PAGES = 2
_FEWEST_TITLE_WORDS = 3
_WORDS_OF_A_HEADLINE = range(4, 41)
_MOST_LINES_OF_A_HEADLINE = 5
_LARGER_THAN_THE_BODY = 1.2
_KIND_OF_ARTICLE = re.compile(
    r"(?:(?:research|review|original|full|regular|short) )*(?:article|paper|communication)", re.I
)
_NO_TITLE = re.compile(
    r"\b(?:journal|proceedings) of\b|accepted manuscript|supp\w+ information|www\.|https?:", re.I
)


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
    """That of the PDF's metadata if the paper bears it out, or else its headline. May be empty."""
    if not paper.is_pdf:
        return ""
    from goldsets.pdf.document import opened

    with opened(read_bytes(paper.path), paper.path) as document:
        words = ((document.metadata or {}).get("title") or "").split()
        headline = _headline(document[0].get_text("dict", flags=0)["blocks"])
    quotes = QuoteFinder(paper.pages[:_FIRST_PAGES])
    # The last word may be a footnote's mark.
    titles = (" ".join(kept) for kept in (words, words[:-1]) if len(kept) >= _FEWEST_TITLE_WORDS)
    return next(filter(quotes.find, titles), headline)


def _headline(blocks: list[Any]) -> str:
    """The largest text of a page that is as long as a title, and stands out from the body."""
    passages = list(_passages(blocks))
    letters: Counter[int] = Counter()
    for size, lines in passages:
        letters[size] += sum(map(len, lines))
    body = max(letters, key=letters.__getitem__, default=0)
    for size, lines in sorted(passages, key=lambda passage: -passage[0]):
        text = "".join(line if line.endswith("-") else f"{line} " for line in lines)
        fits = len(lines) <= _MOST_LINES_OF_A_HEADLINE and len(text.split()) in _WORDS_OF_A_HEADLINE
        if fits and size >= body * _LARGER_THAN_THE_BODY and not _NO_TITLE.search(text):
            return unicodedata.normalize("NFKC", text).rstrip(" *†‡§")
    return ""


def _passages(blocks: list[Any]) -> Iterator[tuple[int, list[str]]]:
    """Level lines that follow each other in one size of type, with that size."""
    lines = [
        (round(max(span["size"] for span in line["spans"])), text)
        for block in blocks
        for line in block.get("lines", ())
        if line["dir"][0] > 0.99
        and (text := " ".join("".join(span["text"] for span in line["spans"]).split()))
        and not _KIND_OF_ARTICLE.fullmatch(text)
    ]
    for size, run in groupby(lines, key=lambda line: line[0]):
        yield size, [text for _, text in run]
