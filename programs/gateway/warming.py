"""Has a paper read once before its other calls start, so that they find it in the cache."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Providers cache no shorter prefix, and some keep one for only five minutes.
SHORTEST_CACHED_TOKENS = 1024
_SECONDS_WARM = 300


class Warming:
    """A cache entry exists once a reply has begun. Calls that start together all miss it."""

    def __init__(self) -> None:
        self._first: dict[str, threading.Event] = {}
        self._read_at: dict[str, float] = {}
        self._lock = threading.Lock()

    @contextmanager
    def reading(self, prefix: str) -> Iterator[None]:
        """The others follow the first call however it ends, or each would wait out a timeout."""
        with self._lock:
            first = self._first.get(prefix)
            leads = first is None or (first.is_set() and self._is_cold(prefix))
            if first is None or leads:
                first = self._first[prefix] = threading.Event()
        if not leads:
            first.wait()
        try:
            yield
        finally:
            self._read_at[prefix] = time.monotonic()
            first.set()

    def _is_cold(self, prefix: str) -> bool:
        return time.monotonic() - self._read_at[prefix] > _SECONDS_WARM
