"""The reply store: one JSON file a reply, so that runs and machines can share it."""

import math
import os
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from chembase.errors import InputError
from chembase.files import (
    MOST_TEXT_MB,
    append_line,
    fingerprint,
    read_bytes,
    unwritable,
    user_cache,
    write_text,
)
from programs.gateway.calls import Pause, Reply

_FORMAT = "v1"
_SECONDS_BETWEEN_TRIES = 0.05
# For a reply of some 30,000 tokens. Random, since a file system may compress it.
_ROOM = os.urandom(128 * 1024)


class ReplyStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / _FORMAT
        self._refuge = user_cache() / "unstored" / fingerprint(str(folder.absolute()))[:16]
        """Takes what was paid for if the store cannot, until the store is opened again."""
        self.batches = self._folder / "batches"
        """The folder that tells of the batches which a provider is working on."""

    def check_writable(self) -> None:
        """Better found out before a reply has been paid for."""
        readme = "Replies that chemprompt has bought, by request.\n"
        self._make_way(Path("README"))
        write_text(self._folder / "README", readme, durable=False)
        for path in self._refuge.glob("*/*.json"):
            if reply := _reply_in(path):
                self.put(path.stem, reply)
            with suppress(OSError):
                path.unlink()

    def get(self, key: str) -> Reply | None:
        """A damaged file counts as absent, and is replaced when the reply is bought again."""
        return _reply_in(self._folder / _reply(key)) or _reply_in(self._refuge / _reply(key))

    def put(self, key: str, reply: Reply) -> None:
        self._write(_reply(key), write_text, reply.model_dump_json())

    def discard(self, key: str) -> None:
        with suppress(OSError):
            (self._folder / _reply(key)).unlink()

    @contextmanager
    def room(self) -> Iterator[None]:
        """Holds disk space while a reply is bought, in a nameless file that a kill frees too."""
        with ExitStack() as held:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                file = held.enter_context(tempfile.TemporaryFile(buffering=0, dir=self._folder))
                left = _ROOM
                while left:
                    left = left[file.write(left) :]
            except OSError as error:
                raise unwritable(self._folder, error) from None
            yield

    @contextmanager
    def claim(self, key: str, pause: Pause) -> Iterator[None]:
        """Waits while another run buys this reply. The system frees a killed run's claim."""
        self._make_way(Path("claims", key))
        lock = FileLock(self._folder / "claims" / key)
        with suppress(OSError, NotImplementedError):  # Without locks, it may be bought twice.
            while not lock.is_locked:
                try:
                    lock.acquire(blocking=False)
                except Timeout:
                    pause(_SECONDS_BETWEEN_TRIES)
        try:
            yield
        finally:
            lock.release()
            with suppress(OSError):
                if (self._folder / _reply(key)).exists():  # Whoever still waits will find it.
                    Path(lock.lock_file).unlink()

    def charge(self, account: str, usd: float, key: str = "") -> None:
        """`key` is that of the reply which the money bought."""
        self._write(_account(account), append_line, f"{usd!r} {key}".strip())

    def charge_together(self, account: str, name: str, payments: Mapping[str, float]) -> None:
        """Replaces what was charged under this name, so that doing it twice does no harm."""
        lines = "".join(f"{usd!r} {key}\n" for key, usd in payments.items())
        self._write(_batches_of(Path(), account) / f"{name}.txt", write_text, lines)

    def charged(self, account: str) -> float:
        return sum(map(_total, self._files_of(account)))

    def keys_charged(self, account: str) -> set[str]:
        lines = (line for file in self._files_of(account) for line in _lines(file))
        return {line.partition(b" ")[2].decode(errors="replace") for line in lines}

    def _files_of(self, account: str) -> Iterator[Path]:
        for root in (self._folder, self._refuge):
            yield root / _account(account)
            with suppress(OSError):
                yield from sorted(_batches_of(root, account).glob("[!.]*.txt"))

    def _write(self, name: Path, write: Callable[[Path, str], None], text: str) -> None:
        """A failure is raised even if the refuge took the text."""
        self._make_way(name)
        try:
            write(self._folder / name, text)
        except InputError:
            with suppress(InputError):
                write(self._refuge / name, text)
            raise

    def _make_way(self, name: Path) -> None:
        """Sets aside a folder in the place of this file, or a file in the place of its folder."""
        path = self._folder / name
        with suppress(OSError):
            if wrong := path if path.is_dir() else path.parent if path.parent.is_file() else None:
                wrong.rename(wrong.with_name(f"{wrong.name}.damaged-{uuid.uuid4().hex[:8]}"))


def _reply(key: str) -> Path:
    return Path(key[:2], f"{key}.json")


def _account(account: str) -> Path:
    return Path("accounts", f"{account}.txt")


def _batches_of(root: Path, account: str) -> Path:
    return root / "accounts" / f"{account}.batches"


def _reply_in(path: Path) -> Reply | None:
    if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises in a closed folder.)
        return None
    try:
        return Reply.model_validate_json(read_bytes(path, MOST_TEXT_MB))
    except (InputError, ValidationError):
        return None


def _lines(account: Path) -> list[bytes]:
    if not os.path.isfile(account):  # noqa: PTH113 (`Path.is_file` raises in a closed folder.)
        return []
    return read_bytes(account).splitlines()


def _total(account: Path) -> float:
    """A damaged line counts as the dearest payment, so that damage frees no money."""
    lines = _lines(account)
    payments = [usd for usd in map(_number, lines) if 0 <= usd < math.inf]
    if lines and not payments:
        raise InputError(
            f"{account}: this record of what was paid under max_usd is damaged.",
            fix="Write the dollars paid so far into it, or delete it to count from zero.",
        )
    return sum(payments) + (len(lines) - len(payments)) * max(payments, default=0.0)


def _number(line: bytes) -> float:
    try:
        return float(line.partition(b" ")[0])
    except ValueError:
        return math.nan
