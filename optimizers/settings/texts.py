"""Prompts and variants that are given as text. Each is saved, and is then a file like any other."""

import json
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from chembase.errors import InputError
from chembase.files import fingerprint, user_cache, write_text

_PAGE_KEYS = ("prompt_file", "a", "b")
_LIKE_A_PATH = re.compile(r"\S*|(?:[/~\\]|\.\.?[/\\]|[A-Za-z]:[/\\]).*|.*\.[A-Za-z]\w{0,4}")


def with_prompts_saved(values: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    """Takes `prompt=`, and text of several lines where a page's file is expected."""
    values = dict(values)
    if "prompt" in values and "prompt_file" in keys:
        text = values.pop("prompt")
        if not isinstance(text, str) or _is_like_a_path(text):
            raise InputError(
                f"prompt={text}: expected the prompt's text.", fix="A file goes in prompt_file=."
            )
        if values.get("prompt_file"):
            raise InputError("prompt= and prompt_file= both give the page.", fix="Leave one out.")
        values["prompt_file"] = _saved(text, ".wiki")
    for key in _PAGE_KEYS:
        if isinstance(text := values.get(key), str) and "\n" in text.strip():
            values[key] = _saved(text, ".wiki")
    return values


def saved_variants(texts: Sequence[Any]) -> Path:
    for text in texts:
        if not isinstance(text, str) or _is_like_a_path(text):
            raise ValueError(f"a list holds the variants' texts, and {text!r} is none")
    if not texts:
        raise ValueError("the list is empty")
    return _saved(json.dumps(list(texts), ensure_ascii=False), ".json")


def _is_like_a_path(text: str) -> bool:
    """One word, or one line that begins or ends as a path does."""
    return bool(_LIKE_A_PATH.fullmatch(text.strip())) and "\n" not in text.strip()


def _saved(text: str, suffix: str) -> Path:
    """Under its own digest, where a worker and `resume=` find it again."""
    path = user_cache() / "prompts" / f"{fingerprint(text)[:16]}{suffix}"
    write_text(path, text)
    return path
