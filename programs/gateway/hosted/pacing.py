"""Spreads calls over a model's deployments, within each one's rate limits."""

import threading
import time
from collections.abc import Sequence

# How long a deployment that has failed is passed over, while another is free.
_COOLDOWN = 30.0


class Pacer:
    """Calls are spaced evenly, since providers enforce a minute's limit over shorter spans too."""

    def __init__(self, limits: Sequence[tuple[float | None, float | None]]) -> None:
        self._limits = limits
        """Requests and tokens a minute, for each deployment."""
        self._free_at = [0.0] * len(limits)
        self._avoid_until = [0.0] * len(limits)
        self._lock = threading.Lock()

    def book(self, tokens: int) -> tuple[int, float]:
        """The deployment to use, and the seconds to wait before calling it."""
        with self._lock:
            now = time.monotonic()
            chosen = min(
                range(len(self._limits)), key=lambda n: max(self._free_at[n], self._avoid_until[n])
            )
            rpm, tpm = self._limits[chosen]
            start = max(now, self._free_at[chosen])
            self._free_at[chosen] = start + 60 * max(
                1 / rpm if rpm else 0, tokens / tpm if tpm else 0
            )
            return chosen, start - now

    def failed(self, deployment: int, retry_after: float | None) -> float | None:
        """Returns what is left of the wait that it asked for: nothing, if another is free."""
        with self._lock:
            now = time.monotonic()
            self._avoid_until[deployment] = now + max(_COOLDOWN, retry_after or 0)
            others = [max(t - now, 0) for n, t in enumerate(self._avoid_until) if n != deployment]
        return None if retry_after is None else min([retry_after, *others])
