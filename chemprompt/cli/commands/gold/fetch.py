"""Download the missing papers that are open access, through Unpaywall."""

from urllib.parse import quote

from chembase.errors import CheckFailed
from chemprompt.cli.command import Command, Outcome
from chemprompt.curation.fetching import Fetched, FetchKeys, fetch_papers
from chemprompt.curation.shelf import Shelf
from chemprompt.reports.tables import Block, Heading, Verbatim, counted
from goldsets.goldset import WITHOUT_A_PAPER
from optimizers.runs.observer import Observer
from optimizers.settings import GoldSettings, setting


class FetchSettings(FetchKeys, GoldSettings):
    max_mb: float = setting(100, "Give up on a file larger than so many megabytes.", gt=0)


def fetch(settings: FetchSettings, observer: Observer) -> Outcome[Fetched]:
    result, failure = fetch_papers(Shelf.open(settings).gold, settings, observer, settings.max_mb)
    blocks: list[Block] = [
        f"{counted(len(result.fetched), 'paper')} fetched, {result.present} there already, "
        f"{len(result.missing)} missing."
    ]
    if result.missing:
        blocks.append(Heading("Get these yourself"))
        cause = f"{counted(len(result.missing), 'file')} still missing."
        failure = failure or CheckFailed(cause, fix=WITHOUT_A_PAPER)
    for paper in result.missing:
        source = f"https://doi.org/{quote(paper.doi)}" if paper.doi else paper.id
        blocks.append(Verbatim(f"{source}\n  save as {paper.save_as}\n  ({paper.why})"))
    return Outcome(result, blocks, failure)


COMMAND = Command(
    FetchSettings, fetch, "chemprompt gold fetch topic=<Topic> email=<your address>", "topic"
)
