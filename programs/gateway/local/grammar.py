"""The grammar that the embedded model decodes under, for every prompt alike.

Without one, so small a model ignores a request for CSV, and a gain would only measure formatting.
"""

import json
from dataclasses import dataclass

from programs.contract import header
from topics.kinds import load_kind
from topics.profile import TABLE_SECTION, Column, Profile

MAX_ROWS = 6


@dataclass(frozen=True)
class Grammar:
    opening: str
    """How every reply starts. It is fed in with the prompt, which is faster than generating it."""
    rules: str
    """GBNF for the rest."""


def reply_grammar(profile: Profile) -> Grammar:
    table = f"```csv\n{header(profile)}\n"
    if TABLE_SECTION in profile.required_sections:
        table = f"== {TABLE_SECTION} ==\n{table}"
    opening, *later = [*(f"== {name} ==\n" for name in profile.prose_sections), table]
    prose = "".join(f"prose {_literal(text)} " for text in later)
    row = ' "," '.join(map(_cell, profile.columns))
    rules = [
        f'root ::= {prose}row{{1,{MAX_ROWS}}} "```"',
        f'row ::= {row} "\\n"',
        "text ::= [^,\\n`]{0,60}",
        'number ::= " "? ([-<>~]? [0-9] [^,\\n`]{0,24})?',
        'prose ::= [^\\n`=]{1,300} "\\n"',
    ]
    return Grammar(opening, "\n".join(rules))


def _cell(column: Column) -> str:
    if column.allowed:
        return f'" "? ({" | ".join(map(_literal, column.allowed))})?'
    return "number" if load_kind(column.kind).in_figures else "text"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
