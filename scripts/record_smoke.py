"""Records the embedded model's replies for the `smoke` suite. It takes a few minutes.

python scripts/record_smoke.py

Run it after a change to the suite, its pages, the demo's papers or the way that a PDF is read.
"""

import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from chembase.files import write_text
from chemprompt.cli import run_command_line
from programs.gateway.local.backend import LocalBackend
from programs.gateway.recorded import SHIPPED, Recording, request_key


def record(path: Path) -> int:
    replies, models, answer = {}, set(), LocalBackend.answer

    def overheard(backend, call, *arguments, **keywords):
        models.add(backend.name)
        replies[request_key(call)] = reply = answer(backend, call, *arguments, **keywords)
        return reply

    # An empty store, or a stored reply would not reach the model and be missed.
    with tempfile.TemporaryDirectory() as scratch, patch.object(LocalBackend, "answer", overheard):
        folders = [f"out={scratch}/runs", f"cache={scratch}/replies", f"data={scratch}"]
        status = run_command_line(["ablate", "smoke", "model=local", "--no-figures", *folders])
    if status == 0:
        recording = Recording(model=models.pop(), replies=dict(sorted(replies.items())))
        write_text(path, recording.model_dump_json(indent=1) + "\n")
    return status


if __name__ == "__main__":
    sys.exit(record(SHIPPED / "smoke.json"))
