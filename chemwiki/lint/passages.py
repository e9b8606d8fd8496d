"""A page's instructions as passages of plain text that remember their place on the page."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from chemwiki.prompt_page import SYSTEM_MARKER, TASK_MARKER

FENCE = re.compile(r"\s*(?:```[\w-]*|~~~[\w-]*|</?pre>)\s*")
_BULLET = re.compile(r"(\s*)([-–•·▪+>]|[*#:;]+|\(?(?:\d{1,2}|[a-z])[.)])\s+|()([*#;]+)(?=\w)")
_HEADING = re.compile(r"\s*(?:=+[^=]+=+|#{2,} .*|\[[A-Z][^\]]*\])\s*")
_LABELLED = re.compile(r"[^:=,.]{1,50}(?:[:=]| [-–] )")
_WHOLE_LINE = re.compile(rf"{_LABELLED.pattern}|.{{1,40}}(?<!,)(?<! in)$")
_MARKUP = re.compile(
    r"(?P<raised><sup>)|`+|'{2,}|\*\*(?![-\d])|(?<![\w*])\*(?=\w)|(?<=[^\W_])\*(?![\w*])|\$"
    r"|(?P<closing></su[bp]>)|</?(?:sub|b|i|em|strong|code|tt|nowiki|math|pre)>"
    rf"|(?P<entity>&#?\w+;)|(?P<space>\s+|{re.escape(SYSTEM_MARKER)}|{re.escape(TASK_MARKER)})",
    re.I,
)
_LOOKALIKES = str.maketrans("‐‑−₀₁₂₃₄₅₆₇₈₉“”„’‘ₐ", '---0123456789"""\'\'a')
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bconc)(?<!\b[Cc]at)(?<!\b[Ii]rr)(?<!\bapprox)(?<!\bca)"
    r"(?<!\.\.)(?:[.!]|(?<![\"' ])\?)[\"')]? |(?<=\bconc)\. (?=[A-Z][a-z])"
)
_LONGEST_PASSAGE = 4000
_TABLE = "\0"
"""Stands for a line of a CSV table."""
_QUOTATION = re.compile(
    r"[\s*'#-]*(?:example |sample )?(?:excerpt|input|paper|passage|text|quote|article)"
    r"(?: text| says)?(?: \d+)?[*']*:[*']*(.*)",
    re.I,
)
_ANSWER = re.compile(r"[\s*'#-]*(?:example |expected )?(?:output|answer|reply|rows?)\b.*:", re.I)


