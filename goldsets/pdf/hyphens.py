"""Mending words broken at a line's end, with the paper itself as the dictionary."""

import re
from collections.abc import Sequence

# Follows a hyphen that ended a printed line, until the whole paper has been read.
LINE_END = "\0"

_BREAK = re.compile(rf"(?<![^\W\d])([^\W\d]+)-{LINE_END}(?=([^\W\d]+))")
_PREFIX = re.compile(
    "alpha|anti|beta|bis|cis|endo|exo|gamma|half|meso|meta|non|ortho|para|sec|self|syn|tert|trans"
    "|tris|well"
)
# No word begins like this.
_ENDING = re.compile(r"(?:[a-z]?[ts]ions?|[a-z]?ings?|ments?|ity|ties|ly|[a-z]?ed|tures?|tives?)")
_REAL_WORDS = frozenset({"ring", "rings", "wing", "red", "fed", "bed", "led"})


def mended(pages: Sequence[str]) -> tuple[str, ...]:
    paper = "\n".join(pages)
    unbroken = re.sub(rf"(?<!\w)\w+-{LINE_END}\w+", " ", paper).lower()
    words = set(re.findall(r"[^\W\d]+", unbroken))
    compounds = set(re.findall(r"(?<![^\W\d])([^\W\d]+)-(?=([^\W\d]+))", unbroken))
    # Many programs break lines only at hyphens that belong to the word.
    breaks_words = sum((a + b).lower() in words for a, b in _BREAK.findall(paper)) >= 2

    def is_one_word(match: re.Match[str]) -> bool:
        head, tail = match[1].lower(), match[2]
        if not tail.islower() or len(head) < 2 or (head, tail) in compounds:
            return False
        if head + tail in words or (_ENDING.fullmatch(tail) and tail not in _REAL_WORDS):
            return True
        neighbours = match.string[match.start() - 1] + match.string[match.end(2) :][:1]
        is_in_name = re.search(r"[-\d\[\]]", neighbours) or not match[1][1:].islower()
        are_words = head in words and tail in words and min(len(head), len(tail)) > 3
        return breaks_words and not (is_in_name or are_words or _PREFIX.fullmatch(head))

    def mend(match: re.Match[str]) -> str:
        if match[2] in ("and", "or"):
            return f"{match[1]}- "
        return match[1] if is_one_word(match) else f"{match[1]}-"

    return tuple(_BREAK.sub(mend, page).replace(LINE_END, "") for page in pages)
