"""Reading the files that users bring, and writing files so that none is ever half-written."""

import errno
import hashlib
import json
import math
import os
import re
import stat
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
from pydantic import BaseModel, ValidationError

from chembase.errors import InputError
from chembase.limits import MB
from chembase.nesting import expanded_size, is_deeper

Model = TypeVar("Model", bound=BaseModel)

MOST_FILE_MB = 500
MOST_TEXT_MB = 50
MOST_JSON_MB = 20
MOST_YAML_MB = 1
"""Also with its aliases written out."""
MOST_LEVELS = 100

# In this order. Among more, or ranked by how much it looks like prose, µ and ° are misread.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_DRAFT = re.compile(r"\.[0-9a-f]{32}(\.\w+)?\.part")
_SECONDS_UNTIL_STALE = 3600
# How a shell names what it pipes in. A file in a gold set has no such name, even if it links here.
_FROM_THE_SHELL = re.compile(r"/dev/(?:stdin|null)|/(?:dev|proc/self)/fd/\d+")


def read_bytes(path: Path, most_mb: int = MOST_FILE_MB) -> bytes:
    try:
        if _FROM_THE_SHELL.fullmatch(str(path)):
            return _piped(path, most_mb)
        found = path.stat()
        if not stat.S_ISREG(found.st_mode) and not stat.S_ISDIR(found.st_mode):
            # Reading one of these may never end.
            raise InputError(f"{path}: this is a pipe or a device.", fix="Give an ordinary file.")
        if found.st_size > most_mb * MB:
            raise InputError(
                f"{path}: the file has {found.st_size / MB:,.1f} MB, and the limit for its kind "
                f"is {most_mb} MB.",
                fix="Check that it is the right file.",
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None


def _piped(path: Path, most_mb: int) -> bytes:
    with path.open("rb") as pipe:
        content = pipe.read(most_mb * MB + 1)
    if len(content) > most_mb * MB:
        raise InputError(f"{path}: it is too long. The limit for its kind is {most_mb} MB.")
    return content


def read_text(path: Path, most_mb: int = MOST_TEXT_MB) -> str:
    """The file's text with plain line ends, whether saved as UTF-8, UTF-16 or on Windows."""
    matches = charset_normalizer.from_bytes(
        read_bytes(path, most_mb),
        cp_isolation=_ENCODINGS,
        threshold=math.inf,
        preemptive_behaviour=False,
        steps=1,
        chunk_size=16,
    )
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path}: this is not a text file in UTF-8, UTF-16 or Windows-1252.",
            fix="Save it as UTF-8.",
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: Path, most_mb: int = MOST_JSON_MB) -> Any:
    try:
        text = read_text(path, most_mb)
        return _shallow(json.loads(text, object_pairs_hook=partial(_json_object, path)), path)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}: not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}).",
            fix="Mend the file at that place.",
        ) from None
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError:
        raise InputError(f"{path}: the JSON holds a huge number.") from None


def _json_object(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON lets the last of two values for a key win, which would lose the first in silence."""
    content = dict(pairs)
    if len(content) < len(pairs):
        for key, value in pairs:
            if content[key] != value:
                raise given_twice(path, key)
    return content


def given_twice(path: Path, key: object, where: str = "") -> InputError:
    return InputError(
        f"{path}: the key {key!r:.80} is given twice{where}.",
        fix="Keep one, and move into it what the other holds.",
    )


def read_yaml(path: Path) -> Any:
    import yaml

    text = read_text(path, MOST_YAML_MB)
    try:
        loader = yaml.SafeLoader(text)
        if (root := loader.get_single_node()) is None:
            return None
        if expanded_size(root) > MOST_YAML_MB * MB:
            raise InputError(
                f"{path}: with its aliases written out, the YAML is over the limit of "
                f"{MOST_YAML_MB} MB."
            )
        _require_unique_keys(root, path)
        return _shallow(loader.construct_document(root), path)
    except yaml.YAMLError as error:
        # Neither the error's own text nor a word that it quotes: either may be a key.
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        problem = getattr(error, "problem", "it holds a control character")
        problem = re.sub(r"\b(alias|tag|handle) ['\"].*", r"\1", problem)
        raise InputError(
            f"{path}: not valid YAML{place} ({problem}).", fix="Mend the file at that place."
        ) from None
    except RecursionError:
        raise _too_deep(path) from None
    except (ValueError, LookupError, AttributeError):  # PyYAML lets these through.
        raise InputError(
            f"{path}: a value in the YAML is not the date, number or truth value that it seems.",
            fix="Put it in quotes.",
        ) from None


def _require_unique_keys(root: Any, path: Path) -> None:
    """Takes PyYAML's nodes. A key may still override one that `<<` has merged in."""
    waiting, seen = [root], set[int]()
    while waiting:
        node = waiting.pop()
        if node.id == "scalar" or id(node) in seen:
            continue
        seen.add(id(node))
        if node.id == "sequence":
            waiting += node.value
            continue
        lines: dict[str, int] = {}
        for key, value in node.value:
            waiting.append(value)
            if key.id == "scalar" and key.value != "<<":
                line = key.start_mark.line + 1
                if key.value in lines:
                    raise given_twice(path, key.value, f", in lines {lines[key.value]} and {line}")
                lines[key.value] = line


def _shallow(content: Any, path: Path) -> Any:
    if is_deeper(content, MOST_LEVELS):
        raise _too_deep(path)
    return content


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path}: it is nested too deeply. The limit is {MOST_LEVELS} levels.")


