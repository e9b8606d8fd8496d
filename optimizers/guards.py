"""What keeps a page from scoring by the gold's values instead of by its advice."""

import re
from collections.abc import Iterable, Iterator

from goldsets.gold import Publication
from metrics.scoring.scorer import PaperScore
from programs.page import DEFAULT_TASK, Page
from topics.amounts import Amount
from topics.cells import as_reply, read_cell
from topics.names import Name, read_name
from topics.numbers import NUMBER, number_from
from topics.profile import Profile
from topics.typography import plain

VOCABULARY_DOIS = 2
"""A value that the curators wrote for this many DOIs is their vocabulary, and no paper's own."""
# Rules need these to count, and to convert units.
_EVERYDAY_NUMBERS = {
    *range(11),
    24,
    60,
    3600,
    273,
    273.15,
    4.184,
    *(10.0**n for n in range(-12, 13)),
}
_SENTENCE = re.compile(r".+?(?:(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\bca)(?<!\bcf)[.!?] +|$)")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,10}(?: [a-z]{1,10})*")


class GoldValues:
    """The numbers and names of some gold papers, apart from those that `known` holds already."""

    def __init__(self, publications: Iterable[Publication], profile: Profile, known: str) -> None:
        numbers: dict[float, set[str]] = {}
        dois: dict[str, set[str]] = {}
        for publication in publications:
            for name, text in (cell for row in publication.rows for cell in row.items()):
                column = profile.by_name[name]
                value = read_cell(text, column).value
                if isinstance(value, Amount):
                    for number in (*_numbers(text), *_numbers(as_reply(text, column))):
                        numbers.setdefault(number, set()).add(publication.group)
                # A gold cell may read "anode" or "this work". A rule may use such words.
                elif isinstance(value, Name) and not _PLAIN_WORD.fullmatch(plain(text)):
                    dois.setdefault(plain(text), set()).add(publication.group)
        self._numbers = {number for number, seen in numbers.items() if len(seen) < VOCABULARY_DOIS}
        self._numbers -= {*_EVERYDAY_NUMBERS, *_numbers(known)}
        own = [name for name, seen in dois.items() if len(seen) < VOCABULARY_DOIS]
        self._names = [name for name in own if read_name(name).key and not _holds(known, name)]

    def stand_in(self, text: str) -> bool:
        return not self._numbers.isdisjoint(_numbers(text)) or any(
            _holds(text, name) for name in self._names
        )

    def sift(self, line: str) -> tuple[str, list[str]]:
        """The line without the sentences that hold one, and those sentences."""
        sentences = _SENTENCE.findall(line)
        leaking = [sentence for sentence in sentences if self.stand_in(sentence)]
        return "".join(s for s in sentences if s not in leaking).rstrip(), list(
            map(str.strip, leaking)
        )

    def removed_from(self, page: Page) -> Page:
        """Without the sentences that hold one. The rest of a proposal may still be good."""
        rules = tuple(filter(None, map(self._cleaned, page.rules)))
        task = self._cleaned(page.task) or DEFAULT_TASK
        return page.edited(role=self._cleaned(page.role), task=task, rules=rules)

    def _cleaned(self, text: str) -> str:
        if not self.stand_in(text):
            return text
        return "\n".join(self.sift(line)[0] for line in text.splitlines()).strip()


def _numbers(text: str) -> Iterator[float]:
    text = plain(text)
    for match in NUMBER.finditer(text):
        in_a_formula = text[match.start() - 1 : match.start()].isalpha()
        if (number := number_from(match)) and not in_a_formula:
            yield abs(number.value)


def _holds(text: str, name: str) -> bool:
    text = plain(text)
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def copied_examples(page: Page, score: PaperScore) -> Iterator[int]:
    """For each wrong row of the reply that repeats a row of an example, that example's number."""
    rows = score.answer.extraction.rows
    for verdict in score.rows:
        if verdict.extracted_row is not None and any(
            cell.got and cell.verdict.error for cell in verdict.cells
        ):
            yield from page.examples_with(rows[verdict.extracted_row])[:1]
