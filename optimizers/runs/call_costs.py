"""What calls to a model are likely to cost: by rules of thumb, or by replies that were bought."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from statistics import fmean
from typing import TYPE_CHECKING, Self

from goldsets.gold import Publication
from optimizers.settings import ModelSettings
from programs.contract import header
from programs.gateway.backends import open_backend
from programs.gateway.budget import Receipt
from programs.gateway.calls import CHARS_A_TOKEN, Call, Label, Message, Reply, Tier
from programs.gateway.options import is_hosted, is_packets
from programs.gateway.warming import SHORTEST_CACHED_TOKENS
from topics.profile import Profile

if TYPE_CHECKING:
    from programs.gateway.hosted.backend import HostedBackend
    from programs.gateway.hosted.pricing import Prices

_CHARS_A_TOKEN_OF_FIGURES = 2
_TOKENS_A_SECTION = 250
_TOKENS_A_PAGE_IMAGE = 800
# Guesses, until a ledger says better: hidden tokens in a reply, by the effort of reasoning,
_REASONING = {"none": 0, "minimal": 200, "low": 700, "medium": 2000, "high": 6000}
_MORE_REASONING = 12_000
# and the share of repeats that find their paper in the cache, if it is marked and if it is not.
# A mark is documented to hit. The plan also gives the price if it never does.
_HITS_WITH_A_MARK, _HITS_WITHOUT = 1.0, 0.6


@dataclass(frozen=True)
class Reads:
    """Some calls, which are spread evenly over some papers."""

    papers: Sequence[Publication]
    calls: float
    first: float
    """Those of them that send a paper for the first time, and so cannot find it in a cache."""


@dataclass(frozen=True)
class Usage:
    """How a model's token counts stand to the estimates."""

    reasoning: float = 0
    """Hidden tokens in a reply."""
    hit_share: float = 0
    input_factor: float = 1
    text_factor: float = 1
    replies: int = 0
    """Those that it was learnt from."""


@dataclass(frozen=True)
class CallCosts:
    """The tokens and the price of one model's calls on the papers of a topic, with one page."""

    backend: "HostedBackend | None"
    """None for a model that costs nothing."""
    sizes: Mapping[str, tuple[float, float]]
    """By publication, the tokens of its paper and of a reply's text."""
    page_tokens: float
    usage: Usage
    marks_paper: bool = False
    """Whether a paper that is not in the cache is written to it, at the price of a write."""

    @classmethod
    def of(
        cls,
        settings: ModelSettings,
        model: str,
        profile: Profile,
        papers: Iterable[Publication],
        page_characters: float,
    ) -> Self:
        """The model is opened without its key."""
        options, backend = settings.model_options(model), None
        chars, images = float(CHARS_A_TOKEN), _TOKENS_A_PAGE_IMAGE
        as_file, usage, marks = is_packets(model) and options.send != "text", Usage(), False
        if is_hosted(model):
            from programs.gateway.hosted.backend import HostedBackend
            from programs.gateway.hosted.pricing import token_rates

            opened = open_backend(replace(options, needs_key=False))
            assert isinstance(opened, HostedBackend)
            backend, rates = opened, token_rates(opened.deployments[0])
            chars, images, as_file = rates.chars_a_token, rates.tokens_a_page, opened.delivery.pdf
            hits, marks = _caching(opened)
            usage = Usage(_reasoning(opened), hits)
        share = settings.context_share if settings.context == "selected" else 1.0

        def read(publication: Publication) -> float:
            files = publication.files(supplements=settings.si)
            pages = sum(len(file.pages) for file in files if file.is_pdf and as_file)
            pages += min(settings.vision, len(files[0].pages)) if files[0].is_pdf else 0
            return share * sum(len(file.text) for file in files) / chars + pages * images

        sizes = {p.id: (read(p), _reply_tokens(p, profile)) for p in papers}
        return cls(backend, sizes, page_characters / chars, usage, marks)

    @property
    def tier(self) -> Tier:
        """The one that the settings lead to."""
        if self.backend is None:
            return "standard"
        return "batch" if self.backend.options.batch else self.backend.tier

    @property
    def tiers(self) -> list[Tier]:
        """Those that the model has. Raises if the settings ask for batches, and it takes none."""
        if self.backend is None:
            return ["standard"]
        from programs.gateway.batches.service import require_batches, takes_batches
        from programs.gateway.hosted.pricing import has_tier

        if self.tier == "batch":
            require_batches(self.backend)
        deployments = self.backend.deployments
        offered: dict[Tier, bool] = {
            "standard": True,
            "flex": all(has_tier(each, "flex") for each in deployments),
            "batch": takes_batches(self.backend) and has_tier(deployments[0], "batch"),
        }
        return [tier for tier, exists in offered.items() if exists or tier == self.tier]

    def tokens(self, reads: Reads) -> tuple[float, float]:
        """Those that are read, and those that are written."""
        paper, text = self._mean_sizes(reads)
        read = paper + self.page_tokens * self.usage.input_factor
        return reads.calls * read, reads.calls * (text + self.usage.reasoning)

    def usd(self, reads: Reads, tier: Tier, *, cached: bool = True) -> float | None:
        """None if the price is not known. A batch is not expected to find anything in a cache."""
        (read, written), (paper, _) = self.tokens(reads), self._mean_sizes(reads)
        if (price := self.prices(tier, read / (reads.calls or 1))) is None:
            return None if self.backend else 0.0
        usd = read * price.input + written * price.output
        if tier == "batch" or paper < SHORTEST_CACHED_TOKENS:
            return usd
        hits = max(reads.calls - reads.first, 0) * self.usage.hit_share if cached else 0
        surcharge = price.cache_write - price.input if self.marks_paper else 0
        saving = price.input - price.cache_read
        return usd + paper * ((reads.calls - hits) * surcharge - hits * saving)

    def prices(self, tier: Tier, input_tokens: float) -> "Prices | None":
        if self.backend is None:
            return None
        from programs.gateway.hosted.pricing import dearest_prices

        return dearest_prices(self.backend.deployments, tier, int(input_tokens))

    def learnt_from(self, *runs: Iterable[Receipt]) -> Self:
        """With the usage that these replies show. Each run had a cache of its own."""
        replies: list[tuple[Reply, float, float]] = []
        repeated, cached = [], 0
        for run in runs:
            seen = set()
            # Sorted, so that the result does not depend on which reply came first.
            for receipt in sorted(run, key=lambda each: each.reply.cached_tokens):
                reply, name = receipt.reply, receipt.publication
                if name is None or name not in self.sizes:
                    continue
                replies.append((reply, *self.sizes[name]))
                if name in seen and reply.tier != "batch":
                    repeated.append(self.sizes[name][0])
                    cached += reply.cached_tokens
                seen.add(name)
        if not replies:
            return self
        read = fsum(paper + self.page_tokens for _, paper, _ in replies)
        factor = sum(reply.input_tokens for reply, _, _ in replies) / read
        hidden = sum(reply.reasoning_tokens for reply, _, _ in replies)
        text = sum(reply.output_tokens for reply, _, _ in replies) - hidden
        cacheable = factor * fsum(repeated)
        usage = Usage(
            reasoning=hidden / len(replies),
            hit_share=min(cached / cacheable, 1) if cacheable else self.usage.hit_share,
            input_factor=factor,
            text_factor=max(text, 0) / fsum(size for _, _, size in replies),
            replies=len(replies),
        )
        return replace(self, usage=usage)

    def _mean_sizes(self, reads: Reads) -> tuple[float, float]:
        paper, text = (fmean(self.sizes[p.id][side] for p in reads.papers) for side in (0, 1))
        return paper * self.usage.input_factor, text * self.usage.text_factor


