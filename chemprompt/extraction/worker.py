"""Extracts papers with one evaluator. Each record is written as soon as its paper is done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from chembase.errors import InputError
from chemprompt.extraction.citation import find_doi, find_title
from chemprompt.extraction.inputs import InputPaper
from chemprompt.extraction.job import Batch, BatchResult, ExtractionJob, Failures
from chemprompt.extraction.records import ExtractedPaper, ExtractedRow
from goldsets.gold import Publication
from metrics.checks.review import mean_confidence
from metrics.checks.routing import Stance
from metrics.grounding.context import ContextFigures
from metrics.measures import layout
from metrics.scoring.scorer import Answer
from metrics.scoring.values import check_values
from optimizers.evaluation.evaluator import Evaluator
from optimizers.evaluation.paper_checks import require_readable
from optimizers.workers.cluster import abandonment
from optimizers.workers.threads import together
from programs.gateway.budget import BudgetSpent
from programs.gateway.calls import Halt, Rejected, TransientFailure

_RAGGED = "its cells do not fit the header, so values may stand in the wrong columns"


@dataclass(frozen=True)
class Worker:
    """Has the model extract papers, checks each reply, and writes its record."""

    job: ExtractionJob
    evaluator: Evaluator
    failed: Failures
    """Is filled as the work goes on, so that an interruption loses none."""
    stopped: Callable[[], bool] = field(default=lambda: False)

    def extract(self, inputs: Sequence[InputPaper], stance: Stance) -> None:
        if self.job.has_worked:  # The papers that are left may be just those that a filter refuses.
            self.evaluator.models.gateway.stop_watching()
        together(self._one, [(paper, stance) for paper in inputs], self.evaluator.model.concurrency)

    def _one(self, source: InputPaper, stance: Stance) -> None:
        if self.stopped():
            return
        job, evaluator, publication = self.job, self.evaluator, source.publication()
        try:
            # Read first, so that nothing is paid for a file that only looks like a PDF.
            pages = [page for file in publication.files(supplements=True) for page in file.pages]
            require_readable(evaluator, job.page, [publication])
            evaluator = evaluator.in_stored_order([job.page], [publication])
            environment = evaluator.environment([publication], structured=job.settings.structured)
            answer = evaluator.pipeline.program(environment, job.page, stance, as_meant=True)(
                paper=source.id
            ).answer
            record = self._record(source, publication, pages, answer)
        except InputError as error:
            self.failed[str(source.files[0])] = error
        except Halt as halt:
            if isinstance(halt.cause, TransientFailure | Rejected):
                self.failed[str(source.files[0])] = halt.cause
            elif not isinstance(halt.cause, BudgetSpent):
                raise halt.cause from None
        else:
            job.folder.add(record)

    def _record(
        self, source: InputPaper, publication: Publication, pages: list[str], answer: Answer
    ) -> ExtractedPaper:
        job, rules, extraction = self.job, self.evaluator.scorer.rules, answer.extraction
        reviews = {review.row: review for review in answer.reviews or ()}
        filled = [(n, v) for n, v in enumerate(check_values(extraction.rows, pages, rules)) if v]
        rows = [
            ExtractedRow(
                values=values,
                problems=[_RAGGED] * (n in extraction.ragged),
                review=reviews[n].model_copy(update={"row": place}) if n in reviews else None,
            )
            for place, (n, values) in enumerate(filled)
        ]
        unread = list(extraction.problems) or ["The table has no row."] * (not rows)
        missing = layout(replace(extraction, has_table=True), rules.profile).failures
        prose = extraction.prose
        if job.settings.structured:
            sections = (extraction.sections or {}).items()
            prose = "\n\n".join(f"== {name} ==\n{text}" for name, text in sections)
        table = tuple({n: f"{v.value} {v.unit or ''}" for n, v in r.values.items()} for r in rows)
        selection = self.evaluator.context_report([replace(publication, rows=table)])
        title, doi = find_title(publication.paper) or source.id, find_doi(publication.paper)
        record = ExtractedPaper(
            id=source.id,
            file=str(source.files[0]),
            content=source.content,
            recipe=job.recipe,
            topic=rules.profile.topic,
            title=title,
            doi=doi,
            prompt=job.page.id,
            model=answer.route.model if answer.route else self.evaluator.model.backend.name,
            prose=prose,
            rows=rows,
            problems=[*unread, *(f"{each[0].upper()}{each[1:]}." for each in missing)],
            warnings=[w for file in publication.files(supplements=True) for w in file.warnings],
            confidence=mean_confidence(answer.reviews or ()),
            needs_review=bool(unread) or any(row.doubts for row in rows),
            route=answer.route,
            context=selection and ContextFigures(**selection.model_dump(exclude={"publications"})),
            reply=answer.text,
            found_title=title,
            found_doi=doi,
        )
        return (
            record.model_copy(update={"needs_review": True}) if record.is_much_doubted else record
        )


def extract_batch(batch: Batch) -> BatchResult:
    """The work of another process. If that dies, the batch is run again under the same account."""
    failed: Failures = {}
    stopped = abandonment()
    with Evaluator(batch.job.settings, batch.job.gold, batch.account) as evaluator:
        Worker(batch.job, evaluator, failed, stopped).extract(batch.inputs, batch.stance)
    return BatchResult(failed, evaluator.models.spend)
