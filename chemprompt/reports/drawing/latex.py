"""metrics.tex: a pgfplots figure and booktabs tables, for pdfLaTeX."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from chemprompt.reports.drawing.style import pen
from chemprompt.reports.history import MEASURES, SearchProgress
from chemprompt.reports.tables import Table

_OPENING = r"""% This compiles as it is.
% To \input it into a paper, load booktabs and pgfplots there.
\makeatletter
\ifx\@nodocument\relax
  \def\chempromptend{}
\else
  \def\chempromptend{\end{document}}
  \documentclass{article}
  \usepackage[margin=18mm]{geometry}
  \usepackage{booktabs,pgfplots}
  \pgfplotsset{compat=1.16}
  \begin{document}
\fi
\makeatother"""
_MARKS = ("*", "triangle*", "diamond*", "square*", "pentagon*", "x", "star")
_MOST_COLUMNS, _MOST_ROWS = 7, 40

_IN_MATH = {
    "<": "<", ">": ">", "|": "|", "×": r"\times", "·": r"\cdot", "±": r"\pm", "−": "-",
    "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "→": r"\rightarrow", "°": r"{}^\circ",
    "\\": r"\backslash", "~": r"\sim", "ο": "o",
}  # fmt: skip
_IN_TEXT = {
    "$": r"\char36{}", "^": r"\^{}", "[": "{[}", "]": "{]}", "*": "{*}", '"': "''", "–": "--",
    "—": "---", "…": r"\dots{}", "ß": r"\ss{}", "Å": r"\AA{}", "ø": r"\o{}", "’": "'",
    "{": r"\ensuremath{\{}", "}": r"\ensuremath{\}}", **{sign: f"\\{sign}" for sign in "&%#_"},
}  # fmt: skip
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"'}
_GREEK_CAPITALS = "ΓΔΘΛΞΠΣΥΦΨΩ"


def escaped(text: str) -> str:
    """Any text, in ASCII that needs no package. A sign without a LaTeX name shows its number."""
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _character(sign: str) -> str:
    if sign in _IN_TEXT:
        return _IN_TEXT[sign]
    if sign in _IN_MATH:
        return rf"\ensuremath{{{_IN_MATH[sign]}}}"
    if " " <= sign <= "~":
        return sign
    if "α" <= sign <= "ω" or sign in _GREEK_CAPITALS:
        name = unicodedata.name(sign).split()[-1].lower().replace("lamda", "lambda")
        return rf"\ensuremath{{\{name.capitalize() if sign.isupper() else name}}}"
    plain = unicodedata.normalize("NFKD", sign)
    if script := re.match(r"<(super|sub)>", unicodedata.decomposition(sign)):
        return rf"\text{script[1]}script{{{escaped(plain)}}}"
    if len(plain) == 2 and plain[0].isascii() and plain[0].isalpha() and plain[1] in _ACCENTS:
        return rf"\{_ACCENTS[plain[1]]}{{{plain[0]}}}"
    if (folded := unicodedata.normalize("NFKC", sign)) != sign:
        return escaped(folded)
    return f"(U+{ord(sign):04X})"


def document(parts: Sequence[str]) -> str:
    return "\n\n".join([_OPENING, *parts, r"\chempromptend"]) + "\n"


def tables(table: Table, caption: str) -> list[str]:
    """A table that is too large for a page is cut, and each piece repeats the first column."""
    others = range(1, len(table.header))
    pieces = [
        ([0, *others[left : left + _MOST_COLUMNS]], table.rows[top : top + _MOST_ROWS])
        for left in range(0, len(others), _MOST_COLUMNS)
        for top in range(0, len(table.rows), _MOST_ROWS)
    ]
    return [
        _table(replace(table, rows=rows), columns, f"{caption} Continued." if number else caption)
        for number, (columns, rows) in enumerate(pieces)
    ]


def _table(table: Table, columns: Sequence[int], caption: str) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(_cell(cells[n]) for n in columns) + r" \\"

    alignment = "".join("l" if n < table.text_columns else "r" for n in columns)
    return "\n".join(
        [
            r"\begin{table}[!htbp]",
            r"\centering\small",
            rf"\caption{{{escaped(caption)}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            line(table.header),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _cell(text: str) -> str:
    return escaped(re.sub(r"(?<![\w.])-(?=\d)", "−", text))


def plot(history: SearchProgress) -> str:
    rows, lines = history.complete, []
    for number, (name, label) in enumerate(MEASURES.items()):
        known = rows.dropna(subset=[name])
        if len(known):
            pairs = zip(known["iteration"], known[name], strict=True)
            points = " ".join(f"({x:g},{y:.4f})" for x, y in pairs)
            mark = _MARKS[number % len(_MARKS)]
            lines += [
                rf"\definecolor{{measure{number}}}{{HTML}}{{{pen(number).color[1:]}}}",
                rf"\addplot[measure{number}, mark={mark}] coordinates {{{points}}};",
                rf"\addlegendentry{{{label}}}",
            ]
    colours = [line for line in lines if line.startswith(r"\definecolor")]
    caption = escaped(f"{history.title}. The search, on {history.papers}.")
    first, last = rows["iteration"].min(), rows["iteration"].max()
    return "\n".join(
        [
            r"\begin{figure}[!ht]",
            r"\centering",
            *colours,
            r"\begin{tikzpicture}",
            r"\begin{axis}[width=0.7\linewidth, height=6cm, xlabel=Iteration, ymin=0, ymax=1.05,",
            rf"  xmin={first - 0.5:g}, xmax={last + 0.5:g}, "
            rf"xtick distance={(last - first) // 10 + 1:g}, axis lines*=left, ymajorgrids,",
            r"  legend pos=outer north east, legend cell align=left, legend style={draw=none}]",
            *(line for line in lines if line not in colours),
            r"\end{axis}",
            r"\end{tikzpicture}",
            rf"\caption{{{caption}}}",
            r"\end{figure}",
        ]
    )
