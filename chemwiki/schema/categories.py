"""The categories below a topic, and whether their papers get its prompt."""

import re
from collections import defaultdict
from collections.abc import Iterable

from chemwiki.prompt_page import GENERAL_TITLE, prompt_title
from chemwiki.source import read_pages
from chemwiki.text import page_title

_PARENT = re.compile(r"\[\[\s*Category\s*:([^\[\]|]+)", re.I)


def categories_without_prompt(wiki: str, topic: str, known: Iterable[str] = ()) -> list[str]:
    """Those below the topic's, and of the `known` ones, that have no prompt page of their own."""
    sent = prompts_by_category(wiki, topic, known)
    return sorted(name for name in list(sent)[1:] if sent[name] == GENERAL_TITLE)


def prompts_by_category(wiki: str, topic: str, known: Iterable[str] = ()) -> dict[str, str]:
    """The title of the page that is sent for the topic, and then for each category below it.

    The import tries no parent category, so papers in one without a page get the general prompt.
    """
    children, titles = defaultdict(list), set()
    for page in read_pages(wiki, ("Category", "MediaWiki")):
        titles.add(page.title)
        for parent in _PARENT.findall(page.text) if page.title.startswith("Category:") else ():
            children[page_title(parent)].append(page.title.partition(":")[2])
    found = list(dict.fromkeys(map(page_title, (topic, *known))))
    for name in found:
        found += [child for child in dict.fromkeys(children[name]) if child not in found]
    return {n: prompt_title(n) if prompt_title(n) in titles else GENERAL_TITLE for n in found}
