"""No command opens a connection that the user did not ask for.

The commands run in a fresh interpreter, so that what a library does as it loads is seen too.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from chemprompt.cli.commands import SUMMARIES
from tests.manual import ROOT

# It stops an attempt before a name is looked up or a byte is sent.
WATCHED = """
import json, os, sys

port, commands = json.load(sys.stdin)
strays = []

def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        address = arguments[:2]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        address = arguments[1][:2]
    else:
        return
    if address != ("127.0.0.1", port):
        strays.append(repr(address))
        raise OSError("not a server of this test")

sys.addaudithook(watch)
from chemprompt.cli import run_command_line

statuses = [run_command_line(words) for words in commands]
with open("seen.json", "w") as file:
    json.dump([statuses, strays, os.environ.get("ORT_DISABLE_TELEMETRY")], file)
"""
MODELS = {
    "openai/gpt-6.1-sol": "OPENAI",
    "anthropic/claude-sonnet-5-5": "ANTHROPIC",
    "gemini/gemini-3.8-flash": "GEMINI",
    "azure/our-deployment": "AZURE",
    "litellm_proxy/lab-model": "LITELLM_PROXY",
    "ollama_chat/llama-3-of-our-own": "OLLAMA",
    "hosted_vllm/llama-3-of-our-own": "HOSTED_VLLM",
}
SERVES_UNTIL_STOPPED = {"review"}


def test_commands_reach_only_the_model_that_they_are_given(study, server):
    for number in range(6, 24):
        study.gold(number).unlink()
    shutil.copy(ROOT / "datasets/Demo_host_guest/pdfs/demo-01.pdf", "paper.pdf")
    Path("a.wiki").write_text("Give host, guest and ka.")
    Path("b.wiki").write_text("Give host, guest and ka. Be exact.")
    topic, address = [f"topic={study.topic}", f"data={study.data}"], f"api_base={server.root}"
    gpt, claude = ([*topic, f"model={name}", address] for name in list(MODELS)[:2])
    paying = [
        *(["doctor", f"model={name}", address, "--probe"] for name in MODELS),
        ["evaluate", *gpt],
        ["compare", *gpt, "a=a.wiki", "b=b.wiki"],
        ["extract", "paper.pdf", *claude],
        ["run", *gpt, "plan=true"],
    ]
    # The others run as far as they can with a topic alone. A search is held to its server in
    # test_docs.py, as is every command with the keys that the docs give it.
    rest = SUMMARIES.keys() - {words[0] for words in paying} - SERVES_UNTIL_STOPPED
    others = [[*name.split(), *(gpt if name == "gold audit" else topic)] for name in sorted(rest)]
    ours = ("LITELLM_", "ORT_")  # The product itself must set these.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {f"{provider}_API_KEY": "not-a-real-key" for provider in MODELS.values()}

    finished = subprocess.run(
        [sys.executable, "-c", WATCHED],
        input=json.dumps([int(server.root.rpartition(":")[2]), paying + others]),
        env=environment | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=600,
        check=True,
    )

    statuses, strays, no_telemetry = json.loads(Path("seen.json").read_text())
    assert (strays, no_telemetry) == ([], "1")
    assert statuses[: len(paying)] == [0] * len(paying), finished.stderr
    assert len(server.requests) > len(paying)
