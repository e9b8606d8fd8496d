"""Creates extracted papers' pages on the live wiki, or takes them back."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from chembase.errors import CheckFailed, ChempromptError, InputError
from chembase.files import fingerprint, write_text
from chembase.shell import command
from chemprompt.extraction.folder import ExtractionFolder
from chemprompt.extraction.wiki_pages import (
    PAGES,
    WORKBOOKS,
    Listing,
    PageBuilder,
    PaperPages,
    write_workbooks,
)
from chemprompt.release.page_log import Creation, PageLog
from chemprompt.release.publishing import PublishSettings, open_wiki
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Table, Verbatim, counted
from chemwiki.live.api import Wiki
from chemwiki.live.dois import DoiIndex
from chemwiki.live.failures import IllegalTitle
from chemwiki.page_contents import read_publication
from chemwiki.publication import INVESTIGATION, page_path
from goldsets.goldset import load_gold_set
from optimizers.records import Record
from optimizers.runs.observer import Observer

Status = Literal["to create", "created", "done before", "skipped", "failed", "to delete", "deleted"]
Origin = Literal["model", "confirmed", "edited"]

_PREVIEW = "preview"
_ROWS = {"model": "model-labelled rows", "confirmed": "confirmed rows", "edited": "edited by hand"}
_OF_A_PROMPT = ("run", "evidence", "overwrite")


class PublishedPaper(Record):
    """What became, or would become, of one paper's pages."""

    id: str
    title: str
    url: str
    status: Status
    reason: str = ""
    origin: Origin | None = None
    """Where its table is from. None in a rollback."""


class PublishedPages(Record):
    """The result of `publish pages=`."""

    main_table = "papers"

    written: bool
    """Whether the wiki was changed."""
    papers: list[PublishedPaper]
    left: list[str] = []
    """The papers that were not reached before it stopped."""
    preview: str | None = None
    """The folder that holds the pages as they would be sent."""
    warnings: list[str] = []


@dataclass(frozen=True)
class _Paper:
    """A paper's pages as they are sent."""

    id: str
    title: str
    doi: str
    origin: Origin
    texts: dict[str, str]
    """By title. The table goes first, as in the wiki's import, so no page shows a missing one."""

    def summary(self, title: str) -> str:
        digest = fingerprint(self.texts[title])[:10]
        return f"chemprompt: created from an extraction, {_ROWS[self.origin]}, text {digest}."


