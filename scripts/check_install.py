"""Installs chemprompt from a wheel and from a git URL, and runs a short demo from each.

python scripts/check_install.py [key=value ...]

Each installation gets a new environment outside the checkout. Only the first of the four runs asks
the model, and the others replay its replies. From the wheel, an ablation also runs an optimizer
of the user's. Any keys go to the runs. It needs git.
"""

import csv
import json
import os
import shlex
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
WHEEL = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
DEMO = ("topic=Demo_host_guest", "limit=4", "max_calls=8", "iterations=1")
BOTH_WORK = """
import chemprompt, datasets
assert datasets.Dataset.from_dict({"ka": [1, 2]}).filter(lambda row: row["ka"] > 1).num_rows == 1
assert chemprompt.topic("Demo_host_guest").columns
"""
OWN_OPTIMIZER = """
import dspy

def two_examples(metric):
    return dspy.LabeledFewShot(k=2)
"""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"Failed: {otherwise}")


class Sandbox:
    """A scratch folder, and commands that see nothing of the checkout's own environment."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.venv = folder, folder / "venv"
        self.python, self.chemprompt = (self.venv / "bin" / n for n in ("python", "chemprompt"))
        self._started = time.monotonic()
        (folder / "constraints.txt").write_bytes((ROOT / "constraints.txt").read_bytes())
        inherited = ("PYTHON", "VIRTUAL_ENV", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith(inherited)}
        self._environment |= {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),  # uv
            "UV_CONSTRAINT": str(folder / "constraints.txt"),
            # The second environment then need not compile the same libraries again.
            "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        }

    def run(self, *words: str | Path, status: int = 0, cwd: Path | None = None) -> str:
        done = subprocess.run(
            words, cwd=cwd or self.folder, env=self._environment, capture_output=True, text=True
        )
        command = shlex.join(map(str, words))
        require(done.returncode == status, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def passed(self, what: str) -> None:
        print(f"{time.monotonic() - self._started:4.0f} s  {what}", flush=True)


def commit_checkout(sandbox: Sandbox) -> tuple[str, list[str]]:
    """A git URL for the checkout as it is now, committed or not, and its files."""
    repository = sandbox.folder / "chemprompt.git"
    sandbox.run("git", "init", "--bare", repository)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    git += ["-c", "user.name=check", "-c", "user.email=check@example.org"]
    sandbox.run(*git, "add", "--all", cwd=ROOT)
    sandbox.run(*git, "commit", "--no-gpg-sign", "--message", "The checkout", cwd=ROOT)
    files = sandbox.run(*git, "ls-files", "-z", cwd=ROOT).split("\0")[:-1]
    return f"git+{repository.as_uri()}", files


def build(sandbox: Sandbox, files: Sequence[str]) -> Path:
    """The wheel, which is made from the sdist. Both must hold each file of every package."""
    sandbox.run("uv", "build", "--python", sys.executable, "--out-dir", "dist", ROOT)
    [wheel], [sdist] = sandbox.folder.glob("dist/*.whl"), sandbox.folder.glob("dist/*.tar.gz")
    places = {package: package for package in WHEEL["packages"]} | WHEEL["force-include"]
    shipped = {
        file: place + file.removeprefix(folder)
        for folder, place in places.items()
        for file in files
        if file.startswith(f"{folder}/")
    }
    with tarfile.open(sdist) as archive:
        absent = shipped.keys() - {name.partition("/")[2] for name in archive.getnames()}
    require(not absent, f"the sdist lacks {sorted(absent)}")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    wanted = {*shipped.values(), *(f"{package}/py.typed" for package in WHEEL["packages"])}
    require(held == wanted, f"the wheel lacks or should not hold {sorted(held ^ wanted)}")
    sandbox.passed(f"the sdist and the wheel hold all {len(wanted)} files")
    return wheel


def install(sandbox: Sandbox, source: str | Path, *beside: str) -> None:
    """The extra `local` is left out, and then added with the command that chemprompt prints."""
    sandbox.run("uv", "venv", "--clear", "--python", sys.executable, sandbox.venv)
    sandbox.run("uv", "pip", "install", "--python", sandbox.python, source, *beside)
    health = sandbox.run(sandbox.chemprompt, "doctor", "cache=replies", "--json", status=1)
    findings = json.loads(health)["findings"]
    [fix] = (finding["fix"] for finding in findings if finding["severity"] == "error")
    command = fix.partition(": ")[2]
    require("chemprompt[" not in command, f"this could fetch a stranger's package: {fix}")
    sandbox.run(*shlex.split(command))
    sandbox.run("uv", "pip", "check", "--python", sandbox.python)
    sandbox.passed(f"installed, and then {command}")


def check_neighbour(sandbox: Sandbox) -> None:
    ours, theirs = set[str](), set[str]()
    for record in sandbox.venv.glob("lib/*/site-packages/*.dist-info/RECORD"):
        lines = record.read_text(encoding="utf-8").splitlines()
        names = {row[0].partition("/")[0].removesuffix(".py") for row in csv.reader(lines)}
        (ours if record.parent.name.startswith("chemprompt-") else theirs).update(names - {".."})
    require("chemprompt" in ours and "datasets" in theirs, "a record of files is missing")
    require(not ours & theirs, f"another package also installs {sorted(ours & theirs)}")
    for folder in (sandbox.folder, ROOT):
        sandbox.run(sandbox.python, "-c", BOTH_WORK, cwd=folder)
    sandbox.passed(
        "it shares nothing with Hugging Face's datasets, and both work, in a checkout too"
    )


def run_demo(sandbox: Sandbox, keys: Sequence[str], earlier: list[dict[str, Any]]) -> None:
    for entry in ([sandbox.chemprompt, "run"], [sandbox.python, "-m", "optimizers.run"]):
        result = json.loads(sandbox.run(*entry, *DEMO, "cache=replies", *keys, "--json"))
        require(result["verdict"] and result["test"]["seed"]["layout"], f"no table: {result}")
        require(Path(sandbox.folder, result["run_dir"], "trend.png").is_file(), "no figure")
        if earlier:
            same = (result["new_calls"], result["winner"]) == (0, earlier[0]["winner"])
            require(same, f"the replay differs from the first run: {result}")
        earlier.append(result)
        name = " ".join(Path(word).name for word in entry)
        sandbox.passed(f"{name}: {result['calls']} calls, {result['new_calls']} of them new")


def run_own_optimizer(sandbox: Sandbox, keys: Sequence[str]) -> None:
    (sandbox.folder / "mine.py").write_text(OWN_OPTIMIZER, encoding="utf-8")
    arms = "optimizer=baseline,mine.py:two_examples"
    words = ("ablate", arms, *DEMO, "cache=replies", "figures=false", *keys, "--json")
    result = json.loads(sandbox.run(sandbox.chemprompt, *words))
    own = result["runs"][-1]
    require((own["arm"], own["status"]) == ("mine.two_examples", "finished"), f"no arm: {result}")
    folder = Path(sandbox.folder, result["suite_dir"], own["path"])
    search = json.loads((folder / "result.json").read_text(encoding="utf-8"))["search"]
    require(search["candidates"] == 1, f"its page was not tried: {search}")
    require((folder / "program.json").is_file(), "no compiled program")
    sandbox.passed("an optimizer in a file outside the checkout is an arm of an ablation")


def main(keys: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sandbox, results = Sandbox(Path(scratch).resolve()), list[dict[str, Any]]()
        url, files = commit_checkout(sandbox)
        install(sandbox, build(sandbox, files), *PROJECT["dependency-groups"]["neighbour"])
        check_neighbour(sandbox)
        run_demo(sandbox, keys, results)
        run_own_optimizer(sandbox, keys)
        install(sandbox, url)
        run_demo(sandbox, keys, results)


if __name__ == "__main__":
    main(sys.argv[1:])
