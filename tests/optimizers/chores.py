"""Work for worker processes, in a module that is quick to import."""

import os
import signal
import time

from chembase.errors import InputError


def square(number):
    print("a library's chatter")
    if number < 0:
        raise InputError("It is negative.", fix="Turn it round.")
    return number * number, os.getpid()


def die_once(mark):
    if mark.exists():
        return "second attempt"
    mark.touch()
    return die(mark)


def die(_):
    os.kill(os.getpid(), signal.SIGKILL)


def wait_and_save(folder):
    """The first item ends once the second has begun. That one saves its work when stopped."""
    try:
        (folder.parent / f"{folder.name}.began").touch()
        while folder.name == "slow" or not (folder.parent / "slow.began").exists():
            time.sleep(0.01)
    except KeyboardInterrupt:
        (folder.parent / "saved").touch()


def command_line(arguments, environment):
    from chemprompt.cli import main

    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    main(arguments)
