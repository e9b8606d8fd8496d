"""Which code and libraries a suite ran with."""

import platform
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from chembase.files import fingerprint
from chemprompt.suites.records import CodeVersion

_ROOT = Path(__file__).parents[2]
_LIBRARIES = ("dspy", "gepa", "litellm", "numpy", "optuna", "pint", "pymupdf", "xllamacpp")


def this_code() -> CodeVersion:
    version = _version("chemprompt") or "unknown"
    # Without this check, a virtual environment in the user's repository would get its revision.
    revision = _git("rev-parse", "HEAD") if (_ROOT / ".git").exists() else None
    if not revision:
        return CodeVersion(version=version)
    status = _git("status", "--porcelain")
    changes = fingerprint([status, _git("diff", "HEAD")]) if status else None
    return CodeVersion(version=version, revision=revision, dirty=bool(status), changes=changes)


def versions() -> dict[str, str]:
    found = {name: version for name in _LIBRARIES if (version := _version(name))}
    return {"python": platform.python_version(), "platform": platform.platform(), **found}


def _version(package: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(package)
    return None


def _git(*arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", "-C", str(_ROOT), *arguments]
    with suppress(OSError, subprocess.SubprocessError):
        output = subprocess.run(command, capture_output=True, check=True, timeout=30).stdout
        return output.decode(errors="replace").strip()
    return None
