"""The ways in which a request to the wiki fails, and what a curator can do about each."""

import re
from typing import Any

from chembase.errors import CheckFailed, ChempromptError, InputError, ProviderError

_CONFLICTS = (
    "editconflict", "articleexists", "missingtitle", "pagedeleted", "edit-already-exists",
    "edit-gone-missing",
)  # fmt: skip
_NO_RIGHT = re.compile(r"protected|permissiondenied|cantcreate|noedit|blocked|writeapidenied")
_FILTERED = re.compile(r"abusefilter|spam|blacklist|hookaborted|contenttoobig")
_FILTER_FIX = "Change the page, or ask an administrator of the wiki to let it pass."


class NoAnswer(ProviderError):
    """A request that the wiki did not answer.

    The request may have been carried out all the same.
    """


class Refused(ProviderError):
    """The API's own error. The request has changed nothing."""

    def __init__(self, cause: str, code: str) -> None:
        super().__init__(cause)
        self.code = code


class EditConflict(CheckFailed):
    """A refusal because the page is no longer the one that an edit was made from."""


class IllegalTitle(InputError):
    """No page of the wiki can have this title."""

    def __init__(self, title: str, reason: str) -> None:
        super().__init__(f"The wiki takes no page with the title {title!r}. {reason}")


def conflict(title: str, link: str) -> EditConflict:
    return EditConflict(f"Edit conflict: {title} changed a moment ago.", fix=f"See {link}")


def no_right(user: str | None, title: str, reason: str) -> InputError:
    fix = 'Its bot password needs the grant "Create, edit, and move pages".'
    if title.startswith("MediaWiki:"):
        fix = (
            "A page in the MediaWiki namespace needs the right editinterface: the account must "
            'have it, and its bot password the grants "Edit the MediaWiki namespace and '
            'sitewide/user JSON" and "Create, edit, and move pages".'
        )
    return InputError(f"{user} lacks the right to edit {title}. {reason}", fix=fix)


def refused_edit(refusal: Refused, user: str | None, title: str, link: str) -> ChempromptError:
    if refusal.code in _CONFLICTS:
        return conflict(title, link)
    if _FILTERED.search(refusal.code) or refusal.code == "protectedtitle":
        return CheckFailed(f"{title} was not saved. {refusal.cause}", fix=_FILTER_FIX)
    if _NO_RIGHT.search(refusal.code):
        return no_right(user, title, refusal.cause)
    return refusal


def stopped_edit(result: dict[str, Any], title: str) -> CheckFailed:
    """An extension may stop an edit with the result `Failure`, and no error."""
    if "captcha" in result:
        return CheckFailed(
            f"{title} was not saved: the wiki asks for a CAPTCHA.",
            fix="The account needs the right skipcaptcha, which administrators have.",
        )
    asked = ", ".join(sorted(result.keys() - {"result"}))
    return CheckFailed(
        f"{title} was not saved: an extension stopped it ({asked}).", fix=_FILTER_FIX
    )
