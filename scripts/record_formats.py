"""Stores a small working folder in today's formats, which every later release must open.

python -m scripts.record_formats tests/fixtures/<name>.zip

Run it when a format gets a new version, and keep the older archives. The model is scripted.
"""

import json
import os
import signal
import sys
import tempfile
import zipfile
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import pymupdf

from chemprompt.cli import run_command_line
from tests.model_server import ModelServer, Received
from tests.network import only_reaching
from tests.study import PROFILE, Study, row

# With no api_base, the replies are stored under the keys that the providers' own addresses give.
MODEL = ("topic=Binding", "model=openai/gpt-4o", "cache=replies")
SUITE = """version: 1
settings: {topic: Binding, model: openai/gpt-4o, search_calls: 14}
arms:
  - {name: seed, settings: {optimizer: baseline}}
  - {name: searched, settings: {optimizer: optuna}}
"""
SEED = "[SYSTEM-LIKE INSTRUCTIONS]\nRead λ and µ with care.\n[TASK]\nGive the table."
MORE_PROFILE = {
    "format_version": 1,
    "version": "first",
    "subject": "binding in water",
    "row_meaning": "pair of host and guest",
    "rules": ["Give one row for each guest."],
    "sanityRules": {"positive": ["ka"]},
    "columns": {"ka": {"critical": True, "tolerance": {"relative": 0.05}}},
}


def cli(*words: str, status: int = 0) -> Any:
    with redirect_stdout(StringIO()) as printed:
        ended = run_command_line([*words, "--json"])
    if ended != status:
        sys.exit(f"{' '.join(words)} ended with {ended}.")
    return json.loads(printed.getvalue())


def write(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content), encoding="utf-8")


def lay_out(server: ModelServer) -> Study:
    """Eighteen papers, the first of them a PDF."""
    study = Study(Path("datasets"), server, papers=18)
    write(study.folder / "profile.json", PROFILE | MORE_PROFILE)
    write(study.folder / "aliases.json", {"amine-01x": ["the first amine"]})
    text = study.folder / "texts" / "p00.txt"
    (study.folder / "pdfs").mkdir()
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_textbox(page.rect + pymupdf.Rect(50, 50, -50, -50), text.read_text())
        document.save(study.folder / "pdfs" / "10.0_0.pdf", deflate=True)
    text.unlink()
    write(study.gold(0), {"doi": "10.0/0", "split": "train", "experiments": [row(0)]})
    study.paper_in = lambda request: 0 if request.pdfs else Study.paper_in(request)
    server.respond = study.respond
    Path("present.wiki").write_text(SEED, encoding="utf-8")
    return study


def curate(study: Study) -> None:
    """Leaves a journal with every kind of change."""
    who = ("topic=Binding", "reviewer=curator")
    Path("rows.csv").write_text("host,guest,ka\nCB[7],amine-99x,1\n")
    cli("gold", "import", "rows.csv", "topic=Binding", "doi=10.0/99")
    cli("gold", "undo", "topic=Binding")
    (study.folder / "texts" / "new.txt").write_text("Manuscript 18. CB[7] binds amine-18x.")
    cli("gold", "draft", *MODEL, "paper=new")
    Path("saved").mkdir()
    write(Path("saved/p02.json"), [row(2) | {"guest": "the second amine"}])
    proposed = cli("gold", "aliases", *who, "extracted=saved")["proposals"][0]["id"]
    cli("gold", "aliases", *who, "extracted=saved", f"accept={proposed}")
    write(Path("labels.json"), [row(4)])
    cli("gold", "confirm", *who, "paper=p04", "labels=labels.json")
    path = Path(cli("gold", "sample", "topic=Binding", "size=2")["sheet"])
    sheet = json.loads(path.read_text(encoding="utf-8"))
    write(path, sheet | {"cells": [cell | {"verdict": "correct"} for cell in sheet["cells"]]})
    cli("gold", "sample", *who, "--record")
    study.gold(3).write_text(study.gold(3).read_text().replace('"1411"', '"1.411"'))
    cli("gold", "audit", "topic=Binding", "--no-ask")
    cli("gold", "candidates", "topic=Binding")
    template = study.folder / "gold_corrections.template.json"
    template.with_name("gold_corrections.json").write_bytes(template.read_bytes())
    cli("gold", "apply", "topic=Binding")


def search(study: Study) -> None:
    """Leaves a run that Ctrl+C stopped, and the one that resumed it."""
    tenth = len(study.server.requests) + 10

    def respond(request: Received) -> str:
        if len(study.server.requests) == tenth:
            os.kill(os.getpid(), signal.SIGINT)
        return study.respond(request)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    study.server.respond = respond
    keys = ("prompt_file=present.wiki", "max_calls=70", "max_usd=5", "concurrency=1")
    stopped = cli("run", *MODEL, *keys, status=130)
    cli("run", f"resume={stopped['run_dir']}")


def use_the_rest() -> None:
    Path("suite.yaml").write_text(SUITE)
    cli("ablate", "suite.yaml", "cache=replies", "--no-figures")
    Path("edited.wiki").write_text(f"{SEED} Be exact.", encoding="utf-8")
    cli("compare", *MODEL, "a=present.wiki", "b=edited.wiki", "limit=3")
    cli("extract", "datasets/Binding/pdfs", *MODEL)
    cli("evaluate", *MODEL, "limit=1", "--structured")
    cli("evaluate", *MODEL, "limit=1", "api=chat")


def pack(folder: Path, archive: Path) -> None:
    """Without the figures, which `report` draws again, and without this machine's paths."""
    with zipfile.ZipFile(archive, "x", zipfile.ZIP_DEFLATED) as packed:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.stem != "trend":
                content = path.read_bytes().replace(bytes(folder), b"/workspace")
                packed.writestr(path.relative_to(folder).as_posix(), content)


def record(archive: Path) -> None:
    import litellm  # After `programs`, which keeps it from fetching its prices.

    server = ModelServer()
    litellm.api_base = server.url
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
        os.environ.pop(name, None)
    os.environ |= {"OPENAI_API_KEY": "sk-not-a-real-key-12345", "LOGNAME": "curator"}
    with tempfile.TemporaryDirectory() as scratch:
        with chdir(scratch), only_reaching(server.url):
            study = lay_out(server)
            curate(study)
            search(study)
            use_the_rest()
        pack(Path(scratch).resolve(), archive)
    server.close()


if __name__ == "__main__":
    record(Path(sys.argv[1]))
