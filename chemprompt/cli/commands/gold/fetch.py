"""Get the missing papers from the wiki's store, or through Unpaywall."""

from urllib.parse import quote

from chemprompt.cli.command import Command
from chemprompt.curation.fetching import Fetched, FetchSettings, fetch_gold
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Heading, Verbatim, counted
from optimizers.runs.observer import Observer


def execute(settings: FetchSettings, observer: Observer) -> Outcome[Fetched]:
    result, failure = fetch_gold(settings, observer)
    supplements = sum(file.is_supplement for file in result.fetched)
    fetched = counted(len(result.fetched) - supplements, "paper")
    fetched += f" and {counted(supplements, 'supplement')}" if supplements else ""
    blocks: list[Block] = [
        f"{fetched} fetched, {result.present} there already, {len(result.missing)} missing."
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
