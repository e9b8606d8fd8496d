"""Tries many edits at once on training papers, and keeps account of each."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice

from goldsets.gold import Publication
from metrics.scoring.scorer import PaperScore
from optimizers.proposing.edits import Edit, applied
from optimizers.records import EditEffect, Fate
from optimizers.search import Search, spread
from optimizers.strategies.factorial.design import halves
from optimizers.strategies.factorial.diagnosis import Spot, gold_doubts
from optimizers.strategies.factorial.effects import Effects, Pair
from programs.page import Page

PAIRS_A_BATCH = 8
_MOST_OPEN, _MOST_OPEN_ON_THE_WHOLE = 16, 4
_SURE, _LIKELY, _UNLIKELY = 0.99, 0.9, 0.25
# After so many pairs, an edit stays open only with this chance of paying.
_PAIRS_FOR_A_CHANCE, _WORTH_MORE_PAIRS = 24, 0.7


class Screen:
    def __init__(
        self, search: Search, judged: Callable[[PaperScore], PaperScore] = lambda score: score
    ) -> None:
        """`judged` gives the part of a score that edits are measured by."""
        self._search, self._judged = search, judged
        # Every edited page has the generated reply format, so the page without edits needs it too.
        self._base = replace(search.start, verbatim=None)
        self._papers = spread(search.train, search.random)
        self._uses = dict.fromkeys((paper.id for paper in self._papers), 0)
        self._compared: set[frozenset[str]] = set()
        self.tokens: dict[Edit, int] = {}
        """What each edit adds to a call, in the order in which edits are applied."""
        self.open: list[Edit] = []
        self.sure: set[Edit] = set()
        """These are on every page from now on."""
        self.pairs: list[Pair] = []
        self.effects = Effects([], [])
        self.doubts: dict[Spot, str] = {}
        self.latest: dict[str, tuple[Page, PaperScore]] = {}
        """The newest reply to each training paper that is worth a diagnosis."""
        self._forced: set[Edit] = set()
        if self._base.id != search.start.id:
            text, reason = "the generated reply format", "every edited page has it"
            edit = Edit("reply format", text, lambda page: page, reason, reach=0.1)
            self.tokens[edit] = search.tokens(self._base) - search.tokens(search.start)
            self._forced.add(edit)
            self._update()

    def page(self, edits: Collection[Edit]) -> Page:
        return applied(self._base, (edit for edit in self.tokens if edit in edits))

    def look(self, page: Page, count: int) -> None:
        papers = self._next_papers(count)
        for score in self._search.measure(page, papers):
            self._note(page, score)

    def offer(self, edits: Iterable[Edit]) -> None:
        """Opens those with the most headroom, as far as there is room in the design."""
        search = self._search
        for edit in sorted(edits, key=lambda edit: -edit.headroom):
            if edit in self.tokens or edit.headroom <= 0 or not self._has_room(edit):
                continue
            before = self.page({*self.sure, *self.open})
            after = edit.change(before)
            if after != before and search.admits(after):
                self.tokens[edit] = search.tokens(after) - search.tokens(before)
                self.open.append(edit)
        self._update()

    def adopt(self, edits: Sequence[Edit], beside: Iterable[Edit]) -> None:
        """Puts a page's edits on trial, the newest first, `beside` new ones. The rest stay on."""
        for edit in edits:
            before = self.page(self.sure)
            self.tokens[edit] = self._search.tokens(edit.change(before)) - self._search.tokens(
                before
            )
            self.sure.add(edit)
        self.offer(beside)
        for edit in reversed(edits):
            self.reopen([edit] if self._has_room(edit) else [])

    def harms(self, edit: Edit) -> bool:
        return self.effects.of(edit).chance_above(0) < 1 - _LIKELY

    def run_batch(self, pairs: int) -> bool:
        """Whether there was anything new to measure."""
        search = self._search
        design = halves(self.open, self._design_size, search.random) if self.open else []
        planned = []
        for half, paper in zip(cycle(design), self._next_papers(pairs), strict=False):
            a, b = (self.page(self.sure | side) for side in (set(self.open) - half, half))
            key = frozenset((a.id, b.id, paper.id))
            if key not in self._compared and search.fits(a) and search.fits(b):
                self._compared.add(key)
                planned.append(
                    ({edit: 1 if edit in half else -1 for edit in self.open}, a, b, paper)
                )
        scores = iter(search.measure_each([(page, p) for _, *ab, p in planned for page in ab]))
        for signs, a, b, _ in planned:
            first, second = next(scores), next(scores)
            for page, score in sorted(((a, first), (b, second)), key=lambda both: both[1].score):
                self._note(page, score)
            self.pairs.append(self.pair(signs, first, second))
        self._update()
        self._settle()
        return bool(planned)

    def pair(self, signs: dict[Edit, int], a: PaperScore, b: PaperScore) -> Pair:
        """Without what looks like the gold's fault, so that no edit is rewarded for learning it."""
        self._doubt(a)
        self._doubt(b)
        doubted = [column for paper, column in self.doubts if paper == a.publication.id]
        return Pair.of(signs, self._judged(a), self._judged(b), doubted)

    def learn(self, pairs: Sequence[Pair]) -> None:
        self.pairs += pairs
        self._update()

    def promising(self, kept: Collection[Edit]) -> set[Edit]:
        """An edit needs evidence to get onto the page, and stays there while it pays."""

        def needed(edit: Edit) -> float:
            if edit in kept:
                return _LIKELY if edit.risky else _WORTH_MORE_PAIRS
            return _SURE if edit.risky else _LIKELY

        return self._forced | {e for e in (*self.sure, *self.open) if self._pays(e) > needed(e)}

    def price(self, edit: Edit) -> float:
        return self._search.price(self.tokens[edit])

    def times_tried(self, edit: Edit) -> int:
        return sum(edit in pair.signs for pair in self.pairs)

    def reopen(self, edits: Collection[Edit]) -> None:
        self.open += [edit for edit in edits if edit in self.sure]
        self.sure -= set(edits)

    @property
    def _design_size(self) -> int:
        """The embedded model takes longer to read a new page than to answer, so it gets fewer."""
        embedded = self._search.options.api == "embedded"
        return PAIRS_A_BATCH // 2 if embedded else PAIRS_A_BATCH

    def _has_room(self, edit: Edit) -> bool:
        """In the design, and beside the edits in play, of which none may say the opposite."""
        room = _MOST_OPEN if self._design_size == PAIRS_A_BATCH else _MOST_OPEN // 2
        on_the_whole = sum(not other.columns for other in (*self.open, edit))
        return (
            len(self.open) < room
            and on_the_whole <= _MOST_OPEN_ON_THE_WHOLE
            and not any(map(edit.opposes, (*self.open, *self.sure)))
        )

    def _pays(self, edit: Edit) -> float:
        return self.effects.of(edit).chance_above(self.price(edit))

    def _update(self) -> None:
        self.effects = Effects(list(self.tokens), self.pairs)

    def _settle(self) -> None:
        self.reopen([e for e in self.tokens if e in self.sure and self._pays(e) < _LIKELY])
        for edit in list(self.open):
            chance, tried = self._pays(edit), self.times_tried(edit)
            if chance > _SURE:
                self.open.remove(edit)
                self.sure.add(edit)
            elif chance < (_UNLIKELY if tried < _PAIRS_FOR_A_CHANCE else _WORTH_MORE_PAIRS):
                self.open.remove(edit)

    def _next_papers(self, count: int) -> list[Publication]:
        """The least used. One that gives an example is read without it, and so comes last."""
        quoted = {example.source for example in self.page({*self.sure, *self.open}).examples}
        ranked = sorted(self._papers, key=lambda p: self._uses[p.id] + 1.5 * (p.id in quoted))
        chosen = list(islice(cycle(ranked), count))
        for paper in chosen:
            self._uses[paper.id] += 1
        return chosen

    def _note(self, page: Page, score: PaperScore) -> None:
        self._doubt(score)
        self.latest[score.publication.id] = page, score

    def _doubt(self, score: PaperScore) -> None:
        index = self._search.index.of_paper(score.publication)
        for spot, doubt in gold_doubts(score, index, self._base.profile):
            self.doubts.setdefault(spot, doubt)


def edit_effect(edit: Edit, fate: Fate, why: str, tokens: int, screen: Screen | None) -> EditEffect:
    """An edit as a run reports it. It has an effect only if the screen tried it."""
    effects = screen.effects if screen and screen.times_tried(edit) else None
    effect = effects.of(edit) if effects else None
    return EditEffect(
        kind=edit.kind,
        text=edit.text,
        reason=edit.reason,
        columns=list(edit.columns),
        fate=fate,
        why=why,
        effect=effect.mean if effect else None,
        interval=effect.interval if effect else None,
        effect_on_columns=effects.on_columns(edit) if effects else None,
        tokens=tokens,
    )
