"""Edits that remove or replace what the seed already says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from metrics.matching.cells import ErrorClass
from optimizers.proposing.edits import Edit, columns_named, sentence_edit
from optimizers.proposing.sentences import editable_sentences
from optimizers.strategies.factorial.diagnosis import Diagnosis, in_words
from programs.page import Page

# That a sentence names a column is weaker evidence against it than an error is for a rule.
_SUSPICION = 0.3
_MOST_SUSPECTS = 4
_BAN = re.compile(r"\b(?:not|never|no|only|ignore|don.t)\b", re.I)
_SUPPLEMENT = re.compile(r"(?i:supplement|supporting information)|\bE?SI\b")
_ABSENT = (ErrorClass.MISSING_ROW, ErrorClass.OMITTED_CELL)


def deletions(start: Page, diagnosis: Diagnosis, *, supplements: bool) -> list[Edit]:
    """The sentences that most likely cause errors. The opening one, which sets the role, stays."""
    suspects = []
    opening = " ".join((start.role or start.task).split())
    for text in editable_sentences(start):
        columns = columns_named(text, start.profile)
        if supplements and _bans_supplements(text):
            misses, share = diagnosis.misses(*_ABSENT), 1.0  # It forbids files that are sent.
        else:
            misses, share = diagnosis.misses(columns=columns) if columns else [], _SUSPICION
        if misses and not opening.startswith(text):
            edit = sentence_edit(text, "", in_words(misses), start.profile)
            suspects.append(replace(edit, headroom=share * diagnosis.headroom(misses)))
    return sorted(suspects, key=lambda edit: -edit.headroom)[:_MOST_SUSPECTS]


def lifted_bans(start: Page) -> list[Edit]:
    """Removes each sentence that forbids values from a supplement."""
    bans = filter(_bans_supplements, editable_sentences(start))
    return [sentence_edit(text, "", "si=true sends supplements", start.profile) for text in bans]


def _bans_supplements(sentence: str) -> bool:
    return bool(_BAN.search(sentence) and _SUPPLEMENT.search(sentence))


def variant_edits(variants: Sequence[str]) -> Iterator[Edit]:
    """The user's own instructions come first, whatever the errors."""
    for text in variants:
        change = partial(Page.with_instructions, text=text)
        yield Edit("your variant", text, change, "variants=", headroom=1.0, reach=0.1)
