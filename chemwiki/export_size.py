"""Holds an XML export against the limits, before its reader keeps any of it in memory."""

from contextlib import suppress
from pathlib import Path
from xml.parsers import expat

from chembase import limits

_CHUNK = 2**18
_DROPPED_ONCE_READ = ("revision", "upload", "page")


def check_export_size(path: Path) -> None:
    """Any other fault is left for the reader to name."""
    limits.EXPORT_BYTES.check_file(path)
    parser, depth, held = expat.ParserCreate(), 0, 0

    def start(*_: object) -> None:
        nonlocal depth
        depth += 1
        limits.EXPORT_LEVELS.check(depth, path)

    def end(tag: str) -> None:
        nonlocal depth, held
        depth -= 1
        if tag.rpartition(":")[2] in _DROPPED_ONCE_READ:
            held = 0

    def give_up(*_: object) -> None:
        raise expat.ExpatError

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = give_up
    with suppress(OSError, expat.ExpatError, LookupError, ValueError), path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            held += len(chunk)
            parser.Parse(chunk)
            limits.REVISION_BYTES.check(held, f"{path}, line {parser.CurrentLineNumber}")
