"""Creates extracted papers' pages on the live wiki, or takes them back."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from chembase.errors import CheckFailed, ChempromptError, InputError
from chembase.files import fingerprint, write_text
from chembase.shell import command
from chemprompt.extraction.folder import ExtractionFolder
from chemprompt.extraction.records import ExtractedPaper
from chemprompt.extraction.wiki_pages import (
    PAGES,
    WORKBOOKS,
    Listing,
    PageBuilder,
    PaperPages,
    write_workbooks,
)
from chemprompt.release.page_log import Creation, PageLog
from chemprompt.release.publishing import BATCH_ALONE, PublishSettings, open_wiki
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
    values: int | None = None
    doubted: int | None = None
    """The model's values, and those that fail a check. None unless the table is the model's."""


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
    batch: int | None = None
    """The number of the batch that was created, or that a rollback is of."""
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
    record: ExtractedPaper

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
        result = self._result(paper.id, paper.title, status, reason, paper.origin)
        counts = {"values": paper.record.value_count, "doubted": paper.record.doubted}
        return result.model_copy(update=counts) if paper.origin == "model" else result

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
        page = Creation(
            wiki=self.log.wiki,
            paper=paper.id,
            title=title,
            summary=summary,
            batch=self.log.new_batch,
        )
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
    if settings.batch and not settings.rollback:
        raise InputError(BATCH_ALONE)
    folder, wiki = _extraction_folder(settings.pages or Path()), open_wiki(settings.wiki)
    publisher = _Publisher(wiki, PageLog(folder, wiki.link("")), settings.write)
    warnings: list[str] = []
    step: Callable[[str], PublishedPaper]
    if settings.rollback:
        if not (batches := publisher.log.batches()):
            raise CheckFailed(f"{folder} has no page on {wiki}, so there is nothing to roll back.")
        batch = settings.batch or max(batches)
        if batch not in batches:
            raise CheckFailed(
                f"{folder} has no page of batch {batch} on {wiki}.", fix=_batches_left(batches)
            )
        names, step = batches[batch], publisher.roll_back
    else:
        papers, warnings = _papers(folder, settings, wiki)
        batch = publisher.log.new_batch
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
        batch=batch if settings.rollback or publisher.written else None,
        warnings=warnings,
    )
    undo = command("publish", pages=folder, wiki=wiki, batch=batch) + " --rollback"
    blocks = list(_summary(result, settings, undo))
    if settings.rollback:
        blocks.append(f"This is batch {batch}. {_batches_left(publisher.log.batches())}")
    return Outcome(result, blocks, failure or _undone(done, settings))


def _batches_left(batches: Mapping[int, Sequence[str]]) -> str:
    listed = (f"batch={n} ({counted(len(names), 'paper')})" for n, names in sorted(batches.items()))
    return f"On the wiki: {', '.join(listed) or 'no batch'}."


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
    papers, unused = {}, set(listing.changed_files(folder))
    for each in built:
        texts = dict(reversed(each.page.pages(gold.profile).items()))
        files = {title: listing.written_as(each, title) for title in texts}
        edits = {t: text for t in texts if (text := listing.edited(folder, files[t]))}
        unused -= {page_path(folder / PAGES, files[title]) for title in edits}
        papers[each.paper.id] = _paper(each, texts | edits, edits)
        if each.is_confirmed and papers[each.paper.id].origin == "edited":
            warnings.append(
                f"The edited table of {each.page.title} is used, not its confirmed rows."
            )
    _require_no_lost_edit(folder, sorted(unused))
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
        _write_preview(folder / _PREVIEW, [paper.texts for paper in papers.values()])
        write_workbooks(folder / _PREVIEW, built, gold.profile)
    return papers, warnings


def _require_no_lost_edit(folder: Path, unused: Sequence[Path]) -> None:
    if unused:
        raise InputError(
            "\n  ".join(["These edited files are no page of any paper here:", *map(str, unused)]),
            fix="Move them out of the folder, after making their corrections in the files that "
            f"`extract` wrote. A title is changed in {folder / 'papers'}, not by a file's name.",
        )
    if edited := Listing.of(folder / _PREVIEW).changed_files(folder / _PREVIEW):
        raise InputError(
            "\n  ".join(
                ["A preview is never sent, but these files were edited:", *map(str, edited)]
            ),
            fix=f"Make the corrections in {folder / PAGES / 'Main'}, and then delete these files.",
        )


def _write_preview(folder: Path, papers: Sequence[Mapping[str, str]]) -> None:
    texts = {title: text for pages in papers for title, text in pages.items()}
    Listing().save(folder)  # If this is stopped halfway, no file may pass for an edited one.
    for path in (folder / PAGES).glob("Main/*.wiki"):
        path.unlink()
    for title, text in texts.items():
        write_text(page_path(folder / PAGES, title), text)
    Listing(fingerprints={title: fingerprint(text) for title, text in texts.items()}).save(folder)


def _paper(built: PaperPages, texts: dict[str, str], edits: dict[str, str]) -> _Paper:
    title = built.page.title
    origin: Origin = "confirmed" if built.is_confirmed else "model"
    doi = read_publication(edits[title]).doi if title in edits else built.page.doi
    is_edited = f"{title}/{INVESTIGATION}" in edits
    return _Paper(built.paper.id, title, doi, "edited" if is_edited else origin, texts, built.paper)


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


def _line(paper: PublishedPaper) -> tuple[str, ...]:
    doubted = f"{paper.doubted} of {paper.values}" if paper.values else ""
    return paper.title, paper.status, _ROWS[paper.origin] if paper.origin else "", doubted


def _summary(result: PublishedPages, settings: PublishSettings, undo: str) -> Iterator[Block]:
    if result.papers:
        header = ("Page", "Status", "Table", "Doubted values")
        yield Table(header, list(map(_line, result.papers)), text_columns=3)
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
        yield "To preview taking these back:"
        yield Verbatim(undo)
