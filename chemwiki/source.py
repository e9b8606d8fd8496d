"""What `wiki=` names: a wikischema folder, an XML export or a live wiki."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from chembase.errors import InputError
from chembase.files import read_text
from chemwiki.export import WikiPage, read_export
from chemwiki.live.api import Wiki, is_url
from chemwiki.text import page_title

_FIX = "wiki= takes a wikischema folder, a Special:Export file, or a URL that starts with https://."


def read_pages(source: str, namespaces: Sequence[str]) -> Iterator[WikiPage]:
    for page in _pages(source, namespaces):
        title = page_title(page.title)
        if title.partition(":")[0] in namespaces:
            yield WikiPage(title, page.text)


def read_page(source: str, title: str) -> str | None:
    if is_url(source):
        found = Wiki(source).read(title)
        return found.text if found else None
    pages = read_pages(source, (title.partition(":")[0],))
    return next((page.text for page in pages if page.title == title), None)


def _pages(source: str, namespaces: Sequence[str]) -> Iterator[WikiPage]:
    if is_url(source):
        wiki = Wiki(source)
        for namespace in namespaces:
            yield from wiki.pages_in(namespace)
        return
    path = Path(source).expanduser()
    if path.is_file():
        yield from read_export(path)
        return
    if not path.is_dir():
        raise InputError(f"{path}: there is no such folder or file.", fix=_FIX)
    if (path / "wikischema").is_dir():
        path /= "wikischema"
    for namespace in namespaces:
        for file in sorted((path / namespace).glob("[!.]*.wiki")):
            yield WikiPage(f"{namespace}:{unquote(file.stem)}", read_text(file))
