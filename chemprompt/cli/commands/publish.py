"""Put a prompt page or extracted papers on the live wiki, or take them back."""

from chemprompt.cli.command import Command
from chemprompt.release.pages import PublishedPages, publish_pages
from chemprompt.release.publishing import EXAMPLE, PublishedPrompt, PublishSettings, publish
from chemprompt.reports.outcome import Outcome
from optimizers.runs.observer import Observer


def execute(
    settings: PublishSettings, observer: Observer
) -> Outcome[PublishedPrompt | PublishedPages]:
    outcome = (publish_pages if settings.pages else publish)(settings, observer)
    return Outcome(outcome.result, outcome.blocks, outcome.failure)


COMMAND = Command(PublishSettings, execute, EXAMPLE, "run")