@dataclass(frozen=True)
class PageLine:
    """A line of a prompt page, and where it starts."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class PagePassage:
    """A list item, a row of a table, or a paragraph."""

    text: str
    source: PageLine
    places: tuple[tuple[int, int], ...]
    """For each character, its span in the source."""
    lead: "PagePassage | None" = None
    """What it is listed under."""

    def span(self, start: int, end: int) -> tuple[int, int]:
        first, last = self.places[start], self.places[max(end - 1, start)]
        return self.source.start + first[0], self.source.start + last[1]


def sentences(text: str) -> list[tuple[int, int]]:
    starts = [0, *(found.end() for found in _SENTENCE_END.finditer(text))]
    return list(zip(starts, [*(start - 1 for start in starts[1:]), len(text)], strict=True))


def instruction_lines(page: str) -> list[PageLine]:
    """Every line, but emptied where it quotes a paper: a worked example asks for nothing."""
    lines, position, opened, quoting = [], 0, 0, False
    for text in page.split("\n"):
        ends = not text.strip() or FENCE.fullmatch(text) or text.startswith(TASK_MARKER)
        label = None if quoting else _QUOTATION.fullmatch(text)
        quoting = quoting and not ends
        quoted = quoting or label
        # Our own excerpts hold anything, and end at a blank line. Others may end at their answer.
        if quoting and _ANSWER.match(text) and not page.startswith("\nExcerpt:", opened):
            quoting = False
        if label and not label[1].strip():
            quoting, opened = True, position - 1
        lines.append(PageLine("" if quoted else text, position))
        position += len(text) + 1
    return lines


def read_passages(
    page: str, lines: Sequence[PageLine], taken: Sequence[PageLine]
) -> list[PagePassage]:
    """Of all that lies outside the stretches `taken`."""
    passages: list[PagePassage] = []
    leads: list[tuple[float, PagePassage]] = []
    for depth, source in _joined(page, [part for line in lines for part in _outside(line, taken)]):
        # What introduced a table introduces nothing below it.
        is_past = passages and any(
            passages[-1].source.start < t.start < source.start for t in taken
        )
        while leads and leads[-1][0] >= (min(depth, 0) if is_past else depth):
            leads.pop()
        text, places = without_markup(source.text)
        if text:
            passages.append(PagePassage(text, source, places, leads[-1][1] if leads else None))
            leads.append((depth, passages[-1]))
    return passages


def _outside(line: PageLine, taken: Sequence[PageLine]) -> list[PageLine]:
    for part in taken:
        if part.start <= line.end and line.start <= part.end and line.text:
            before = PageLine(line.text[: max(part.start - line.start, 0)], line.start)
            return [
                before,
                PageLine(_TABLE, part.start),
                PageLine(line.text[part.end - line.start :], part.end),
            ]
    return [line]


def _joined(page: str, lines: Sequence[PageLine]) -> Iterator[tuple[float, PageLine]]:
    """Each passage's text without its bullet, and how deeply it is nested."""
    current: PageLine | None = None
    depth, under_colon, in_wikitable = 0.0, False, False
    for line in (*lines, PageLine("", len(page))):
        text = line.text.strip()
        bullet, heading = _BULLET.match(line.text), _HEADING.fullmatch(line.text)
        in_wikitable = (in_wikitable or text.startswith("{|")) and not text.startswith("|}")
        if re.fullmatch(r"\|[-:| ]+\|", text):  # The rule under a Markdown table's first row.
            continue
        is_break = (
            text in ("", _TABLE) or FENCE.fullmatch(text) or text.startswith(("|-", "{|", "|}"))
        )
        before = current.text.rstrip(" \t*'") if current else ""
        wrapped = (
            not (bullet or heading or text.startswith("|") or depth < 0)
            and not before.endswith((".", ":", "!", "?"))
            and (len(before) > 40 or text[:1].islower() or before.endswith((",", " in")))
            and not (_LABELLED.match(text) and _WHOLE_LINE.match(before))
        )
        if (
            current
            and not is_break
            and (wrapped or in_wikitable)
            and len(before) < _LONGEST_PASSAGE
        ):
            current = PageLine(page[current.start : line.end], current.start)
            continue
        if current:
            yield (0.25 if depth == 0.5 and before.endswith(":") else depth), current
            goes_on = not is_break and (depth == 0.5 or before.endswith("|"))
            under_colon = depth < 1 and (goes_on or before.endswith(":"))
        current, under_colon = None, under_colon and text != _TABLE
        if not is_break:
            skipped = bullet.end() if bullet and not heading else 0
            marks = (bullet[2] or bullet[4]) if bullet else ""
            nested = len(line.text) - len(line.text.lstrip())
            nested += max(marks.count("*") + marks.count("#"), 1) if bullet or nested else 0
            depth = -1 if heading else nested or (0.5 if under_colon else 0)
            current = PageLine(line.text[skipped:], line.start + skipped)


@lru_cache(maxsize=8192)
def without_markup(source: str) -> tuple[str, tuple[tuple[int, int], ...]]:
    characters: list[str] = []
    places: list[tuple[int, int]] = []
    position = 0
    for mark in (*_MARKUP.finditer(source), None):
        end = mark.start() if mark else len(source)
        characters += source[position:end]
        places += ((n, n + 1) for n in range(position, end))
        if not mark:
            break
        position = mark.end()
        stands_for = {"raised": "^", "space": " ", "entity": html.unescape(mark[0])}
        text = stands_for.get(mark.lastgroup or "", "").replace("\xa0", " ")
        if mark.lastgroup == "closing" and places:
            places[-1] = (places[-1][0], position)
        if text != " " or characters[-1:] not in ([], [" "]):
            characters += text
            places += [mark.span()] * len(text)
    text = "".join(characters).translate(_LOOKALIKES).rstrip()
    return text, tuple(places[: len(text)])
