"""Adds aliases to a topic's aliases.json, in the form that the file has, or to one gold file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from chembase.files import read_json
from goldsets.editing.documents import GoldDocument
from goldsets.editing.journal import Journal
from topics.names import read_name


def add_aliases(
    journal: Journal,
    pairs: Sequence[tuple[str, str]],
    by: str | None,
    *,
    gold_file: Path | None = None,
) -> int:
    """With `gold_file` they hold for that paper alone. Returns the change's number."""
    with journal.recording("aliases", by) as pending:
        pending.change.summary = "; ".join(" = ".join(pair) for pair in pairs)
        if gold_file:
            document = GoldDocument(gold_file)
            groups = [*map(tuple, document.get("paper_aliases") or ()), *pairs]
            document.update(paper_aliases=list(dict.fromkeys(groups)))
            pending.write(gold_file, document.to_bytes())
            pending.change.summary += f", in {gold_file.stem} alone"
        else:
            path = journal.topic / "aliases.json"
            pending.write(path, with_pairs(path, pairs))
    return pending.change.number


def with_pairs(path: Path, pairs: Sequence[tuple[str, str]]) -> bytes:
    """The file's content once each pair is one thing. The file has been read without error."""
    content: Any = read_json(path) if path.exists() else {}
    for pair in pairs:
        if isinstance(content, list):
            content.append(list(pair))
        else:
            _join(content, pair)
    return (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode(errors="replace")


def _join(entries: dict[str, Any], pair: tuple[str, str]) -> None:
    """Entries that hold either name become one, since a name may stand under only one."""
    wanted = set(map(read_name, pair))
    groups = {
        key: [key, *(others if isinstance(others, list) else [others])]
        for key, others in entries.items()
        if not key.startswith("_")
    }
    touched = [key for key, names in groups.items() if wanted & set(map(read_name, names))]
    first, *others = dict.fromkeys([*(name for key in touched for name in groups[key]), *pair])
    for key in touched[1:]:
        del entries[key]
    entries[first] = others
