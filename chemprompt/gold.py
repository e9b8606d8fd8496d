"""The `gold` commands as functions, such as `chemprompt.gold.check` for `chemprompt gold check`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from chemprompt.calling import call_command

if TYPE_CHECKING:
    from chemprompt.api import StrPath
    from chemprompt.curation.audit.workflow import GoldAudit
    from chemprompt.curation.checks import GoldCheck
    from chemprompt.curation.editing.applying import Applied
    from chemprompt.curation.editing.synonyms import Aliases
    from chemprompt.curation.editing.undoing import Undone
    from chemprompt.curation.fetching import Fetched
    from chemprompt.curation.importing import GoldImport
    from chemprompt.curation.labelling.candidates import ReviewQueue
    from chemprompt.curation.labelling.confirming import Confirmed
    from chemprompt.curation.labelling.drafting import Drafted
    from chemprompt.curation.sampling import SpotCheck

__all__ = [
    "aliases",
    "apply",
    "audit",
    "candidates",
    "check",
    "confirm",
    "draft",
    "fetch",
    "import_",
    "sample",
    "undo",
]


def import_(**settings: Any) -> GoldImport:
    """Make gold files from the wiki's XML export, or from a spreadsheet.

    >>> imported = chemprompt.gold.import_(topic="My_topic", investigations="rows.xlsx")
    >>> files = imported.to_pandas()
    """
    result: GoldImport = call_command("gold import", settings)
    return result


def fetch(topic: str, **settings: Any) -> Fetched:
    """Download the missing papers that are open access. Those that are not stand in `missing`.

    >>> missing = chemprompt.gold.fetch("My_topic", email="you@your.org").to_pandas("missing")
    """
    result: Fetched = call_command("gold fetch", settings | {"topic": topic}, may_say_no=True)
    return result


def check(topic: str, **settings: Any) -> GoldCheck:
    """Find faults in the gold set, without a model. They raise `CheckFailed` only with `strict`.

    >>> chemprompt.gold.check("Demo_host_guest").errors
    0
    """
    result: GoldCheck = call_command(
        "gold check", settings | {"topic": topic}, may_say_no=not settings.get("strict")
    )
    return result


def audit(topic: str, **settings: Any) -> GoldAudit:
    """Hold the gold against the papers, and suggest corrections. The gold stays unchanged.

    >>> chemprompt.gold.audit("Demo_host_guest", paper="demo-02", ask=False).publications
    1
    """
    result: GoldAudit = call_command("gold audit", settings | {"topic": topic})
    return result


def apply(topic: str, **settings: Any) -> Applied:
    """Write the corrections that a person has confirmed into the gold.

    >>> changes = chemprompt.gold.apply("My_topic", dry_run=True).to_pandas()
    """
    result: Applied = call_command("gold apply", settings | {"topic": topic})
    return result


def undo(topic: str, **settings: Any) -> Undone:
    """Take back a change to the gold set, or with `list=True` only list the journal.

    >>> chemprompt.gold.undo("Demo_host_guest", list=True).journal
    []
    """
    result: Undone = call_command("gold undo", settings | {"topic": topic})
    return result


def aliases(topic: str, **settings: Any) -> Aliases:
    """Propose synonyms from stored extractions, and add those whose ids are in `accept`.

    >>> proposals = chemprompt.gold.aliases("My_topic").proposals
    >>> added = chemprompt.gold.aliases("My_topic", accept=[proposals[0].id])
    """
    result: Aliases = call_command("gold aliases", settings | {"topic": topic})
    return result


def candidates(topic: str, **settings: Any) -> ReviewQueue:
    """Write a review queue, with the most informative papers first.

    >>> queue = chemprompt.gold.candidates("My_topic", limit=10).to_pandas()
    """
    result: ReviewQueue = call_command("gold candidates", settings | {"topic": topic})
    return result


def draft(topic: str, **settings: Any) -> Drafted:
    """Pre-fill gold files from a model's extraction, for a person to confirm.

    >>> drafted = chemprompt.gold.draft("My_topic", min_count=20, model="openai/gpt-6.1-sol")
    """
    result: Drafted = call_command("gold draft", settings | {"topic": topic})
    return result


def confirm(
    topic: str,
    paper: str | None = None,
    labels: StrPath | None = None,
    *,
    reviewer: str,
    **settings: Any,
) -> Confirmed:
    """Record a person's labels for one paper, or for the ticked papers of a workbook.

    >>> done = chemprompt.gold.confirm("My_topic", "10.1000/x", "checked.csv", reviewer="Me")
    >>> done = chemprompt.gold.confirm("My_topic", labels="gold_drafts.xlsx", reviewer="Me")
    """
    result: Confirmed = call_command(
        "gold confirm",
        settings | {"topic": topic, "paper": paper, "labels": labels, "reviewer": reviewer},
    )
    return result


def sample(topic: str, **settings: Any) -> SpotCheck:
    """Draw a spot check of the gold, or with `record=True` record its outcome.

    >>> len(chemprompt.gold.sample("Demo_host_guest", size=5).to_pandas())
    5
    """
    result: SpotCheck = call_command("gold sample", settings | {"topic": topic})
    return result
