"""The models that the settings name, opened behind one gateway."""

from collections.abc import Callable
from contextlib import suppress

from chembase.errors import InputError
from optimizers.records import Spend
from optimizers.settings import ModelSettings
from programs.gateway.backends import open_backend
from programs.gateway.batches.records import keys_in_batches
from programs.gateway.budget import Budget
from programs.gateway.calls import Backend, Call
from programs.gateway.engine import Model
from programs.gateway.gateway import Entry, Gateway, Policy
from programs.gateway.options import is_hosted
from programs.gateway.packets.backend import VIA_PACKETS
from programs.gateway.store import ReplyStore


class ModelPool:
    """Opens each model once. All share one reply store, one budget and one ledger."""

    def __init__(self, settings: ModelSettings, account: str) -> None:
        """Runs with the same `account` share `max_usd`, so a repeat cannot spend it again."""
        self._settings = settings
        self.on_entry: Callable[[Entry], None] = lambda entry: None
        """Is told of each line of the ledger."""
        self.warnings: list[str] = []
        self.retirements: list[str] = []
        """Warnings for whoever is about to pay. They depend on the day, so no result keeps them."""
        if settings.batch and (settings.uses_packets or not is_hosted(settings.model)):
            raise InputError(
                "batch=true is for hosted models, and not for the embedded one or for packets.",
                fix="Leave it out.",
            )
        if settings.answered_by and not settings.uses_packets:
            self.warnings.append("answered_by= is only for model=packets/<folder>.")
        self._store = store = ReplyStore(settings.store)
        store.check_writable()
        self.budget = Budget(settings.max_calls, settings.max_usd, store.charged(account))
        policy = Policy(settings.concurrency, settings.retries, account)
        self.gateway = Gateway(store, self.budget, policy, self._enter, keys_in_batches(store))
        self._packets: set[str] = set()
        self._served: set[tuple[str, str]] = set()
        self._models: dict[str, Model] = {}

    @property
    def spend(self) -> Spend:
        budget = self.budget
        usd = budget.usd if budget.price_known else None
        served_by: dict[str, list[str]] = {}
        for asked, answered in sorted(self._served.copy()):
            served_by.setdefault(asked, []).append(answered)
        return Spend(
            served_by=served_by,
            calls=budget.calls,
            new_calls=budget.bought,
            usd=usd,
            stored_usd=budget.stored_usd,
            packet_calls=len(self._packets),
        )

    def open(self, name: str) -> Model:
        if name not in self._models:
            backend = self._backend(name)
            self.gateway.require_price(backend)
            if is_hosted(name) and name != self._settings.cheap_model:  # That one may fail.
                self.gateway.watch(backend)
            self.warnings += getattr(backend, "warnings", ())
            self.retirements += getattr(backend, "retirements", ())
            self._models[name] = Model(self.gateway, backend)
        return self._models[name]

    def holds(self, model: Model, call: Call) -> bool:
        """Whether the store has the reply."""
        return self._store.get(call.key(model.backend.endpoint(call))) is not None

    def _backend(self, name: str) -> Backend:
        options = self._settings.model_options(name)
        if not (options.batch and is_hosted(name)):
            return open_backend(options)
        from programs.gateway.batches.backend import BatchBackend

        opened = (model.backend for model in self._models.values())
        others = [backend for backend in opened if isinstance(backend, BatchBackend)]
        return BatchBackend(options, self._store, self.budget, self.gateway.policy, others)

    def _enter(self, entry: Entry) -> None:
        if entry.model.endswith(VIA_PACKETS):
            self._packets.add(entry.key)
        if entry.reply.model:
            self._served.add((entry.model, entry.reply.model))
        self.on_entry(entry)

    def close(self) -> None:
        """Waits for the calls in flight, and sends the requests whose replies come later."""
        with suppress(KeyboardInterrupt):  # A second Ctrl+C gives up the calls in flight.
            self.gateway.close()
            for model in self._models.values():
                model.backend.close()
            self.gateway.submit_open_requests()
