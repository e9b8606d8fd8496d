"""What a row template receives of a row whose cells were pasted, unescaped, into its call."""

import re

from chemwiki.text import TRIMMED
from topics.profile import Row

_SYNTAX = re.compile(r"<!--|\{\{|\}\}|\[\[|\]\]|\|")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_CLOSES = {"}}": "{{", "]]": "[["}
_EFFECTS = {
    "|": "a | cuts a cell short",
    "}}": "a }} in this or an earlier cell ends the row",
    "{{": "a {{ calls a template, and takes what follows with it",
    "[[": "a [[ that is not closed keeps the whole row from being read",
    "<!--": "a <!-- hides what follows it",
}


def arguments(row: Row) -> Row:
    """The parameters as MediaWiki parses them. That is `row` itself, unless it holds wikitext."""
    if not _SYNTAX.search("\n".join((*row, *row.values()))):
        return row
    call = _COMMENT.sub("", "".join(f"\n|{name}={cell}" for name, cell in row.items()) + "\n}}")
    parts, opened, start = [], list[str](), 0
    for mark in _SYNTAX.finditer(call):
        if mark[0] in _CLOSES.values():
            opened.append(mark[0])
        elif opened:
            if opened[-1] == _CLOSES.get(mark[0]):
                opened.pop()
        elif mark[0] != "]]":
            parts.append(call[start : mark.start()])
            start = mark.end()
            if mark[0] == "}}":
                break
    else:
        if opened or "{{" not in call[start:]:
            return {}  # The call is never closed, so it stays text.
    named = (part.partition("=") for part in parts if "{{" not in part)
    return {name.strip(TRIMMED): cell.strip(TRIMMED) for name, equals, cell in named if equals}


def why_changed(row: Row, name: str) -> str:
    """Why the template does not receive this cell as it was saved."""
    for text in (row[name], *row.values(), *row):
        marks = [mark for mark in _SYNTAX.findall(text) if mark in _EFFECTS]
        if (
            marks
            and arguments({name: text}) != {name: text}
            and (text is row[name] or marks != ["|"])
        ):
            return _EFFECTS[marks[0]]
    return "text after a | in another cell takes its place"