@dataclass
class _Publisher:
    """Looks at each paper's place on the wiki, and with `write` changes it."""

    wiki: Wiki
    log: PageLog
    write: bool
    written: bool = False
    claimed: dict[str, str] = field(default_factory=dict)
    """The titles that this command has given a DOI to."""

    def __post_init__(self) -> None:
        self._dois, self._earlier = DoiIndex(self.wiki), self.log.by_paper()

    def publish(self, paper: _Paper) -> PublishedPaper:
        try:
            status, reason = self._publish(paper)
        except (CheckFailed, IllegalTitle) as error:  # A lost race or a filter: the rest go on.
            status, reason = "failed", error.cause
        return self._result(paper.id, paper.title, status, reason, paper.origin)

    def _publish(self, paper: _Paper) -> tuple[Status, str]:
        earlier = {page.title: page for page in self._earlier.get(paper.id, ())}
        if done := self._done_before(paper, list(earlier.values())):
            return done
        missing = []
        for title in dict.fromkeys((paper.title, f"{paper.title}/{INVESTIGATION}")):
            present = self.wiki.read(title)
            if present and not (title in earlier and earlier[title].made(present)):
                return "skipped", f"The page {title} exists."
            missing += [] if present else [title]
        if paper.doi:
            claimant = self.claimed.get(paper.doi.casefold())
            if holders := [claimant] if claimant else self._dois.pages_with(paper.doi):
                return "skipped", f"Its DOI {paper.doi} is that of the page {holders[0]}."
            self.claimed[paper.doi.casefold()] = paper.title
        if not self.write:
            return "to create", ""
        for title in paper.texts:
            if title in missing:
                self._create(paper, title)
        return "created", ""

    def _done_before(self, paper: _Paper, earlier: Sequence[Creation]) -> tuple[Status, str] | None:
        for page in (each for each in earlier if "/" not in each.title):
            present = self.wiki.read(page.title)
            if page.revision and not present:
                return "skipped", "It was published before, and has been deleted since."
            if page.revision or (present and page.made(present)):
                now = {title: paper.summary(title) for title in paper.texts}
                is_same = now == {each.title: each.summary for each in earlier}
                return "done before", "" if is_same else "It has changed here, and not on the wiki."
        return None

    def _create(self, paper: _Paper, title: str) -> None:
        summary = paper.summary(title)
        page = Creation(wiki=self.log.wiki, paper=paper.id, title=title, summary=summary)
        self.log.note(page)
        try:
            saved = self.wiki.edit(title, paper.texts[title], summary, None)
        except (CheckFailed, InputError):  # It is certain that nothing was saved.
            self.log.forget(page)
            raise
        self.written = True
        self.log.note(page.model_copy(update={"revision": saved.id}))

    def roll_back(self, paper: str) -> PublishedPaper:
        """Deletes a paper's pages only if nobody has edited any of them."""
        pages = self._earlier[paper]
        title, found = pages[-1].title.partition("/")[0], []
        for page in reversed(pages):
            present = self.wiki.read(page.title)
            if present and not page.made(present):
                reason = f"{present.user or 'Somebody'} has edited {page.title} since."
                return self._result(paper, title, "skipped", reason)
            found.append((page, present))
        if not self.write:
            return self._result(paper, title, "to delete")
        for page, present in found:
            if present:
                self.wiki.delete(present, "Rolled back with chemprompt.")
                self.written = True
            self.log.forget(page)
        return self._result(paper, title, "deleted")

    def _result(
        self, paper: str, title: str, status: Status, reason: str = "", origin: Origin | None = None
    ) -> PublishedPaper:
        url = self.wiki.link(title)
        return PublishedPaper(
            id=paper, title=title, url=url, status=status, reason=reason, origin=origin
        )


def publish_pages(settings: PublishSettings, observer: Observer) -> Outcome[PublishedPages]:
    for key in _OF_A_PROMPT:
        if getattr(settings, key):
            raise InputError(
                f"{key}= is for a prompt page, and does not go with pages=.",
                fix="pages= replaces no page, whatever the settings.",
            )
    folder, wiki = _extraction_folder(settings.pages or Path()), open_wiki(settings.wiki)
    publisher = _Publisher(wiki, PageLog(folder, wiki.link("")), settings.write)
    warnings: list[str] = []
    step: Callable[[str], PublishedPaper]
    if settings.rollback:
        names, step = list(publisher.log.by_paper()), publisher.roll_back
        if not names:
            raise CheckFailed(f"{folder} has no page on {wiki}, so there is nothing to roll back.")
    else:
        papers, warnings = _papers(folder, settings, wiki)
        names, step = list(papers), lambda name: publisher.publish(papers[name])
    for warning in warnings:
        observer.warned(warning)
    done: list[PublishedPaper] = []
    failure: BaseException | None = None
    try:
        for name in names:
            done.append(step(name))
            if settings.write:
                observer.noted(f"{len(done)} of {len(names)}, {done[-1].status}: {done[-1].title}")
    except (ChempromptError, KeyboardInterrupt) as error:
        failure = error
    result = PublishedPages(
        written=publisher.written,
        papers=done,
        left=names[len(done) :],
        preview=None if settings.write or settings.rollback else str(folder / _PREVIEW),
        warnings=warnings,
    )
    undo = command("publish", pages=folder, wiki=wiki) + " --rollback --write"
    return Outcome(
        result, list(_summary(result, settings, undo)), failure or _undone(done, settings)
    )


def _extraction_folder(given: Path) -> Path:
    """Its `wiki/` and `wiki/Main/` stand for it too."""
    for folder, inside in (
        (given, ()),
        (given.parent, (PAGES,)),
        (given.parent.parent, (PAGES, "Main")),
    ):
        if given == folder.joinpath(*inside) and (folder / "papers").is_dir():
            return folder
    raise InputError(
        f"{given}: this is no folder that `extract` wrote.",
        fix="pages= is its out=, by default extracted/<Topic>.",
    )


