"""Submits a model's batches and collects their results, in steps that a crash cannot repeat."""

import json
import time
import uuid
from collections.abc import Iterator, Mapping

from chembase.errors import ProviderError
from chembase.files import file_fingerprint, fingerprint, read_bytes
from programs.gateway.batches.records import (
    DAY,
    Batch,
    BatchFolder,
    Order,
    Setback,
    SetbackKind,
    Upload,
)
from programs.gateway.batches.service import BatchService, Gone, Result, Status
from programs.gateway.budget import Budget
from programs.gateway.calls import (
    Call,
    FailedCall,
    Filtered,
    Label,
    Message,
    Pdf,
    Rejected,
    TransientFailure,
)
from programs.gateway.hosted.backend import HostedBackend
from programs.gateway.store import ReplyStore

# OpenAI's limits are 50,000 requests and 200 MB a file.
_MOST_REQUESTS, _MOST_BYTES = 50_000, 190_000_000
_QUEUE_IS_FULL = "token_limit_exceeded"
# A batch has a day to run, and its PDFs must outlast it.
_LEAST_LIFE_OF_A_PDF = 1.5 * DAY


class BatchDesk:
    """One model's batches: their records, their money and their replies."""

    def __init__(
        self, model: HostedBackend, store: ReplyStore, budget: Budget, account: str
    ) -> None:
        self._model, self._service = model, BatchService(model)
        self.model_name = model.name
        self._store, self._budget, self._account = store, budget, account
        self.folder = BatchFolder(store, fingerprint(model.deployments[0].identity)[:16])
        self.delivered: set[str] = set()
        """The keys of the replies that were collected now, and that these settings paid for."""
        self._done: dict[str, int] = {}
        """By batch, the requests that the provider has finished."""
        self._troubles: dict[str, ProviderError] = {}
        """By key, what went wrong with its batch."""
        self._has_looked = False

    @property
    def running(self) -> list[Batch]:
        """The batches that will end by themselves."""
        batches = self.folder.batches.values()
        return [batch for batch in batches if not any(map(self.fatal_trouble, batch.orders))]

    def is_own(self, batch: Batch) -> bool:
        return batch.account == self._account

    def fatal_trouble(self, key: str) -> ProviderError | None:
        trouble = self._troubles.get(key)
        return None if isinstance(trouble, TransientFailure) else trouble

    def news_of(self, batch: Batch) -> list[str]:
        if trouble := self._troubles.get(next(iter(batch.orders))):
            return [f"The provider could not be asked just now ({trouble.cause})."]
        done = self._done.get(batch.name)
        return [f"{done} of the {len(batch.orders)} in {batch.id} are done."] if done else []

    def collect(self) -> None:
        """Stores the replies of all batches that have ended, whichever command they were for."""
        if self._has_looked:
            return
        self._has_looked = True
        with self.folder.locked():
            for batch in [*self.folder.batches.values()]:
                try:
                    self._look_at(batch)
                except ProviderError as trouble:
                    self._troubles |= dict.fromkeys(batch.orders, trouble)

    def submit(self, calls: Mapping[str, Call], orders: Mapping[str, Order]) -> None:
        """Both are by key. The folder must be locked."""
        for lines in self._files(calls, orders):
            content = b"\n".join([*lines.values(), b""])
            batch = Batch(
                name=uuid.uuid4().hex,
                input_file=self._service.upload("chemprompt.jsonl", content, "batch"),
                submitted=time.time(),
                account=self._account,
                orders={key: orders[key] for key in lines},
            )
            self.folder.save(batch)
            self._charge(batch, {"": _reserved(batch)})
            self._budget.hold(_reserved(batch))
            try:
                self.folder.save(batch.model_copy(update={"id": self._created(batch)}))
            except TransientFailure as failure:  # It may have arrived. The next look finds out.
                raise ProviderError(failure.cause, fix="Run the same command again.") from None

    def _created(self, batch: Batch) -> str:
        try:
            return self._service.create(batch.input_file)
        except TransientFailure:
            raise
        except ProviderError as refusal:
            self._close(batch, {})
            raise ProviderError(refusal.cause, fix="Nothing was submitted.") from None

    def _files(
        self, calls: Mapping[str, Call], orders: Mapping[str, Order]
    ) -> Iterator[dict[str, bytes]]:
        """The lines of each input file, by key."""
        file_id = self._uploaded if self._service.takes_file_ids else None
        lines, size = dict[str, bytes](), 0
        for key, order in orders.items():
            body = self._model.batch_body(calls[key], order.output_cap, file_id)
            row = {"custom_id": key, "method": "POST", "url": self._service.url, "body": body}
            line = json.dumps(row).encode()
            if lines and (len(lines) == _MOST_REQUESTS or size + len(line) > _MOST_BYTES):
                yield lines
                lines, size = {}, 0
            lines[key], size = line, size + len(line) + 1
        if lines:
            yield lines

    def _uploaded(self, pdf: Pdf) -> str:
        path, uploads = pdf.paper.path, self.folder.notes.uploads
        digest, now = file_fingerprint(path), time.time()
        if digest not in uploads or uploads[digest].expires < now + _LEAST_LIFE_OF_A_PDF:
            file = self._service.upload(f"{path.stem}.pdf", read_bytes(path), "user_data")
            uploads[digest] = Upload(id=file, expires=now + self._service.upload_seconds)
            self.folder.save_notes()
        return self.folder.notes.uploads[digest].id

    def _look_at(self, batch: Batch) -> None:
        if (batch_id := batch.id or self._recovered(batch)) is None:
            return
        try:
            status = self._service.status(batch_id)
        except Gone:
            raise ProviderError(
                f"{self._model.name}: the provider does not know the batch {batch_id}.",
                fix="Use the key that submitted it. To give it up and pay for its requests again, "
                f"delete {self.folder.path(batch.name)}.",
            ) from None
        self._done[batch.name] = status.done
        if status.has_ended:
            self._settle(batch, status, f"{self._model.name}: the batch {batch_id}")

    def _recovered(self, batch: Batch) -> str | None:
        """The id of a batch whose submission was cut off. None if it never arrived."""
        if not self._service.lists_batches:
            self._close(batch, {"": _reserved(batch)})
            raise ProviderError(
                f"{self._model.name}: the submission of a batch was cut off, and this provider "
                "cannot be asked whether it arrived.",
                fix="If its console shows the batch, cancel it. The same command submits anew.",
            )
        if found := self._service.find(batch.input_file, batch.submitted):
            self.folder.save(batch.model_copy(update={"id": found}))
        else:
            self._close(batch, {})
        return found

    def _settle(self, batch: Batch, status: Status, subject: str) -> None:
        try:
            results = [each for file in status.result_files for each in self._service.results(file)]
        except Gone:
            self._close(batch, {"": _reserved(batch)})
            raise ProviderError(
                f"{subject} has ended, but the provider no longer has its results.",
                fix="The same command pays for its requests again.",
            ) from None
        by_key, payments, fatal = {each.key: each for each in results}, {}, None
        never_run = status.state == "failed" and not results
        for key, order in () if never_run else batch.orders.items():
            try:
                payments[key] = self._take(key, order, by_key.get(key))
            except FailedCall as failure:
                # A line that a finished batch lacks may have been billed.
                is_lost = key not in by_key and status.state == "completed"
                payments[key] = failure.usd or (order.usd if is_lost else 0.0)
                self._note(key, failure)
            except ProviderError as failure:  # Such as a quota. The other replies are kept.
                fatal = failure
        queue_was_full = never_run and _QUEUE_IS_FULL in status.errors and len(batch.orders) > 1
        if queue_was_full:
            self.folder.notes.most_requests = len(batch.orders) // 2
        self.folder.save_notes()
        self._close(batch, payments)
        for file in status.result_files:
            self._service.delete(file)
        if self.is_own(batch):
            self.delivered |= payments.keys()
        if status.state == "cancelled" or (never_run and not queue_was_full):
            ending = f"failed: {status.errors[:300]}" if never_run else "was cancelled"
            fatal = ProviderError(f"{subject} {ending}.", fix="The same command submits anew.")
        if fatal:
            raise fatal

    def _take(self, key: str, order: Order, result: Result | None) -> float | None:
        """Stores a reply, and returns what it cost."""
        if result is None:
            raise TransientFailure(f"{self._model.name}: the batch ended without this reply")
        call = Call((Message("user", ("",)),), label=Label(publication=order.publication))
        reply = self._model.batch_reply(call, result.body, result.status)
        if reply.usage_estimated:  # The request is no longer at hand to be counted.
            reply = reply.model_copy(update={"usd": order.usd or None})
        setbacks = self.folder.notes.setbacks
        if order.output_cap and reply.ending == "length":  # The cap's fault, and not the page's.
            setbacks[key] = Setback(kind="capped", output_cap=order.output_cap, time=time.time())
        else:
            setbacks.pop(key, None)
            if self._store.get(key) is None:  # A run may have scored one that it bought meanwhile.
                self._store.put(key, reply)
        return reply.usd

    def _note(self, key: str, failure: FailedCall) -> None:
        before = self.folder.notes.setbacks.get(key)
        kind: SetbackKind = "rejected" if isinstance(failure, Rejected) else "transient"
        self.folder.notes.setbacks[key] = Setback(
            kind="filtered" if isinstance(failure, Filtered) else kind,
            cause=failure.cause,
            fix=failure.fix,
            attempts=before.attempts + 1 if before else 1,
            output_cap=before.output_cap if before else 0,
            time=time.time(),
        )

    def _close(self, batch: Batch, payments: Mapping[str, float | None]) -> None:
        """Puts what was paid in the place of what was set aside, and forgets the batch."""
        self._charge(batch, payments)
        if self.is_own(batch):
            self._budget.hold(-_reserved(batch))
            for usd in payments.values():
                self._budget.pay(usd)
        self.folder.remove(batch)
        self._service.delete(batch.input_file)

    def _charge(self, batch: Batch, payments: Mapping[str, float | None]) -> None:
        if _reserved(batch):  # Only then is there a `max_usd`.
            paid = {key: usd for key, usd in payments.items() if usd}
            self._store.charge_together(batch.account, batch.name, paid)


def _reserved(batch: Batch) -> float:
    return sum(order.usd for order in batch.orders.values())
