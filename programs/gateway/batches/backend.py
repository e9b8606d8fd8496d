"""The backend of `batch=true`."""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace

from chembase.errors import OpenRequest, ProviderError, RepliesPending
from programs.gateway.batches.desk import BatchDesk
from programs.gateway.batches.orders import Wish, orders_within
from programs.gateway.batches.records import Batch
from programs.gateway.budget import Budget, BudgetSpent
from programs.gateway.calls import Call, Filtered, Quote, Rejected, Reply, TransientFailure
from programs.gateway.deferred import Delivered
from programs.gateway.gateway import Policy
from programs.gateway.hosted.backend import HostedBackend
from programs.gateway.hosted.pricing import has_tier
from programs.gateway.options import ModelOptions
from programs.gateway.store import ReplyStore


class BatchBackend:
    """A hosted model whose replies come in batches. They have the keys of direct replies."""

    # One at a time, so that which requests fit the budget does not depend on threads.
    concurrency_limit: int | None = 1

    def __init__(
        self,
        options: ModelOptions,
        store: ReplyStore,
        budget: Budget,
        policy: Policy,
        others: Sequence["BatchBackend"] = (),
    ) -> None:
        """`others` share the budget, so that their batches may hold the money."""
        # A batch's requests run at any time and in any order, so a cache write is a poor bet.
        self._model = model = HostedBackend(replace(options, reads_once=True))
        self.name, self.delivery, self.input_limit = model.name, model.delivery, model.input_limit
        self.warnings, self.retirements = list(model.warnings), model.retirements
        if not has_tier(model.deployments[0], "batch"):
            self.warnings.append(f"{self.name} has no batch price, so its standard one is booked.")
        self._desk = BatchDesk(model, store, budget, policy.account)
        self._store, self._budget, self._policy = store, budget, policy
        self._all: list[BatchBackend] = others[0]._all if others else []
        self._all.append(self)
        self._lock: threading.Lock = others[0]._lock if others else threading.Lock()
        self._wishes: dict[str, Wish] = {}
        """All calls that were found open, by key, in the order of asking."""
        self._given_up: set[str] = set()
        self._has_submitted = False

    @property
    def _desks(self) -> list[BatchDesk]:
        return [backend._desk for backend in self._all]

    def endpoint(self, call: Call) -> object:
        return self._model.endpoint(call)

    def count_tokens(self, call: Call) -> int:
        return self._model.count_tokens(call)

    def quote(self, call: Call) -> Quote | None:
        return self._model.quote(call)

    def collect(self, call: Call) -> Reply | Delivered | OpenRequest:
        key = self._key(call)
        with self._lock:
            if (reply := self._store.get(key)) is None:
                for desk in self._desks:
                    desk.collect()
                reply = self._store.get(key)
            if reply:
                return Delivered(reply) if key in self._desk.delivered else reply
            self._wishes[key] = self._wish(key, call)
        return OpenRequest(key, "", [], call.label.publication, None)

    def submit(self, calls: Sequence[Call]) -> None:
        folder, wanted = self._desk.folder, set(map(self._key, calls))
        with folder.locked():  # Another process may have submitted or collected some meanwhile.
            self._budget.share(self._store.charged(self._policy.account))
            keys = [key for key in self._wishes if key in wanted and not folder.holding(key)]
            keys = [key for key in keys if self._store.get(key) is None]
            if (most := folder.notes.most_requests) is not None:
                keys = [] if self._desk.running else keys[:most]
            self._has_submitted = True
            # The other models' wishes count too, or the first would take all spare money as room.
            later = [wish for backend in self._all for wish in backend._unsubmitted()]
            orders = orders_within(self._budget, [*(self._wishes[key] for key in keys), *later])
            by_key = {key: self._wishes[key].call for key in keys}
            self._desk.submit(by_key, dict(zip(keys, orders, strict=False)))

    def pending(self, requests: Sequence[OpenRequest]) -> RepliesPending:
        """For all models. It names no request, since the user has nothing to answer."""
        keys, lines, notes = {each.request for each in requests}, [], []
        later = len(keys)
        for desk in self._desks:
            for batch in desk.folder.batches.values():
                if own := keys & batch.orders.keys():
                    later -= len(own)
                    lines.append(f"  {len(own)} in {_described(batch, desk.model_name)}")
                    notes += desk.news_of(batch)
        if lines and later:
            is_full = any(desk.folder.notes.most_requests for desk in self._desks)
            limit = "the provider's queue" if is_full else "max_usd"
            lines.append(f"  {later} for a later batch, since {limit} has no room for them yet")
        waits = "1 request waits" if len(keys) == 1 else f"{len(keys)} requests wait"
        advice = "A batch takes up to 24 hours. Run the same command again, or add wait=true."
        return RepliesPending(
            "\n".join([f"{waits} for the provider{':' if lines else '.'}", *lines]),
            fix=" ".join([*notes, advice]),
        )

    def close(self) -> None:
        """Once a command is over, the next may try again what this one gave up."""
        if self._given_up and not self._wishes:
            with (folder := self._desk.folder).locked():
                for key in self._given_up:
                    folder.notes.setbacks.pop(key, None)
                folder.save_notes()

    def _unsubmitted(self) -> list[Wish]:
        wishes = {} if self._has_submitted else self._wishes
        return [wish for key, wish in wishes.items() if not self._desk.folder.holding(key)]

    def _key(self, call: Call) -> str:
        return call.key(self.endpoint(call))

    def _wish(self, key: str, call: Call) -> Wish:
        """Raises if the call is not to wait for a batch."""
        folder = self._desk.folder
        if trouble := self._desk.fatal_trouble(key):
            raise ProviderError(trouble.cause, fix=trouble.fix)
        setback = None if folder.holding(key) else folder.notes.setbacks.get(key)
        if setback and setback.kind == "filtered":
            raise Filtered(setback.cause, fix=setback.fix)
        if setback and setback.kind == "rejected":
            self._given_up.add(key)
            raise Rejected(setback.cause, fix=setback.fix)
        if setback and setback.kind == "transient" and setback.attempts > self._policy.retries:
            self._given_up.add(key)
            raise TransientFailure(f"{setback.cause} (attempt {setback.attempts}, each in a batch)")
        cut_off_at = setback.output_cap if setback else 0
        wish = Wish(call, self.quote(call), cut_off_at, self._budget.usd_kept)
        if not (folder.holding(key) or self._holds_money() or orders_within(self._budget, [wish])):
            raise BudgetSpent("max_usd")
        return wish

    def _holds_money(self) -> bool:
        """Whether some is set aside for a batch. Most of that comes back."""
        return any(desk.is_own(batch) for desk in self._desks for batch in desk.running)


def _described(batch: Batch, model: str) -> str:
    since = time.strftime("%Y-%m-%d %H:%M", time.localtime(batch.submitted))
    return f"{batch.id or 'a batch'} of {model}, submitted on {since}"
