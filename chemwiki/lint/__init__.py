"""Holds a prompt page against the wiki's schema, and mends its errors. No model is needed."""

from collections.abc import Iterable
from typing import Literal

from chembase.frozen import Frozen
from chemwiki.lint.cell_rules import (
    check_absent_values,
    check_commas,
    check_examples,
    check_ordered_values,
    check_units_in_cells,
    check_values,
)
from chemwiki.lint.findings import Fault, Replacement, line_of
from chemwiki.lint.page_rules import check_completeness, check_headers, check_split, rewritten
from chemwiki.lint.reading import ParsedPage
from chemwiki.lint.unit_rules import check_unit_mentions, check_units
from topics.profile import BOOKKEEPING, Profile

__all__ = [
    "Finding",
    "asked_columns",
    "asks_for_another_table",
    "has_errors",
    "lint",
    "lint_errors",
    "mend",
    "with_full_header",
]

# In the order of mending: a unit is corrected while its header still shows the wrong one.
_FIND_ERRORS = (
    check_split,
    check_units,
    check_units_in_cells,
    check_absent_values,
    check_headers,
    check_examples,
    check_ordered_values,
)
_ONLY_WARN = (check_unit_mentions, check_values, check_commas, check_completeness)
_MOST_PASSES = 12


class Finding(Frozen):
    """A lint rule's complaint about a page, as it is shown."""

    severity: Literal["error", "warning"]
    rule: str
    column: str | None
    """None if it concerns the page as a whole."""
    line: int
    message: str
    fix: str

    def __str__(self) -> str:
        return f"Line {self.line}: {self.message} {self.fix}"


def lint(page: str, profile: Profile) -> list[Finding]:
    """Errors first, then by line."""
    reading = ParsedPage.of(page, profile)
    return _findings(page, (f for rule in (*_FIND_ERRORS, *_ONLY_WARN) for f in rule(reading)))


def lint_errors(page: str, profile: Profile) -> list[Finding]:
    """Quick enough for every candidate of a search, since passages are read only once."""
    return _findings(page, _errors(page, profile))


def has_errors(page: str, profile: Profile) -> bool:
    return bool(_errors(page, profile))


def mend(page: str, profile: Profile) -> str:
    """The page with its errors corrected where they stand, but for any that need a hand edit."""
    for _ in range(_MOST_PASSES):
        if not (changes := [error.edits for error in _errors(page, profile) if error.edits]):
            break
        page = _edited(page, changes)
    return page


def asked_columns(page: str, profile: Profile) -> list[str]:
    """The names in the page's headers, also those that are no column of the profile."""
    names = (name for table in ParsedPage.of(page, profile).tables for name in table.names)
    return [name for name in dict.fromkeys(names) if name not in BOOKKEEPING]


def asks_for_another_table(page: str, profile: Profile) -> bool:
    """Whether most of its header is not the topic's, as the general prompt's is for most topics."""
    names = asked_columns(page, profile)
    return sum(name in profile.by_name for name in names) * 2 < len(names)


def with_full_header(text: str, profile: Profile) -> str:
    """Gives every header in `text` the profile's columns, so that it agrees with a contract's."""
    tables = ParsedPage.of(text, profile).tables
    names = list(profile.by_name)
    return _edited(text, (rewritten(table, names) for table in tables if table.names != names))


def _errors(page: str, profile: Profile) -> list[Fault]:
    reading = ParsedPage.of(page, profile)
    return [f for rule in _FIND_ERRORS for f in rule(reading) if f.severity == "error"]


def _findings(page: str, faults: Iterable[Fault]) -> list[Finding]:
    found: dict[object, Finding] = {}
    for fault in faults:
        line = line_of(page, fault.position)
        finding = Finding(
            severity=fault.severity,
            rule=fault.rule,
            column=fault.column,
            line=line,
            message=fault.message,
            fix=fault.fix,
        )
        found.setdefault((fault.rule, fault.column or fault.message, line), finding)
    return sorted(found.values(), key=lambda finding: (finding.severity, finding.line))


def _edited(page: str, changes: Iterable[tuple[Replacement, ...]]) -> str:
    """A change is made whole, or if it overlaps an earlier one, left for the next pass."""
    chosen: set[Replacement] = set()
    for change in changes:
        new = set(change) - chosen
        if not any(a.start < b.end and b.start < a.end for a in new for b in chosen):
            chosen |= new
    for edit in sorted(chosen, key=lambda edit: edit.start, reverse=True):
        page = page[: edit.start] + edit.text + page[edit.end :]
    return page
