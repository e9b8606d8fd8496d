"""Adds names to a topic's aliases.json, in the form that the file has."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from chembase.files import read_json
from topics.names import read_name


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
