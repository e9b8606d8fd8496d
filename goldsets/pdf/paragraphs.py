"""Joining printed lines into paragraphs."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median_low

from goldsets.pdf.hyphens import LINE_END
from goldsets.pdf.rows import PrintedLine
from goldsets.pdf.text import CELL_BORDER

# A wider gap, in ems, is no space, even in justified text.
COLUMN_GAP = 2.0
CELL_GAP = 0.9

_LIST_MARK = re.compile(r"[\[(]?\d{1,3}(\.\d+)*[.)\]]|[•·▪■]|\^\w")
_SENTENCE_END = re.compile(r"[.:!?][)”\"]?(\^[\d,-]+)?$")


def joined(lines: Iterable[str]) -> str:
    text = ""
    for line in lines:
        is_charge = re.search(r"\^\d?-$", text[-3:])
        if re.search(r"\S-$", text[-2:]) and not is_charge:
            text += LINE_END
        elif text and not re.search(r"\S[–—/]$", text[-2:]):
            text += " "
        text += line
    return text


def runs_on(before: str, after: str) -> bool:
    """Whether `after`, found in another column or box, goes on with the sentence in `before`."""
    if CELL_BORDER in before + after or _SENTENCE_END.search(before) or len(before) < 40:
        return False
    return after[0].islower() or before.endswith(("×", "±", "=", ","))


def paragraphs(rows: Sequence[PrintedLine]) -> list[str]:
    """The rows of one column. Those with wide gaps are table rows, whatever surrounds them."""
    tight = _in_tight_table(rows)
    texts = [
        _with_borders(row, CELL_GAP if n in tight else COLUMN_GAP) for n, row in enumerate(rows)
    ]
    steps = [(b.base.baseline - a.base.baseline) / b.base.size for a, b in pairwise(rows)]
    usual_step = median_low(steps or [0])
    margin = max(row.box.x1 for row in rows)
    groups = [[texts[0]]]
    for index, step in enumerate(steps):
        before, row = rows[index], rows[index + 1]
        if (
            CELL_BORDER in texts[index] + texts[index + 1]
            or step > min(1.3 * usual_step, 2.6)
            or abs(row.base.size / before.base.size - 1) > 0.12
            or _ends_paragraph(before, row, margin)
        ):
            groups.append([])
        groups[-1].append(texts[index + 1])
    return [joined(group) for group in groups]


def _in_tight_table(rows: Sequence[PrintedLine]) -> set[int]:
    """The rows whose narrower gaps line up with those of two neighbours. Spaces do not."""
    cells = [[part.box for part in row.parts(CELL_GAP)] for row in rows]
    lined_up = [
        len(above) == len(below) > 2
        and all(a.x0 < b.x1 and b.x0 < a.x1 for a, b in zip(above, below, strict=True))
        for above, below in pairwise(cells)
    ]
    firsts = (n for n, pair in enumerate(pairwise(lined_up)) if all(pair))
    return {first + step for first in firsts for step in range(3)}


def _with_borders(row: PrintedLine, gap: float) -> str:
    parts = [part.text for part in row.parts(gap)]
    is_list_item = len(parts) == 2 and _LIST_MARK.fullmatch(parts[0])
    return (" " if is_list_item else CELL_BORDER).join(parts)


def _ends_paragraph(row: PrintedLine, following: PrintedLine, margin: float) -> bool:
    em = row.base.size
    room = margin - row.box.x1
    next_word = following.words[0].box
    stops_early = room > next_word.x1 - next_word.x0 + em
    if _SENTENCE_END.search(row.text):
        is_indented = 0.8 * em < following.box.x0 - row.box.x0 < 4 * em
        return stops_early or (is_indented and room > em / 2)
    if following.text[0].islower() or row.text.endswith(("×", "±", "=", ",", "-")):
        return False
    is_heading = len(row.words) <= 4 and room > 2 * (row.box.x1 - row.box.x0)
    return stops_early and (is_heading or room > 12 * em or row.base.font != following.base.font)
