"""Commands that are printed for the user to paste, in which a path or a name stays one word."""

import os
import shlex
import subprocess


def shell_words(*words: object, **keys: object) -> str:
    """The words, and then each key as `key=value`."""
    parts = [*map(str, words), *(f"{key}={value}" for key, value in keys.items())]
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)


def command(name: str, /, *words: object, **keys: object) -> str:
    return f"chemprompt {name} {shell_words(*words, **keys)}"
