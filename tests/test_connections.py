"""No command opens a connection that the user did not ask for.

Each runs to its end in a fresh interpreter, so that what a library does as it loads is seen too.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from chemprompt.cli.commands import SUMMARIES
from tests.manual import ROOT
from tests.unpaywall_server import UnpaywallServer

# As sitecustomize, it watches worker processes too. It stops an attempt before a name is looked up.
WATCH = """
import os, sys

ports, log = os.environ["OWN_PORTS"].split(), os.path.abspath("strays.txt")

def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host, port, *_ = *arguments, None
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host, port = arguments[1][:2]
    else:
        return
    if host != "127.0.0.1" or str(port) not in (*ports, "None"):
        with open(log, "a") as file:
            print(host, port, file=file)
        raise OSError("not a server of this test")

sys.addaudithook(watch)
"""
COMMANDS = """
import glob, json, os, signal, sys, urllib.request, webbrowser
from chemprompt.cli import run_command_line

def visit(address):
    try:
        seen["page"] = urllib.request.urlopen(address).status
    finally:
        os.kill(os.getpid(), signal.SIGINT)

def expanded(word):
    key, _, pattern = word.partition("=")
    return f"{key}={glob.glob(pattern)[0]}" if "*" in pattern else word

webbrowser.open, seen = visit, {"watched": hasattr(sys.modules.get("sitecustomize"), "watch")}
statuses = [run_command_line([*map(expanded, words)]) for words in json.load(sys.stdin)]
with open("seen.json", "w") as file:
    json.dump([statuses, seen, os.environ.get("ORT_DISABLE_TELEMETRY")], file)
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
# They need a wiki. test_walkthrough.py runs them to their end, and lets them reach only that.
STOP_AT_THE_WIKI = ("publish", "monitor")


def commands(study, unpaywall, port):
    topic, address = f"topic={study.topic} data=data", f"api_base={study.server.root}"
    gpt, claude = (f"{topic} model={name} {address}" for name in list(MODELS)[:2])
    run, wiki = f"run=runs/{study.topic}/2*", f"wiki={study.server.root}"
    return [
        *(f"doctor model={name} {address} --probe" for name in MODELS),
        f"gold fetch {topic} email=me@example.org unpaywall={unpaywall.url}/v2",
        f"evaluate {gpt}",
        f"compare {gpt} a=a.wiki b=b.wiki",
        f"run {gpt} optimizer=baseline",
        f"ablate {gpt} optimizer=baseline figures=false",
        f"extract paper.pdf {claude}",
        f"report {run}",
        f"score {run}",
        f"export {run} wiki=wikischema force=true",
        f"publish {run} {wiki}",
        f"monitor {topic} {wiki}",
        "preview topic=Host_Guest_interaction reply=reply.txt",
        "text paper.pdf",
        *(f"{name} {topic}" for name in ("lint", "context", "status", "topic")),
        *(f"gold {name} {topic}" for name in ("check", "candidates", "sample", "aliases")),
        f"gold audit {gpt} paper=p00",
        f"gold apply {topic}",
        f"gold draft {gpt} paper=paper.pdf",
        f"gold confirm {topic} paper=paper labels=rows.csv reviewer=Curator",
        f"gold undo {topic}",
        f"gold import {topic} investigations=rows.csv doi=10.1000/new",
        f"review {topic} port={port}",
    ]


def test_commands_reach_only_the_servers_that_they_are_given(study, server):
    for number in range(7, 24):
        study.gold(number).unlink()
    lacking = {"doi": "10.1000/lacking", "pdf": "pdfs/lacking.pdf", "text": None}
    study.gold(6).write_text(json.dumps(json.loads(study.gold(6).read_text()) | lacking))
    shutil.copy(ROOT / "datasets/Demo_host_guest/pdfs/demo-01.pdf", "paper.pdf")
    table = "host,guest,ka\nCB[7],amine,5\n"
    files = {"a.wiki": "Give host, guest and ka.", "b.wiki": "Give host, guest and ka. Be exact."}
    files |= {"rows.csv": table, "reply.txt": f"```csv\n{table}```", "sitecustomize.py": WATCH}
    for name, text in files.items():
        Path(name).write_text(text)
    (study.folder / "gold_corrections.json").write_text("[]")
    verdict = {"verdict": "right", "confidence": 1}
    audit = json.dumps(dict.fromkeys("123", verdict))
    server.respond = lambda request: audit if "Items:" in request.text else files["reply.txt"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ours = ("LITELLM_", "ORT_")  # The product itself must set these.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    environment |= {f"{provider}_API_KEY": "not-a-real-key" for provider in MODELS.values()}
    environment["PYTHONPATH"] = os.pathsep.join([str(Path.cwd()), str(ROOT)])

    with closing(UnpaywallServer()) as unpaywall:
        other = (ROOT / "datasets/Demo_host_guest/pdfs/demo-02.pdf").read_bytes()
        unpaywall.add(lacking["doi"], unpaywall.serve("/lacking.pdf", other))
        lines = commands(study, unpaywall, port)
        ports = [port, *(url.rpartition(":")[2] for url in (server.root, unpaywall.url))]
        finished = subprocess.run(
            [sys.executable, "-c", COMMANDS],
            input=json.dumps([line.split() for line in lines]),
            env=environment | {"OWN_PORTS": " ".join(map(str, ports))},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )

    assert finished.returncode == 0, finished.stderr
    statuses, seen, no_telemetry = json.loads(Path("seen.json").read_text())
    assert not Path("strays.txt").exists(), Path("strays.txt").read_text()
    assert (seen, no_telemetry) == ({"watched": True, "page": 200}, "1")
    assert [name for name in SUMMARIES if not any(x.startswith(f"{name} ") for x in lines)] == []
    stopped = [
        line.split(" topic=")[0] for line, status in zip(lines, statuses, strict=True) if status
    ]
    assert [line for line in stopped if not line.startswith(STOP_AT_THE_WIKI)] == [], (
        finished.stderr
    )