def validated(model: type[Model], content: Any, path: Path, *, fix: str = "") -> Model:
    """`content`, which was read from `path`, as an instance of `model`."""
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected an object with named keys at the top.", fix=fix)
    known, version = model.model_fields.get("format_version"), content.get("format_version")
    if known and isinstance(version, int) and version > known.default:
        raise InputError(f"{path}: written by a newer chemprompt.", fix="Upgrade to read it.")
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}"
            for problem in error.errors()[:3]
        ]
        raise InputError(f"{path}: {'; '.join(problems)}.", fix=fix) from None


def write_atomically(path: Path, write: Callable[[Path], object], *, durable: bool = True) -> None:
    """Let `write` fill a file beside `path`, then move that into place.

    A `durable` file is on the disk before it gets its name, so a power cut cannot empty it.
    """
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_stale_drafts(path.parent.absolute())
        try:
            write(draft)
            if durable:
                with draft.open("r+b") as file:
                    os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from None


@lru_cache(maxsize=4096)  # Once for each folder.
def _remove_stale_drafts(folder: Path) -> None:
    """Those that a killed process left. A fresh one may belong to a process that still runs."""
    with suppress(OSError):
        for draft in folder.glob(".*.part"):
            age = time.time() - draft.stat().st_mtime
            if _DRAFT.fullmatch(draft.name) and age > _SECONDS_UNTIL_STALE:
                draft.unlink()


def write_text(path: Path, text: str, *, durable: bool = True) -> None:
    content = text.encode(errors="replace")
    write_atomically(path, lambda draft: draft.write_bytes(content), durable=durable)


def append_line(path: Path, line: str) -> None:
    """The line is added whole or not at all, and never joins one that a crash left unfinished."""
    content = f"{line}\n".encode(errors="replace")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b", buffering=0) as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                content = b"\n" + content
            if (written := file.write(content)) < len(content):
                file.truncate(file.tell() - written)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError as error:
        raise unwritable(path, error) from None


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def unwritable(path: Path | str, error: OSError) -> InputError:
    fix = "Free some space there, and try again." if is_disk_full(error) else ""
    return InputError(f"{path}: cannot be written ({error.strerror or error}).", fix=fix)


def fingerprint(content: Any) -> str:
    """A digest of bytes, or of anything that JSON can express."""
    if not isinstance(content, bytes):
        content = json.dumps(content, sort_keys=True, default=str).encode()
    return hashlib.sha256(content).hexdigest()


def file_fingerprint(path: Path) -> str:
    """That of the file's bytes. It is read again only if it has changed."""
    try:
        found = path.stat()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    return _fingerprint_of(path.absolute(), found.st_ino, found.st_size, found.st_mtime_ns)


@lru_cache(maxsize=4096)
def _fingerprint_of(path: Path, *version: int) -> str:
    return fingerprint(read_bytes(path))


def user_cache() -> Path:
    """Where things that can be made again are kept: converted models and papers' texts."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "chemprompt"
