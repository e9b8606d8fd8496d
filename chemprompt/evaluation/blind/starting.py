"""Starts a blind comparison, or tells how far the one with the same settings is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path

from chembase.errors import InputError
from chembase.files import file_fingerprint, fingerprint
from chembase.shell import command
from chemprompt.evaluation.asking import ask
from chemprompt.evaluation.blind.comparison import BlindComparison, BlindRecord, blind_comparisons
from chemprompt.evaluation.blind.verdict import BlindResult
from chemprompt.evaluation.compare_settings import (
    NOTHING_SPENT,
    CompareSettings,
    planned,
    two_pages,
    winner_of,
)
from chemprompt.evaluation.comparison_folder import UNLIKE_THE_WIKI, page_fingerprint, shipping_keys
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.summaries.run import spend_sentence
from chemprompt.reports.tables import Block, Verbatim, counted
from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from optimizers.records import Forecast
from optimizers.runs.observer import Observer
from optimizers.settings import beyond_the_wiki
from programs.page import Page
from topics.profile import profile_name

_DECIDE_THE_REPLIES = {
    "model", "api", "send", "vision", "drop_references", "structured", "temperature", "max_tokens",
    "reasoning_effort", "context", "context_share", "cheap_model", "si",
}  # fmt: skip
_USUAL_ROWS = 10


def compare_blind(
    settings: CompareSettings,
    gold: GoldSet,
    unlabelled: Callable[[], Sequence[Publication]],
    observer: Observer,
) -> Outcome[BlindResult | Forecast]:
    """`unlabelled` finds the topic's papers that have no gold."""
    assert settings.blind
    profile, started = gold.profile, datetime.now(UTC)
    pages = two_pages(settings, profile)
    a, b = (page.render() for page in pages)
    if a == b:
        raise InputError("The two pages are the same, so there is nothing to decide.")
    digests = page_fingerprint(a), page_fingerprint(b)
    request = fingerprint([digests, settings.model_dump(include=_DECIDE_THE_REPLIES)])
    earlier = blind_comparisons(settings.out, profile.topic)
    same = (c for c in earlier if (c.record.request, c.record.size) == (request, settings.blind))
    if not settings.plan and (found := next(same, None)):
        return Outcome(found.result(), _screen(found, settings))
    tried = [c for c in earlier if digests[1] in c.record.pages and c.decisions()]
    papers = _drawn(unlabelled(), pages, tried, gold, settings)
    if settings.plan:
        sized = _with_usual_rows(papers, gold)
        plan = planned(pages, sized, {"blind": [p.id for p in papers]}, gold, settings)
        return Outcome(plan.result, [*plan.blocks, NOTHING_SPENT])
    # What is amiss with the gold files has no bearing here.
    asked = ask(pages, papers, replace(gold, warnings=()), settings, observer)
    if asked.failure:  # Nobody should spend decisions on a verdict that could not be final.
        raise asked.failure
    caveats = beyond_the_wiki(dict(settings))
    if tried:
        caveats.append(
            f"Page b had been in {counted(len(tried), 'blind comparison')} before, on other "
            "papers. Trying until one succeeds makes a chance gain likelier."
        )
    record = BlindRecord(
        topic=profile.topic,
        started=started,
        model=asked.model,
        profile=profile_name(profile.fingerprint, profile.version),
        pages=digests,
        names=_names(settings),
        size=settings.blind,
        request=request,
        unscored=asked.unscored,
        flaw=UNLIKE_THE_WIKI if settings.structured else None,
        caveats=caveats,
        shipping_keys=({"run": str(settings.run)} if settings.run else {})
        | shipping_keys(settings),
    )
    made = BlindComparison.create(settings.out, record, (a, b), asked.scores, asked.scorer.rules)
    return Outcome(made.result(), [spend_sentence(asked.spend), *_screen(made, settings)])


def _names(settings: CompareSettings) -> tuple[str, str]:
    if settings.run:
        return f"the baseline of {settings.run}", "its winner"
    return str(settings.a or "the wiki's page"), str(settings.b)


def _drawn(
    papers: Sequence[Publication],
    pages: Sequence[Page],
    tried: Sequence[BlindComparison],
    gold: GoldSet,
    settings: CompareSettings,
) -> list[Publication]:
    """A random sample of the papers that neither page has met, the same each time."""
    splits = winner_of(settings.run, gold.profile).result.splits if settings.run else {}
    searched = {name for part in splits.values() for name in part}
    judged = {paper.fingerprint for comparison in tried for paper in comparison.papers}

    def usable() -> Iterator[Publication]:
        for each in sorted(papers, key=lambda p: fingerprint([settings.split_seed, p.group])):
            with suppress(InputError):  # A file that cannot be read.
                each.paper.check()
                is_known = each.id in searched or file_fingerprint(each.paper.path) in judged
                if not (is_known or any(page.quotes(each.paper) for page in pages)):
                    yield each

    drawn = list(islice(usable(), settings.blind))
    if len(drawn) < (settings.blind or 0):
        raise InputError(
            f"blind={settings.blind} needs so many readable papers that have no gold and on which "
            f"b has not been tried, and there are {len(drawn)}.",
            fix=f"Put more into {gold.folder / 'pdfs'}.",
        )
    return sorted(drawn, key=lambda publication: publication.id)


def _with_usual_rows(papers: Sequence[Publication], gold: GoldSet) -> list[Publication]:
    """A forecast takes the length of a reply from the paper's gold, so they borrow some."""
    guess = (dict.fromkeys(gold.profile.by_name, "1.5"),) * _USUAL_ROWS
    tables = cycle([publication.rows for publication in gold.publications] or [guess])
    return [replace(paper, rows=next(tables)) for paper in papers]


def _screen(comparison: BlindComparison, settings: CompareSettings) -> list[Block]:
    blocks = comparison.summary()
    if comparison.result().verdict:
        return blocks
    if settings.a:  # Told before the decisions are spent.
        blocks.append(
            "`export` takes the verdict only if a is the page that the wiki sends today, which "
            "prompt_page=true in the place of a= makes sure of."
        )
    keys: dict[str, object] = {"topic": comparison.record.topic}
    keys |= {"data": settings.data} if settings.data != Path("datasets") else {}
    keys |= {"runs": settings.out} if settings.out != Path("runs") else {}
    return [*blocks, "To decide them beside the papers:", Verbatim(command("review", **keys))]
