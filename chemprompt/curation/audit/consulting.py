"""Has a model read the papers of an audit, within a budget."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from chembase.errors import CheckFailed, ChempromptError, RepliesPending
from chembase.files import fingerprint
from chemprompt.curation.audit.findings import AuditFinding, PaperAudit
from goldsets.goldset import GoldSet, require_papers
from optimizers.evaluation.evaluator import Evaluator
from optimizers.records import Spend
from optimizers.runs.observer import Observer
from optimizers.settings import ModelSettings
from programs.auditor import Auditor
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt


@dataclass
class Consulted:
    """What a model found in the papers that it read, and what that cost."""

    model: str
    spend: Spend
    doubts: list[AuditFinding] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)
    failure: ChempromptError | None = None


def consult(
    audits: Sequence[PaperAudit], gold: GoldSet, settings: ModelSettings, observer: Observer
) -> Consulted:
    require_papers([audit.publication for audit in audits], supplements=settings.si)
    observer.preparing()
    with Evaluator(settings, gold, fingerprint(["audit", settings.model_dump()])) as evaluator:
        environment = evaluator.environment(
            [audit.publication for audit in audits], structured=False
        )
        auditor, result = (
            Auditor(environment),
            Consulted(evaluator.model.backend.name, evaluator.models.spend),
        )
        # Whole papers, so that a repeat with more calls takes up where this one ends.
        calls, chosen = 0, list[PaperAudit]()
        for audit in audits:
            needed = auditor.calls_for(len(audit.cells))
            if settings.max_calls is not None and calls + needed > settings.max_calls:
                _stop(result, audit, BudgetSpent("max_calls"))
            elif needed:
                calls, chosen = calls + needed, [*chosen, audit]
        for warning in evaluator.models.warnings:
            observer.warned(warning)
        evaluator.models.on_entry = lambda entry: observer.called(evaluator.models.spend)
        observer.began("Auditing", calls)
        pending = None
        pool = ThreadPoolExecutor(evaluator.model.concurrency)
        try:
            futures = [
                pool.submit(auditor, paper=a.publication.id, rows=a.rows, cells=a.cells)
                for a in chosen
            ]
            for audit, future in zip(chosen, futures, strict=True):
                try:
                    readings = future.result().readings
                except Halt as halt:
                    if isinstance(halt.cause, RepliesPending):
                        pending = halt.cause
                        continue
                    _stop(result, audit, halt.cause)
                    continue
                if not any(readings):
                    why = "the paper is too long for the model, or its reply cannot be read"
                    result.unread[audit.publication.id] = why
                result.doubts += audit.from_model(readings)
        except KeyboardInterrupt:
            observer.stopping()
            raise
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    if pending:  # Half a review would replace the last whole one.
        raise pending
    if chosen and all(audit.publication.id in result.unread for audit in chosen):
        result.failure = result.failure or CheckFailed(
            "The model gave no reply that can be read, so it has checked nothing.",
            fix="Choose a stronger model, or one with a longer context.",
        )
    result.spend = evaluator.models.spend
    return result


def _stop(result: Consulted, audit: PaperAudit, cause: Exception) -> None:
    if isinstance(cause, BudgetSpent):
        why = f"{cause} was reached"
        fix = "Raise it. Replies that were already bought are not paid for again."
        result.failure = result.failure or CheckFailed(
            f"{why} before every paper was read.", fix=fix
        )
    elif isinstance(cause, ChempromptError):
        why, result.failure = cause.cause, cause
    else:
        raise cause
    result.unread[audit.publication.id] = why
