"""Answers the request files of a packets folder, as a person with a chat window would."""

import os
import re
from pathlib import Path

import chemprompt
from tests.model_server import Received

FOLDER = Path("answers")
MODEL = f"packets/{FOLDER}"


def reply_of(request):
    return request.with_name(request.name.replace(".request.", ".reply."))


def open_requests(folder=FOLDER):
    return [path for path in sorted(folder.glob("*/*.request.txt")) if not reply_of(path).exists()]


def received(request):
    """The file, as the model's server would have it."""
    _, *pieces = re.split(r"(?:\A|\n\n)===== (.+) =====\n\n", request.read_text("utf-8")[:-1])
    pairs = list(zip(pieces[::2], pieces[1::2], strict=True))
    body = {"input": [{"role": r, "content": text} for r, text in pairs if "schema" not in r]}
    return Received("", body | ({"text": {}} if "schema" in pairs[-1][0] else {}), "")


def save(path, content):
    """Dated back, so that no test waits to see whether the file still grows."""
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    os.utime(path, (1e9, 1e9))


def answer(respond, folder=FOLDER):
    requests = open_requests(folder)
    for request in requests:
        save(reply_of(request), respond(received(request)))
    return requests


def until_done(command, respond, folder=FOLDER):
    """The command's result, and the requests of each wave."""
    waves = []
    while True:
        try:
            return command(), waves
        except chemprompt.RepliesPending as pending:
            waves.append(answer(respond, folder))
            assert sorted(each.request for each in pending.requests) == sorted(
                str(path.resolve()) for path in waves[-1]
            )
            assert waves[-1], pending


def settings(study, **changes):
    return study.settings(model=MODEL, api_base=None, answered_by="Model 5") | changes
