"""Every model call passes here."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from chembase.errors import ChempromptError, InputError, OpenRequest, ProviderError
from chembase.frozen import Frozen
from programs.gateway.budget import Budget, BudgetSpent, Receipt
from programs.gateway.calls import (
    Backend,
    Call,
    DirectBackend,
    FailedCall,
    Label,
    Message,
    Reply,
    TimedOut,
)
from programs.gateway.deferred import DeferredBackend, Delivered, OpenRequests
from programs.gateway.first_replies import FirstReplies
from programs.gateway.store import ReplyStore
from programs.gateway.throttle import Throttle
from programs.gateway.turns import Queue, Turn, current_turn
from programs.gateway.waiting import with_retries
from programs.gateway.warming import SHORTEST_CACHED_TOKENS, Warming


class Entry(Frozen):
    """A line of the ledger."""

    key: str
    model: str
    candidate: str
    publication: str | None
    sample: int
    stored: bool
    """Whether the reply came from the store, and so cost nothing now."""
    attempts: int
    seconds: float
    reply: Reply


@dataclass(frozen=True)
class Policy:
    """How a gateway makes its calls."""

    concurrency: int = 4
    retries: int = 4
    account: str = ""
    """Names the settings that purchases are charged to."""


class Closed(Exception):
    """The run is ending, so no call starts."""


class Gateway:
    """Answers a call from the reply store, or buys it within the budget, and tells the ledger."""

    def __init__(
        self,
        store: ReplyStore,
        budget: Budget,
        policy: Policy,
        ledger: Callable[[Entry], None] = lambda entry: None,
        in_batches: Mapping[str, Path] | None = None,
    ) -> None:
        """`in_batches` has the keys that a batch holds, each with the record of that batch."""
        self.budget, self.policy = budget, policy
        self._store, self._ledger = store, ledger
        self._asked: dict[str, Future[Reply | OpenRequest]] = {}
        self._open = OpenRequests(self._forget)
        self._throttles: dict[Backend, Throttle] = {}
        self._warming = Warming()
        self._first_replies: dict[Backend, FirstReplies] = {}
        self._charged = set() if budget.max_usd is None else store.keys_charged(policy.account)
        self._in_batches = in_batches or {}
        self._only: str | None = None
        self._labelled: set[tuple[str, Label]] = set()
        self._lock = threading.Lock()
        # Calls run here even when the main thread asks, so that Ctrl+C cannot cut one off.
        self._workers = ThreadPoolExecutor(policy.concurrency)
        self._closed = threading.Event()
        self._failure: ChempromptError | None = None

    def ask(self, backend: Backend, call: Call) -> Reply:
        """A call that this run has made before, or is making, is neither sent nor counted again."""
        turn = current_turn() if self.budget.max_usd is not None else Turn(Queue())
        turn.wait()
        self.budget.open_wave(turn.queue)
        if first := self._first_replies.get(backend):
            return first.ask(call, partial(self._ask, backend, turn))
        return self._ask(backend, turn, call)

    def watch(self, backend: Backend) -> None:
        """Has the run stop if this model's first replies are all of no use."""
        is_direct = not isinstance(backend, DeferredBackend)

        def discard(call: Call) -> None:
            self._store.discard(call.key(backend.endpoint(call)))

        self._first_replies[backend] = FirstReplies(backend.name, discard, holds_back=is_direct)

    def stop_watching(self) -> None:
        """For settings that are known to work."""
        self._first_replies.clear()

    def _ask(self, backend: Backend, turn: Turn, call: Call) -> Reply:
        key = call.key(backend.endpoint(call))
        with self._lock:
            asked = self._asked.get(key)
            if asked is None or (asked.done() and asked.exception()):
                self._check_open()
                if self._only not in (None, call.series) and not call.embeds:
                    raise Closed
                asked = self._workers.submit(self._answer, backend, call, key, turn)
                asked.add_done_callback(lambda _: turn.end())
                self._asked[key] = asked
                self._labelled.add((key, call.label))
            else:
                turn.end()
        reply = asked.result()
        if isinstance(reply, OpenRequest):
            assert isinstance(backend, DeferredBackend)
            raise self._open.join(key, backend, call, reply)
        with self._lock:
            # Two gold files may hold the same text. Each still needs its line in the ledger.
            if (key, call.label) not in self._labelled:
                self._labelled.add((key, call.label))
                self._ledger(_entry(backend, call, key, reply))
        return reply

    def require_price(self, backend: Backend) -> None:
        probe = Call((Message("user", ("",)),))
        if self.budget.max_usd is not None and backend.quote(probe) is None:
            raise InputError(
                f"max_usd cannot be kept, because the price of {backend.name} is not known.",
                fix="Give input_cost_per_token and output_cost_per_token in a models= file "
                "(docs/providers.md), or limit the run with max_calls alone.",
            )

    def close(self) -> None:
        """Starts no more calls, and waits for those in flight, so that their replies are stored."""
        self._closed.set()
        self._settle()
        self._workers.shutdown(wait=False)

    def submit_open_requests(self) -> None:
        """Sends the requests that wait for a reply. Only at a run's end is it sure which do."""
        self._open.submit()

    def restrict_to(self, series: str) -> None:
        """A stopped optimizer's threads may run on. They must not spend what `series` needs."""
        self._only = series
        self._settle()

    def _settle(self) -> None:
        with self._lock:
            in_flight = list(self._asked.values())
        wait(in_flight)

    def _forget(self, key: str) -> None:
        """An open request was withdrawn, and no longer counts against the budget."""
        with self._lock:
            if self._asked.pop(key, None):
                self.budget.release()

    def _answer(self, backend: Backend, call: Call, key: str, turn: Turn) -> Reply | OpenRequest:
        self._check_open()
        started, attempts = time.monotonic(), 0
        with nullcontext() if call.embeds else self.budget.admit():
            reply = (
                backend.collect(call)
                if isinstance(backend, DeferredBackend)
                else self._store.get(key)
            )
            if isinstance(reply, OpenRequest):
                return reply
            if isinstance(reply, Delivered):
                reply, attempts = reply.reply, 1
            if reply is None:
                with self._store.claim(key, self._pause):
                    if (reply := self._store.get(key)) is None:
                        self._refuse_if_in_a_batch(backend, key)
                        buy = partial(self._buy, backend, call, key, turn)
                        reply, attempts = with_retries(buy, self.policy.retries, self._pause)
        entry = _entry(backend, call, key, reply, attempts, time.monotonic() - started)
        with self._lock:
            if not call.embeds:
                charged = bool(attempts) or key in self._charged
                receipt = Receipt(call.label.publication, reply, charged)
                self.budget.count(key, receipt, bought=bool(attempts))
            self._ledger(entry)
        return reply

    def _refuse_if_in_a_batch(self, backend: Backend, key: str) -> None:
        if record := self._in_batches.get(key):
            raise InputError(
                f"A batch of {backend.name} holds these requests, so they would be paid for twice.",
                fix=f"Add batch=true to collect it. To give it up, delete {record}.",
            )

    def _buy(self, backend: Backend, call: Call, key: str, turn: Turn) -> Reply:
        """One attempt."""
        assert isinstance(backend, DirectBackend)
        quote = None
        if self.budget.max_usd is not None:
            quote = backend.quote(call)
            self.budget.share(self._store.charged(self.policy.account))
        throttle = self._throttles.setdefault(backend, Throttle(self.policy.concurrency))
        paused: list[float] = []

        def pause(seconds: float) -> None:  # For a rate limit, which is not the model's time.
            paused.append(seconds)
            self._pause(seconds)

        with ExitStack() as held:
            reserved = held.enter_context(self.budget.reserve(quote, turn.queue))
            cap = reserved.output_cap
            if self.budget.calls:  # The first reply tells the others what a call costs.
                turn.end()
            if _fills_a_cache(backend, call):
                held.enter_context(self._warming.reading(backend.name + call.prefix_key))
            held.enter_context(throttle.slot())
            self._check_open()
            try:
                with self._store.room():
                    started = time.monotonic()
                    reply = backend.answer(call, cap, pause)
            except FailedCall as failure:
                self._pay(failure.usd)
                if isinstance(failure, TimedOut):  # The model may have written on to its limit.
                    self._hold(reserved.usd - failure.usd)
                raise
            except ProviderError as failure:
                self._failure = failure  # It would meet every other call too.
                raise
            seconds = max(time.monotonic() - started - sum(paused), 0)
            reply = reply.model_copy(update={"seconds": round(seconds, 3)})
            self._pay(reply.usd, key)
            if cap is not None and reply.ending == "length":
                raise BudgetSpent("max_usd")  # Not the prompt's fault, so it must not be scored.
            with self._last_call_if_unwritable():
                self._store.put(key, reply)
        return reply

    def _pay(self, usd: float | None, key: str = "") -> None:
        self.budget.pay(usd)
        if usd and self.budget.max_usd is not None:
            with self._last_call_if_unwritable():
                self._store.charge(self.policy.account, usd, key)

    def _hold(self, usd: float) -> None:
        if usd > 0:
            self.budget.hold(usd)
            with self._last_call_if_unwritable():
                self._store.charge(self.policy.account, usd)

    @contextmanager
    def _last_call_if_unwritable(self) -> Iterator[None]:
        """What has been paid for is still used, but nothing more is bought."""
        try:
            yield
        except InputError as failure:
            self._failure = failure

    def _pause(self, seconds: float) -> None:
        self._closed.wait(seconds)
        self._check_open()

    def _check_open(self) -> None:
        if self._failure:
            raise self._failure
        if self._closed.is_set():
            raise Closed


def _fills_a_cache(backend: Backend, call: Call) -> bool:
    """A hosted model reads a paper, in a request that is long enough to be cached."""
    is_paid = call.label.publication and (quote := backend.quote(call)) and quote.input_usd
    return bool(is_paid) and backend.count_tokens(call) >= SHORTEST_CACHED_TOKENS


def _entry(
    backend: Backend, call: Call, key: str, reply: Reply, attempts: int = 0, seconds: float = 0
) -> Entry:
    return Entry(
        key=key,
        model=backend.name,
        candidate=call.label.candidate,
        publication=call.label.publication,
        sample=call.sample,
        stored=not attempts,
        attempts=attempts,
        seconds=round(seconds, 3),
        reply=reply,
    )
