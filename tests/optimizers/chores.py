"""Work for worker processes, in a module that is quick to import."""

import multiprocessing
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


def forked(work, *arguments):
    """Starts `work` in a fork of a process that has loaded the libraries, once for all tests.

    Its sets have another order than this process's, as a user's would.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.optimizers.warmed_up"])
    process = context.Process(target=_in_environment, args=(dict(os.environ), work, *arguments))
    process.start()
    return process


def _in_environment(environment, work, *arguments):
    os.environ.clear()
    os.environ.update(environment)
    work(*arguments)


def command_line(arguments):
    from chemprompt.cli import main

    signal.signal(signal.SIGINT, signal.default_int_handler)
    main(arguments)


def dask_worker(scheduler):
    from distributed.cli.dask_worker import main

    os.chdir("/")  # A worker does not share the command's working folder.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    main([scheduler, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"])
