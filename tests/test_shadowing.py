"""A user's own metrics.py, or a package of such a name, where Python looks first."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from chemprompt.shadowing import PACKAGES

ROOT = Path(__file__).parents[1]


def python(folder, *words):
    return subprocess.run(
        [sys.executable, *words],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )


def test_every_package_is_watched():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))

    assert {"chemprompt", *PACKAGES} == set(project["tool"]["importlinter"]["root_packages"])


@pytest.mark.parametrize(
    ("own", "first"),
    [("metrics.py", ""), ("chembase/__init__.py", ""), ("topics.py", "import topics")],
)
def test_a_script_is_told_the_file_and_the_cure(tmp_path, own, first):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).touch()
    (tmp_path / "script.py").write_text(f"{first}\nimport chemprompt")
    name = Path(own).parts[0]

    said = python(tmp_path, "script.py").stderr

    assert f"ImportError: {tmp_path / name} hides" in said and f"to my_{name}," in said


@pytest.mark.parametrize("module", ["chemprompt", "optimizers.run"])
def test_a_command_says_so_without_a_traceback(tmp_path, module):
    (tmp_path / "metrics.py").touch()

    done = python(tmp_path, "-m", module, "topic=Any", "--json")

    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert json.loads(done.stdout)["error"].startswith(f"{tmp_path / 'metrics.py'} hides")


def test_a_folder_of_data_hides_nothing(tmp_path):
    for package in ("chemprompt", *PACKAGES):
        (tmp_path / package).mkdir()

    assert python(tmp_path, "-c", "from chemprompt import run").returncode == 0
