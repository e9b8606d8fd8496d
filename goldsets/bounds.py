"""Which files a gold set may name. It may be a stranger's, and its papers are sent to a model."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from goldsets.papers import Paper

PAPER_FOLDERS = ("pdfs", "texts")
PAPER_SUFFIXES = (".pdf", ".txt", ".md")


@dataclass(frozen=True)
class Bounds:
    """The folders in which a gold set's papers may lie."""

    data: Path
    topic: Path
    allow_outside: bool = False

    def holds(self, path: Path) -> bool:
        """Judged by where the path leads once every link in it is followed."""
        if self.allow_outside:
            return True
        if path.anchor.startswith(("//", "\\\\")) and path.anchor != self.topic.anchor:
            return False  # Windows would contact that server just to resolve it.
        real = _real(path)
        # git carries links to folders too, so `pdfs` may lead to one that holds keys.
        roots = self._own + (self._linked if real.suffix.lower() in PAPER_SUFFIXES else ())
        return any(map(real.is_relative_to, roots))

    def paper(self, name: str, gold_file: Path) -> Paper:
        """The file that `gold_file` names, or a stand-in that refuses to be read."""
        written = name.replace("\\", "/")
        at_home = written.startswith("~/")
        path = self.topic / (os.path.expanduser(written) if at_home else written)  # noqa: PTH111
        if self.holds(path):
            return Paper(path)
        refusal = (
            f"{gold_file}: it names {name}, which leads outside the data folder, and is used only "
            "with allow_outside=true."
        )
        # Nothing can be read or written below a file, so no user of `path` can overlook this.
        return Paper(gold_file / (path.name.lstrip(".") or "paper"), refusal)

    @cached_property
    def _own(self) -> tuple[Path, ...]:
        return _real(self.data), _real(self.topic)

    @cached_property
    def _linked(self) -> tuple[Path, ...]:
        folders = (self.topic / name for name in PAPER_FOLDERS)
        return tuple(_real(folder) for folder in folders if folder.is_dir())


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises on a loop of links.
