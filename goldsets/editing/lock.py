"""The lock that lets one writer at a time change a topic's folder."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chembase.errors import InputError
from chembase.files import unwritable

_MOST_SECONDS = 300
_SECONDS_BETWEEN_TRIES = 0.02


class _Held(threading.local):
    """The folders whose lock this thread has."""

    def __init__(self) -> None:
        self.folders: set[Path] = set()


_held = _Held()


@contextmanager
def topic_lock(folder: Path) -> Iterator[None]:
    """Waits for other threads and processes. It may be nested, and ends if its process dies."""
    real = Path(os.path.realpath(folder))
    if real in _held.folders:
        yield
        return
    made = [path for path in (real, *real.parents) if not path.exists()]
    release = _wait_for(real)
    _held.folders.add(real)
    try:
        yield
    finally:
        _held.folders.remove(real)
        with suppress(OSError):  # Unless something was written into them.
            for path in made:
                path.rmdir()
        release()


def _wait_for(folder: Path) -> Callable[[], None]:
    deadline = time.monotonic() + _MOST_SECONDS
    while time.monotonic() < deadline:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if release := _try_lock(folder):
                return release
        except OSError as error:
            raise unwritable(folder, error) from None
        time.sleep(_SECONDS_BETWEEN_TRIES)
    raise InputError(
        f"{folder}: another command is still changing it.", fix="Run this again once that ends."
    )


def _try_lock(folder: Path) -> Callable[[], None] | None:
    """The function that releases it, or None if it is taken. Locking the folder leaves no file."""
    if sys.platform != "win32":
        import fcntl

        handle = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Its last holder may have removed the folder meanwhile.
            if os.path.samestat(os.fstat(handle), folder.stat()):
                return lambda: os.close(handle)
            can_be_locked = True
        except OSError as error:
            can_be_locked = isinstance(error, BlockingIOError | FileNotFoundError)
        os.close(handle)
        if can_be_locked:
            return None
    return _try_lock_file(folder / ".lock")


def _try_lock_file(path: Path) -> Callable[[], None] | None:
    """For Windows and network drives, which lock only files."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except NotImplementedError:  # Here only the journal's numbers tell of a second writer.
        return lambda: None
    return lock.release
