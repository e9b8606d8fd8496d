"""The optional extras, and the command that adds one to this very installation.

chemprompt is on no public index, so its bare name could fetch a stranger's package. The command
names the checkout, file or git commit that it came from.
"""

import importlib.util
import json
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from chembase.errors import InputError
from chembase.shell import shell_words

MODULES = {
    "local": ("xllamacpp", "gguf"),
    "cluster": ("distributed",),
    "mlflow": ("mlflow",),
    "wandb": ("wandb",),
}


def require_extra(extra: str, needed_by: str) -> None:
    importlib.invalidate_caches()  # It may have been installed while a long run went on.
    specs = map(importlib.util.find_spec, MODULES[extra])
    # A mere folder, such as the `wandb/` that W&B leaves behind, has no origin.
    if not all(spec and spec.origin for spec in specs):
        raise InputError(
            f"{needed_by} needs the extra `{extra}`, which is not installed.",
            fix=f"Install it with: {install_command(extra)}",
        )


def install_command(extra: str) -> str:
    installer = [sys.executable, "-m", "pip", "install"]
    if not importlib.util.find_spec("pip"):  # As in the environments that uv makes.
        installer = ["uv", "pip", "install", "--python", sys.executable]
    return shell_words(*installer, *_arguments(extra))


def _arguments(extra: str) -> list[str]:
    try:
        installed = metadata.distribution("chemprompt")
    except metadata.PackageNotFoundError:  # Run from a checkout.
        return _from_path(Path(__file__).parents[1], extra, editable=True)
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    url, vcs = origin.get("url", ""), origin.get("vcs_info")
    path = _local_path(url)
    if not url or (path and not path.exists()):
        return _libraries(installed, extra)
    if path and not vcs:
        return _from_path(path, extra, editable=origin.get("dir_info", {}).get("editable", False))
    if vcs:
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    return [f"chemprompt[{extra}] @ {url}"]


def _local_path(url: str) -> Path | None:
    from urllib.request import url2pathname

    parts = urlsplit(url)
    return Path(url2pathname(parts.path)) if parts.scheme == "file" else None


def _from_path(path: Path, extra: str, *, editable: bool) -> list[str]:
    pins = path / "constraints.txt"
    return [*["-c", str(pins)] * pins.is_file(), *["-e"] * editable, f"{path}[{extra}]"]


def _libraries(installed: metadata.Distribution, extra: str) -> list[str]:
    """What the extra stands for. This serves where the source is not known, or is gone."""
    requirements = (line.partition(";") for line in installed.requires or ())
    return [
        name.strip()
        for name, _, marker in requirements
        if f"extra == '{extra}'" in marker.replace('"', "'")
    ]
