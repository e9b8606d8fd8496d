"""Serves a topic's review screen until it is stopped."""

import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress

from chembase.viewable import Viewable
from chemprompt.curation.reviews import Reviewer
from chemprompt.review.locating.printed_files import PrintedFiles
from chemprompt.review.queue import Queue, QueueSettings
from chemprompt.review.server.app import ReviewApp
from chemprompt.review.server.listening import listening, serving
from optimizers.runs.observer import Observer
from optimizers.settings import setting
from optimizers.workers.processes import WorkerProcess

_SECONDS_A_THREAD_RUNS = 0.001


class ReviewSettings(QueueSettings):
    """The keys of `review`."""

    port: int | None = setting(
        None,
        "By default one that follows from the topic, if it is free. 0 takes any.",
        ge=0,
        le=65535,
    )
    open: bool = setting(True, "Open the address in the browser. `--no-open` only prints it.")
    reviewer: Reviewer | None = setting(None, "Your name. By default the page asks for it.")


class Reviewed(Viewable):
    """What a review leaves to do."""

    open: int
    """Items in the queue."""
    unconfirmed_edits: list[str]
    """The papers whose tables were edited and not confirmed."""


def review(
    settings: ReviewSettings, observer: Observer, announce: Callable[[str], None]
) -> Reviewed:
    """`announce` gets the address once it can be opened. Ctrl+C ends the review."""
    # A request hands over the interpreter many times, and by default waits 5 ms for each.
    sys.setswitchinterval(_SECONDS_A_THREAD_RUNS)
    queue, token = Queue(settings, observer), secrets.token_urlsafe(24)
    with (
        listening(settings.port, queue.workspace.folder) as socket,
        closing(WorkerProcess()) as reader,
        closing(WorkerProcess()) as painter,
    ):
        port, files = (
            socket.getsockname()[1],
            PrintedFiles(queue.workspace.profile, reader, painter),
        )
        app = ReviewApp(queue, files, settings.runs, settings.reviewer, observer)
        address = f"http://127.0.0.1:{port}/{token}/"
        with (
            closing(app),
            serving(app.behind(token), socket) as server,
            suppress(KeyboardInterrupt),
        ):
            app.start()
            announce(address)
            observer.noted(
                "The review screen is at that address. Ctrl+C ends it, and loses nothing."
            )
            if settings.open:  # Some browsers' commands return only when they are closed.
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            while server.is_alive():
                server.join(0.5)  # On Windows only a wait with an end can be interrupted.
    return Reviewed(open=len(queue.items()), unconfirmed_edits=app.edits.papers())
