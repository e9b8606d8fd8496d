"""How good the seed is already, from replies that are at hand. No call is made."""

from dataclasses import replace

from metrics.grounding.selection import Selector
from metrics.matching.tables import Counts
from optimizers.evaluation.evaluator import TEST_SERIES
from optimizers.evaluation.setup import build_scorer
from optimizers.records import StoredSeed
from optimizers.runs.plan import Plan
from programs.attachments import Attachments, excerpts_by
from programs.environment import Environment
from programs.gateway.backends import open_backend
from programs.gateway.budget import Budget
from programs.gateway.calls import Call, Reply
from programs.gateway.deferred import DeferredBackend
from programs.gateway.engine import Model
from programs.gateway.gateway import Gateway, Policy
from programs.gateway.store import ReplyStore
from programs.replies import read_answer
from programs.signature import build_schema

_FEWEST_PAPERS = 3


def stored_seed(plan: Plan) -> StoredSeed | None:
    """None without enough replies. The model is opened without its key."""
    settings, profile, papers = plan.settings, plan.gold.profile, plan.splits.publications
    backend = open_backend(replace(settings.model_options(settings.model), needs_key=False))
    store, selector = ReplyStore(settings.store), Selector(profile, settings.context_share)
    excerpt = excerpts_by(selector) if settings.context == "selected" else None
    attachments = Attachments(settings.si, settings.vision, settings.drop_references, excerpt)
    model = Model(Gateway(store, Budget(0, 0), Policy()), backend)
    files = {paper.id: attachments.files(paper) for paper in papers}
    environment = Environment(profile, build_schema(profile), model, files, attachments=attachments)
    orders = [environment]
    if environment.delivery.paper_first:
        orders.append(replace(environment, system_first=True))

    def find(call: Call) -> object:
        if isinstance(backend, DeferredBackend):
            return backend.collect(call)
        return store.get(call.key(backend.endpoint(call)))

    scorer, scores = build_scorer(settings, plan.gold), []
    for paper in papers:
        calls = (each.call(plan.seed, paper.id) for each in orders)
        found = (find(replace(c, series=series)) for c in calls for series in ("", TEST_SERIES))
        if reply := next((each for each in found if isinstance(each, Reply)), None):
            scores.append(scorer(paper, read_answer(reply, profile)))
    if len(scores) < _FEWEST_PAPERS:
        return None
    return StoredSeed(
        publications=len(scores),
        f1=sum((score.counts for score in scores), Counts()).f1,
        headroom=1 - plan.triage.f1(scores),
    )
