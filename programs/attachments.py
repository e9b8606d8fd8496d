"""What a model is given of a publication: files or text, and pictures of pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from chembase.errors import InputError
from goldsets.gold import Publication
from goldsets.papers import Paper
from metrics.grounding.selection import Selector
from programs.gateway.calls import Delivery, PageImage, Part, Pdf


@dataclass(frozen=True)
class Attachments:
    """How a publication is sent. The wiki does it as by default, but with its supplements."""

    supplements: bool = False
    vision: int = 0
    drop_references: bool = False
    excerpt: Callable[[Paper], str] | None = None
    """Gives the text that is sent in place of the whole."""

    def files(self, publication: Publication) -> tuple[Paper, ...]:
        return publication.files(supplements=self.supplements)

    def parts(self, files: Sequence[Paper], delivery: Delivery) -> list[Part]:
        parts: list[Part] = []
        for number, paper in enumerate(files):
            pictured = set()
            if paper.is_pdf and delivery.pdf:
                parts.append(Pdf(paper))
            else:
                text = self._text(paper)
                title = f"Supplementary information {number}:\n" if number else ""
                parts += [title + text] if text else []
                pictured |= set(paper.scanned if delivery.images else ())
            if paper.is_pdf and self.vision and not number:
                pictured |= set(range(1, min(self.vision, len(paper.pages)) + 1))
            parts += [PageImage(paper, page) for page in sorted(pictured)]
        _check_size([part.paper for part in parts if isinstance(part, Pdf)], delivery)
        return parts

    def _text(self, paper: Paper) -> str:
        if self.excerpt:
            return self.excerpt(paper)
        return paper.text_without_references if self.drop_references else paper.text


def _check_size(pdfs: Sequence[Paper], delivery: Delivery) -> None:
    """So that a run is refused before it has paid for other papers."""
    for limit, unit, measure in (
        (delivery.most_pdf_mb, "MB", _megabytes),
        (delivery.most_pdf_pages, "pages", _pages),
    ):
        if limit and (size := sum(map(measure, pdfs))) > limit:
            names = ", ".join(str(paper.path) for paper in pdfs)
            raise InputError(
                f"{names}: {round(size, 1):g} {unit} of PDF, and the provider takes {limit} {unit} "
                "in one request.",
                fix="Save a smaller copy, or use send=text.",
            )


def _megabytes(paper: Paper) -> float:
    return paper.path.stat().st_size / 2**20 if paper.path.is_file() else 0


def _pages(paper: Paper) -> float:
    return len(paper.pages)


def excerpts_by(selector: Selector) -> Callable[[Paper], str]:
    """A search sends each paper many times, and selects from it once."""
    return lru_cache(maxsize=256)(lambda paper: selector(paper.pages).text)


def unsent_supplements(publications: Sequence[Publication], *, si: bool) -> list[str]:
    """A warning if the gold has supplements that are not sent."""
    count = 0 if si else sum(bool(publication.supplements) for publication in publications)
    if not count:
        return []
    return [
        f"The supplements of {count} of the papers are not sent, though the wiki sends every "
        "attached file. Add si=true to measure its request."
    ]
