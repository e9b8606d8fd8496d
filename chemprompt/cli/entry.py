"""The command line."""

import gc
import io
import json
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import NoReturn, TextIO

from chembase.errors import ChempromptError, InputError, RepliesPending, did_you_mean
from chembase.printable import printable
from chembase.secrets import redacted, remember, secrets_in, without_known_secrets
from chemprompt.cli.commands import HELP_FILE, SUMMARIES, commands_by_job, load_command
from chemprompt.cli.signals import interrupt_on_signals

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A Windows pipe has no λ.
    # Scoring makes millions of small objects that stay. By default they are rescanned often.
    gc.set_threshold(100_000)
    interrupt_on_signals()
    threading.excepthook = lambda failed: _complain(_traceback(failed.exc_value))
    words = sys.argv[1:] if arguments is None else arguments
    try:
        status = run_command_line(words)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except SystemExit:
        raise
    except BaseException as error:
        status = _report(_unexpected(error), as_json="--json" in words)
    if status == INTERRUPTED:
        os._exit(status)  # A normal exit would wait for any call that was given up.
    with _writing(sys.stderr, OSError):  # Else progress that was lost turns the status into 120.
        pass
    gc.freeze()  # Or Python spends two seconds taking litellm's types apart before it exits.
    sys.exit(status)


def run_command_line(arguments: Sequence[str]) -> int:
    remember(secret for argument in arguments for secret in secrets_in(argument))
    as_json = "--json" in arguments
    words = [argument for argument in arguments if argument != "--json"]
    if words and _group(words[0]) and words[1:] and not {"-", "="} & set(words[1]):
        words[:2] = [" ".join(words[:2])]
    printed = False
    try:
        if text := _help(words):
            with _writing(sys.stdout):
                print(text)
            return 0
        failure = _execute(words[0], words[1:], as_json)
        printed = True
    except (ChempromptError, KeyboardInterrupt) as error:
        failure = error
    return 0 if failure is None else _report(failure, as_json=as_json and not printed)


def _report(failure: BaseException, *, as_json: bool) -> int:
    """Returns the exit status."""
    known = failure if isinstance(failure, ChempromptError) else None
    cause, fix = (known.cause, known.fix) if known else ("Interrupted.", "")
    is_error = known and not isinstance(known, RepliesPending)
    _complain(f"{'Error: ' if is_error else ''}{cause}\n{fix}".strip())
    if as_json:
        with _writing(sys.stdout):
            print(json.dumps({"error": cause, "fix": fix} | _open_requests(failure)))
    return known.exit_status if known else INTERRUPTED


def _open_requests(failure: BaseException | None) -> dict[str, object]:
    if not isinstance(failure, RepliesPending):
        return {}
    return {"requests": [vars(request) for request in failure.requests]}


def _unexpected(error: BaseException) -> ChempromptError:
    from chembase.files import is_disk_full, unwritable

    if isinstance(error, OSError) and is_disk_full(error):  # In a library's write, or our output.
        return unwritable(error.filename or "The output or a log", error)
    _complain(_traceback(error))
    return ChempromptError(f"{type(error).__name__}: {error}", fix="This is a bug.")


def _traceback(error: BaseException | None) -> str:
    import traceback

    return redacted("".join(traceback.format_exception(error)).rstrip())


def _complain(text: str) -> None:
    with _writing(sys.stderr, OSError):
        print(printable(text), file=sys.stderr)


@contextmanager
def _writing(stream: TextIO, harmless: type[OSError] = BrokenPipeError) -> Iterator[None]:
    """If the reader has left, as `| head` does, the exit status still tells of the command."""
    try:
        yield
        stream.flush()
    except harmless:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _group(word: str) -> list[str]:
    return [name for name in SUMMARIES if name.startswith(f"{word} ")]


def _listed(names: Iterable[str]) -> str:
    return "\n".join(f"  {name:17}{SUMMARIES[name]}" for name in names)


def _help(words: Sequence[str]) -> str | None:
    if not words or words[0] in ("--help", "-h", "help"):
        jobs = "".join(f"{job}\n{_listed(names)}\n\n" for job, names in commands_by_job().items())
        return (
            f"chemprompt <command> key=value ...\n\n{jobs}"
            "chemprompt <command> --help lists a command's keys. To try it without a key:\n"
            "  chemprompt run topic=Demo_host_guest"
        )
    if (group := _group(words[0])) and set(words[1:]) <= {"--help", "-h"}:
        return f"chemprompt {words[0]} <command> key=value ...\n\n{_listed(group)}"
    if words[0] == "--version":
        from importlib.metadata import version

        return version("chemprompt")
    if words[0] not in SUMMARIES:
        raise InputError(
            f"Unknown command {words[0]}.",
            fix=f"{did_you_mean(words[0], SUMMARIES)}The commands are: {', '.join(SUMMARIES)}.",
        )
    if "--help" in words or "-h" in words:
        return _command_help(words[0])
    return None


def _command_help(name: str) -> str:
    if lines := json.loads(HELP_FILE.read_text(encoding="utf-8")).get(name):
        return "\n".join(lines)
    from chemprompt.cli.arguments import command_help

    return command_help(SUMMARIES[name], load_command(name))


def _execute(name: str, arguments: Sequence[str], as_json: bool) -> BaseException | None:
    from chemprompt.cli.arguments import parse_arguments, read_settings
    from chemprompt.cli.progress import ProgressDisplay
    from chemprompt.cli.waiting import execute
    from chemprompt.reports.terminal import show

    command = load_command(name)
    settings = read_settings(parse_arguments(arguments, command), command)
    # Whatever a library prints must not end up in the JSON.
    with ProgressDisplay() as display, redirect_stdout(sys.stderr):
        outcome = execute(command, settings, display)
    with _writing(sys.stdout):
        if as_json:  # A result may repeat a setting, such as model=local/<URL>.
            result = without_known_secrets(outcome.result.model_dump(mode="json"))
            print(json.dumps(result | _open_requests(outcome.failure), indent=2))
        else:
            show(without_known_secrets(list(outcome.blocks)), sys.stdout)
    return outcome.failure
