"""The guard that stops a command whose model gives nothing usable, before that costs much."""

import threading
from collections.abc import Callable

from chembase.errors import ProviderError
from programs.gateway.calls import Call, Rejected, Reply

PAPERS_TO_TELL = 4
"""A filter may refuse a paper or two. So many in a row are the settings' fault."""


class FirstReplies:
    """Watches one model's replies to papers, until one of them is usable.

    Until then only a few calls go at once, unless replies come later and are asked for in waves.
    """

    def __init__(self, model: str, discard: Callable[[Call], None], *, holds_back: bool) -> None:
        """`discard` takes a call's reply out of the store."""
        self._model, self._discard = model, discard
        self._empty: list[Call] = []
        self._room = PAPERS_TO_TELL if holds_back else 10**9
        self._faults: dict[str, tuple[str, str]] = {}
        """Cause and fix, by publication."""
        self._in_flight = 0
        self._works = False
        self._changed = threading.Condition()

    def ask(self, call: Call, answer: Callable[[Call], Reply]) -> Reply:
        if self._works or not (paper := call.label.publication) or call.embeds:
            return answer(call)
        with self._changed:
            self._changed.wait_for(self._has_room)
            self._raise_if_hopeless()
            self._in_flight += 1
        try:
            reply = answer(call)
        except Rejected as refusal:
            self._ended(paper, (refusal.cause, refusal.fix))
            raise
        except BaseException:
            self._ended()
            raise
        if reply.ending != "length" and not reply.text.strip():
            self._empty.append(call)
        self._ended(paper, _fault_of(reply, f"The reply to {paper}"))
        return reply

    def _has_room(self) -> bool:
        return (
            self._works or not self._in_flight or self._in_flight + len(self._faults) < self._room
        )

    def _ended(self, paper: str | None = None, fault: tuple[str, str] | None = None) -> None:
        with self._changed:
            self._in_flight -= 1
            self._changed.notify_all()
            if paper and fault:
                self._faults[paper] = fault
                self._raise_if_hopeless()
            elif paper:
                self._works = True

    def _raise_if_hopeless(self) -> None:
        if not self._works and not self._in_flight and len(self._faults) >= PAPERS_TO_TELL:
            while self._empty:  # No setting is to blame, so the same command must ask again.
                self._discard(self._empty.pop())
            cause, fix = self._faults[min(self._faults)]
            raise ProviderError(
                f"{self._model} gave no usable reply to any of the first {len(self._faults)} "
                f"papers, so nothing more was bought. {cause}",
                fix=fix,
            )


def _fault_of(reply: Reply, subject: str) -> tuple[str, str] | None:
    is_blank = not reply.text.strip()
    if reply.ending == "refusal":
        return (
            f"{subject} was a refusal.",
            "Try another model, or ask the provider about its filter.",
        )
    if reply.ending == "length" and (is_blank or 2 * reply.reasoning_tokens > reply.output_tokens):
        return (
            f"{subject} was cut off at {reply.output_tokens:,} tokens, which went into hidden "
            "reasoning.",
            "Raise max_tokens=, or lower reasoning_effort=.",
        )
    if is_blank:
        return f"{subject} was empty.", "Try the model with: chemprompt doctor --probe"
    return None
