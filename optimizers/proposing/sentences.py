"""The sentences of a page that a search may reword or remove."""

import re
from collections.abc import Iterator

from programs.page import DEFAULT_TASK, Page
from topics.profile import TABLE_SECTION, loose_name

_HEADING = re.compile(r"^ *==+ *(.+?) *==+ *$", re.M)
_BULLET = r"(?:[-*•#]+|\d+[.)]) +"
# It ends with its full stop or its line. A wrapped one goes on with a lower-case letter.
_SENTENCE = re.compile(
    rf"(?:{_BULLET})?(?P<text>\S(?:.|(?<![.!?:])\n(?= *[a-z]))*?)"
    r"(?:(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.) +(?=[^a-z])|(?= *\Z)|(?= *\n(?! *[a-z]))"
    r"|(?<=[.!?:])(?= *\n))"
)
_BARE_LINE = re.compile(rf"^ *(?:{_BULLET})?\0 *(?:\n|\Z)", re.M)


def editable_sentences(page: Page) -> list[str]:
    """All but headings and the briefs of prose sections, which no score can judge."""
    texts = (page.role, page.task, *page.rules)
    found = (sentence["text"] for text in texts for sentence in _outside_briefs(text))
    return list(dict.fromkeys(" ".join(text.split()) for text in found))


def with_sentence_replaced(page: Page, old: str, new: str) -> Page:
    """The page with `new` wherever the sentence or rule `old` stands. An empty `new` removes it."""

    def replaced(text: str) -> str:
        for sentence in reversed(list(_outside_briefs(text))):
            if " ".join(sentence["text"].split()) == old:
                start, end = sentence.span("text")
                text = text[:start] + (new or "\0") + text[end:]
        return re.sub(r"\0 *", "", _BARE_LINE.sub("", text)).strip() if "\0" in text else text

    rules = (new if rule == old else replaced(rule) for rule in page.rules)
    task = replaced(page.task) or DEFAULT_TASK
    return page.edited(role=replaced(page.role), task=task, rules=tuple(filter(None, rules)))


def _outside_briefs(text: str) -> Iterator[re.Match[str]]:
    """A brief runs from a heading to the table's heading."""
    start: int | None = 0
    for heading in _HEADING.finditer(text):
        if start is not None:
            yield from _SENTENCE.finditer(text, start, heading.start())
        start = heading.end() if loose_name(heading[1]) == loose_name(TABLE_SECTION) else None
    if start is not None:
        yield from _SENTENCE.finditer(text, start)
