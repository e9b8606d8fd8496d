"""Download the missing papers that are open access, through Unpaywall."""

from urllib.parse import quote

from chemprompt.cli.command import Command
from chemprompt.curation.fetching import Fetched, FetchSettings, fetch_gold
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Heading, Verbatim, counted
from optimizers.runs.observer import Observer


def execute(settings: FetchSettings, observer: Observer) -> Outcome[Fetched]:
    result, failure = fetch_gold(settings, observer)
    blocks: list[Block] = [
        f"{counted(len(result.fetched), 'paper')} fetched, {result.present} there already, "
        f"{len(result.missing)} missing."
    ]
    if result.missing:
        blocks.append(Heading("Get these yourself"))
    for paper in result.missing:
        source = f"https://doi.org/{quote(paper.doi)}" if paper.doi else paper.id
        blocks.append(Verbatim(f"{source}\n  save as {paper.save_as}\n  ({paper.why})"))
    return Outcome(result, blocks, failure)


COMMAND = Command(
    FetchSettings, execute, "chemprompt gold fetch topic=<Topic> email=<your address>", "topic"
)
