"""A prompt page in parts, and the one renderer that turns the parts into the page's text."""

import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from chembase.files import fingerprint
from chemwiki.prompt_page import (
    SYSTEM_MARKER,
    TASK_MARKER,
    PromptParts,
    join_page,
    split_page,
    without_markers,
)
from goldsets.papers import Paper
from programs import contract
from topics.profile import Profile, Row

Place = Literal["system", "task"]

DEFAULT_TASK = "Extract the experiments of this paper in the reply format."
GAP = "[…]"
"""Stands between the pieces of an excerpt."""
_RULES = "[RULES]"
_EXAMPLES = "[WORKED EXAMPLES]"
_EXAMPLES_NOTE = "These come from other papers. Follow their form, and copy none of their values."
_COLLECTION = r"(?:papers|articles|publications|literature|abstracts|sentences|corpus|data ?sets?)"
_COLLECTION_WORDS = re.compile(
    rf"^{_COLLECTION}(?: (?:on|about|of))?(?:[ -]|$)|(?:[ -]{_COLLECTION})+$", re.I
)
_RULES_BLOCK = re.compile(rf"^{re.escape(_RULES)}((?:\n- .+)+)(?=\n\n|\Z)", re.M)
_CONTRACT_BLOCK = re.compile(rf"^{re.escape(contract.HEADING)}(?:\n.+)+", re.M)
# An example reads like the real exchange. Small models then copy less from it.
_EXAMPLE = (
    rf"\n\nExcerpt:\n((?:.+\n)+)\n{re.escape(DEFAULT_TASK)}\n"
    r"```csv\n(.+)\n((?:(?!```).+\n)*)```"
)
_EXAMPLES_BLOCK = re.compile(
    rf"^{re.escape(_EXAMPLES)}\n{re.escape(_EXAMPLES_NOTE)}(?:{_EXAMPLE})+", re.M
)


@dataclass(frozen=True)
class WorkedExample:
    """A short excerpt of a paper, with the rows that it supports."""

    excerpt: str
    rows: tuple[Row, ...]
    """As a model should write them."""
    source: str = field(default="", compare=False)
    """The publication that it was cut from, where that is known."""


@dataclass(frozen=True)
class Page:
    """A prompt page, in the parts that a search may change."""

    profile: Profile = field(repr=False, compare=False)
    role: str
    task: str = DEFAULT_TASK
    rules: tuple[str, ...] = ()
    examples: tuple[WorkedExample, ...] = ()
    examples_in: Place = "system"
    verbatim: str | None = None
    """The text that this page was read from. It is what is sent, until the page is edited."""
    rules_last: bool = False
    """After the examples, so that pages which differ in their rules share a long prefix."""

    @classmethod
    def read(cls, text: str, profile: Profile) -> "Page":
        """Any page. The blocks that `render` writes are recognised, and the rest stays text."""
        parts = split_page(text)
        role, role_rules, role_examples = _take_blocks(parts.system)
        task, task_rules, task_examples = _take_blocks(parts.task)
        place: Place = "task" if task_examples else "system"
        examples = role_examples + task_examples
        rules = role_rules + task_rules
        rules_last = -1 < parts.system.find(_EXAMPLES) < parts.system.find(_RULES)
        return cls(profile, role, task or DEFAULT_TASK, rules, examples, place, text, rules_last)

    @cached_property
    def id(self) -> str:
        return page_id(self.render())

    @property
    def instructions(self) -> str:
        """What a proposer may rewrite: the page without its contract and examples."""
        return join_page(PromptParts(_blocks(self.role, _rules_block(self.rules)), self.task))

    def quotes(self, paper: Paper) -> bool:
        """Whether a worked example was cut from `paper`, which therefore cannot judge this page."""
        excerpts = ["".join(example.excerpt.split()).split(GAP) for example in self.examples]
        text = "".join(paper.text.split()) if excerpts else ""
        return any(all(piece in text for piece in pieces) for pieces in excerpts)

    def examples_with(self, row: Row) -> list[int]:
        """The numbers of the examples that hold this very row. One shared cell may be chance."""
        filled = {name: text for name, text in row.items() if text}
        return [n for n, e in enumerate(self.examples) if len(filled) > 1 and filled in e.rows]

    def for_paper(self, publication: str) -> "Page":
        """Without the example that was cut from this publication, and holds its answer."""
        return self.edited(examples=tuple(e for e in self.examples if e.source != publication))

    def with_instructions(self, text: str) -> "Page":
        """Text without the wiki's markers becomes the system part."""
        marked = SYSTEM_MARKER in text or TASK_MARKER in text
        new = Page.read(text if marked else f"{SYSTEM_MARKER}\n{text}", self.profile)
        return self.edited(role=new.role, task=new.task, rules=new.rules)

    def edited(self, **changes: Any) -> "Page":
        page = replace(self, **changes)
        page = page if page.examples else replace(page, examples_in="system", rules_last=False)
        return self if page == self else replace(page, verbatim=None)

    def render(self, *, structured: bool = False) -> str:
        """What is sent, scored and exported. `structured` gives the form that asks for JSON."""
        return self._rendered(structured=True) if structured else self._text

    @cached_property
    def _text(self) -> str:
        return self._rendered(structured=False)

    def _rendered(self, *, structured: bool) -> str:
        if self.verbatim is not None and not (structured and contract.HEADING in self.verbatim):
            return self.verbatim
        examples = {self.examples_in: self._examples_block(structured)}
        # The long parts go first, where a model that reads the system part first can reuse them.
        long = contract.contract(self.profile, structured=structured), examples.get("system", "")
        rules = _rules_block(self.rules)
        system = _blocks(self.role, *((*long, rules) if self.rules_last else (rules, *long)))
        return join_page(PromptParts(system, _blocks(examples.get("task", ""), self.task)))

    def _examples_block(self, structured: bool) -> str:
        if not self.examples:
            return ""
        blocks = [f"{_EXAMPLES}\n{_EXAMPLES_NOTE}"]
        for example in self.examples:
            rows = [
                {n: _one_line(row.get(n, "")) for n in self.profile.by_name} for row in example.rows
            ]
            if structured:
                table = json.dumps({"experiments": rows}, ensure_ascii=False)
            else:
                lines = [contract.header(self.profile), *map(_csv_line, rows)]
                table = "\n".join(["```csv", *lines, "```"])
            excerpt = "\n".join(filter(None, map(_one_line, example.excerpt.splitlines())))
            blocks.append(f"Excerpt:\n{excerpt}\n\n{DEFAULT_TASK}\n{table}")
        return "\n\n".join(blocks)


