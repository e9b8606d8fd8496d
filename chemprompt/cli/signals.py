"""On the command line, SIGTERM and SIGHUP end a command as Ctrl+C does."""

import math
import os
import signal
import time

# `timeout` and a closing terminal signal twice at once, which must not give up the calls in flight.
_SECONDS_OF_ONE_SIGNAL = 2.0


def interrupt_on_signals() -> None:
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]
    last = -math.inf

    def interrupt(number: int, frame: object) -> None:
        nonlocal last
        if number != signal.SIGTERM:  # The terminal is gone, and a write to it would fail.
            for descriptor in terminals:
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        if time.monotonic() - last > _SECONDS_OF_ONE_SIGNAL:
            last = time.monotonic()
            raise KeyboardInterrupt

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)  # Windows has no SIGHUP.
        if number and signal.getsignal(number) == signal.SIG_DFL:  # `nohup` ignores it.
            signal.signal(number, interrupt)
