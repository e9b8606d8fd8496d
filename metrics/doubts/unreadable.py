"""Numbers that stand beside a glyph which the PDF reader could not identify.

The glyph may be a sign, a decimal point, a power of ten or a unit's prefix. So such a number
speaks neither for the gold nor against it. Nor does one that comes from OCR, which drops those.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from goldsets.gold import Publication
from goldsets.pdf.text import BESIDE_A_NUMBER, UNREADABLE
from metrics.grounding.index import PaperIndex
from topics.amounts import Amount

_DIGITS = re.compile(r"\d+(?:[.,\ufffd]\d+)*")


class DoubtfulNumbers:
    """Those of one paper."""

    def __init__(self, index: PaperIndex, from_ocr: Collection[int] = ()) -> None:
        self.passages: set[int] = set()
        """Those that have one, or that stand under a table's header with such a glyph."""
        self._by_digits: dict[str, list[int]] = defaultdict(list)
        marked = {n for n, passage in enumerate(index.passages) if UNREADABLE in passage.text}
        for number, passage in enumerate(index.passages if marked or from_ocr else ()):
            has_header = marked.intersection(index.header_of(number))
            if passage.page in from_ocr or has_header or has_doubtful_number(passage.text):
                self.passages.add(number)
                for written in _DIGITS.findall(passage.text):
                    for part in {written, *written.split(UNREADABLE)}:
                        self._by_digits[_significant(part)].append(number)

    def passage_with(self, amount: Amount, company: Counter[int] | None = None) -> int | None:
        """One that has the amount's digits, whatever their sign and scale may be."""
        found = self._by_digits.get(_significant(f"{amount.low:.5e}".partition("e")[0]), ())
        return max(found, key=(company or Counter()).__getitem__, default=None)


def ocr_pages(publication: Publication) -> set[int]:
    """From 1, counting on through the supplements that are there."""
    pages, before = set[int](), 0
    for file in publication.files(supplements=True):
        if file.path.is_file():
            pages.update(before + page for page in file.from_ocr)
            before += len(file.pages)
    return pages


def has_doubtful_number(text: str) -> bool:
    return bool(BESIDE_A_NUMBER.search(text))


def _significant(number: str) -> str:
    return re.sub(r"\D", "", number).strip("0")
