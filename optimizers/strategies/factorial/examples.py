"""Edits that add, exchange, drop or move worked examples."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from metrics.scoring.scorer import PaperScore
from optimizers.guards import copied_examples
from optimizers.proposing.edits import Edit
from optimizers.proposing.variants import draw_examples
from optimizers.search import Search
from optimizers.strategies.factorial.diagnosis import Diagnosis, in_words
from optimizers.strategies.factorial.typical import Typical
from programs.page import Page, WorkedExample

EXAMPLE_SETS = ("typical examples", "more examples", "other examples")
_WHOLE_SET, _ADDITION = 6, 3
# The first examples show the form of a whole answer, and can change everything.
_REACH_OF_THE_FIRST, _REACH_OF_ANOTHER = 0.15, 0.06
_SHARE_OF_PAPERS, _SHARE_OF_TOKENS = 0.75, 0.85


class ExampleMiner:
    def __init__(self, search: Search, *, page_leads: bool) -> None:
        """If the `page_leads` a request, a model that has read its examples once can skip them."""
        self._search, self._page_leads = search, page_leads
        self._typical = Typical(search.train, search.start.profile, search.random)

    def sets(
        self, page: Page, unused: Sequence[WorkedExample], diagnosis: Diagnosis
    ) -> Iterator[Edit]:
        """Typical examples come first. Once there are some, varied ones join or replace them."""
        misses = diagnosis.misses()
        headroom, reason = diagnosis.headroom(misses), in_words(misses)
        first, more, other = EXAMPLE_SETS
        options: list[tuple[str, list[WorkedExample], Callable[..., Page], float]]
        if not page.examples:
            with_them = partial(_first, rules_last=self._page_leads)
            options = [(first, self._typical.choose(unused), with_them, _REACH_OF_THE_FIRST)]
        else:
            count = _WHOLE_SET + _ADDITION
            varied = draw_examples(unused, page.profile, count, self._search.random)
            options = [
                (more, varied[:_ADDITION], _added, _REACH_OF_ANOTHER),
                (other, varied[_ADDITION:], _instead, _REACH_OF_ANOTHER),
            ]
        for kind, examples, change, reach in options:
            while examples and not self._leaves_room(change(examples, page)):
                # The best of a typical set is its last, and of a varied one its first.
                examples = examples[1:] if kind == first else examples[:-1]
            if examples:
                text = "\n".join(map(_one_line, examples))
                yield Edit(kind, text, partial(change, examples), reason, (), headroom / 2, reach)

    def _leaves_room(self, page: Page) -> bool:
        """For rules, and for a later search, which cannot use the papers that its seed quotes."""
        search = self._search
        added = sum(example not in search.start.examples for example in page.examples)
        growth = search.tokens(page) - search.tokens(search.seed)
        return (
            added <= max(_SHARE_OF_PAPERS * len(search.train), _WHOLE_SET)
            and growth <= _SHARE_OF_TOKENS * search.options.spare_tokens
        )


def copied_examples_dropped(
    page: Page, replies: Sequence[tuple[Page, PaperScore]]
) -> Iterator[Edit]:
    copied = [sent.examples[n] for sent, score in replies for n in {*copied_examples(sent, score)}]
    for example in page.examples:
        if count := copied.count(example):
            reason = f"its row was copied into {count} of the replies"
            change = partial(_dropped, example)
            yield Edit(
                "example dropped", _one_line(example), change, reason, (), count / len(replies)
            )


def examples_moved(headroom: float) -> Edit:
    return Edit(
        "move to the task part",
        "the worked examples",
        lambda page: page.edited(examples_in="task"),
        "they then stand next to the paper",
        headroom=headroom,
    )


def _one_line(example: WorkedExample) -> str:
    return " ".join(example.excerpt.split())


def _first(examples: Sequence[WorkedExample], page: Page, *, rules_last: bool) -> Page:
    return _added(examples, page).edited(rules_last=rules_last)


def _added(examples: Sequence[WorkedExample], page: Page) -> Page:
    return page.edited(examples=(*page.examples, *(e for e in examples if e not in page.examples)))


def _instead(examples: Sequence[WorkedExample], page: Page) -> Page:
    return page.edited(examples=tuple(examples))


def _dropped(example: WorkedExample, page: Page) -> Page:
    return page.edited(examples=tuple(other for other in page.examples if other != example))
