"""The socket on loopback, and the server that runs on it."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from chembase.errors import InputError
from chembase.files import fingerprint

_USUAL_PORTS = range(20_000, 30_000)
"""Below those that systems hand out by themselves."""
_SECONDS_TO_FINISH = 3


def listening(port: int | None, topic: Path) -> socket.socket:
    """Without `port`, a topic gets the same one each time, if it is free.

    A browser keeps by port what it could not save, and hands it to the next server there.
    """
    if port is None:
        usual = _USUAL_PORTS[int(fingerprint(str(topic.resolve())), 16) % len(_USUAL_PORTS)]
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", usual))
    try:
        return socket.create_server(("127.0.0.1", port or 0))
    except OSError as error:
        raise InputError(
            f"port={port} cannot be used: {str(error.strerror).partition(' (')[0]}.",
            fix="Give another, or leave the key out.",
        ) from None


@contextmanager
def serving(app: ASGIApp, listener: socket.socket) -> Iterator[threading.Thread]:
    """In a thread, so that the signals stay the command line's."""
    # Or each small answer would wait 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # It would hold the token.
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        log = logging.getLogger("uvicorn.error")
        # A request that still reads a paper is given up, which is no error.
        log.disabled = server.should_exit = True
        thread.join(2 * _SECONDS_TO_FINISH)
        log.disabled = thread.is_alive()
