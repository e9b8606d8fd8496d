"""A paper's files as pages with their numbers, remembered in memory and in the user's cache."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from chembase.errors import InputError
from chembase.files import file_fingerprint, fingerprint, user_cache, write_text
from chemprompt.review.locating.numbers import PrintedNumber, numbers_on
from chemprompt.review.locating.runs import PrintedPage, text_page
from goldsets.papers import Paper
from goldsets.pdf.cache import READER_VERSION
from goldsets.pdf.references import listed_references
from goldsets.pdf.tesseract import language_folder
from topics.profile import Profile
from topics.typography import plain
from topics.units import parse_unit

# Raise this with every change to the runs or the numbers that a file gives.
_VERSION = 1
_REMEMBERED = 24


@dataclass(frozen=True)
class PrintedFile:
    """The pages of a paper or a supplement, and the numbers on each."""

    pages: tuple[PrintedPage, ...]
    numbers: tuple[tuple[PrintedNumber, ...], ...]

    def in_references(self, page: int, position: int) -> bool:
        return any(position in span for span in self._references.get(page, ()))

    def all_numbers(self) -> Iterator[tuple[int, PrintedNumber]]:
        return ((page, number) for page, on in enumerate(self.numbers) for number in on)

    @cached_property
    def _references(self) -> dict[int, list[range]]:
        return listed_references([page.text for page in self.pages])


_JSON = TypeAdapter(PrintedFile)


class PrintedFiles:
    """Opens a topic's papers. A file that has changed is read again."""

    def __init__(self, profile: Profile) -> None:
        units = {(c.unit, c.family) for c in profile.columns if c.unit}
        self._own_units = sorted({plain(u) for u, family in units if not parse_unit(u, family)})
        self._remembered = lru_cache(_REMEMBERED)(self._load)
        self._reading: dict[Path, threading.Lock] = defaultdict(threading.Lock)

    def __call__(self, paper: Paper) -> PrintedFile:
        paper.require_allowed()
        paper.check_size()
        with self._reading[paper.path]:
            return self._remembered(paper.path, file_fingerprint(paper.path))

    def _load(self, path: Path, digest: str) -> PrintedFile:
        key = fingerprint([digest, self._own_units, READER_VERSION, bool(language_folder())])
        name = f"printed/{key}-v{_VERSION}.json"
        # A cache that cannot be used costs only time. RuntimeError: the user has no home folder.
        with suppress(OSError, ValueError, RuntimeError):
            return _JSON.validate_json((user_cache() / name).read_bytes())
        pages = _pages(Paper(path))
        file = PrintedFile(pages, tuple(tuple(numbers_on(p, self._own_units)) for p in pages))
        with suppress(InputError, RuntimeError, ValueError):
            write_text(user_cache() / name, _JSON.dump_json(file).decode(), durable=False)
        return file


def _pages(paper: Paper) -> tuple[PrintedPage, ...]:
    if not paper.is_pdf:
        return (text_page(paper.text),)
    from chemprompt.review.locating.pdf_runs import pdf_pages

    return tuple(pdf_pages(paper.path))
