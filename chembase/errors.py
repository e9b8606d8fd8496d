"""The errors that users see."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from chembase.secrets import redacted


class ChempromptError(Exception):
    """A failure with a known cause, shown without a traceback. Its text holds no secret."""

    exit_status = 1

    def __init__(self, cause: str, *, fix: str = "") -> None:
        self.cause, self.fix = redacted(cause), redacted(fix)
        super().__init__(f"{self.cause}\n{self.fix}" if fix else self.cause)


class CheckFailed(ChempromptError):
    """A check that said no to an input that was understood."""


class InputError(ChempromptError):
    """Bad usage, or a file that cannot be used."""

    exit_status = 2


class ProviderError(ChempromptError):
    """A provider's failure. It says nothing about a prompt, so it never becomes a score."""

    exit_status = 3


@dataclass(frozen=True)
class OpenRequest:
    """A request that waits: its file, and the file that its reply belongs in."""

    request: str
    reply: str
    attachments: list[str]
    publication: str | None
    problem: str | None
    """Why the reply file that is there was not taken."""


class RepliesPending(ChempromptError):
    """A stop to wait for replies that are not there yet. The same command goes on later."""

    exit_status = 4

    def __init__(self, cause: str, *, fix: str = "", requests: Sequence[OpenRequest] = ()) -> None:
        super().__init__(cause, fix=fix)
        self.requests = list(requests)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, with a trailing space. Empty if none is."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.6)
    return f"Did you mean {by_folded[nearest[0]]}? " if nearest else ""
