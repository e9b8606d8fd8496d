"""The checks of `doctor`. None downloads, buys or changes anything, except the probe's one call."""

import os
import uuid
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from math import ceil
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from chembase.errors import ChempromptError
from chembase.extras import require_extra
from chembase.files import user_cache
from chembase.secrets import redacted
from chemprompt.curation.doctor.wiki_faults import wiki_faults
from chemprompt.curation.reviews import review_state
from chemprompt.curation.workspace import Workspace, pages_of
from chemprompt.reports.tables import counted
from chemwiki.live.api import PASSWORD_VARIABLE, USER_VARIABLE, Wiki, is_url
from chemwiki.prompt_page import prompt_title
from chemwiki.schema.categories import categories_without_prompt
from chemwiki.schema.derive import Schema
from chemwiki.source import read_pages
from goldsets.editing.documents import gold_paths
from goldsets.gold import read_gold_file
from goldsets.goldset import WITHOUT_A_PAPER
from goldsets.splits import SHARES, split
from metrics.checks.wording import free_wording
from metrics.statistics.intervals import MIN_GROUPS
from programs.gateway.backends import model_warnings, name_in_results, open_backend
from programs.gateway.budget import Budget
from programs.gateway.calls import Call, Message
from programs.gateway.gateway import Gateway, Policy
from programs.gateway.local.weights import gguf_file, is_file, model_source
from programs.gateway.options import MissingKey, ModelOptions, is_local, is_packets
from programs.gateway.store import ReplyStore

Subject = Literal["keys", "model", "profile", "papers", "wiki", "review"]


class Checkup(BaseModel):
    """The outcome of one check of a set-up, with its cure."""

    check: Subject
    severity: Literal["ok", "warning", "error"]
    message: str
    fix: str = ""


def fine(check: Subject, message: str) -> Checkup:
    return Checkup(check=check, severity="ok", message=message)


def doubtful(check: Subject, message: str, fix: str) -> Checkup:
    return Checkup(check=check, severity="warning", message=message, fix=fix)


def failed(check: Subject, error: ChempromptError) -> Checkup:
    fix = error.fix or "Mend that, and run doctor again."
    return Checkup(check=check, severity="error", message=error.cause, fix=fix)


def check_model(options: ModelOptions, store: Path, *, probe: bool) -> Iterator[Checkup]:
    try:
        ReplyStore(store).check_writable()
        if is_packets(options.name):  # Nobody would be there to answer a probe.
            yield fine("keys", "Packets need no key.")
            yield fine("model", f"The replies count as those of {name_in_results(options)}.")
            return
        yield from _embedded(options.name) if is_local(options.name) else _hosted(options)
        if probe:
            _probe(options, store)
            yield fine("model", f"{options.name} answered a call.")
    except ChempromptError as error:
        yield failed("keys" if isinstance(error, MissingKey) else "model", error)


def _embedded(name: str) -> Iterator[Checkup]:
    yield fine("keys", "The embedded model needs no key.")
    source = model_source(name)
    if "://" in source:
        yield fine("model", "Your own llama-server needs no download. --probe tries it.")
        return
    require_extra("local", "model=local")
    if is_file(source):
        yield fine("model", f"{gguf_file(source)} is there.")
    elif any((user_cache() / "models").glob(f"{source.replace('/', '--')}.*.gguf")):
        yield fine("model", f"{source} is downloaded.")
    else:
        yield doubtful("model", f"{source} is not downloaded yet.", "--probe downloads it.")


def _hosted(options: ModelOptions) -> Iterator[Checkup]:
    for warning in model_warnings(options):  # First, since they hold without a key too.
        yield doubtful(
            "model", warning, "docs/providers.md tells how to choose and set up a model."
        )
    with closing(open_backend(options)) as backend:
        yield fine("keys", f"No key is missing for {backend.name}. --probe tries it with one call.")
        how = f"{backend.name} is sent {'PDFs' if backend.delivery.pdf else 'text'}"
        if backend.quote(Call((Message("user", ("?",)),))):
            yield fine("model", f"{how}, and its price is known.")
        else:
            fix = "For max_usd to work, give the price in a models= file (docs/providers.md)."
            yield doubtful("model", f"{how}, and its price is not known.", fix)


def _probe(options: ModelOptions, store: Path) -> None:
    # A series of its own, or the store would answer for a key that no longer works.
    call = Call((Message("user", ("Reply with one word.",)),), series=uuid.uuid4().hex)
    gateway = Gateway(ReplyStore(store), Budget(1, None), Policy(retries=0))
    with closing(open_backend(options)) as backend, closing(gateway):
        gateway.ask(backend, call)


def check_profile(workspace: Workspace) -> Iterator[Checkup]:
    gold = workspace.gold
    source = gold.resolved.sources["fields"]
    yield fine("profile", f"{counted(len(gold.profile.columns), 'column')} ({source}).")
    for warning in gold.warnings:
        yield doubtful(
            "profile", warning, "Make profile.json and the gold files agree on the names."
        )
    for column in free_wording(gold.publications, workspace.rules):
        yield doubtful("profile", column.message, column.fix)


