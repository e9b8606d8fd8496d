"""The programs that the wiki cannot run: the extractor with a critic, and the cascade."""

from dataclasses import dataclass, replace
from typing import Any

from metrics.checks.routing import Decision, Fate, RoutingPolicy, Stance, Usage
from metrics.matching.cells import Rules
from metrics.scoring.agreement import agreement, doubts_about
from metrics.scoring.scorer import Answer
from programs.critic import Critic
from programs.environment import Environment
from programs.extractor import Extractor
from programs.gateway.calls import Halt, Rejected, TransientFailure
from programs.gateway.deferred import one_wave
from programs.gateway.engine import Model
from programs.module import GatewayModule
from programs.page import Page
from programs.replies import CHEAP, CRITIC, read_as_meant


class ReviewedExtractor(GatewayModule):
    """The extractor, and then the critic if there is one."""

    def __init__(
        self, environment: Environment, page: Page, critic: Critic | None, *, as_meant: bool
    ) -> None:
        """`as_meant` keeps the commas in cells, at which the wiki's import would split."""
        super().__init__()
        self.extractor, self.critic = Extractor(environment, page), critic
        self.environment, self.page = environment, page
        self._as_meant = as_meant and not environment.structured

    def forward(self, paper: str, sample: int = 0) -> Any:
        return self.environment.schema.prediction(self.review(paper, self.extract(paper, sample)))

    def extract(self, paper: str, sample: int) -> Answer:
        answer: Answer = self.extractor(paper=paper, sample=sample).answer
        return read_as_meant(answer, self.environment.profile) if self._as_meant else answer

    def review(self, paper: str, answer: Answer) -> Answer:
        return self.critic(paper=paper, answer=answer).answer if self.critic else answer


class Cascade(GatewayModule):
    """Tries the cheap model, and asks the strong one unless the answer passes every check."""

    def __init__(
        self,
        cheap: ReviewedExtractor,
        strong: ReviewedExtractor,
        rules: Rules,
        policy: RoutingPolicy,
        stance: Stance,
    ) -> None:
        super().__init__()
        self.cheap, self.strong = cheap, strong
        self._rules, self._policy, self._stance = rules, policy, stance

    def forward(self, paper: str, sample: int = 0) -> Any:
        cheap, reasons = None, ["the cheap model failed its audit"]
        if self._stance == "audit" and self.cheap.environment.model.is_deferred:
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
        return self.strong.environment.schema.prediction(kept.routed(decision))

    def _try_cheap(self, paper: str, sample: int) -> tuple[Answer | None, list[str]]:
        environment = self.cheap.environment
        backend, files = environment.model.backend, environment.papers[paper]
        limit, call = backend.input_limit, environment.call(self.cheap.page, paper)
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
class Pipeline:
    """Builds the whole program around a page: the extractor, with any critic and any routing."""

    rules: Rules
    critic_model: Model
    critic_threshold: float | None = None
    cheap_model: Model | None = None
    routing: RoutingPolicy | None = None

    def program(
        self,
        environment: Environment,
        page: Page,
        stance: Stance = "audit",
        *,
        as_meant: bool = False,
    ) -> ReviewedExtractor | Cascade:
        def reviewed(own: Environment) -> ReviewedExtractor:
            return ReviewedExtractor(own, page, self.critic(own, page), as_meant=as_meant)

        if self.cheap_model is None or self.routing is None:
            return reviewed(environment)
        cheap = replace(environment, model=self.cheap_model, label_suffix=CHEAP)
        return Cascade(reviewed(cheap), reviewed(environment), self.rules, self.routing, stance)

    def critic(self, environment: Environment, page: Page) -> Critic | None:
        if self.critic_threshold is None:
            return None
        own, label = replace(environment, model=self.critic_model), environment.label(page) + CRITIC
        return Critic(own, self.rules, self.critic_threshold, label=label)


def _usage(program: ReviewedExtractor, answer: Answer) -> Usage:
    return Usage(
        model=program.environment.model.backend.name,
        input_tokens=answer.input_tokens or 0,
        output_tokens=answer.output_tokens or 0,
        usd=answer.usd,
    )
