"""The programs that the wiki cannot run: the extractor with a critic, and the cascade."""

from dataclasses import dataclass, replace
from typing import Any

import dspy

from metrics.checks.routing import Decision, Fate, RoutingPolicy, Stance, Usage
from metrics.matching.cells import Rules
from metrics.scoring.agreement import agreement, doubts_about
from metrics.scoring.scorer import Answer
from programs.adapter import Bench
from programs.critic import Critic
from programs.extractor import Extractor
from programs.gateway.calls import Call, Halt, Rejected, TransientFailure
from programs.gateway.deferred import one_wave
from programs.gateway.engine import Model
from programs.page import Page
from programs.replies import CHEAP, read_as_meant


class Reviewed(dspy.Module):
    """The extractor, and then the critic if there is one."""

    def __init__(self, bench: Bench, page: Page, critic: Critic | None, *, as_meant: bool) -> None:
        """`as_meant` keeps the commas in cells, at which the wiki's import would split."""
        super().__init__()
        self.extractor, self.critic = Extractor(bench, page), critic
        self.bench, self.page = bench, page
        self._as_meant = as_meant and not bench.structured

    def forward(self, paper: str, sample: int = 0) -> Any:
        return dspy.Prediction(answer=self.review(paper, self.extract(paper, sample)))

    def extract(self, paper: str, sample: int) -> Answer:
        answer: Answer = self.extractor(paper=paper, sample=sample).answer
        return read_as_meant(answer, self.bench.profile) if self._as_meant else answer

    def review(self, paper: str, answer: Answer) -> Answer:
        return self.critic(paper=paper, answer=answer).answer if self.critic else answer


class Cascade(dspy.Module):
    """Tries the cheap model, and asks the strong one unless the answer passes every check."""

    def __init__(
        self, cheap: Reviewed, strong: Reviewed, rules: Rules, policy: RoutingPolicy, stance: Stance
    ) -> None:
        super().__init__()
        self.cheap, self.strong = cheap, strong
        self._rules, self._policy, self._stance = rules, policy, stance

    def forward(self, paper: str, sample: int = 0) -> Any:
        cheap, reasons = None, ["the cheap model failed its audit"]
        if self._stance == "audit" and self.cheap.bench.model.is_deferred:
            with one_wave() as attempt:  # An audit needs both answers, whatever the first says.
                attempt(self._try_cheap, paper, sample)
                attempt(self.strong, paper=paper, sample=sample)
        if self._stance != "distrust":
            cheap, reasons = self._try_cheap(paper, sample)
        calls = [_usage(self.cheap, cheap)] if cheap else []
        outcome: Fate
        if cheap and not reasons and self._stance == "trust":
            kept, outcome = cheap, "accepted"
        else:
            kept = self.strong(paper=paper, sample=sample).answer
            calls.append(_usage(self.strong, kept))
            failed: Fate = "distrusted" if self._stance == "distrust" else "escalated"
            outcome = failed if reasons else "audited"
        audited = cheap if outcome == "audited" else None
        decision = Decision(
            publication=paper,
            sample=sample,
            outcome=outcome,
            model=calls[-1].model,
            reasons=reasons,
            agreement=agreement(audited, kept, self._rules) if audited else None,
            calls=calls,
        )
        return dspy.Prediction(answer=kept.routed(decision))

    def _try_cheap(self, paper: str, sample: int) -> tuple[Answer | None, list[str]]:
        bench = self.cheap.bench
        backend, files = bench.model.backend, bench.papers[paper]
        limit, call = backend.input_limit, bench.call(self.cheap.page, paper)
        if limit is not None and backend.count_tokens(call) > limit:
            return None, ["the paper is too long for the cheap model"]
        try:
            answer = self.cheap.extract(paper, sample)
        except Halt as halt:
            if not isinstance(halt.cause, TransientFailure | Rejected):
                raise
            return None, [f"the cheap model failed: {halt.cause.cause}"]
        pages = [page for file in files for page in file.pages]
        # The checks that cost nothing come first.
        if reasons := doubts_about(answer, pages, self._rules, self._policy.min_grounded):
            return answer, reasons
        answer = self.cheap.review(paper, answer)
        flagged = [review for review in answer.reviews or () if review.flagged]
        return answer, [f"confidence: row {each.row + 1}: {each.reason}" for each in flagged]


@dataclass(frozen=True)
class _CheapBench(Bench):
    def call(self, page: Page, paper_id: str, sample: int = 0) -> Call:
        """Under a label of its own, so that a run's folder keeps both models' replies."""
        call = super().call(page, paper_id, sample)
        return replace(call, label=replace(call.label, candidate=call.label.candidate + CHEAP))


def cheap_bench(bench: Bench, model: Model) -> Bench:
    return _CheapBench(**vars(replace(bench, model=model)))


def _usage(program: Reviewed, answer: Answer) -> Usage:
    return Usage(
        model=program.bench.model.backend.name,
        input_tokens=answer.input_tokens or 0,
        output_tokens=answer.output_tokens or 0,
        usd=answer.usd,
    )
