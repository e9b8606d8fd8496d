"""`MediaWiki:Prompt_import_<Topic>`: where its file lies, and how the wiki splits it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from chembase.errors import InputError
from chemwiki.text import TRIMMED, page_title

SYSTEM_MARKER = "[SYSTEM-LIKE INSTRUCTIONS]"
TASK_MARKER = "[TASK]"
GENERAL_TITLE = "MediaWiki:Publication import prompt"
"""The page that is sent for a category without one of its own."""
_DATA_STARTS = {
    "%pdf-": "a PDF",
    "<!doctype": "a web page",
    "<html": "a web page",
    "<?xml": "XML",
    "<mediawiki": "a wiki's XML export",
    "{\\rtf": "a word processor's file",
}
_DATA_SUFFIXES = {".csv": "a table", ".tsv": "a table", ".json": "JSON", ".log": "a log"}


@dataclass(frozen=True)
class PromptParts:
    """The two messages that the wiki makes of a prompt page."""

    system: str
    """Sent as the developer message."""
    task: str
    """Sent after the paper, in the user message."""


def split_page(page: str) -> PromptParts:
    """Only the first of each marker counts. Untagged text is the task, unless there is one."""
    starts = {m: page.index(m) for m in (SYSTEM_MARKER, TASK_MARKER) if m in page}

    def after(marker: str) -> str:
        if marker not in starts:
            return ""
        end = min((start for start in starts.values() if start > starts[marker]), default=len(page))
        return page[starts[marker] + len(marker) : end].strip(TRIMMED)

    untagged = page[: min(starts.values(), default=len(page))].strip(TRIMMED)
    return PromptParts(after(SYSTEM_MARKER), after(TASK_MARKER) or untagged)


def join_page(parts: PromptParts) -> str:
    return f"{SYSTEM_MARKER}\n{parts.system}\n\n{TASK_MARKER}\n{parts.task}\n"


def without_markers(text: str) -> str:
    """`text`, made unable to move the split of a page that it is put on."""
    for marker in (SYSTEM_MARKER, TASK_MARKER):
        text = text.replace(marker, f"({marker[1:-1]})")
    return text


def prompt_title(topic: str) -> str:
    return page_title(f"MediaWiki:Prompt import {topic}")


def is_prompt_title(title: str) -> bool:
    return title == GENERAL_TITLE or title.startswith("MediaWiki:Prompt import ")


def page_name(given: str, topic: str) -> str:
    """The title that `prompt_page=` means. The namespace may be left out."""
    if given.lower() == "true":
        return prompt_title(topic)
    namespace, colon, name = given.partition(":")
    is_interface = not colon or namespace.lower() == "mediawiki"
    return page_title(f"MediaWiki:{name or given}" if is_interface else given)


def page_file(wikischema: Path, topic: str) -> Path:
    return file_of_title(wikischema, prompt_title(topic))


def file_of_title(wikischema: Path, title: str) -> Path:
    """The wiki's importer takes the URL-decoded file name as the title."""
    namespace, _, name = title.partition(":")
    return wikischema / namespace / f"{quote(name.replace(' ', '_'), safe='')}.wiki"


def topic_of_file(file: Path) -> str | None:
    """The topic that `page_file` would give this name to, if there is one."""
    before, _, topic = unquote(file.stem).replace(" ", "_").partition("Prompt_import_")
    return None if before else topic or None


def require_a_page(text: str, name: object) -> None:
    """Refuses what is plainly no prompt, before anybody pays to send it or puts it on the wiki."""
    if kind := _kind_of_data(text.lstrip("\ufeff \t\n"), Path(str(name)).suffix.lower()):
        raise InputError(
            f"{name}: this is {kind}, and no prompt page.",
            fix="A run's page is its prompt.wiki, and saved extractions are given as their folder. "
            f"If this is a prompt, start it with the line {TASK_MARKER}.",
        )


def _kind_of_data(text: str, suffix: str) -> str | None:
    if text.startswith((SYSTEM_MARKER, TASK_MARKER)):
        return None
    for start, kind in _DATA_STARTS.items():
        if text[: len(start)].lower() == start:
            return kind
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            # A log of JSON lines, or a report that a terminal's messages follow, starts so too.
            content, end = json.JSONDecoder().raw_decode(text)
            if isinstance(content, dict) or not text[end:].strip():
                return "JSON, such as a saved report"
    return _DATA_SUFFIXES.get(suffix)