def page_id(text: str) -> str:
    return fingerprint(text.encode())[:10]


def seed_page(profile: Profile) -> Page:
    """The first attempt at a topic, from its profile alone."""
    subject = profile.subject or _subject_in(profile.topic)
    papers = f"chemistry papers on {subject}" if subject else "chemistry papers"
    role = f"You extract experimental data from {papers}. Report only what the paper states."
    return Page(profile, role, rules=profile.rules)


def _subject_in(topic: str) -> str:
    """A topic's name without the words at its ends that only call it a collection of papers."""
    return _COLLECTION_WORDS.sub("", topic.replace("_", " "))


def _blocks(*blocks: str) -> str:
    return without_markers("\n\n".join(block.strip() for block in blocks if block.strip()))


def _one_line(text: str) -> str:
    """Text from a paper or a model, made unable to open a block of the page."""
    text = " ".join(re.sub("`{3,}", "'", text).split())
    return f"({text[1:-1]})" if text in (_RULES, _EXAMPLES, contract.HEADING) else text


def _csv_line(row: Row) -> str:
    """The wiki trims cells. Unspaced, a run of commas is one token, and models miscount it."""
    return ", ".join(row.values()).strip()


def _rules_block(rules: tuple[str, ...]) -> str:
    return "\n".join([_RULES, *(f"- {' '.join(rule.split())}" for rule in rules)]) if rules else ""


def _take_blocks(text: str) -> tuple[str, tuple[str, ...], tuple[WorkedExample, ...]]:
    """The text without our blocks, and the rules and examples that they held."""
    examples = [
        WorkedExample(excerpt.strip(), tuple(_row(header, line) for line in rows.splitlines()))
        for block in _EXAMPLES_BLOCK.finditer(text)
        for excerpt, header, rows in re.findall(_EXAMPLE, block[0])
    ]
    text = _CONTRACT_BLOCK.sub("\0", _EXAMPLES_BLOCK.sub("\0", text))
    rules = [rule for block in _RULES_BLOCK.findall(text) for rule in block.split("\n- ")[1:]]
    rest = _RULES_BLOCK.sub("\0", text).split("\0")
    return "\n\n".join(filter(None, map(str.strip, rest))), tuple(rules), tuple(examples)


def _row(header: str, line: str) -> Row:
    cells = zip(header.split(","), map(str.strip, line.split(",")), strict=False)
    return {name: text for name, text in cells if text}
