"""A paper's files as pages with their numbers, remembered in memory and in the user's cache."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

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
_VERSION = 4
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


Caller = Callable[[Callable[[Any], Any], Any], Any]
"""Applies a function to an argument, here or in another process."""


def _here(work: Callable[[Any], Any], item: Any) -> Any:
    return work(item)


class PrintedFiles:
    """Opens a topic's papers. A file that has changed is read again.

    PyMuPDF serves one thread at a time, and a paper's layout holds it for many seconds. A server
    therefore has `reader` and `painter` work in processes of their own.
    """

    def __init__(self, profile: Profile, reader: Caller = _here, painter: Caller = _here) -> None:
        units = {(c.unit, c.family) for c in profile.columns if c.unit}
        self._own_units = sorted({plain(u) for u, family in units if not parse_unit(u, family)})
        self._reader, self._painter = reader, painter
        self._remembered = lru_cache(_REMEMBERED)(self._load)
        self._reading: dict[Path, threading.Lock] = defaultdict(threading.Lock)

    def __call__(self, paper: Paper) -> PrintedFile:
        paper.require_allowed()
        paper.check_size()
        with self._reading[paper.path]:
            return self._remembered(paper.path, file_fingerprint(paper.path))

    def picture(self, paper: Paper, page: int, width: int) -> bytes:
        """A JPEG of a PDF's page, from 0."""
        rotation = self(paper).pages[page].rotation
        picture: bytes = _called(self._painter, _paint, paper.path, page, rotation, width)
        return picture

    def warm_up(self) -> None:
        """Loads PyMuPDF where the pictures are made, before the first one is asked for."""
        self._painter(_load_pymupdf, None)

    def _load(self, path: Path, digest: str) -> PrintedFile:
        key = fingerprint([digest, self._own_units, READER_VERSION, bool(language_folder())])
        name = f"printed/{key}-v{_VERSION}.json"
        # A cache that cannot be used costs only time. RuntimeError: the user has no home folder.
        with suppress(OSError, ValueError, RuntimeError):
            return _JSON.validate_json((user_cache() / name).read_bytes())
        paper = Paper(path)
        pages = _called(self._reader, _read, path) if paper.is_pdf else (text_page(paper.text),)
        file = PrintedFile(pages, tuple(tuple(numbers_on(p, self._own_units)) for p in pages))
        with suppress(InputError, RuntimeError, ValueError):
            write_text(user_cache() / name, _JSON.dump_json(file).decode(), durable=False)
        return file


def _called(caller: Caller, work: Callable[[Any], Any], path: Path, *more: int) -> Any:
    try:
        return caller(work, (path, *more))
    except ChildProcessError as error:
        raise InputError(f"{path}: the PDF cannot be shown ({error}).") from None


def _load_pymupdf(_: None) -> None:
    import chemprompt.review.locating.pdf_runs  # noqa: F401


def _read(arguments: tuple[Path]) -> tuple[PrintedPage, ...]:
    from chemprompt.review.locating.pdf_runs import pdf_pages

    return tuple(pdf_pages(*arguments))


def _paint(arguments: tuple[Path, int, int, int]) -> bytes:
    from chemprompt.review.locating.pdf_runs import page_picture

    return page_picture(*arguments)
