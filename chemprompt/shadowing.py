"""Stops the import of chemprompt if a user's file hides one of its packages.

It runs before they are imported, so it uses none of them.
"""

import importlib.util
import json
import sys
from pathlib import Path

PACKAGES = ("chembase", "topics", "chemwiki", "goldsets", "metrics", "programs", "optimizers")
_COMMANDS = ("chemprompt", "optimizers.run", "optimizers.ablate")


def _hidden_by(package: str) -> Path | None:
    """The file or folder that Python would import in its place. A folder of data hides nothing."""
    if package in sys.modules:
        origin = getattr(sys.modules[package], "__file__", None)
    else:
        origin = getattr(importlib.util.find_spec(package), "origin", None)
    if not origin:
        return None
    found = Path(origin).parent if Path(origin).stem == "__init__" else Path(origin)
    return None if found.resolve() == (Path(__file__).parents[1] / package).resolve() else found


def _is_command_line() -> bool:
    started = sys.orig_argv[-len(sys.argv) :]  # With `python -m`, this starts with the module.
    return any(word in _COMMANDS or Path(word).stem == "chemprompt" for word in started[:1])


def _check() -> None:
    for package in PACKAGES:
        if found := _hidden_by(package):
            cause = f"{found} hides chemprompt's own package `{package}`."
            fix = f"Rename it, for example to my_{found.name}, and start Python again."
            if not _is_command_line():
                raise ImportError(f"{cause}\n{fix}", name=package, path=str(found))
            print(f"Error: {cause}\n{fix}", file=sys.stderr)
            if "--json" in sys.argv:
                print(json.dumps({"error": cause, "fix": fix}))
            sys.exit(2)


_check()
