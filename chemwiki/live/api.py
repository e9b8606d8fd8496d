"""The pages of a live wiki: reading and changing them."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import quote

from chembase.errors import InputError, ProviderError
from chemwiki.export import WikiPage
from chemwiki.live import failures
from chemwiki.live.failures import EditConflict, IllegalTitle, NoAnswer, Refused
from chemwiki.live.session import PASSWORD_VARIABLE, USER_VARIABLE, Session

__all__ = [
    "PASSWORD_VARIABLE", "USER_VARIABLE", "EditConflict", "Revision", "Wiki", "as_saved", "is_url",
]  # fmt: skip

_BATCH = 50
"""The most pages whose text the API gives in one answer."""
_WITH_TEXT = {
    "prop": "revisions",
    "rvprop": "ids|user|timestamp|comment|content",
    "rvslots": "main",
}


@dataclass(frozen=True)
class Revision:
    """One version of a wiki page."""

    title: str
    text: str
    id: int
    parent: int
    """0 for the revision that made the page."""
    user: str
    time: datetime
    summary: str


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def as_saved(text: str) -> str:
    """What every wiki does to a text on saving it. None of it changes what a model reads."""
    text = unicodedata.normalize("NFC", text).rstrip(" \t\n\r\0\x0b")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Wiki(Session):
    """A live wiki, whose pages can be read and changed."""

    def link(self, title: str) -> str:
        page = quote(title.replace(" ", "_"), safe=":/")
        return f"{str(self).removesuffix('api.php')}index.php?title={page}"

    def read(self, title: str) -> Revision | None:
        """The page as it is now. None if there is none, and `IllegalTitle` if none can be."""
        return next(self._revisions(titles=f"\x1f{title}"), None)

    def revision(self, number: int) -> Revision | None:
        return next(self._revisions(revids=number), None)

    def pages_in(self, namespace: str) -> Iterator[WikiPage]:
        """Every page of a namespace, such as `Molecule`."""
        spaces = self.call("query", meta="siteinfo", siprop="namespaces")["query"]["namespaces"]
        known = {s[k]: s["id"] for s in spaces.values() for k in ("name", "canonical") if k in s}
        # Without the namespace, the wiki takes `Molecule:1` for an ordinary title.
        where = {"gapnamespace": known.get(namespace, 0)}
        where |= {} if namespace in known else {"gapprefix": f"{namespace}:"}
        for found in self._revisions(generator="allpages", gaplimit=_BATCH, **where):
            name = found.title.partition(":")[2]
            yield WikiPage(f"{namespace}:{name}" if namespace else found.title, found.text)

    def pages_calling(self, template: str) -> Iterator[Revision]:
        """Every page that calls a template, such as `Template:DOI`."""
        return self._revisions(generator="embeddedin", geititle=template, geilimit=_BATCH)

    def edit(self, title: str, text: str, summary: str, base: Revision | None) -> Revision:
        """Replaces `base`, which is None for a new page. Returns what the wiki saved."""
        self._require_unchanged(title, base)
        guard = {"baserevid": base.id, "nocreate": 1} if base else {"createonly": 1}
        fields = {"title": title, "text": text, "summary": summary, **guard}
        try:
            answer = self.write("edit", **fields)["edit"]
        except Refused as refusal:
            raise failures.refused_edit(refusal, self.user, title, self.link(title)) from None
        except NoAnswer as silence:
            return self._saved_all_the_same(title, text, base, silence)
        if answer["result"] != "Success":
            raise failures.stopped_edit(answer, title)
        saved = self.revision(answer["newrevid"]) if "newrevid" in answer else self.read(title)
        if saved is None or (base and base.id not in (saved.id, saved.parent)):
            raise EditConflict(
                f"Edit conflict: {title} changed at the same moment, and the wiki merged the two.",
                fix=f"Check the page: {self.link(title)}",
            )
        return saved

    def delete(self, page: Revision, reason: str) -> None:
        self._require_unchanged(page.title, page)
        try:
            self.write("delete", title=page.title, reason=reason)
        except NoAnswer as silence:
            with suppress(ProviderError):
                if self.read(page.title) is None:
                    return
            raise self._uncertain(page.title, silence) from None
        except Refused as refusal:
            if refusal.code in ("ratelimited", "maxlag", "readonly"):
                raise
            raise InputError(
                f"{self.user} could not delete {page.title}. {refusal.cause}",
                fix='Give the bot password the grant "Delete pages, revisions, and log entries", '
                f"or delete the page by hand: {self.link(page.title)}&action=delete",
            ) from None

    def would_save(self, title: str, text: str) -> str:
        """Saving expands signatures and `subst:`."""
        answer = self.call("parse", title=title, text=text, onlypst=1)
        return as_saved(answer["parse"]["text"])

    def require_right_to_edit(self, title: str) -> None:
        """Changes nothing, so that it can be asked before a search is paid for."""
        if not self.user:
            self.log_in()
        test = {"prop": "info", "intestactions": "edit", "intestactionsdetail": "full"}
        [page] = self.call("query", titles=title, errorformat="plaintext", **test)["query"]["pages"]
        for problem in page.get("actions", {}).get("edit", ()):
            raise failures.no_right(self.user, title, problem["text"])

    def _require_unchanged(self, title: str, base: Revision | None) -> None:
        """The wiki itself merges edits to different lines, and lets users overwrite their own."""
        if not self.user:
            self.log_in()
        if self.read(title) != base:
            raise failures.conflict(title, self.link(title))

    def _saved_all_the_same(
        self, title: str, text: str, base: Revision | None, silence: NoAnswer
    ) -> Revision:
        """An edit whose answer was lost is never sent again. The page says if it arrived."""
        ours = (self.user, as_saved(text), base.id if base else 0)
        with suppress(ProviderError):
            if (now := self.read(title)) and (now.user, now.text, now.parent) == ours:
                return now
        raise self._uncertain(title, silence) from None

    def _uncertain(self, title: str, silence: NoAnswer) -> ProviderError:
        return ProviderError(
            f"{silence.cause} The change to {title} may or may not take effect.",
            fix=f"See the history before you try again: {self.link(title)}&action=history",
        )

    def _revisions(self, **query: Any) -> Iterator[Revision]:
        more: dict[str, Any] | None = {}
        while more is not None:
            answer = self.call("query", **_WITH_TEXT, **query, **more)
            for link in answer.get("query", {}).get("interwiki", ()):
                raise IllegalTitle(link["title"], "It names a page of another wiki.")
            for page in answer.get("query", {}).get("pages", ()):
                if page.get("invalid"):
                    raise IllegalTitle(page["title"], page.get("invalidreason", ""))
                for found in page.get("revisions", ()):
                    if "content" in found.get("slots", {}).get("main", {}):
                        yield Revision(
                            page["title"],
                            found["slots"]["main"]["content"],
                            found["revid"],
                            found.get("parentid", 0),
                            found.get("user", ""),
                            datetime.fromisoformat(found["timestamp"]),
                            found.get("comment", ""),
                        )
            if answer.get("continue") == more:  # It would be asked for without end.
                raise ProviderError(
                    f"{self}: a page is too large for one answer of the API.",
                    fix="Raise the wiki's $wgAPIMaxResultSize, or give an XML export as wiki=.",
                )
            more = answer.get("continue")