def readers(settings: ModelSettings) -> list[str]:
    """The models that may be sent a paper."""
    critic = settings.critic_model if settings.critic is not None else None
    return [name for name in (settings.model, settings.cheap_model, critic) if name]


def _reply_tokens(publication: Publication, profile: Profile) -> float:
    table = sum(len(profile.columns) + len("".join(row.values())) for row in publication.rows)
    prose = len(profile.prose_sections) * _TOKENS_A_SECTION
    return table / _CHARS_A_TOKEN_OF_FIGURES + len(header(profile)) / CHARS_A_TOKEN + prose


def _probe(backend: "HostedBackend") -> Call:
    """A call in the form in which the model is sent a paper."""
    messages = backend.delivery.in_order(Message("user", ("paper", "task")), "page")
    return Call(messages, label=Label("page", "paper"))


def _reasoning(backend: "HostedBackend") -> int:
    deployment = backend.deployments[0]
    params = backend.request(_probe(backend), deployment)
    effort = params.get("reasoning_effort") or (params.get("reasoning") or {}).get("effort")
    if not isinstance(effort, str):  # Claude thinks only if it is asked to.
        thinks = "thinking" in params if deployment.is_claude else None
        thinks = deployment.info.get("supports_reasoning") if thinks is None else thinks
        effort = "medium" if thinks else "none"
    return _REASONING.get(effort, _MORE_REASONING)


def _caching(backend: "HostedBackend") -> tuple[float, bool]:
    """The share of repeats that should hit the cache, and whether the paper is marked for it."""
    from programs.gateway.hosted.caching import cache_marks

    deployment = backend.deployments[0]
    if not (backend.delivery.paper_leads and deployment.info.get("supports_prompt_caching")):
        return 0, False  # The page leads the request, so a changed page finds nothing.
    if cache_marks(_probe(backend), deployment, reads_once=backend.options.reads_once):
        return _HITS_WITH_A_MARK, True
    return _HITS_WITHOUT, False