def _papers(
    folder: Path, settings: PublishSettings, wiki: Wiki
) -> tuple[dict[str, _Paper], list[str]]:
    """Built anew, with the units and molecules that the wiki has today. With any warnings."""
    records = ExtractionFolder(folder).papers()
    if not records:
        raise InputError(f"{folder}: there is no extracted paper in it.")
    gold = load_gold_set(records[0].topic, settings.data, settings.molecules, wiki=wiki.api)
    listing, warnings = Listing.of(folder), list(gold.resolved.warnings)
    built = PageBuilder(gold, listing.include).build(records)
    papers = {}
    for each in built:
        texts = dict(reversed(each.page.pages(gold.profile).items()))
        edits = {t: text for t in texts if (text := listing.edited(folder, t)) is not None}
        papers[each.paper.id] = _paper(each, texts | edits, edits)
        if each.is_confirmed and papers[each.paper.id].origin == "edited":
            warnings.append(
                f"The edited table of {each.page.title} is used, not its confirmed rows."
            )
    known = {paper.id for paper in records}
    for path in sorted((folder / "papers").glob("[!.]*.json")):
        if path.stem not in known:
            warnings.append(f"{path} cannot be read, and is left out. `extract` makes it again.")
    if untitled := [paper.id for paper in records if paper.title == paper.id]:
        warnings.append(
            f"No title was found in {counted(len(untitled), 'paper')}, so the file's name is used. "
            f"To change it, set `title` in a record such as {folder / 'papers' / untitled[0]}.json."
        )
    if not settings.write:
        for path in (folder / _PREVIEW / PAGES).glob("Main/*.wiki"):
            path.unlink()
        for paper in papers.values():
            for title, text in paper.texts.items():
                write_text(page_path(folder / _PREVIEW / PAGES, title), text)
        write_workbooks(folder / _PREVIEW, built, gold.profile)
    return papers, warnings


def _paper(built: PaperPages, texts: dict[str, str], edits: dict[str, str]) -> _Paper:
    title = built.page.title
    origin: Origin = "confirmed" if built.is_confirmed else "model"
    doi = read_publication(edits[title]).doi if title in edits else built.page.doi
    is_edited = f"{title}/{INVESTIGATION}" in edits
    return _Paper(built.paper.id, title, doi, "edited" if is_edited else origin, texts)


def _undone(done: Sequence[PublishedPaper], settings: PublishSettings) -> CheckFailed | None:
    if failed := sum(paper.status == "failed" for paper in done):
        return CheckFailed(
            f"{counted(failed, 'paper')} could not be published.",
            fix="The same command tries again. A rollback removes a table that is left over.",
        )
    if settings.rollback and (kept := sum(paper.status == "skipped" for paper in done)):
        return CheckFailed(
            f"The pages of {counted(kept, 'paper')} were edited, and are left alone."
        )
    return None


def _summary(result: PublishedPages, settings: PublishSettings, undo: str) -> Iterator[Block]:
    if result.papers:
        lines = [(p.title, p.status, _ROWS[p.origin] if p.origin else "") for p in result.papers]
        yield Table(("Page", "Status", "Table"), lines, text_columns=3)
        yield from (f"{paper.id}: {paper.reason}" for paper in result.papers if paper.reason)
        tally = Counter(paper.status for paper in result.papers)
        yield f"Papers: {', '.join(f'{number} {status}' for status, number in tally.items())}."
    if result.left:
        yield f"Still to do: {counted(len(result.left), 'paper')}. The same command goes on."
    if result.preview:
        yield f"What would be sent is in {PAGES}/, and each table also in {WORKBOOKS}/, of:"
        yield Verbatim(result.preview)
    if not settings.write:
        yield "Nothing was written to the wiki. To do so, add --write."
    elif result.written and not settings.rollback:
        yield "To take them back:"
        yield Verbatim(undo)
