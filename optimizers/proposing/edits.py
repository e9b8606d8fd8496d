"""A small change to a page, which can be made or left whatever other changes are made."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from optimizers.proposing.sentences import with_sentence_replaced
from programs.page import Page
from topics.profile import Profile, loose_name

# Text that names more columns than this is about the whole table.
_MOST_TARGETS = 4


@dataclass(frozen=True)
class Edit:
    kind: str
    text: str
    """With the kind, this is what tells edits apart."""
    change: Callable[[Page], Page] = field(compare=False, repr=False)
    reason: str = field(default="", compare=False)
    columns: tuple[str, ...] = field(default=(), compare=False)
    """Those that it aims at. None of them means the whole table."""
    headroom: float = field(default=0.0, compare=False)
    """The F1 that the errors which it aims at cost. The largest is tried first."""
    reach: float = field(default=0.03, compare=False)
    """How far such an edit may be expected to move the F1 of all columns, either way."""
    risky: bool = field(default=False, compare=False)
    """Whether it may harm what no score measures, and so needs overwhelming evidence."""
    pull: int = field(default=0, compare=False)
    """1 if it asks for more values in its columns, and -1 if for fewer."""

    def opposes(self, other: "Edit") -> bool:
        return self.columns == other.columns and self.pull * other.pull < 0


def rule(kind: str, text: str, reason: str, headroom: float, *columns: str) -> Edit:
    def change(page: Page) -> Page:
        return page if text in page.rules else page.edited(rules=(*page.rules, text))

    return Edit(kind, text, change, reason, columns, headroom)


def sentence_edit(old: str, new: str, reason: str, profile: Profile) -> Edit:
    """Rewords a sentence of the page, or removes it if `new` is empty."""
    kind, text = ("rewording", f"{old} → {new}") if new else ("deletion", old)
    change = partial(with_sentence_replaced, old=old, new=new)
    return Edit(kind, text, change, reason, columns_named(text, profile), risky=True)


def applied(page: Page, edits: Iterable[Edit]) -> Page:
    for edit in edits:
        page = edit.change(page)
    return page


def columns_named(text: str, profile: Profile) -> tuple[str, ...]:
    words, named = loose_name(text), []
    # The longest first, so that "PS conc" is not also taken for "PS".
    for name in sorted(profile.by_name, key=len, reverse=True):
        words, found = re.subn(rf"(?<![\w-]){re.escape(loose_name(name))}(?![\w-])", "", words)
        named += [name] if found else []
    return tuple(named) if len(named) <= _MOST_TARGETS else ()