def check_papers(workspace: Workspace, split_seed: int) -> Iterator[Checkup]:
    gold, command = workspace.gold, partial("chemprompt gold {1} {0}".format, workspace.keys)
    if not gold.publications:
        cause = f"{gold.folder / 'gold'} has no confirmed gold file."
        yield failed("papers", ChempromptError(cause, fix="See `chemprompt gold --help`."))
        return
    for refusal in gold.withheld:
        fix = f"{command('check')} lists them. Pass that setting only if you trust the gold."
        yield failed("papers", ChempromptError(refusal, fix=fix))
    missing = [p for p in gold.publications if not (p.paper.refusal or p.paper.path.is_file())]
    if missing:
        cause = f"{counted(len(missing), 'paper')} missing, such as {missing[0].paper.path}."
        fix = f"{command('fetch')} email=<your address> fetches or lists them. {WITHOUT_A_PAPER}"
        yield failed("papers", ChempromptError(cause, fix=fix))
    readable = 0
    for publication in (p for p in gold.publications if p.paper.path.is_file()):
        try:
            has_text = any(pages_of(publication.paper, ()))
        except ChempromptError as error:
            yield failed("papers", error)
            continue
        readable += has_text
        if not has_text:
            fix = "For a scan, install Tesseract or use a model that takes PDFs."
            yield doubtful("papers", f"{publication.paper.path} has no text.", fix)
    if readable == len(gold.publications):
        yield fine("papers", f"All {readable} can be read.")
    tested = len({p.group for p in split(gold.publications, split_seed).test})
    if tested < MIN_GROUPS:
        message = f"The test part has {counted(tested, 'DOI')}, and a verdict needs {MIN_GROUPS}."
        enough = max(20, len(gold.publications) + ceil((MIN_GROUPS - tested) / SHARES["test"]))
        yield doubtful("papers", message, f"Add papers: {command('draft')} min_count={enough}")


def check_wiki(wiki: str, topic: str | None) -> Iterator[Checkup]:
    title = prompt_title(topic or "")
    try:
        types = Schema.read(wiki).types
        message = f"{redacted(wiki)} has {counted(len(types), 'investigation type')}."
        fix = "Check that wiki= names the wikischema folder, or the right wiki."
        yield fine("wiki", message) if types else doubtful("wiki", message, fix)
        if is_url(wiki):
            site = Wiki(wiki)
            has_page = bool(topic and site.read(title))
            yield _login(site)
        else:
            has_page = any(page.title == title for page in read_pages(wiki, ("MediaWiki",)))
    except ChempromptError as error:
        yield failed("wiki", error)
        return
    if topic and has_page:
        yield fine("wiki", f"It has {title}.")
    elif topic:
        fix = "`chemprompt export` or `publish` writes it. Until then the general prompt is used."
        yield doubtful("wiki", f"It has no {title}.", fix)


def check_import(workspace: Workspace, wiki: str | None) -> Iterator[Checkup]:
    """What only the wiki's administrator can mend."""
    gold = workspace.gold
    for fault in wiki_faults(gold):
        yield doubtful("wiki", fault.message, f"For the wiki's administrator: {fault.cure}")
    if not wiki:
        return
    for warning in gold.without_molecules:
        yield doubtful("wiki", warning, "Give the Molecule pages, or stored F1 can be too high.")
    files = map(read_gold_file, gold_paths(gold.folder).values())
    topic = gold.profile.topic
    if names := categories_without_prompt(wiki, topic, filter(None, (f.topic for f in files))):
        yield doubtful(
            "wiki",
            f"Papers in {', '.join(names)} never get {prompt_title(topic)}. The import tries no "
            "parent category, and uses the general prompt.",
            "For the wiki's administrator: Make the import try parent categories, or copy the "
            f"page for each, as to {prompt_title(names[0])}.",
        )


def _login(site: Wiki) -> Checkup:
    if not os.environ.get(USER_VARIABLE):
        fix = f"Put a bot password into {USER_VARIABLE} and {PASSWORD_VARIABLE}."
        return doubtful("wiki", "There is no login, which `publish` needs.", fix)
    site.log_in()
    return fine("wiki", f"The login as {site.user} works.")


def check_review(workspace: Workspace, days: int) -> Iterator[Checkup]:
    state = review_state(workspace.journal, days)
    fix = f"chemprompt gold sample {workspace.keys}"
    yield (
        doubtful("review", state.sentence, fix) if state.is_due else fine("review", state.sentence)
    )
    if drafts := workspace.gold.drafts:
        message = f"{counted(len(drafts), 'draft')} unconfirmed, such as {drafts[0]}."
        yield doubtful("review", message, f"chemprompt review {workspace.keys}")
