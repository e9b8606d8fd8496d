"""The clauses of a passage, each with the columns and units that it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from chemwiki.lint import grammar
from chemwiki.lint.findings import Replacement
from chemwiki.lint.passages import PagePassage, sentences
from chemwiki.lint.spellings import Spelling, find_spellings
from chemwiki.lint.vocabulary import Mention, Vocabulary
from topics.profile import Column

_CLAUSE = re.compile(r"[^;| ](?:[^;]|; (?=a number))*")
_LONGEST_CLAUSE = 400
"""No order is longer, and matching is quadratic."""
_MARKS = "`*'"


@dataclass(frozen=True)
class Clause:
    """A sentence, or its part between semicolons, without any introduction."""

    passage: PagePassage
    start: int
    text: str
    shape: str
    """As `grammar` reads it."""
    mentions: tuple[Mention, ...]
    spellings: tuple[Spelling, ...]
    binds: bool
    """Whether its own sentence, and what introduces that, leave it an order for the table."""
    may_order: bool
    """Whether, by all that stands around it, an order here would be one for the table."""
    may_declare: bool

    @cached_property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(c for mention in self.mentions for c in mention.columns))

    def span(self, start: int = 0, end: int | None = None) -> tuple[int, int]:
        """On the page."""
        return self.passage.span(self.start + start, self.start + (end or len(self.text)))

    def said_anew(self, text: str) -> Replacement:
        """Replaces it, with the markup that it opens or closes."""
        (start, end), source = self.span(), self.passage.source
        before, after = source.text[: start - source.start], source.text[end - source.start :]
        start -= len(before) - len(before.rstrip(_MARKS))
        end += len(after) - len(after.lstrip(_MARKS))
        return Replacement(
            start, end, text[0].lower() + text[1:] if before.endswith("; ") else text
        )

    def removed(self, page: str) -> Replacement:
        whole, source = self.passage.text, self.passage.source
        end = self.start + len(self.text)
        if self.text == whole.rstrip(".!"):
            return Replacement(max(page.rfind("\n", 0, source.start), 0), source.end)
        if self.start:
            return Replacement(*self.passage.span(len(whole[: self.start].rstrip(".;: ")), end))
        return Replacement(*self.passage.span(0, len(whole) - len(whole[end:].lstrip(".; "))))


def read_clauses(
    passage: PagePassage, vocabulary: Vocabulary, prose: tuple[str, ...]
) -> list[Clause]:
    """`prose` are the names of the sections that are not the table."""
    leads, lead = [], passage.lead
    while lead:
        leads.append(lead.text[sentences(lead.text)[-1][0] :][-_LONGEST_CLAUSE:])
        lead = lead.lead
    read = _read(passage.text, tuple(leads), vocabulary, prose)
    return [Clause(passage, *fields) for fields in read]


_Shaped = tuple[str, tuple[Mention, ...], tuple[Spelling, ...]]
_Fields = tuple[int, str, str, tuple[Mention, ...], tuple[Spelling, ...], bool, bool, bool]


@lru_cache(maxsize=8192)
def _read(
    text: str, leads: tuple[str, ...], vocabulary: Vocabulary, prose: tuple[str, ...]
) -> list[_Fields]:
    titles = [lead.strip("=# ").partition(":")[0] for lead in (*leads, text)]
    is_off = any(title in prose for title in titles) or any(map(_is_off, leads))
    fields: list[_Fields] = []
    for start, end, introduction in _spans(text, vocabulary):
        before = text[max(start - _LONGEST_CLAUSE, 0) : start - len(introduction)]
        after = text[end : end + _LONGEST_CLAUSE]
        may_order = not (is_off or _is_off(before) or _is_off(after))
        own = f"{before[sentences(before)[-1][0] :]}; {after[: sentences(after)[0][1]]}"
        binds = may_order or not (is_off or _is_off(own) or grammar.STEP.search(after))
        nearest = introduction or (leads[0] if leads else "")
        if nearest and not nearest.endswith((".", "]", "=")):
            may_declare = bool(grammar.INTRODUCTION.fullmatch(nearest.strip(":|# ")))
        else:
            may_declare = not grammar.HEARSAY.search(nearest)
        around = after if introduction else before + after
        is_remark = grammar.HEARSAY.search(around) or any(
            map(grammar.ASIDE.search, (before, after))
        )
        may_declare = binds and may_declare and not is_remark
        clause = text[start:end]
        fields.append((start, clause, *shape_of(clause, vocabulary), binds, may_order, may_declare))
    return fields


def _is_off(text: str) -> bool:
    return bool(grammar.NOT_THE_TABLE.search(text))


def _spans(text: str, vocabulary: Vocabulary) -> Iterator[tuple[int, int, str]]:
    """Each clause, with the introduction of its sentence, such as "Units: "."""
    for start, end in sentences(text):
        opening, colon, _ = text[start:end].partition(": ")
        introduces = colon and grammar.INTRODUCTION.fullmatch(opening[:_LONGEST_CLAUSE])
        introduction = opening + colon if introduces else ""
        for found in _CLAUSE.finditer(text, start + len(introduction), end):
            clause = found[0].rstrip(".!| ")
            if 0 < len(clause) <= _LONGEST_CLAUSE:
                yield found.start(), found.start() + len(clause), introduction
            # What follows a clause outside the grammar may be its second half.
            if ":" in clause and not grammar.LABEL.match(shape_of(clause, vocabulary)[0]):
                introduction = introduction or f"{clause.partition(':')[0]}:"


@lru_cache(maxsize=8192)
def shape_of(text: str, vocabulary: Vocabulary) -> _Shaped:
    shape = re.sub("[§¤]", "#", text[:_LONGEST_CLAUSE])
    spellings = tuple(
        s for s in find_spellings(shape, vocabulary.units) if s.text != "A" or s.start
    )
    for unit in spellings:
        shape = shape[: unit.start] + "¤" * (unit.end - unit.start) + shape[unit.end :]
    mentions = tuple(vocabulary.mentions(shape))
    for name in mentions:
        shape = shape[: name.start] + "§" * (name.end - name.start) + shape[name.end :]
    return shape, mentions, spellings
