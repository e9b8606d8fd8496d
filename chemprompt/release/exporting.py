"""Writes a prompt page into the wiki's repository."""

from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_text, write_text
from chemprompt.release.checks import NOT_THE_SEED, Release, page_diff
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.summaries.run import verdict_sentence
from chemprompt.reports.tables import Block, Verbatim
from chemwiki.lint import Finding
from chemwiki.prompt_page import page_file
from chemwiki.schema.derive import Schema
from metrics.statistics.intervals import Verdict
from optimizers.records import Record
from optimizers.runs.observer import Observer
from optimizers.settings import Settings, UserPath, setting


class ExportSettings(Settings):
    run: UserPath = setting(..., "A run's folder.")
    wiki: UserPath = setting(..., "The wikischema folder, which holds `MediaWiki/`.")
    force: bool = setting(False, "Export although the verdict is not `better`.")


class Export(Record):
    path: str
    written: bool
    verdict: Verdict | None
    diff: str
    """From the page that was there to the winner."""
    warnings: list[str]
    findings: list[Finding] = []
    """The errors that `lint` finds."""


def export(settings: ExportSettings, observer: Observer) -> Outcome[Export]:
    wiki = settings.wiki
    check_wiki_folder(wiki)
    release = Release.of(settings.run)
    result, page = release.result, release.page
    target = page_file(wiki, result.topic)
    present = read_text(target) if target.exists() else ""
    schema = Schema.read(str(wiki)) if wiki.is_dir() else Schema({})
    refusal = release.refusal(schema, force=settings.force)
    warnings = release.warnings
    if not refusal and not wiki.is_dir():
        warnings.append(f"{wiki} did not exist, and was created.")
    if not refusal and present and not release.was_measured(present):
        warnings.append(f"{NOT_THE_SEED} To test against it, give it to a run as prompt_file=.")
    for warning in warnings:
        observer.warned(warning)
    diff = page_diff(present, page, target, release.folder.prompt)
    blocks: list[Block] = [Verbatim(diff, is_diff=True) if diff else "The page is unchanged."]
    if not refusal:
        if present and present != page:
            blocks.append(f"The page that was there is kept as {release.keep(present)}")
        write_text(target, page)
        blocks += [f"{verdict_sentence(result)} The model was {result.model}.", f"Wrote {target}"]
    written = Export(
        path=str(target),
        written=not refusal,
        verdict=result.verdict,
        diff=diff,
        warnings=warnings,
        findings=release.errors(schema),
    )
    return Outcome(written, blocks, refusal)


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
