"""Asks a proposer for edits to a page, and reads them from its reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import dspy

from optimizers.proposing.dossier import MOST_CHARACTERS, Dossier
from optimizers.proposing.edits import Edit, columns_named, rule, sentence_edit
from optimizers.proposing.sentences import editable_sentences
from optimizers.search import Search
from programs.page import Page
from programs.proposer import UNREADABLE

_POINT = re.compile(r"(?:[-*•–]|\d+[.)])\s+")
_CHANGE = re.compile(
    r"\W*(?P<verb>REWORD|REMOVE)\W*?:\**\s*(?P<old>.+?)"
    r"(?:(?:\s*=>|(?<=[\"”])\s*(?:->|→))\s*(?P<new>.+))?"
)
_NOTHING = re.compile(
    r"(?:none|no (?:further |new )?(?:points?|changes?))\W*(?:\.|$)|I [a-z]", re.I
)
_TABLE_WORD = re.compile(
    r"\b(?:row|cell|column|field|table|csv|value|number|unit|experiment|convert|merge|report)", re.I
)
_QUOTES = "\"'“”„`"
# A low estimate, since tables of numbers take many tokens.
_CHARACTERS_A_TOKEN = 2
# The embedded model reads slowly, and makes little of what it reads.
_MOST_CHARACTERS_EMBEDDED = 2000
_INSTRUCTION_CHARACTERS = 2500


class WriteGuideline(dspy.Signature):
    """You help the curators of a chemistry database. A model reads one paper at a time with the
    prompt page below, and writes a table of experiments. That table is scored cell by cell
    against the curators' table: a value that the model lacks costs as much as one that it adds.

    The curators follow conventions that nobody wrote down. Work them out from the evidence: what
    gets a row and what does not, when one experiment gets several rows, which cells of a row they
    fill and how far from the row's own passage they look for them, which of several values they
    take, and how they word names and numbers.

    Then write those conventions for the model, which will read other papers and see none of this.
    - Give short, separate points, each on one line that starts with "- ". A point states one
      convention, names the columns that it is about, and can be followed from a paper alone.
    - State only what holds across the papers. What one paper alone shows may be a slip, so make
      neither a rule nor an exception of it. Hold each point against all the evidence: it must not
      cost values that the curators recorded, nor bring in passages that they passed over.
    - Copy no number or name from these papers. To illustrate, use letters: "A and B at X and Y".
    - Do not repeat the page, or change its columns, its units or its prose. Its [REPLY FORMAT]
      block is fixed. Where that is too coarse for a convention, say in a point what is meant.
    - Write at most 10 points and 350 words.

    If another sentence or rule of the page works against a convention, change it with a line of
    one of these forms. Quote one whole sentence or rule, exactly.
    REWORD: "the sentence" => "its new wording"
    REMOVE: "the sentence"
    """

    page: str = dspy.InputField(desc="the prompt page as it is now")
    figures: str = dspy.InputField(desc="fill rates and error counts")
    papers: str = dspy.InputField(desc="whole tables, and the passages behind their rows")
    emphasis: str = dspy.InputField()
    guideline: str = dspy.OutputField(desc="the points and changes, and nothing else")


@dataclass(frozen=True)
class Proposal:
    """A proposer's reply, read."""

    edits: list[Edit] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)
    """Each piece of text that is not used, and why."""


def propose(
    search: Search, page: Page, dossier: Dossier, emphasis: str, lost: Sequence[Edit] = ()
) -> Proposal:
    """One call. The `lost` edits have been tried, and need not be proposed again."""
    if lost:
        tried = "\n".join(f"- {edit.text}" for edit in lost)
        emphasis += f"\nThese were tried, on pages that did not win:\n{tried}"
    given = {"page": page.render(), "figures": dossier.figures(), "emphasis": emphasis}
    papers = dossier.papers(_room(search, sum(map(len, given.values()))))
    text = search.proposer.ask(WriteGuideline, **given, papers=papers or "None fits.").guideline
    proposal = Proposal()
    for line, is_point in () if text == UNREADABLE else _lines(text):
        _read(line, is_point, search, page, proposal)
    return proposal


def _room(search: Search, taken: int) -> int:
    proposer = search.proposer
    most = _MOST_CHARACTERS_EMBEDDED if proposer.is_embedded else MOST_CHARACTERS
    if proposer.input_limit is None:
        return most
    return min(most, proposer.input_limit * _CHARACTERS_A_TOKEN - taken - _INSTRUCTION_CHARACTERS)


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, joined to those that it was wrapped into, and whether it is a point."""
    lines, has_parts = list[str](), False
    for written in filter(re.compile(r"\w").search, text.splitlines()):
        line, is_indented = " ".join(written.split()), written[0].isspace()
        bullet, last = _POINT.match(line), lines[-1] if lines else ""
        is_unfinished = bool(_POINT.match(last)) and last[-1] not in '.!?"”'
        if bullet and is_indented and (has_parts or (is_unfinished and last.endswith(":"))):
            lines[-1] += f"{';' if has_parts else ''} {line[bullet.end() :]}"
            has_parts = True
        elif last and not bullet and (is_indented or (is_unfinished and line[0].islower())):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
            has_parts = False
    has_bullets = any(map(_POINT.match, lines))
    for line in lines:
        if bullet := _POINT.match(line):
            yield line[bullet.end() :], True
        elif not line.startswith("```"):
            yield line, not (has_bullets or line.isupper() or line.endswith(":"))


def _read(line: str, is_point: bool, search: Search, page: Page, proposal: Proposal) -> None:
    reason, values = f"written by {search.proposer.name}", search.gold_values
    leak = "it holds a number or name from a gold paper"
    if change := _CHANGE.fullmatch(line):
        old, new = _on_page(change["old"], page), (change["new"] or "").strip(_QUOTES)
        if old is None:
            proposal.refused.append((line, "it quotes no single sentence that may be changed"))
        elif not (old in page.rules or _is_about_the_table(old, page)):
            proposal.refused.append(
                (line, "the sentence is not about the table, so F1 cannot judge it")
            )
        elif change["verb"] == "REWORD" and not new:
            proposal.refused.append((line, "it gives no new wording"))
        elif values.stand_in(new):
            proposal.refused.append((line, leak))
        else:
            proposal.edits.append(sentence_edit(old, new, reason, page.profile))
    elif not is_point or _NOTHING.match(line):
        proposal.refused.append((line, "it is neither a point nor a change"))
    else:
        kept, leaking = values.sift(line)
        proposal.refused.extend((sentence, leak) for sentence in leaking)
        if kept:
            proposal.edits.append(
                rule("proposed", kept, reason, 0, *columns_named(kept, page.profile))
            )


def _is_about_the_table(sentence: str, page: Page) -> bool:
    return bool(_TABLE_WORD.search(sentence) or columns_named(sentence, page.profile))


def _on_page(quote: str, page: Page) -> str | None:
    def words(text: str) -> list[str]:
        return re.findall(r"\w+", text.casefold())

    known = (*page.rules, *editable_sentences(page))
    return next((text for text in known if words(text) == words(quote) != []), None)
