"""Reading the files that users bring, and writing files so that none is ever half-written."""

import codecs
import hashlib
import json
import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from topics.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None


def read_text(path: Path) -> str:
    """The file's text with plain line ends, whether saved as UTF-8, UTF-16 or on Windows."""
    content = read_bytes(path)
    try:
        # Western Windows is the only legacy code page tried: guessing among more turns µ into ľ.
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: this is not a text file.", fix="Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}: not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}).",
            fix="Mend the file at that place.",
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: the JSON is nested too deeply or holds a huge number.") from None


def read_yaml(path: Path) -> Any:
    import yaml

    try:
        return yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        # Not the error's own text: it quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        problem = getattr(error, "problem", "it holds a control character")
        raise InputError(
            f"{path}: not valid YAML{place} ({problem}).", fix="Mend the file at that place."
        ) from None


def validated(model: type[Model], content: Any, path: Path, *, fix: str = "") -> Model:
    """`content`, which was read from `path`, as an instance of `model`."""
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected an object with named keys at the top.", fix=fix)
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}"
            for problem in error.errors()[:3]
        ]
        raise InputError(f"{path}: {'; '.join(problems)}.", fix=fix) from None


def write_atomically(path: Path, write: Callable[[Path], object]) -> None:
    """Let `write` fill a file beside `path`, then move that into place."""
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            write(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None


def write_text(path: Path, text: str) -> None:
    write_atomically(path, lambda draft: draft.write_bytes(text.encode(errors="replace")))


def append_line(path: Path, line: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(f"{line}\n".encode(errors="replace"))
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None


def fingerprint(content: Any) -> str:
    """A digest of bytes, or of anything that JSON can express."""
    if not isinstance(content, bytes):
        content = json.dumps(content, sort_keys=True, default=str).encode()
    return hashlib.sha256(content).hexdigest()


def user_cache() -> Path:
    """Where things that can be made again are kept: converted models and papers' texts."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "chemprompt"
