"""What only the command line's own process does: tracebacks and signals."""

import io
import json
import os
import signal
import subprocess
import sys

import pytest

from chemprompt.cli.progress import ProgressDisplay


def command_line(body, **options):
    """The real entry point, around a command that does `body`."""
    script = (
        "import os, signal, sys, threading, time\nfrom chemprompt.cli import entry as cli\n"
        f"def execute(name, arguments, as_json):\n{body}\n"
        "cli._execute = execute\ncli.main()"
    )
    words = [sys.executable, "-c", script, "run", "api_base=http://me:a-password@host", "--json"]
    return subprocess.run(words, capture_output=True, text=True, timeout=100, **options)


def test_a_traceback_is_redacted():
    finished = command_line("""
        password = arguments[0].split(":")[2].split("@")[0]
        thread = threading.Thread(target=int, args=[password])
        thread.start(), thread.join()
        raise KeyError(arguments) from ValueError(password)""")

    assert (finished.returncode, finished.stderr.count("Traceback")) == (1, 2)
    assert json.loads(finished.stdout)["error"] == "KeyError: ['api_base=http://***@host']"
    assert "a-password" not in finished.stderr


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_interrupts_once_even_if_it_comes_twice(name):
    body = f"""
        try:
            signal.raise_signal(signal.{name})
        finally:
            signal.raise_signal(signal.{name})
            print("Waited.", file=sys.stderr)"""

    finished = command_line(body, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))

    assert (finished.returncode, finished.stderr) == (130, "Waited.\nInterrupted.\n")


def test_under_nohup_a_hangup_is_ignored():
    finished = command_line(
        "    signal.raise_signal(signal.SIGHUP)",
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    )

    assert finished.returncode == 0


def test_progress_that_cannot_be_shown_ends_no_run(monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with io.TextIOWrapper(io.FileIO(writing, "w"), write_through=True) as closed:
        monkeypatch.setattr(sys, "stderr", closed)

        with ProgressDisplay() as display:
            display.warned("Nobody reads this.")

        with pytest.raises(BrokenPipeError):
            closed.write("Any other write fails.")


@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize(
    ("failure", "status"),
    [("None", 0), ("ProviderError('Down.')", 3), ("KeyboardInterrupt()", 130)],
)
def test_the_status_is_the_commands_even_if_nobody_reads_its_output(failure, status, form):
    """Ctrl+C ends `tee` as well, and `head` leaves early."""
    script = f"""
from chemprompt.cli import entry as cli
from chemprompt.cli.command import Command
from chemprompt.reports.outcome import Outcome
from optimizers.settings import Settings
from chembase.errors import ProviderError
def execute(settings, observer):
    observer.noted("Progress.")
    return Outcome(settings, ["The last screen."], {failure})
cli.load_command = lambda name: Command(Settings, execute, "")
cli.main()"""
    reading, writing = os.pipe()
    os.close(reading)
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}

    words = [sys.executable, "-c", script, "run", *form]
    finished = subprocess.run(words, stdout=writing, stderr=writing, env=buffered, timeout=100)

    os.close(writing)
    assert finished.returncode == status
