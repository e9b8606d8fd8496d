"""scripts/check_install.py also runs the printed command, after real installations."""

import json
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from chembase.errors import InputError
from chembase.extras import EXTRAS, install_command, require_extra

ROOT = Path(__file__).parents[1]


def test_the_command_names_the_libraries_that_the_project_declares():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = project["optional-dependencies"]

    assert EXTRAS.keys() == declared.keys() - {"dev"}
    for extra in EXTRAS:
        assert shlex.split(install_command(extra))[-len(declared[extra]) :] == declared[extra]


def test_an_environment_without_pip_gets_uv(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)

    assert shlex.split(install_command("local"))[:5] == [
        "uv",
        "pip",
        "install",
        "--python",
        sys.executable,
    ]


def test_a_folder_of_that_name_is_not_the_library(tmp_path, monkeypatch):
    (tmp_path / "wandb").mkdir()
    monkeypatch.delitem(sys.modules, "wandb", raising=False)

    with monkeypatch.context() as patch, pytest.raises(InputError, match="extra `wandb`"):
        patch.setattr(sys, "path", [str(tmp_path), str(Path(json.__file__).parents[1])])
        require_extra("wandb", "tracker=wandb")


@pytest.mark.parametrize(
    ("extra", "words", "status"),
    [
        ("local", "run model=local", 2),
        ("local", "doctor model=local", 1),
        ("cluster", "ablate optimizer=baseline cluster={server}", 2),
        ("mlflow", "ablate optimizer=baseline --no-figures tracker=mlflow", 0),
    ],
)
def test_a_missing_extra_prints_its_command(cli, study, monkeypatch, extra, words, status):
    monkeypatch.setitem(sys.modules, [*EXTRAS[extra]][-1], None)
    command, *own = words.format(server=study.server.url).split()
    usual = (f"{key}={value}" for key, value in study.settings(limit=6).items())

    finished = cli(command, *usual, *own)

    assert finished.status == status
    assert f"Install it with: {install_command(extra)}\n" in finished.out + finished.err
