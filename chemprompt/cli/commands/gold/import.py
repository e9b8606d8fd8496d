"""Make gold files from a live wiki, its XML export, or a spreadsheet."""

import json
from pathlib import Path

from chembase.secrets import redacted
from chembase.shell import command
from chemprompt.cli.command import Command
from chemprompt.curation.importing import EXAMPLE, GoldImport, ImportSettings, import_gold
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Heading, Table, Verbatim, counted
from optimizers.runs.observer import Observer

_MOST_LISTED = 40


def execute(settings: ImportSettings, observer: Observer) -> Outcome[GoldImport]:
    result, failure = import_gold(settings)
    return Outcome(result, [*_summary(result), *_next(result, settings)], failure)


def _next(result: GoldImport, settings: ImportSettings) -> list[Block]:
    topics = {file.topic for file in result.publications}
    if result.dry_run or not settings.wiki or len(topics) != 1:
        return []
    data = {} if settings.data == Path("datasets") else {"data": settings.data}
    return [
        Heading("Next"),
        "The columns' units come from the wiki, so give later commands the same wiki=. "
        "This one says what is still missing:",
        Verbatim(command("doctor", topic=topics.pop(), **data, wiki=redacted(settings.wiki))),
    ]


def _summary(result: GoldImport) -> list[Block]:
    blocks: list[Block] = []
    kept = [file for file in result.publications if file.status == "kept"]
    for topic in dict.fromkeys(file.topic for file in result.publications):
        own = [file for file in result.publications if file.topic == topic]
        states = [file.status for file in own]
        tally = ", ".join(f"{states.count(state)} {state}" for state in dict.fromkeys(states))
        size = f"{counted(len(own), 'publication')}, {counted(sum(f.rows for f in own), 'row')}"
        blocks.append(f"{Path(own[0].path).parent}: {size} ({tally}).")
    if kept:
        blocks += _listed("Kept, although the source differs", [(f.id, f.why) for f in kept])
    if drafts := [(file.id, file.draft) for file in result.publications if file.draft]:
        blocks += _listed("Drafts, which are not gold", drafts)
        blocks.append(
            "Correct these in the wiki and import again, or in `chemprompt review`. "
            "An export tells who wrote a table only if it includes the pages' history."
        )
    if result.skipped:
        blocks += _listed("Skipped", [(each.what, each.why) for each in result.skipped])
    if result.unknown_headers:
        blocks += [
            Heading("Headers that are no column"),
            "Their cells were left out. If these guesses are right, import again with "
            "--use-guesses --update. Otherwise correct them, save them as a file, and pass "
            "mapping=<file> --update. null leaves a header out, and [?] needs a unit.",
            Verbatim(json.dumps(result.unknown_headers, indent=1, ensure_ascii=False)),
        ]
    blocks += result.warnings[:_MOST_LISTED]
    return [*blocks, "This was a dry run: nothing was written."] if result.dry_run else blocks


def _listed(title: str, lines: list[tuple[str, str]]) -> list[Block]:
    blocks: list[Block] = [Heading(title), Table(("What", "Why"), lines[:_MOST_LISTED], 2)]
    rest = len(lines) - _MOST_LISTED
    return [*blocks, f"--json lists the other {rest}."] if rest > 0 else blocks


COMMAND = Command(ImportSettings, execute, EXAMPLE, "investigations")
