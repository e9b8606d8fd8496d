"""Writes a prompt page into the wiki's repository."""

from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_text, write_text
from chemprompt.release.checks import Candidate, Release, ReleaseSettings, page_diff
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Verbatim
from chemwiki.lint import Finding
from chemwiki.prompt_page import file_of_title
from metrics.statistics.intervals import Verdict
from optimizers.records import Record
from optimizers.runs.observer import Observer
from optimizers.settings import UserPath, setting

_MAY_BE_SKIPPED = (
    "If the live page was ever edited or published, WikiImport.php skips this file unless it is "
    "given --force."
)


class ExportSettings(ReleaseSettings):
    """The keys of `export`."""

    wiki: UserPath = setting(..., "The wikischema folder, which holds `MediaWiki/`.")
    force: bool = setting(False, "Export without evidence that it beats the present page.")


class Export(Record):
    """The result of `export`."""

    path: str
    written: bool
    verdict: Verdict | None
    diff: str
    """From the page that was there to the new one."""
    warnings: list[str]
    findings: list[Finding] = []
    """The errors that `lint` finds."""
    losses: list[str] = []
    """The columns and papers that got worse, in words."""


def export(settings: ExportSettings, observer: Observer) -> Outcome[Export]:
    wiki = settings.wiki
    check_wiki_folder(wiki)
    candidate = Candidate.of(settings, str(wiki) if wiki.is_dir() else None)
    title = settings.title(candidate.topic)
    page, target = candidate.page, file_of_title(wiki, title)
    release = replacing_in(wiki, candidate, title)
    present = release.present if release.sent == title else None
    refusal, warnings = release.refusal(force=settings.force), list(release.evidence.warnings)
    if not (refusal or settings.force or settings.run):
        refusal = release.untested_refusal()
    if not refusal and not wiki.is_dir():
        warnings.append(f"{wiki} did not exist, and was created.")
    if not refusal and release.other_baseline:
        warnings.append(f"{release.other_baseline} `chemprompt compare` tests the two.")
    for warning in warnings:
        observer.warned(warning)
    diff = page_diff(present or "", page, target, candidate.file)
    blocks: list[Block] = [Verbatim(diff, is_diff=True) if diff else "The page is unchanged."]
    if not refusal:
        if present and present != page:
            blocks.append(f"The page that was there is kept as {release.keep(present)}")
        write_text(target, page)
        blocks += [
            release.evidence.sentence,
            *release.evidence.losses,
            f"Wrote {target}",
            _MAY_BE_SKIPPED,
        ]
    written = Export(
        path=str(target),
        written=not refusal,
        verdict=release.evidence.verdict,
        diff=diff,
        warnings=warnings,
        findings=release.errors,
        losses=list(release.evidence.losses),
    )
    return Outcome(written, blocks, refusal)


def replacing_in(wiki: Path, candidate: Candidate, title: str) -> Release:
    def read(name: str) -> str | None:
        file = file_of_title(wiki, name)
        return read_text(file) if file.exists() else None

    return candidate.replacing(title, read)


def check_wiki_folder(wiki: Path) -> None:
    fix = "wiki= is the wikischema folder, which holds MediaWiki/."
    if wiki.parts[:1] in (("http:",), ("https:",)):
        raise InputError("An export goes into a folder.", fix="A live wiki is edited by `publish`.")
    if any(path.is_file() for path in (wiki / "MediaWiki", wiki, *wiki.parents)):
        raise InputError(f"{wiki}: this is no folder that can hold the page.", fix=fix)
    if wiki.name == "MediaWiki" and not (wiki / "MediaWiki").is_dir():
        raise InputError(f"{wiki}: this is one level too deep.", fix=fix)
    if (wiki / "wikischema" / "MediaWiki").is_dir() and not (wiki / "MediaWiki").is_dir():
        raise InputError(f"{wiki}: this is one level above {wiki / 'wikischema'}.", fix=fix)
