"""The optional extras, and the command that adds one."""

import importlib.util
import sys

from chembase.errors import InputError
from chembase.shell import shell_words

EXTRAS = {
    "local": {"gguf": "gguf>=0.17", "xllamacpp": "xllamacpp>=2026.10"},
    "cluster": {"distributed": "distributed>=2025.1"},
    "mlflow": {"mlflow": "mlflow-skinny>=3"},
    "wandb": {"wandb": "wandb>=0.32"},
}
"""The modules of each, with the requirement that brings them."""


def require_extra(extra: str, needed_by: str) -> None:
    importlib.invalidate_caches()  # It may have been installed while a long run went on.
    specs = map(importlib.util.find_spec, EXTRAS[extra])
    # A mere folder, such as the `wandb/` that W&B leaves behind, has no origin.
    if not all(spec and spec.origin for spec in specs):
        raise InputError(
            f"{needed_by} needs the extra `{extra}`, which is not installed.",
            fix=f"Install it with: {install_command(extra)}",
        )


def install_command(extra: str) -> str:
    """Names the extra's libraries, since `chemprompt[extra]` could fetch a stranger's package."""
    installer = [sys.executable, "-m", "pip", "install"]
    if not importlib.util.find_spec("pip"):  # As in the environments that uv makes.
        installer = ["uv", "pip", "install", "--python", sys.executable]
    return shell_words(*installer, *EXTRAS[extra].values())
